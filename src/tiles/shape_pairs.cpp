#include "tiles/shape_pairs.hpp"

#include <algorithm>

#include "tiles/tile.hpp"

namespace scree {

void set_shape_pairs_apart(Tile& tile) {
  tile.pairs.drop_if(tile.contents.end_of_shapes(), [&](std::uint32_t first, std::uint32_t second) {
    const bool is_shaped = tile.bodies[first].shaped || tile.bodies[second].shaped;
    if (is_shaped && tile.bodies[first].id != tile.bodies[second].id) {
      tile.shape_pairs.push_back({0, first, second});
    }
    return is_shaped;
  });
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
