#include "laws/law_scenes.hpp"

namespace scree::shape_scenes {
namespace {

TEST(Cohesion, HoldsUpToThePullOffForce) {
  for (const std::string shape :
       {"shape = 'sphere'; radius = 0.1", "shape = 'box'; size = [0.2, 0.2, 0.2]"}) {
    for (const std::string& ceiling : grounds) {
      for (std::size_t i = 0; i < solvers.size(); ++i) {
        const double force = std::pow(30.0, i) * 1e-3;
        const auto hanging = [&](double part) {
          return head_with(fmt::format("cohesion = {}", force), 0.005, 0.5, {0, 0, g}) + ceiling +
                 body(fmt::format("{}; position = [0, 0, 0.1]; mass = {}", shape, part * force / g));
        };
        Trial light(hanging(0.95), hexagon(1), solvers[i]);
        EXPECT_LT(light.shift_until(1), 1e-5) << hanging(0.95);
        EXPECT_NEAR(light.force().z, 0.95 * force, 1e-3 * force);
        Trial heavy(hanging(1.05), hexagon(1), solvers[i]);
        heavy.run(0.2);
        EXPECT_NEAR(acceleration_over(heavy, 0.1).z, g, 1e-6) << hanging(1.05);
      }
    }
  }
}

TEST(Cohesion, PullsWithAllOfItsForceAtEachSideOfACorner) {
  const TriangleSoup corner{.vertices = {{-0.1, -1, 0}, {-0.1, 1, 0}, {1, 0, 0}, {-0.1, 0, 1}},
                            .triangles = {{0, 2, 1}, {0, 1, 3}}};
  for (const std::string shape :
       {"shape = 'sphere'; radius = 0.1", "shape = 'box'; size = [0.2, 0.2, 0.2]"}) {
    for (const double part : {0.95, 1.05}) {
      Trial trial(head_with("cohesion = 10", 0.005, 0, {0, 0, g}) + mesh_ground +
                      body(fmt::format("{}; position = [0, 0, 0.1]; mass = {}", shape, part * 10 / g)),
                  corner);
      EXPECT_EQ(trial.shift_until(0.2) > 0.01, part > 1) << shape;
    }
  }
}

const std::string two_parts = body(
    "shape = 'compound'; fixed = true; parts = [{ shape = 'box', size = [2, 2, 1], position = [-1, 0, "
    "-0.5] },"
    "{ shape = 'box', size = [2, 2, 1], position = [1, 0, -0.5] }]");

TEST(Cohesion, KeepsItsStrengthOverTheSeamOfACompound) {
  for (const double overhang : {0.001, 0.01, 0.07}) {
    for (const double part : {0.95, 1.05}) {
      Trial trial(
          head_with("cohesion = 10", 0.002, 0.5, {0, 0, g}) + two_parts +
          body(fmt::format("shape = 'box'; size = [0.2, 0.2, 0.02]; position = [{}, 0, 0.01]; mass = {}",
                           overhang - 0.1, part * 10 / g)));
      EXPECT_EQ(trial.shift_until(0.2) > 0.001, part > 1) << overhang;
    }
  }
}

TEST(Cohesion, DoesNotPullAlongAFloorAtTheSeamOfItsParts) {
  const std::string cylinder =
      "shape = 'cylinder'; radius = 0.05; length = 0.1; mass = 1; orientation = { axis = [1, 0, 0], degrees "
      "= 90 };";
  const std::string cube = "name = 'cube'; shape = 'box'; size = [0.1, 0.1, 0.1]; mass = 1;";
  for (const double step : {0.002, 0.0002}) {
    Trial resting(head_with("cohesion = 20", step, 0.5) + two_parts +
                  body(cylinder + "position = [0.003, 0, 0.05]"));
    EXPECT_LT(resting.shift_until(0.2), 1e-6);

    Trial rolling(head_with("cohesion = 200", step, 0.5) + two_parts +
                  body(cylinder +
                       "position = [-0.02, 0, 0.05]; velocity = [0.05, 0, 0]; angular_velocity = [0, 1, 0]"));
    rolling.run(0.8, [&] { ASSERT_NEAR(rolling.last().velocity.x, 0.05, 0.001); });

    // Its rear has just left one part. The floor's friction is 0.1 (g + 100).
    Trial pushed(head_with("cohesion = 100", step, 0.1) + two_parts +
                 body(cube + "position = [0.0499, 0, 0.05]") +
                 entry("load", "body = 'cube'; force = [12, 0, 0]"));
    pushed.run(0.5);
    EXPECT_NEAR(pushed.last().velocity.x, 0.5 * (2 - 0.1 * g), 0.002);
  }
}

TEST(Cohesion, PullsAtTheCentroidOfAnUnevenFace) {
  std::string points;
  for (const Vec3& corner : {Vec3{0, -0.15, 0}, {0, 0.15, 0}, {0.3, 0.02, 0}, {0.3, -0.01, 0}}) {
    points += toml(corner) + "," + toml(corner + Vec3{0, 0, 0.02}) + ",";
  }
  for (const double part : {0.97, 1.03}) {
    Trial trial(head_with("cohesion = 10", 0.002, 0.5, {0, 0, g}) + ground +
                body(fmt::format("shape = 'convex'; points = [{}]; mass = {}", points, part * 10 / g)));
    EXPECT_EQ(trial.shift_until(0.2) > 0.001, part > 1);
  }
}

}  // namespace
}  // namespace scree::shape_scenes
