#include "geometry/round_wall.hpp"

#include <gtest/gtest.h>

#include "geometry/brute_force.hpp"
#include "geometry/sample_shapes.hpp"

namespace scree {
namespace {

using namespace samples;
using Points = std::vector<ContactPoint>;

const Shape tube = Funnel{10, 10, 4};
const Shape cube = Box{{1, 1, 1}};

TEST(RoundWall, HoldsACubeAtJustItsFourCornersWhereverItLies) {
  std::vector<std::uint32_t> features;
  for (int step = 0; step < 40; ++step) {
    const Quaternion around = rotation_by(0.0123 * step * up);
    const Pose pose{rotate(around, {std::sqrt(100 - 0.25) - 0.5, 0, 0}), around};
    const Points points = contacts({&tube, {}}, {&cube, pose}, 0.05);
    ASSERT_EQ(points.size(), 4U);
    for (const ContactPoint& point : points) {
      EXPECT_NEAR(point.gap, 0, 1e-12);
      EXPECT_LT(norm(point.normal + direction({point.point.x, point.point.y, 0})), 1e-12);
    }
    EXPECT_TRUE(step == 0 || features_of(points) == features);
    features = features_of(points);
  }
}

TEST(RoundWall, HoldsACoinAtTheTwoSidesOfItsRim) {
  const Shape coin = Cylinder{1.5, 0.2};
  for (int degrees = 0; degrees < 360; ++degrees) {
    const Pose pose{
        {std::sqrt(100 - 2.25) - 0.1, 0, 0},
        rotation_by({0, std::numbers::pi / 2, 0}) * rotation_by(degrees * std::numbers::pi / 180 * up)};
    const Points points = contacts({&tube, {}}, {&coin, pose}, 1e-6);
    ASSERT_EQ(points.size(), 2U);
    EXPECT_NEAR(points[0].point.y + points[1].point.y, 0, 1e-6);
    EXPECT_NEAR(least_gap(points), 0, 1e-12);
  }
}

// The samples lie on the surface, so none is nearer than the nearest contact, which lies on it too.
TEST(RoundWall, NearestContactMatchesBruteForceFarBetterThanFacets) {
  Random random{11};
  const std::vector<Shape> solids{
      cube, Capsule{0.3, 1}, Cylinder{0.5, 1}, Cylinder{0.9, 0.1}, stone(random, 20), jack()};
  for (const Shape& wall : {Shape(Funnel{2.5, 2.5, 9}), Shape(Funnel{0, 8, 7}), Shape(Funnel{9, 1, 12})}) {
    int touching = 0;
    for (std::size_t trial = 0; trial < 600; ++trial) {
      const auto& funnel = std::get<Funnel>(wall);
      const double radius = 0.5 * (funnel.bottom_radius + funnel.top_radius) - random.uniform(0.7, 1.3);
      const Vec3 radial = rotate(rotation_by(random.uniform(0, 7) * up), {1, 0, 0});
      const PlacedShape body{&solids[trial % solids.size()], {radius * radial, random_rotation(random)}};
      const Points points = contacts({&wall, {}}, body, 0.3);
      if (points.empty() || least_gap(points) < 0) {
        continue;
      }
      ++touching;
      const ContactPoint nearest = std::ranges::min(points, {}, &ContactPoint::gap);
      const Vec3 on_body = nearest.point + 0.5 * nearest.gap * nearest.normal;
      ASSERT_NEAR(brute_force::signed_distance(body, on_body), 0, 1e-9) << trial;
      ASSERT_NEAR(brute_force::signed_distance({&wall, {}}, on_body), nearest.gap, 1e-9) << trial;
      for (const Vec3& sample : brute_force::surface_points(body)) {
        ASSERT_GT(brute_force::signed_distance({&wall, {}}, sample), nearest.gap - 1e-9) << trial;
      }
    }
    EXPECT_GT(touching, 100);
  }
}

TEST(RoundWall, LeavesARodThatHooksOverTheRimOutside) {
  const Shape rod = Box{{0.1, 0.1, 2}};
  // Its centre is within the tube's radius, above the rim, and its lower end hangs outside.
  const PlacedShape leaning{&rod, {{9.9, 0, 2.5}, rotation_by({0, -0.7, 0})}};
  const Points points = contacts({&tube, {}}, leaning, 0.5);
  ASSERT_FALSE(points.empty());
  EXPECT_GT(least_gap(points), 0.1);
  EXPECT_GT(std::ranges::min(points, {}, &ContactPoint::gap).normal.x, 0);
}

TEST(RoundWall, LetsABodyFlyOutOfAHopperThatItsEndlessConeWouldStop) {
  const Shape hopper = Funnel{2, 4, 2};
  const Vec3 travel{0, 0, -3};
  const Points points = contacts({&hopper, {}}, {&cube, {{1, 0, 0}, {}}}, 3, travel);
  EXPECT_GT(least_gap(points, travel), 0);
}

TEST(RoundWall, ThePathThatUsesUpWhatIsLeftOfTheGapEndsOnTheWall) {
  const Shape roller = Cylinder{1, 2};
  const Points points = contacts({&tube, {}}, {&roller, {{8.9, 0, 0}, {}}}, 0.101);
  ASSERT_EQ(points.size(), 2U);
  const double lost = geometry::gap_lost_to_curve(points[0], up, {0.3, 2, 0.1});
  EXPECT_NEAR(norm({8.9 + points[0].gap - lost, 2, 0}), 9, 1e-6);
}

}  // namespace
}  // namespace scree
