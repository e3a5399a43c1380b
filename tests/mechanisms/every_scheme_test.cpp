// What the keys of a joint promise, whichever scheme takes the step.

#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

class DrivesInEveryScheme : public ::testing::TestWithParam<std::string> {
 protected:
  static Overrides scheme() { return {"time.scheme=" + GetParam()}; }
};

INSTANTIATE_TEST_SUITE_P(Mechanisms, DrivesInEveryScheme,
                         ::testing::Values("ccp", "stewart-trinkle", "anitescu-potra", "full-rank",
                                           "box-friction", "trapezoidal"));

TEST_P(DrivesInEveryScheme, AnUnlimitedMotorWaitsAtItsLimitUntilItTurnsBack) {
  for (const std::string motor : {"speed = 't < 0.5 ? 1 : -1'", "position = 't < 0.45 ? t : 0.8 - t'"}) {
    SCOPED_TRACE(motor);
    Trial trial(head(0.004, 0) + ball("bob", 1, {1, 0, 0}) +
                    hinge("world", "bob", {}, {0, 1, 0}, "limits = [-0.1, 0.301]; motor = { " + motor + " }"),
                {}, scheme());
    trial.run(0.44, [&] { ASSERT_LT(joint_state(trial).position, 0.301 + 1e-8); });
    EXPECT_NEAR(joint_state(trial).position, 0.301, 1e-5);
    EXPECT_NEAR(joint_state(trial).effort, -g * std::cos(0.301), 1e-3);
    trial.run(0.7);
    EXPECT_NEAR(joint_state(trial).position, 0.1, 0.0051);  // A speed may turn a step early.
    trial.run(1.2);
    EXPECT_NEAR(joint_state(trial).position, -0.1, 1e-5);
    EXPECT_EQ(trial.world.ledger().totals.unconverged_steps, 0);
  }
}

TEST_P(DrivesInEveryScheme, AMotorNeverExceedsItsEffort) {
  Trial trial(
      head(0.01, 0) + ball("upper", 1, {0.3, 0, 0}) + ball("lower", 1, {0.8, 0, 0}) +
          hinge("world", "upper", {}, {0, 1, 0}, "motor = { speed = 'sign(sin(9*t))', max_effort = 25 }") +
          hinge("upper", "lower", {0.5, 0, 0}, {0, 1, 0}, "motor = { position = 1, max_effort = 5 }"),
      {}, scheme());
  std::array<double, 2> greatest{};
  trial.run(3, [&] {
    for (std::size_t i = 0; i < 2; ++i) {
      greatest[i] = std::max(greatest[i], std::abs(joint_state(trial, i).effort));
    }
  });
  EXPECT_NEAR(greatest[0], 25, 1e-6);
  EXPECT_NEAR(greatest[1], 5, 1e-6);
}

TEST_P(DrivesInEveryScheme, AWeakAndAStrongBrakeTogetherCarryTheWeight) {
  Trial trial(head(0.01, 0) + ball("car", 10, {}) + slide("world", "car", {0, 0, 1}, "friction = 5") +
                  slide("world", "car", {0, 0, 1}, "friction = 500"),
              {}, scheme());
  trial.run(0.1, [&] {
    ASSERT_NEAR(joint_state(trial, 0).force.z + joint_state(trial, 1).force.z, 10 * g, 1e-4);
    ASSERT_LE(std::abs(joint_state(trial, 0).force.z), 5 + 1e-6);
  });
}

TEST_P(DrivesInEveryScheme, TwoMotorsThatLiftALoadReportAllOfIt) {
  Trial trial(head(0.01, 0) + ball("car", 10, {}) +
                  slide("world", "car", {0, 0, 1}, "motor = { speed = 0.1, max_effort = 20 }") +
                  slide("world", "car", {0, 0, 1}, "motor = { speed = 0.1, max_effort = 400 }"),
              {}, scheme());
  trial.run(0.1);
  trial.run(0.2,
            [&] { ASSERT_NEAR(joint_state(trial, 0).effort + joint_state(trial, 1).effort, 10 * g, 1e-4); });
}

}  // namespace
}  // namespace scree::shape_scenes
