#include "tiles/ignored_pairs.hpp"

#include <algorithm>

namespace scree {
namespace {

/// No body from `end` on is in an ignored pair.
void drop_from(Tile& tile, std::uint32_t end, std::span<const Wall> walls, const Scene& scene) {
  const auto is_ignored = [&](GroupId group, std::uint32_t body) {
    return body < end && scene.ignores(group, tile.bodies[body].group);
  };
  std::erase_if(tile.wall_pairs,
                [&](const WallPair& pair) { return is_ignored(walls[pair.wall].group, pair.body); });
  std::erase_if(tile.shape_pairs, [&](const ShapePair& pair) {
    return is_ignored(pair.wall_id != 0 ? walls[pair.first].group : tile.bodies[pair.first].group,
                      pair.second);
  });
  tile.pairs.drop_if(end, [&](std::uint32_t first, std::uint32_t second) {
    return is_ignored(tile.bodies[first].group, second);
  });
}

}  // namespace

void drop_ignored_pairs(Tiling& tiling, std::span<const Wall> walls, const Scene& scene) {
  if (scene.ignored_pairs.empty()) {
    return;
  }
  GroupBits groups = 0;
  for (const auto& [one, other] : scene.ignored_pairs) {
    groups |= bit_of(one) | bit_of(other);
  }
  for (Tile& tile : tiling.tiles) {
    if (const std::uint32_t end = tile.contents.end_of(groups); end > 0) {
      drop_from(tile, end, walls, scene);
    }
  }
}

}  // namespace scree
