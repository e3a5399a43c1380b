#include <gtest/gtest.h>

#include "support/source_text.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// One grain rolls along the floor toward another, a fiftieth of a diameter a step.
constexpr const char* slow_approach = R"(
time = { step = 0.005, end = 10 }
materials.stone = { density = 1700, friction = 0.6 }
body = [
  { shape = "plane" },
  { name = "roller", shape = "sphere", radius = 0.03, position = [0, 0, 0.03], velocity = [0.24, 0, 0], angular_velocity = [0, 8, 0] },
  { name = "sitter", shape = "sphere", radius = 0.03, position = [0.4, 0, 0.03] },
]
)";

TEST(Sorting, IsSeldomForcedByASlowGrain) {
  World world = world_of(slow_approach);
  int sortings = 0;
  Vec3 anchor = bodies_of(world, "roller")[0].anchor;
  run_until(world, 1, [&] {
    const Vec3 now = bodies_of(world, "roller")[0].anchor;
    sortings += std::exchange(anchor, now) != now ? 1 : 0;
  });
  // It uses up half a skin, a sixteenth of a diameter, in three of these 200 steps.
  EXPECT_GT(sortings, 0);
  EXPECT_LE(sortings, 12);
}

TEST(Sorting, StillFindsWhatTheSlowGrainMeets) {
  World world = world_of(slow_approach);
  run_until(world, 2, [&] { ASSERT_LT(deepest_overlap(world), 0.002); });
  EXPECT_GT(bodies_of(world, "sitter")[0].position.x, 0.41);
}

TEST(Sorting, RenewsOnlyTheBoundsNearAHeavyBodyAndMissesNoPair) {
  World world = world_of(source_text("tests/data/stirred.toml"));
  run_until(world, 0.35);
  const std::vector<Body> before = bodies_of(world, "bed");
  run_until(world, 0.6, [&] { ASSERT_LT(deepest_overlap(world), 0.005); });
  const std::vector<Body> after = bodies_of(world, "bed");
  int renewed_near = 0;
  int renewed_far = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    (std::abs(after[i].position.x - 1.2) < 0.8 ? renewed_far : renewed_near) +=
        after[i].anchor != before[i].anchor ? 1 : 0;
  }
  EXPECT_GT(renewed_near, 30);
  EXPECT_LT(renewed_far, 50) << "of over 900";
}

}  // namespace
}  // namespace scree
