#include "shapes/shape_scenes.hpp"

namespace scree::shape_scenes {
namespace {

double energy_of(const Trial& trial) {
  return trial.report().kinetic_energy + trial.report().potential_energy;
}

const std::string lying = "orientation = { axis = [1, 0, 0], degrees = 90 }";

TEST(Rolling, BodiesLoopInATubeWithoutLoss) {
  const double orbit_of_cube = std::sqrt(0.25 - 0.0025) - 0.05;
  const auto roller = [](const std::string& shape) {
    return fmt::format(
        "shape = '{}'; radius = 0.1; length = 0.2; position = [0, 0, -0.4]; angular_velocity = [0, 50, 0];{}",
        shape, lying);
  };
  const std::string cube = fmt::format(
      "shape = 'box'; size = [0.1, 0.1, 0.1]; position = [0, 0, {}]; angular_velocity = [0, {}, 0]",
      -orbit_of_cube, -5 / orbit_of_cube);
  for (const auto& [keys, friction] :
       {std::pair{roller("cylinder"), 0.5}, {roller("capsule"), 0.5}, {cube, 0.0}}) {
    for (const auto& [scheme, error] : {std::pair{"ccp", 0.01}, {"trapezoidal", 0.001}}) {
      Trial trial(head(0.004, friction) + body("shape = 'tube'; radius = 0.5; length = 1;" + lying) +
                      body(keys + "; velocity = [5, 0, 0]"),
                  {}, {std::string("time.scheme=") + scheme});
      const double energy = energy_of(trial);
      const double kinetic = trial.report().kinetic_energy;
      trial.run(3);
      EXPECT_NEAR(energy_of(trial), energy, error * kinetic) << keys << scheme;
    }
  }
}

TEST(Rolling, AGrainSlidesRoundATubeWithoutLoss) {
  Trial trial(
      head(0.002, 0, {}) + body("shape = 'tube'; radius = 0.5; length = 1") +
      entry("fill",
            "shape = 'capsule'; radius = 0.02; length = 0.05; count = 1; orientation = [1, 0, 0, 0];"
            "velocity = [0, 5, 0]; region = { min = [0.39, -0.05, -0.05], max = [0.49, 0.05, 0.05] }"));
  trial.run(0.2);
  const double speed = norm(trial.last().velocity);
  trial.run(3);
  EXPECT_GT(speed, 4);
  EXPECT_NEAR(norm(trial.last().velocity), speed, 1e-3 * speed);
}

const std::string along_x = "orientation = { axis = [0, 1, 0], degrees = 90 }";

TEST(Rolling, APistonThatJustFitsFeelsOnlyItsWeight) {
  Trial trial(head(0.002, 0.5) + body("shape = 'tube'; radius = 0.05; length = 4;" + along_x) +
              body("shape = 'cylinder'; radius = 0.04999; length = 0.1; velocity = [2, 0, 0];" + along_x));
  trial.run(1);
  EXPECT_NEAR(trial.last().position.x, 2 * 2 / (2 * 0.5 * g), 0.01);
}

TEST(Rolling, AFastBodyThatRattlesInANarrowTubeDoesNotJam) {
  Trial trial(head(0.005, 0.3, {}) + body("shape = 'tube'; radius = 0.042; length = 40;" + along_x) +
              body("shape = 'cylinder'; radius = 0.027; length = 0.059; orientation = [1.69, -0.05, -0.8, "
                   "-0.8]; velocity = [5, -0.9, 4]"));
  trial.run(0.1);
  EXPECT_GT(trial.last().velocity.x, 2.5);
  EXPECT_LT(trial.worst_overlap(), 5e-4);
}

// With its centre at rest and no slip, a thin disc precesses at the root of 4 g / (R sin tilt).
TEST(Rolling, EulersDiscKeepsItsTiltAndEnergy) {
  constexpr double radius = 0.04;
  constexpr double thickness = 0.001;
  for (const auto& [tilt, step] : {std::pair{0.1, 0.0005}, {0.3, 0.001}, {0.9, 0.002}}) {
    const double rate = std::sqrt(4 * g / (radius * std::sin(tilt)));
    const Vec3 spin = rate * std::sin(tilt) * Vec3{-std::cos(tilt), 0, std::sin(tilt)};
    const double height = radius * std::sin(tilt) + 0.5 * thickness * std::cos(tilt);
    Trial trial(
        head(step, 0.8) + ground +
        body(fmt::format(
            "shape = 'cylinder'; radius = {}; length = {}; position = [0, 0, {}]; angular_velocity = {};"
            "orientation = {{ axis = [0, 1, 0], degrees = {} }}",
            radius, thickness, height, toml(spin), tilt / radians(1))));
    trial.run(0.1);
    const double energy = energy_of(trial);
    trial.run(3);
    EXPECT_NEAR(energy_of(trial), energy, 0.005 * energy) << tilt;
    EXPECT_NEAR(trial.last().position.z, height, 0.15 * height) << tilt;
  }
}

TEST(Rolling, AnEccentricWheelRocksWithoutGain) {
  Trial trial(head(0.005, 0.8) + ground +
              body(fmt::format(
                  "shape = 'compound'; position = [0, 0, 0.05]; parts = ["
                  "{{ shape = 'cylinder', radius = 0.05, length = 0.02, {0} }},"
                  "{{ shape = 'cylinder', radius = 0.02, length = 0.1, position = [0.025, 0, 0], {0} }}]",
                  lying)));
  const auto fastest_until = [&](double end) {
    double most = 0;
    trial.run(end, [&] { most = std::max(most, trial.report().kinetic_energy); });
    return most;
  };
  const double swing = fastest_until(2);
  trial.run(58);
  EXPECT_NEAR(fastest_until(60), swing, 0.005 * swing);
}

TEST(Rolling, ABlockKeepsItsPlaceOnATurntable) {
  Trial trial(head(0.01, 0.9) + body("shape = 'plane'; angular_velocity = [0, 0, 2]") +
              body("shape = 'box'; size = [0.2, 0.2, 0.05]; position = [1, 0, 0.025]; velocity = [0, 2, 0]; "
                   "angular_velocity = [0, 0, 2]"));
  trial.run(10);
  // Tangents would carry it outward by a fifth.
  EXPECT_NEAR(std::hypot(trial.last().position.x, trial.last().position.y), 1, 0.002);
}

}  // namespace
}  // namespace scree::shape_scenes
