#include "geometry/region.hpp"

#include "support/vectors.hpp"

namespace scree {
namespace {

const Region box{{-1, 0, 0.5}, {1.5, 1, 2}};
const Region cylinder = upright_cylinder({0.5, -0.25, -1}, 1.25, 2);

/// Negative outside.
double depth_in(const Region& region, const Vec3& p) {
  return region.cylinder ? std::min(1.25 - std::hypot(p.x - 0.5, p.y + 0.25), 1 - std::abs(p.z))
                         : std::min({p.x + 1, 1.5 - p.x, p.y, 1 - p.y, p.z - 0.5, 2 - p.z});
}

TEST(Region, ContainsTheBallsThatLieDeepEnough) {
  Random random{1};
  for (const Region& region : {box, cylinder}) {
    for (int trial = 0; trial < 20000; ++trial) {
      const Vec3 centre = random_vector(random, 2);
      const double radius = random.uniform(0, 0.5);
      ASSERT_EQ(contains(region, centre, radius), depth_in(region, centre) >= radius);
    }
  }
}

TEST(Region, HasTheVolumeOfItsPoints) {
  Random random{2};
  for (const Region& region : {box, cylinder}) {
    constexpr int points = 400'000;
    int inside = 0;
    for (int point = 0; point < points; ++point) {
      inside += contains(region, random_vector(random, 2)) ? 1 : 0;
    }
    EXPECT_NEAR(64.0 * inside / points, volume(region), 0.02 * volume(region));
  }
}

TEST(Region, MeetsThePathsThatHaveAPointInIt) {
  Random random{3};
  constexpr int samples = 1000;
  for (const Region& region : {box, cylinder}) {
    int meetings = 0;
    for (int trial = 0; trial < 4000; ++trial) {
      const Vec3 start = random_vector(random, 2.5);
      Vec3 path = random_vector(random, 4);
      // Paths along a face or an axis, and those of no length, take branches of their own.
      for (int axis = 0; axis < 3; ++axis) {
        path[axis] *= random.uniform() < 0.25 ? 0 : 1;
      }
      double deepest = -HUGE_VAL;
      for (int sample = 0; sample <= samples; ++sample) {
        deepest = std::max(deepest, depth_in(region, start + (1.0 * sample / samples) * path));
      }
      if (std::abs(deepest) > norm(path) / samples) {
        ASSERT_EQ(meets_path(region, start, start + path), deepest > 0) << "trial " << trial;
        meetings += deepest > 0 ? 1 : 0;
      }
    }
    EXPECT_GT(meetings, 200);
  }
}

}  // namespace
}  // namespace scree
