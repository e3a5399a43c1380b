// Mechanisms whose contacts and joints are hard to satisfy together.

#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

/// Light knots 0.1 apart on slack ropes, inside a fixed rim, under a falling ball.
std::string net(double step) {
  constexpr int half = 3;
  const auto name = [](int i, int j) { return fmt::format("knot{}_{}", i + half, j + half); };
  const auto is_rim = [](int i, int j) { return std::max(std::abs(i), std::abs(j)) == half; };
  std::string text =
      head(step, 0.3) +
      body("shape = 'sphere'; radius = 0.15; mass = 2; position = [0.02, 0.01, 0.2]; velocity = [0, 0, -4]");
  for (int i = -half; i <= half; ++i) {
    for (int j = -half; j <= half; ++j) {
      text += body(fmt::format("name = '{}'; shape = 'sphere'; radius = 0.025; position = [{}, {}, 0];{}",
                               name(i, j), 0.1 * i, 0.1 * j, is_rim(i, j) ? "fixed = true" : "mass = 0.02"));
      for (const auto& [k, l] : {std::pair(i + 1, j), std::pair(i, j + 1)}) {
        if (k <= half && l <= half && !(is_rim(i, j) && is_rim(k, l))) {
          text +=
              joint(fmt::format("type = 'distance'; bodies = ['{}', '{}']; limits = [0, 0.11];"
                                "anchors = [[{}, {}, 0], [{}, {}, 0]]",
                                name(i, j), name(k, l), 0.1 * i, 0.1 * j, 0.1 * k, 0.1 * l));
        }
      }
    }
  }
  return text;
}

TEST(Touching, ABallSinksIntoNoKnotOfANetUnlessAStepIsReported) {
  int clean_runs = 0;
  for (const double step :
       {0.0004, 0.0005, 0.0008, 0.001, 0.0013, 0.0017, 0.002, 0.0025, 0.003, 0.005, 0.008}) {
    Trial trial(net(step));
    trial.run(0.1);
    if (trial.world.ledger().totals.unconverged_steps == 0) {
      ++clean_runs;
      EXPECT_LT(trial.worst_overlap(), 5e-4) << step;
    }
  }
  EXPECT_GE(clean_runs, 4);
}

TEST(Touching, LightArmsCarryASkiddingLoadOfAHundredThousandTimesTheirMass) {
  std::string text = head(0.002, 0.5) + body("name = 'floor'; shape = 'plane'; track = true") +
                     body(
                         "shape = 'box'; size = [0.5, 0.5, 0.2]; mass = 5e4; position = [0, 0, 0.21]; "
                         "velocity = [0.3, 0.2, 0]");
  for (const Vec3& place :
       {Vec3{-0.2, -0.2, 0.05}, Vec3{0.2, -0.2, 0.05}, Vec3{0.2, 0.2, 0.05}, Vec3{-0.2, 0.2, 0.05}}) {
    const std::string name = fmt::format("tip{}", text.size());
    text += ball(name, 0.5, place) + hinge("world", name, {3 * place.x, place.y, place.z}, {0, 1, 0});
  }
  Trial trial(text);
  double impulse = 0;
  trial.run(0.4, [&] {
    impulse -= 0.002 * trial.force().z;
    for (const JointState& pivot : trial.world.ledger().joints) {
      impulse += 0.002 * pivot.force.z;
    }
  });
  EXPECT_LE(trial.world.ledger().totals.unconverged_steps, 2);
  EXPECT_LT(trial.world.ledger().totals.sweeps, 200 * 200);
  EXPECT_LT(trial.worst_overlap(), 2e-4);
  EXPECT_NEAR(impulse / (0.4 * 5e4 * g), 1, 0.005);
}

TEST(Touching, ARodThatPrecessesOnTheFloorStaysOnIt) {
  for (const std::string shape : {"cylinder", "capsule"}) {
    Trial trial(
        head(0.004, 0) + ground + ball("other", 1, {0, 0, 5}) +
        hinge("world", "other", {0, 0, 5}, {0, 0, 1}) +
        body(fmt::format("shape = '{}'; radius = 0.01; length = 0.25; mass = 1; position = [0, 0, 0.01];"
                         "orientation = {{ axis = [1, 0, 0], degrees = 90 }}; angular_velocity = [0, 30, 20]",
                         shape)));
    const double energy = energy_of(trial);
    trial.run(2);
    EXPECT_LT(trial.worst_overlap(), 2e-4) << shape;
    EXPECT_LT(energy_of(trial), 1.001 * energy) << shape;
  }
}

}  // namespace
}  // namespace scree::shape_scenes
