#include "tiles/joined_pairs.hpp"

#include <algorithm>

namespace scree {

void drop_joined_pairs(Tile& tile, std::span<const Wall> walls,
                       std::span<const std::array<GroupId, 2>> joined) {
  GroupBits groups = 0;
  for (const auto& [one, other] : joined) {
    groups |= bit_of(one) | bit_of(other);
  }
  const std::uint32_t end = tile.contents.end_of(groups);
  const auto is_joined = [&](GroupId group, std::uint32_t body) {
    if (body >= end) {
      return false;
    }
    const GroupId other = tile.bodies[body].group;
    return group != other &&
           std::ranges::binary_search(joined, std::array{std::min(group, other), std::max(group, other)});
  };
  std::erase_if(tile.wall_pairs,
                [&](const WallPair& pair) { return is_joined(walls[pair.wall].group, pair.body); });
  std::erase_if(tile.shape_pairs, [&](const ShapePair& pair) {
    return is_joined(pair.wall_id != 0 ? walls[pair.first].group : tile.bodies[pair.first].group,
                     pair.second);
  });
  tile.pairs.drop_if(end, [&](std::uint32_t first, std::uint32_t second) {
    return is_joined(tile.bodies[first].group, second);
  });
}

}  // namespace scree
