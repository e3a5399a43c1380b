// Single bodies against closed forms.

#include "geometry/tessellation.hpp"
#include "shapes/shape_scenes.hpp"
#include "tiles/shaped_body.hpp"

namespace scree::shape_scenes {
namespace {

const std::string cube = "shape = 'box'; size = [0.1, 0.1, 0.1]; position = [0, 0, 0.05]";

Vec3 own_angular_momentum(const Body& body, const Scene& scene) {
  const Gyration gyration = gyration_of(body, scene);
  return body.mass * gyration.moment(gyration.spin(body.angular_velocity));
}

TEST(Solids, ALaunchedCubeStaysFlatAndStops) {
  for (const char* setting :
       {"solver.precision=mixed", "solver.precision=double", "solver.method=gauss-seidel"}) {
    SCOPED_TRACE(setting);
    Trial trial(head(0.005, 0.5) + ground + body(cube + "; velocity = [6, 0, 0]"), {}, {setting});
    trial.run(1.5, [&] {
      ASSERT_NEAR(trial.last().position.z, 0.05, 1e-4);
      ASSERT_GT(rotate(trial.last().orientation, {0, 0, 1}).z, std::cos(radians(0.1)));
    });
    EXPECT_TRUE(is_near(trial.last().position, {3.670, 0, 0.05}, 0.0367));
    EXPECT_LT(norm(trial.last().velocity), 1e-6);
  }
}

TEST(Solids, ACubeSticksOnASlope) {
  Trial trial(head(0.005, 0.7, on_slope(20)) + ground + body(cube));
  EXPECT_LT(trial.shift_until(60), 1e-5 * 0.1);
  EXPECT_TRUE(is_near(trial.force(), on_slope(20), 1e-3 * g));
}

TEST(Solids, TheConeLawHoldsACubeToo) {
  Trial trial(head(0.005, 0.7, on_slope(20)) + ground + body(cube), {}, {"solver.friction_law=cone"});
  EXPECT_LT(trial.shift_until(5), 1e-4 * 0.1);
  EXPECT_TRUE(is_near(trial.force(), on_slope(20), 1e-3 * g));
}

TEST(Solids, ACylinderRollsStraight) {
  Trial trial(head(0.002, 0.6, on_slope(30)) + ground +
              body("shape = 'cylinder'; radius = 0.05; length = 0.2; position = [0, 0, 0.05]; orientation = "
                   "{ axis = [1, 0, 0], degrees = 90 }"));
  trial.run(1);
  const double speed = 2.0 / 3 * g * 0.5;
  EXPECT_TRUE(is_near(trial.last().velocity, {speed, 0, 0}, 0.005 * speed));
  EXPECT_TRUE(is_near(0.05 * trial.last().angular_velocity, {0, speed, 0}, 0.005 * speed));
}

TEST(Solids, ASphereWithUnequalMomentsRollsByTheOneAboutItsAxis) {
  Trial trial(head(0.002, 0.6, on_slope(30)) + ground +
              body("shape = 'sphere'; radius = 0.1; position = [0, 0, 0.1]; mass = 1; inertia = [0.004, "
                   "0.006, 0.005]"));
  trial.run(1);
  EXPECT_TRUE(is_near(trial.last().velocity, {g * 0.5 / 1.6, 0, 0}, 0.003));
}

TEST(Solids, ATumblingBoxFlipsAndKeepsItsMomentumAndEnergy) {
  Trial trial(head(0.01, 0, {}) +
              body("shape = 'box'; size = [1, 2, 3]; angular_velocity = [0.01, '2*pi', 0.01]"));
  const Vec3 momentum = own_angular_momentum(trial.last(), trial.world.scene());
  EXPECT_TRUE(is_near(momentum, 500 * Vec3{0.13, 20 * std::numbers::pi, 0.05}, 1e-6));
  const double energy = trial.report().kinetic_energy;
  double most_flipped = 1;
  trial.run(100, [&] {
    ASSERT_TRUE(
        is_near(own_angular_momentum(trial.last(), trial.world.scene()), momentum, 1e-6 * norm(momentum)));
    ASSERT_NEAR(trial.report().kinetic_energy, energy, 1e-3 * energy);
    most_flipped = std::min(most_flipped, rotate(trial.last().orientation, {0, 1, 0}).y);
  });
  EXPECT_LT(most_flipped, -0.99);
}

TEST(Solids, AnOffCentreShapeRestsWhereItWasPut) {
  TriangleSoup brick;
  append(brick, tessellate(Box{{200, 100, 50}}), {{500, 0, 25}, rotation_by({0, 0, 0.4})});
  for (const std::string shape : {"shape = 'convex'; file = 'made.obj'; scale = 0.001",
                                  "shape = 'mesh'; file = 'made.obj'; scale = 0.001; fixed = false",
                                  "shape = 'compound'; parts = [{ shape = 'box', size = [0.2, 0.1, 0.05], "
                                  "position = [0.5, 0, 0.025] }]"}) {
    SCOPED_TRACE(shape);
    Trial trial(head(0.005, 0.5) + ground +
                    body(shape + "; position = [1, 0, 0]; orientation = { axis = [0, 0, 1], degrees = 90 }"),
                brick);
    trial.run(0.5);
    EXPECT_TRUE(is_near(trial.last().position, {1, 0.5, 0.025}, 1e-5));
    EXPECT_TRUE(is_near(trial.force(), {0, 0, -g}, 1e-3 * g));
    EXPECT_TRUE(is_near(trial.world.tracked_bodies()[0].torque, {-0.5 * g, g, 0}, 2e-3 * g));
  }
}

TEST(Solids, OneOnAWallsPeriodicImageGivesItTheSameTorqueAsOnTheWallItself) {
  const auto torque_at = [](double post, double block) {
    Trial trial(
        head(0.002, 0.8) + "[domain]\nmin = [0, -inf, -inf]\nmax = [1, inf, inf]\nperiodic = ['x']\n" +
        body("shape = 'sphere'; radius = 0.2; fixed = true; name = 'post'; track = true; position = " +
             toml({post, 0, 0})) +
        body("shape = 'box'; size = [0.1, 0.1, 0.1]; position = " + toml({block, 0, 0.25})));
    trial.run(0.02);
    return trial.world.tracked_bodies()[0].torque;
  };
  EXPECT_GT(torque_at(0.51, 0.49).y, 0.1);
  EXPECT_TRUE(is_near(torque_at(0.01, 0.99), torque_at(0.51, 0.49), 1e-4));
}

TEST(Solids, AGlancingImpactKeepsBothMomenta) {
  Trial trial(head(0.001, 0.5, {}) +
              body("shape = 'box'; size = [0.1, 0.2, 0.3]; angular_velocity = [1, 2, 3]") +
              body("shape = 'capsule'; radius = 0.03; length = 0.2; position = [-0.3, 0.05, 0.1]; velocity = "
                   "[2, 0, 0]") +
              body("shape = 'sphere'; radius = 0.05; position = [0.3, 0, -0.1]; velocity = [-2, 0, 0]"));
  const auto momenta = [&] {
    std::pair<Vec3, Vec3> sums;
    for (const Body& one : trial.bodies()) {
      sums.first += one.mass * one.velocity;
      sums.second +=
          one.mass * cross(one.position, one.velocity) +
          (one.shaped ? own_angular_momentum(one, trial.world.scene()) : one.inertia * one.angular_velocity);
    }
    return sums;
  };
  const auto [linear, angular] = momenta();
  const double energy = trial.report().kinetic_energy;
  trial.run(0.4);
  EXPECT_TRUE(is_near(momenta().first, linear, 1e-12));
  EXPECT_TRUE(is_near(momenta().second, angular, 0.005 * norm(angular)));
  EXPECT_LT(trial.report().kinetic_energy, 0.8 * energy);
}

TEST(Solids, FastBodiesDoNotPassThroughThinWalls) {
  const TriangleSoup sheet{{{-90, -90, 0}, {90, -90, 0}, {0, 90, 0}}, {{0, 1, 2}}};
  for (const std::string wall :
       {"shape = 'mesh'; file = 'made.obj'", "shape = 'box'; size = [90, 90, 0.001]; fixed = true",
        "shape = 'funnel'; bottom_radius = 0; top_radius = 90; length = 0"}) {
    for (const std::string shape :
         {"shape = 'sphere'; radius = 0.05", "shape = 'box'; size = [0.1, 0.1, 0.1]",
          "shape = 'capsule'; radius = 0.02; length = 0.2",
          "shape = 'cylinder'; radius = 0.05; length = 0.02"}) {
      SCOPED_TRACE(fmt::format("{} and {}", wall, shape));
      Trial trial(head(0.01, 0.3, {}) + body(wall) +
                      body(shape + "; position = [1, 1, 3.3]; velocity = [0, 0, -250]; orientation = [3, 1, "
                                   "2, 0]; angular_velocity = [20, 0, 5]"),
                  sheet);
      trial.run(0.1, [&] { ASSERT_GT(trial.last().position.z, 0); });
    }
  }
}

TEST(Solids, ASpinningRodHitsWhatItsTipWouldSkip) {
  // At 1.5 radians a step, it is well clear of the post at the end of every step.
  Trial trial(head(0.01, 0, {}) +
              body("shape = 'box'; size = [0.02, 0.5, 0.02]; position = [0.3, 0, 0.3]; fixed = true") +
              body("shape = 'capsule'; radius = 0.01; length = 1; angular_velocity = [0, 150, 0]"));
  const double energy = trial.report().kinetic_energy;
  trial.run(0.01);
  EXPECT_LT(trial.report().kinetic_energy, 0.7 * energy);
  EXPECT_LT(trial.worst_overlap(), 0.002);
}

TEST(Solids, ANearMissIsNotDeflected) {
  Trial trial(
      head(0.01, 0.5, {}) + body(cube) +
      body("shape = 'box'; size = [0.1, 0.1, 0.1]; position = [-1.3, 0.105, 0.05]; velocity = [100, 0, 0]"));
  trial.run(0.03);
  EXPECT_EQ(trial.last().velocity, (Vec3{100, 0, 0}));
}

TEST(Solids, BodiesThatStartInsideEachOtherPartWithoutSpeed) {
  Trial trial(head(0.005, 0.5, {}) + body(cube) +
              body("shape = 'box'; size = [0.1, 0.1, 0.1]; position = [0.08, 0.03, 0.07]; orientation = [9, "
                   "1, 1, 0]"));
  EXPECT_THAT(trial.world.warnings(), testing::IsEmpty());
  trial.run(0.05);
  EXPECT_LT(trial.worst_overlap(), 2e-4);
  EXPECT_LT(norm(trial.last().velocity), 0.005);
}

}  // namespace
}  // namespace scree::shape_scenes
