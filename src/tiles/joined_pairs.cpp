#include "tiles/joined_pairs.hpp"

#include <algorithm>

namespace scree {

void drop_joined_pairs(Tile& tile, std::span<const Wall> walls,
                       std::span<const std::array<GroupId, 2>> joined) {
  const auto is_joined = [&](GroupId group, std::uint32_t body) {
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
  PairList& pairs = tile.pairs;
  std::size_t kept = 0;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    if (!is_joined(tile.bodies[pairs.first[pair]].group, pairs.second[pair])) {
      pairs.first[kept] = pairs.first[pair];
      pairs.second[kept] = pairs.second[pair];
      pairs.impulses[kept++] = pairs.impulses[pair];
    }
  }
  pairs.impulses.resize(kept);
  for (Buffer<std::uint32_t>* places : {&pairs.first, &pairs.second}) {
    places->resize(kept);
    places->resize((kept + PairList::padding - 1) / PairList::padding * PairList::padding, 0);
  }
}

}  // namespace scree
