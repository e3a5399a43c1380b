#include "tiles/lattice.hpp"

#include <cmath>

namespace scree {

Region Lattice::box_of(const TileIndex& tile) const {
  Region box;
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = tile[axis] == -index_limit ? -HUGE_VAL : origin[axis] + tile[axis] * tile_size[axis];
    box.max[axis] =
        tile[axis] == index_limit - 1 ? HUGE_VAL : origin[axis] + (tile[axis] + 1) * tile_size[axis];
  }
  return box;
}

Vec3 Lattice::wrap(const Vec3& point) const {
  Vec3 inside = point;
  for (int axis = 0; axis < 3; ++axis) {
    inside[axis] -= periods_beyond(axis, point[axis]) * period[axis];
  }
  return inside;
}

// After Skilling, "Programming the Hilbert curve" (2004): from the coarsest bit to the finest, undo the turn
// and reflection of each sub-cube; what remains is the key's Gray code.
std::uint64_t hilbert_key(const TileIndex& tile) {
  constexpr int bits = 21;
  std::array<std::uint32_t, 3> place{};
  for (int axis = 0; axis < 3; ++axis) {
    place[axis] = static_cast<std::uint32_t>(tile[axis] + Lattice::index_limit);
  }
  std::uint64_t key = 0;
  std::uint64_t parity = 0;
  for (int level = bits - 1; level >= 0; --level) {
    const std::uint32_t bit = 1U << level;
    const std::uint32_t finer = bit - 1;
    for (std::uint32_t& coordinate : place) {
      const bool set = (coordinate & bit) != 0;
      if (set) {
        place[0] ^= finer;
      } else {
        const std::uint32_t differing = (place[0] ^ coordinate) & finer;
        place[0] ^= differing;
        coordinate ^= differing;
      }
      parity ^= set ? 1 : 0;
      key = (key << 1U) | parity;
    }
  }
  return key;
}

}  // namespace scree
