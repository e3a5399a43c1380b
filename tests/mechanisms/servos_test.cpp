#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

TEST(Servos, ReachAFarGoalWithoutOvershoot) {
  Trial trial(head(0.002, 0, {}) + ball("b", 2, {1, 0, 0}) +
              hinge("world", "b", {}, {0, 0, 1}, "motor = { position = 2, max_effort = 10 }"));
  trial.run(2, [&] {
    ASSERT_LT(joint_state(trial).position, 2.001);
    ASSERT_LE(std::abs(joint_state(trial).effort), 10);
  });
  EXPECT_NEAR(joint_state(trial).position, 2, 1e-9);
}

constexpr Vec3 up{0, 0, 1};
const std::string servo = "motor = { position = 1, max_effort = 50 }";

/// When the first joint comes to stay at its goal of 1, which it must not pass.
double arrival_of(const std::string& entries, const std::string& scheme) {
  Trial trial(head(0.002, 0, {}) + entries, {}, {"time.scheme=" + scheme});
  double last_away = 0;
  double peak = 0;
  trial.run(2, [&] {
    peak = std::max(peak, joint_state(trial).position);
    last_away = std::abs(joint_state(trial).position - 1) > 0.01 ? time_of(trial.world) : last_away;
  });
  EXPECT_LT(peak, 1.01) << entries;
  return last_away;
}

/// It speeds up with all of its effort over a third of the way, and brakes with half.
double least_time(double inertia) {
  const double acceleration = 50 / inertia;
  return 3 * std::sqrt(2 / (3 * acceleration)) - std::sqrt(0.04 / acceleration);
}

class ServoUnder : public testing::TestWithParam<std::string> {};

TEST_P(ServoUnder, BrakesAllThatTheElbowHolds) {
  const std::string arm =
      ball("upper", 1, {0.25, 0, 0}) + ball("fore", 10, {1, 0, 0}) + hinge("world", "upper", {}, up, servo);
  for (const char* elbow : {"motor = { position = 0 }", "motor = { position = 0, max_effort = 5e4 }",
                            "motor = { speed = 0, max_effort = 100 }", "friction = 100", "limits = [0, 0]"}) {
    EXPECT_NEAR(arrival_of(arm + hinge("upper", "fore", {0.5, 0, 0}, up, elbow), GetParam()),
                least_time(10.07), 0.03)
        << elbow;
  }
}

TEST_P(ServoUnder, BrakesWhatAStiffSpringTakesAlongAndNotWhatAWeakHoldLeavesBehind) {
  const Vec3 x{1, 0, 0};
  const std::string pair = ball("a", 1, {}) + ball("b", 9, {-5, 0, 0}) + slide("world", "a", x, servo);
  const std::string spring = "bodies = ['a', 'b']; anchors = [[0, 0, 0], [-5, 0, 0]]; stiffness = ";
  EXPECT_NEAR(arrival_of(pair + entry("spring", spring + "1e7"), GetParam()), least_time(10), 0.03);
  EXPECT_NEAR(arrival_of(pair + entry("spring", spring + "0.1"), GetParam()), least_time(1), 0.03);
  EXPECT_NEAR(arrival_of(pair + slide("a", "b", x, "friction = 0.1"), GetParam()), least_time(1), 0.03);
}

TEST_P(ServoUnder, OnlyLosesSomeEffortToWhatSlipsOnAHugeMass) {
  const Vec3 x{1, 0, 0};
  const std::string pair = ball("a", 1, {}) + ball("b", 1e4, {-5, 0, 0}) + slide("world", "a", x, servo);
  const std::string spring = "bodies = ['a', 'b']; anchors = [[0, 0, 0], [-5, 0, 0]];";
  for (const std::string& coupling :
       {slide("a", "b", x, "friction = 15"), entry("spring", spring + "stiffness = 15"),
        entry("spring", spring + "damping = 1")}) {
    EXPECT_LT(arrival_of(pair + coupling, GetParam()), least_time(50.0 / 35) + 0.01) << coupling;
  }
}

TEST_P(ServoUnder, IsNotHeldUpByADriveThatMovesWithIt) {
  const std::string door = ball("door", 10, {1, 0, 0}) + hinge("world", "door", {}, up, servo);
  EXPECT_NEAR(arrival_of(door + hinge("world", "door", up, up, "friction = 0.1"), GetParam()), least_time(10),
              0.03);
  EXPECT_LT(arrival_of(door + hinge("world", "door", up, up, servo), GetParam()), least_time(10));
}

TEST_P(ServoUnder, BrakesALoadOnABushing) {
  const std::string bushing = "bodies = ['a', 'b']; anchors = [[0, 0, 0.2], [0, 0, 0.2]]; stiffness = 1e8";
  EXPECT_NEAR(arrival_of(ball("a", 1, {}) + ball("b", 9, 0.2 * up) + slide("world", "a", {0, 1, 0}, servo) +
                             entry("spring", bushing),
                         GetParam()),
              least_time(10), 0.03);
}

TEST_P(ServoUnder, TurnsASlenderRollerWithItsTwinOnAHeavyBase) {
  const std::string weak = "motor = { position = 1, max_effort = 1.25e-3 }";
  EXPECT_LT(arrival_of(body("name = 'roller'; shape = 'cylinder'; radius = 0.01; length = 2; mass = 5") +
                           ball("base", 2000, {1, 0, 0}) + hinge("base", "roller", -up, up, weak) +
                           hinge("base", "roller", up, up, weak),
                       GetParam()),
            least_time(10));
}

INSTANTIATE_TEST_SUITE_P(Schemes, ServoUnder, testing::Values("ccp", "anitescu-potra", "trapezoidal"));

}  // namespace
}  // namespace scree::shape_scenes
