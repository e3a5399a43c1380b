#include "tiles/shape_pairs.hpp"

#include <algorithm>

#include "tiles/tile.hpp"

namespace scree {

void set_shape_pairs_apart(Tile& tile) {
  PairList& pairs = tile.pairs;
  std::size_t kept = 0;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const std::uint32_t first = pairs.first[pair];
    const std::uint32_t second = pairs.second[pair];
    if (!tile.bodies[first].shaped && !tile.bodies[second].shaped) {
      pairs.first[kept] = first;
      pairs.second[kept] = second;
      pairs.impulses[kept++] = pairs.impulses[pair];
    } else if (tile.bodies[first].id != tile.bodies[second].id) {
      tile.shape_pairs.push_back({0, first, second});
    }
  }
  pairs.impulses.resize(kept);
  pairs.impulses.shrink_to_fit();
  for (Buffer<std::uint32_t>* places : {&pairs.first, &pairs.second}) {
    places->resize(kept);
    places->resize((kept + PairList::padding - 1) / PairList::padding * PairList::padding, 0);
    places->shrink_to_fit();
  }
}

void sort_impulses(std::vector<FeatureImpulse>& impulses) {
  const auto precedes = [](const FeatureImpulse& a, const FeatureImpulse& b) {
    return std::pair(a.pair.key(), a.feature) < std::pair(b.pair.key(), b.feature);
  };
  // After a solve, only the points that joined it late are out of order.
  const auto late = std::is_sorted_until(impulses.begin(), impulses.end(), precedes);
  std::sort(late, impulses.end(), precedes);
  std::inplace_merge(impulses.begin(), late, impulses.end(), precedes);
}

StoredImpulse stored_impulse(const Tile& tile, const FeatureImpulse& point) {
  auto [wall_id, first, second] = point.pair;
  const bool reversed = wall_id == 0 && tile.bodies[first].id > tile.bodies[second].id;
  if (reversed) {
    std::swap(first, second);
  }
  StoredImpulse stored{.first = wall_id != 0 ? wall_id : tile.bodies[first].id,
                       .second = tile.bodies[second].id,
                       .tile = tile.index,
                       .feature = point.feature,
                       .first_image = wall_id != 0 ? Image{} : tile.holdings[first].image,
                       .second_image = tile.holdings[second].image,
                       .second_touches_wall = wall_id != 0};
  for (int axis = 0; axis < 3; ++axis) {
    // Adding zero turns -0 into 0.
    stored.impulse[axis] = (reversed ? -point.impulse[axis] : point.impulse[axis]) + 0.0F;
  }
  return stored;
}

}  // namespace scree
