#include <algorithm>
#include <map>

#include "support/tilings.hpp"
#include "support/vectors.hpp"

namespace scree {
namespace {

TEST(HilbertKey, RunsThroughAnAlignedCubeFromNeighbourToNeighbour) {
  constexpr std::int32_t limit = Lattice::index_limit;
  for (const TileIndex& low :
       {TileIndex{0, 0, 0}, TileIndex{-16, 4096, -80}, TileIndex{-limit, limit - 16, 0}}) {
    std::map<std::uint64_t, TileIndex> curve;
    TileRange{low, {low[0] + 15, low[1] + 15, low[2] + 15}}.for_each(
        [&](const TileIndex& tile) { curve[hilbert_key(tile)] = tile; });
    ASSERT_EQ(curve.size(), 4096);
    ASSERT_EQ(curve.rbegin()->first - curve.begin()->first, 4095);
    for (auto next = curve.begin(), last = next++; next != curve.end(); last = next++) {
      const TileIndex& a = last->second;
      const TileIndex& b = next->second;
      ASSERT_EQ(std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]), 1);
    }
  }
}

TEST(HilbertKey, ContinuesToANeighbourAtEveryScale) {
  Random random{1};
  for (int trial = 0; trial < 5000; ++trial) {
    // The curve leaves a cube of any size at one of its corners.
    const std::int32_t size = 1 << (trial % 20);
    TileIndex tile;
    for (std::int32_t& index : tile) {
      index = size * (static_cast<std::int32_t>(random.bits() % 3) - 1) -
              static_cast<std::int32_t>(random.bits() % 2);
    }
    std::vector<std::uint64_t> keys;
    for (int side = 0; side < 6; ++side) {
      TileIndex neighbour = tile;
      neighbour[side / 2] += side % 2 == 0 ? 1 : -1;
      keys.push_back(hilbert_key(neighbour));
    }
    ASSERT_EQ(std::count(keys.begin(), keys.end(), hilbert_key(tile) + 1), 1) << testing::PrintToString(tile);
  }
}

TEST(Lattice, WrapsPointsAndTilesAlike) {
  const Lattice lattice = lattice_of(1.5, {1, 3, 0});
  Random random{2};
  for (int trial = 0; trial < 1000; ++trial) {
    const Vec3 point = random_vector(random, 20);
    const TileImage seen = lattice.wrap(lattice.index_of(point));
    ASSERT_TRUE(is_near(point + lattice.shift_of(seen.image), lattice.wrap(point), 1e-12));
    ASSERT_TRUE(contains(lattice.box_of(seen.tile), lattice.wrap(point)));
  }
}

}  // namespace
}  // namespace scree
