#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Drives, ALimitStopsAndCarriesASlide) {
  Trial trial(head(0.01, 0) + ball("b", 2, {}) + slide("world", "b", {0, 0, 1}, "limits = [-0.3, 0.1]"));
  trial.run(0.2);
  EXPECT_NEAR(joint_state(trial).speed, -0.2 * g, 1e-9);
  trial.run(1, [&] { ASSERT_GE(trial.last().position.z, -0.3 - 1e-10); });
  EXPECT_NEAR(joint_state(trial).position, -0.3, 1e-10);
  EXPECT_TRUE(is_near(joint_state(trial).force, {0, 0, 2 * g}, 1e-6));
}

TEST(Drives, ARopeIsSlackUntilItsLimit) {
  Trial trial(head(0.001, 0) + ball("b", 2, {0, 0, -0.5}) +
              joint("type = 'distance'; bodies = ['world', 'b']; anchors = [[0, 0, 0], [0, 0, -0.5]]; limits "
                    "= [0, 1]"));
  trial.run(0.3);
  EXPECT_EQ(joint_state(trial).force, Vec3{});
  trial.run(0.5);
  EXPECT_NEAR(trial.last().position.z, -1, 1e-9);
  EXPECT_NEAR(joint_state(trial).force.z, 2 * g, 1e-6);
}

TEST(Drives, ASlackRopeLetsItsEndPassItsAnchor) {
  for (const std::string scheme : {"ccp", "anitescu-potra"}) {
    for (const double miss : {0.0, 0.005}) {
      Trial trial(head(0.005, 0) + ball("b", 2, {miss, 0, 0}, "velocity = [0, 0, 5]") +
                      joint(fmt::format("type = 'distance'; bodies = ['world', 'b']; anchors = [[0, 0, 0.5], "
                                        "[{}, 0, 0]]; limits = [0, 1]",
                                        miss)),
                  {}, {"time.scheme=" + scheme});
      trial.run(0.3);
      EXPECT_TRUE(is_near(trial.last().velocity, {0, 0, 5 - 0.3 * g}, 1e-9)) << scheme;
    }
  }
}

TEST(Drives, RedundantMotorsAndHingesShareTheirLoadUnderAnyScheme) {
  const auto lift = [](double effort) {
    return slide("world", "b", {0, 0, 1}, fmt::format("motor = {{ speed = 0.1, max_effort = {} }}", effort));
  };
  for (const std::string scheme : {"ccp", "stewart-trinkle", "trapezoidal"}) {
    const auto loads = [&](const std::string& joints) {
      Trial trial(head(0.01, 0) + ball("b", 10, {0.2, 0, 0}) + joints, {}, {"time.scheme=" + scheme});
      trial.run(0.5);
      return Vec3{joint_state(trial, 0).force.z, joint_state(trial, 1).force.z, 0};
    };
    EXPECT_TRUE(
        is_near(loads(hinge("world", "b", {0, 0, 1}, {0, 0, 1}) + hinge("world", "b", {0, 0, -1}, {0, 0, 1})),
                {5 * g, 5 * g, 0}, 1e-4))
        << scheme;
    const std::string rope = joint(
        "type = 'distance'; bodies = ['world', 'b']; anchors = [[0.2, 0, 1], [0.2, 0, 0]]; limits = [0, 1]");
    EXPECT_TRUE(is_near(loads(rope + rope), {5 * g, 5 * g, 0}, 1e-4)) << scheme;
    EXPECT_TRUE(is_near(loads(lift(80) + lift(80)), {5 * g, 5 * g, 0}, 1e-4)) << scheme;
    EXPECT_TRUE(is_near(loads(lift(20) + lift(200)), {20, 10 * g - 20, 0}, 1e-4)) << scheme;
  }
}

TEST(Drives, AHoldingMotorDoesNotFightItsOwnFrictionOrLimitUnderAnyScheme) {
  for (const std::string scheme : {"ccp", "anitescu-potra", "trapezoidal"}) {
    for (const auto& [most, helper] : {std::pair{100.0, "friction = 50"},
                                       {3.0, "friction = 50"},
                                       {100.0, "limits = [0, 1]"},
                                       {3.0, "limits = [0, 1]; friction = 1"}}) {
      Trial trial(head(0.01, 0) + ball("b", 1, {}) +
                      slide("world", "b", {0, 0, 1},
                            fmt::format("{}; motor = {{ speed = 0, max_effort = {} }}", helper, most)),
                  {}, {"time.scheme=" + scheme});
      trial.run(0.2);
      EXPECT_NEAR(joint_state(trial).effort, std::min(g, most), 1e-6) << scheme << helper;
    }
  }
}

TEST(Drives, AnEffortFarOutOfReachCostsNoAccuracyUnderAnyScheme) {
  for (const std::string scheme : {"ccp", "anitescu-potra", "trapezoidal"}) {
    Trial trial(head(0.01, 0) + ball("b", 1e-4, {}) +
                    slide("world", "b", {0, 0, 1}, "motor = { speed = 0.3, max_effort = 1e30 }"),
                {}, {"time.scheme=" + scheme});
    trial.run(0.2);
    EXPECT_NEAR(joint_state(trial).speed, 0.3, 1e-9) << scheme;
    EXPECT_NEAR(joint_state(trial).effort, 1e-4 * g, 1e-9) << scheme;
  }
}

TEST(Drives, FrictionHoldsUpToItsBoundAndThenBrakes) {
  for (const double part : {1.05, 0.95}) {
    Trial trial(head(0.01, 0) + ball("b", 1, {}) +
                slide("world", "b", {0, 0, 1}, fmt::format("friction = {}", part * g)));
    trial.run(2);
    EXPECT_NEAR(trial.last().velocity.z, std::min(0.0, 2 * g * (part - 1)), 1e-8);
  }
  Trial wheel(head(0.001, 0) + ball("b", 1, {}, "angular_velocity = [0, 10, 0]") +
              hinge("world", "b", {}, {0, 1, 0}, "friction = 0.005"));
  wheel.run(3);
  EXPECT_NEAR(joint_state(wheel).position, 10, 0.01);
  EXPECT_NEAR(joint_state(wheel).speed, 0, 1e-9);
}

TEST(Drives, FrictionInEveryJointOfALoopAddsUp) {
  const std::string rubs = "friction = 0.5";
  const Vec3 axis{0, 1, 0};
  for (const double force : {1.9, 2.1}) {
    Trial trial(head(0.001, 0, {}) + ball("left", 1e-3, {0, 0, 0.5}) + ball("right", 1e-3, {1, 0, 0.5}) +
                ball("top", 1, {0.5, 0, 1}) + hinge("world", "left", {}, axis, rubs) +
                hinge("world", "right", {1, 0, 0}, axis, rubs) + hinge("left", "top", {0, 0, 1}, axis, rubs) +
                hinge("right", "top", {1, 0, 1}, axis, rubs) +
                entry("load", fmt::format("body = 'top'; force = [{}, 0, 0]", force)));
    trial.run(0.2);
    EXPECT_NEAR(trial.last().velocity.x, std::max(0.0, 0.2 * (force - 2)), 1e-4);
  }
}

TEST(Drives, AMotorGivesItsGreatestEffortUntilItIsUpToSpeed) {
  Trial trial(head(0.01, 0) + ball("b", 2, {}) +
              slide("world", "b", {0, 0, 1},
                    "friction = 1; limits = [0, 2]; motor = { speed = 1, max_effort = 22.62 }"));
  trial.run(0.5);
  EXPECT_NEAR(joint_state(trial).speed, 0.5, 1e-8);
  EXPECT_EQ(joint_state(trial).effort, 22.62);
  trial.run(1.5);
  EXPECT_NEAR(trial.last().velocity.z, 1, 1e-8);
  EXPECT_NEAR(joint_state(trial).effort, 2 * g + 1, 1e-6);
  trial.run(3);
  EXPECT_NEAR(trial.last().position.z, 2, 1e-9);
  EXPECT_EQ(joint_state(trial).effort, 22.62);
}

TEST(Drives, APositionMotorTracksItsFormula) {
  Trial trial(head(0.01, 0) + ball("b", 2, {1, 0, 0}) +
              hinge("world", "b", {}, {0, -1, 0}, "motor = { position = '8*sin(0.1*t)' }"));
  trial.run(15, [&] {
    const double angle = 8 * std::sin(0.1 * time_of(trial.world));
    ASSERT_TRUE(is_near(trial.last().position, {std::cos(angle), 0, std::sin(angle)}, 1e-9));
  });
  const double before = 8 * std::sin(1.499);
  EXPECT_NEAR(joint_state(trial).effort, 2 * g * std::cos(before) - 2.002 * 0.01 * before, 1e-3);
}

TEST(Drives, AWheelMayTurnManyRadiansInAStep) {
  Trial trial(head(0.01, 0) + body("name = 'wheel'; shape = 'cylinder'; radius = 0.1; length = 0.02") +
              hinge("wheel", "world", {0, 0, 0.1}, {0, 0, 1}, "motor = { speed = 500 }"));
  trial.run(1);
  EXPECT_NEAR(joint_state(trial).position, 500, 1e-6);
  EXPECT_TRUE(is_near(trial.last().angular_velocity, {0, 0, -500}, 1e-2));
}

TEST(Loads, FollowTheirFormulas) {
  Trial trial(head(0.001, 0, {}) + ball("b", 2, {}) +
              entry("load", "body = 'b'; force = ['8*cos(t)', 0, 0]; torque = [0, 0, '0.004*t']") +
              entry("load", "body = 'b'; force = [0, 2, 0]"));
  trial.run(2);
  EXPECT_TRUE(is_near(trial.last().velocity, {4 * std::sin(2), 2, 0}, 1e-6));
  EXPECT_TRUE(is_near(trial.last().angular_velocity, {0, 0, 4}, 1e-9));
  EXPECT_EQ(trial.force(), Vec3{});
}

TEST(Loads, HoldAWallAgainstGrainsAtAConstantForce) {
  Trial trial(
      head(0.002, 0, {}) + "[solver]\ntile_size = 0.06\n" + ground +
      body("shape = 'tube'; radius = 0.06; length = 1") +
      body("name = 'lid'; shape = 'cylinder'; radius = 0.059; length = 0.02; position = [0, 0, 0.16]") +
      entry("fill",
            "shape = 'sphere'; radius = [0.008, 0.012]; count = 55;"
            "region = { base = [0, 0, 0], radius = 0.06, height = 0.15 }") +
      slide("world", "lid", {0, 0, 1}) + entry("load", "body = 'lid'; force = [0, 0, '-min(10*t, 2)']"));
  trial.run(1.5);
  // The grains still slip now and then, so only the mean is steady.
  double impulse = 0;
  trial.run(2, [&] { impulse += 0.002 * trial.force().z; });
  EXPECT_NEAR(impulse / 0.5, -2, 0.02);
  EXPECT_LT(joint_state(trial).position, -0.05);
}

TEST(Mechanisms, AMovingContainerCanBeFilled) {
  Trial trial(head(0.002, 0.3) +
              body("name = 'tray'; shape = 'compound'; position = [1, 0, 0]; parts = ["
                   "{ shape = 'box', size = [0.4, 0.4, 0.04] },"
                   "{ shape = 'box', size = [0.04, 0.4, 0.2], position = [0, 0, 0.1] }]") +
              entry("fill",
                    "shape = 'sphere'; radius = 0.01; count = 200;"
                    "region = { min = [0.9, -0.1, 0], max = [1.1, 0.1, 0.15] }"));
  for (const Body& grain : bodies_of(trial.world, "fill1")) {
    EXPECT_GT(std::abs(grain.position.x - 1), 0.03 - 1e-9);
    EXPECT_GT(grain.position.z, 0.03 - 1e-9);
  }
  EXPECT_EQ(trial.report().bodies, 201);
}

TEST(Loads, CountInARebound) {
  Trial trial(
      head(0.01, 0) + ground + ball("b", 1, {0, 0, 0.3}) + entry("load", "body = 'b'; force = [0, 0, 8.81]"),
      {}, {"materials.stone.restitution=1"});
  trial.run(15);
  double highest = 0;
  trial.run(20, [&] { highest = std::max(highest, trial.last().position.z); });
  EXPECT_NEAR(highest, 0.3, 0.003);
}

TEST(Mechanisms, ErrorsNameTheEntry) {
  const std::string start = head(0.01, 0) + ball("b", 1, {}) + ball("late", 1, {1, 0, 0}, "from = 1");
  const std::string hip = "name = 'hip';";
  const std::vector<std::pair<std::string, std::string>> cases{
      {slide("world", "bb", {1, 0, 0}, hip), R"(joint.hip.bodies[1] names the unknown body "bb")"},
      {slide("b", "b", {1, 0, 0}, hip), "joint.hip.bodies names one body twice"},
      {slide("b", "late", {1, 0, 0}, hip), R"(joint.hip.bodies names "b", which may have moved)"},
      {slide("world", "b", {}, hip), "joint.hip.axis must be a direction"},
      {slide("world", "b", {1, 0, 0}, hip + "limits = [1, 2]"), "joint.hip.limits cannot be satisfied"},
      {slide("world", "b", {1, 0, 0}, hip + "motor = { speed = '1 +' }"),
       "joint.hip.motor.speed: the formula"},
      {slide("world", "b", {1, 0, 0}, hip + "motor = { speed = 'sqrt(0.1 - t)' }"),
       "joint.hip.motor.speed: the formula \"sqrt(0.1 - t)\" has no finite value at t = 0.105"},
      {slide("world", "b", {1, 0, 0}, hip + "motor = { position = 1 }"),
       "joint.hip.motor.position is 1 at t = 0"},
      {slide("world", "b", {1, 0, 0}, hip + "motor = {}"), "joint.hip.motor needs either"},
      {joint(hip + "type = 'fixed'; bodies = ['world', 'b']; friction = 1"),
       "joint.hip.friction has no effect"},
      {slide("world", "b", {1, 0, 0}, hip + "motor = { speed = 1 }") +
           slide("world", "b", {0, 1, 0}, "name = 'rail'"),
       R"(joint "hip" cannot be satisfied together with "rail" at step 1)"},
      {slide("world", "b", {1, 0, 0}, hip + "motor = { speed = 1, position = 0 }"), "and has both"},
      {entry("spring",
             "bodies = ['world', 'b']; anchors = [[0, 0, 0], [1, 0, 0]]; damping = 1; rest_length = 2"),
       "rest_length has no effect"},
      {entry("spring", "bodies = ['world', 'b']; anchors = [[0, 0, 0], [1, 0, 0]]"), "spring.spring1 needs"},
      {ball("early", 1, {2, 0, 0}, "until = 0.5") +
           entry("spring", "bodies = ['early', 'late']; anchors = [[2, 0, 0], [1, 0, 0]]; stiffness = 1"),
       R"(spring.spring1.bodies names "early", which has gone)"},
      {slide("world", "b", {1, 0, 0}, hip + "collide = true"), "joint.hip.collide has no effect"},
      {entry("load", "body = 'world'; force = [1, 0, 0]"), "load.load1.body must be the name of a moving"},
      {ground + entry("load", "body = 'ground'; force = [1, 0, 0]"), "load.load1.body is fixed"},
      {entry("load", "body = 'b'; force = ['log(0.05 - t)', 0, 0]"), "load.load1.force[0]: the formula"}};
  for (const auto& [entries, message] : cases) {
    const std::string text = start + entries;
    EXPECT_THAT(message_of<Error>([&] { Trial(text).run(0.2); }),
                AllOf(HasSubstr("scene.toml:"), HasSubstr(message)));
  }
}

TEST(Mechanisms, AFormulaWithoutAFirstValueIsRefusedBeforeTheFirstStep) {
  const std::string start = head(0.01, 0) + ball("b", 1, {});
  for (const std::string& entries :
       {slide("world", "b", {1, 0, 0}, "motor = { position = 'ln(t)' }"),
        slide("world", "b", {1, 0, 0}, "motor = { position = 'ln(t)', max_effort = 5 }"),
        slide("world", "b", {1, 0, 0}, "motor = { position = 'sqrt(-t)' }"),
        slide("world", "b", {1, 0, 0}, "motor = { speed = 'sqrt(t - 1)' }"),
        entry("load", "body = 'b'; torque = [0, 'sqrt(t - 1)', 0]"),
        body("shape = 'plane'; surface_velocity = ['sqrt(t - 1)', 0, 0]")}) {
    EXPECT_THAT(message_of<InputError>([&] { const Trial trial(start + entries); }),
                HasSubstr("no finite value"));
  }
  for (const std::string& entries : {entry("load", "body = 'b'; force = ['sin(t)/t', 0, 0]"),
                                     body("shape = 'plane'; velocity = ['sin(t)/t', 0, 0]")}) {
    EXPECT_THROW(Trial(start + entries, {}, {"time.scheme=trapezoidal"}), InputError);
  }
  Trial trial(
      start + ball("late", 1, {1, 0, 0}, "from = 1") +
      entry("load", "body = 'late'; force = ['sqrt(t - 1)', 0, 0]") +
      body("name = 'base'; shape = 'sphere'; radius = 1; fixed = true; track = true; position = [0, 5, 0];"
           "velocity = ['sin(t)/t', 0, 0]") +
      slide("base", "b", {0, 0, 1}));
  EXPECT_NEAR(tracked(trial.world, "base").velocity.x, 1, 1e-5);
  trial.run(1.1);
}

TEST(Mechanisms, WholeTurnsAreCountedWhenTheSpeedLeapsWithinAStep) {
  for (const char* scheme : {"time.scheme=ccp", "time.scheme=anitescu-potra", "time.scheme=trapezoidal"}) {
    for (const auto& [speed, keys, end] : {std::tuple{0, "motor = { position = 4, max_effort = 1e4 }", 4.0},
                                           {0, "motor = { position = 't < 0.055 ? 0 : 10' }", 10.0},
                                           {0, "motor = { position = 'min(400*t, 20)' }", 20.0},
                                           {400, "limits = [-1, 7.6]", 7.6}}) {
      Trial trial(head(0.01, 0, {}) + ball("b", 10, {}, fmt::format("angular_velocity = [0, 0, {}]", speed)) +
                      hinge("world", "b", {}, {0, 0, 1}, keys),
                  {}, {scheme});
      trial.run(1);
      EXPECT_NEAR(joint_state(trial).position, end, 1e-4) << scheme << keys;
      EXPECT_NEAR(joint_state(trial).speed, 0, 1e-3) << scheme << keys;
    }
  }
}

TEST(Mechanisms, ARamStallsWhereItsAnchorsMeet) {
  for (const char* scheme : {"time.scheme=ccp", "time.scheme=anitescu-potra", "time.scheme=trapezoidal"}) {
    for (const std::string motor : {"speed = 't < 1 ? -2 : 2'", "position = 't < 1 ? 1 - 2*t : 2*(t - 1)'"}) {
      SCOPED_TRACE(scheme + motor);
      Trial trial(head(0.01, 0, {}) + ball("b", 1, {1, 0, 0}) +
                      joint("type = 'distance'; bodies = ['world', 'b']; anchors = [[0, 0, 0], [1, 0, 0]];"
                            "motor = { " +
                            motor + " }"),
                  {}, {scheme});
      trial.run(0.8);
      EXPECT_NEAR(position_of(trial, "b").x, 0, 1e-5);
      EXPECT_LT(trial.report().kinetic_energy, 1e-6);
      trial.run(1.5);
      EXPECT_NEAR(norm(position_of(trial, "b")), 1, 0.03);
    }
  }
}

TEST(Mechanisms, ARamThatWhirlsAtNoLengthIsReportedByAnExactScheme) {
  Trial trial(head(0.01, 0, {}) + ball("b", 1, {1, 0, 0}, "velocity = [0, 0.001, 0]") +
                  joint("type = 'distance'; bodies = ['world', 'b']; anchors = [[0, 0, 0], [1, 0, 0]];"
                        "motor = { position = '1 - 2*t' }"),
              {}, {"time.scheme=trapezoidal"});
  trial.run(0.45);
  EXPECT_EQ(trial.world.ledger().totals.unconverged_steps, 0);
  trial.run(0.55);
  EXPECT_GT(trial.world.ledger().totals.unconverged_steps, 0);
}

TEST(Mechanisms, ALimitStallsAMotorOnlyIfItsEffortIsLimited) {
  const std::string stop = "limits = [-0.1, 0]";
  EXPECT_THAT(message_of<Error>([&] { Trial(slider_crank(0.01, "{ speed = 2 }", stop)).run(1); }),
              AllOf(HasSubstr(R"(joint "drive" cannot be satisfied)"), HasSubstr("guide")));
  Trial trial(slider_crank(0.01, "{ speed = 2, max_effort = 30 }", stop));
  trial.run(1);
  EXPECT_NEAR(joint_state(trial, 3).position, -0.1, 1e-9);
  EXPECT_EQ(joint_state(trial).effort, 30);
}

}  // namespace
}  // namespace scree::shape_scenes
