// Loads where the rows are hard to factorise: on long booms, and in loops that repeat themselves.

#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

/// Links of 1 kg, 0.2 m apart along x and fixed to each other. The last has the given mass.
std::string boom(int links, double end_mass) {
  std::string text;
  for (int i = 1; i <= links; ++i) {
    text += ball(fmt::format("link{}", i), i == links ? end_mass : 1, {0.2 * i, 0, 0});
    text += i > 1 ? joint(fmt::format("type = 'fixed'; bodies = ['link{}', 'link{}']", i - 1, i)) : "";
  }
  return text;
}

TEST(Joints, TheRootOfALongBoomCarriesAllOfItsWeight) {
  for (const auto& [links, end_mass, hinges] :
       {std::tuple(100, 1e3, 1), std::tuple(100, 1e6, 1), std::tuple(1000, 1.0, 1), std::tuple(100, 1e3, 2),
        std::tuple(100, 1e6, 2), std::tuple(1000, 1.0, 2)}) {
    for (const double step : {1e-2, 1e-4}) {
      SCOPED_TRACE(fmt::format("{} links, {} kg, {} hinges, step {}", links, end_mass, hinges, step));
      Trial trial(head(step, 0) + hinge("world", "link1", {0, 0.1, 0}, {0, 1, 0}, "motor = { speed = 0 }") +
                  (hinges > 1 ? hinge("world", "link1", {0, -0.1, 0}, {0, 1, 0}) : "") +
                  boom(links, end_mass));
      trial.run(5 * step);
      const double weight = g * (links - 1 + end_mass);
      const double moment = 0.2 * links * g * (0.5 * (links - 1) + end_mass);
      EXPECT_NEAR(joint_state(trial).force.z, weight / hinges, 1e-3 * weight);
      EXPECT_NEAR(joint_state(trial).effort, -moment, 1e-3 * moment);
    }
  }
}

TEST(Joints, AWeakSpringOnALongBoomTakesNoneOfItsWeight) {
  Trial trial(
      head(1e-3, 0) + joint("type = 'fixed'; bodies = ['world', 'link1']") + boom(100, 1e6) +
      entry("spring", "bodies = ['world', 'link100']; anchors = [[20, 0, 1], [20, 0, 0]]; stiffness = 1"));
  trial.run(5e-3);
  EXPECT_NEAR(joint_state(trial).force.z, g * (99 + 1e6), 1e-3 * g * 1e6);
}

TEST(Joints, AHeavyBoomSinksAsItsWeakMotorLetsIt) {
  const double moment = 20 * g * (49.5 + 1e6);
  const double inertia = 400 * 1e6;
  Trial trial(head(1e-3, 0) + boom(100, 1e6) +
              hinge("world", "link1", {}, {0, 1, 0},
                    fmt::format("motor = {{ speed = 0, max_effort = {} }}", 0.95 * moment)));
  trial.run(0.1);
  const double speed = 0.1 * 0.05 * moment / inertia;
  EXPECT_NEAR(joint_state(trial, 99).speed, speed, 0.01 * speed);
}

TEST(Joints, TruingALoopLeavesItsEffortAsItWas) {
  const auto crank_with = [](double tilt) {
    std::string text = slider_crank(0.002, "{ speed = 6 }");
    const Vec3 along = direction({2, 1, 2});
    const Vec3 tilted = along + tilt * direction({1, 2, -2});
    return text.replace(text.rfind(toml(along)), toml(along).size(), toml(tilted));
  };
  for (const double tilt : {1e-9, 1e-8, 3e-8}) {
    Trial exact(crank_with(0));
    Trial rounded(crank_with(tilt));
    rounded.run(1, [&] {
      exact.run(time_of(rounded.world));
      ASSERT_NEAR(joint_state(rounded).effort, joint_state(exact).effort, 0.05) << tilt;
    });
  }
}

TEST(Joints, HingesThatBindStillCarryTheirDoor) {
  Trial trial(head(0.01, 0, {0, 3, -g}) + ball("door", 10, {0.5, 0, 0}) +
              hinge("world", "door", {0, 0, 1}, {0, 0, 1}) +
              hinge("world", "door", {0, 0, -1}, {0.006, 0, 1}));
  EXPECT_THAT(trial.world.warnings(), testing::ElementsAre(testing::HasSubstr("and binds")));
  trial.run(0.5);
  const JointState& top = joint_state(trial, 0);
  const JointState& bottom = joint_state(trial, 1);
  const Vec3 weight{0, 30, -10 * g};
  EXPECT_TRUE(is_near(top.force + bottom.force, -weight, 0.01));
  EXPECT_TRUE(is_near(top.torque + bottom.torque + cross({0, 0, 1}, top.force - bottom.force),
                      -cross({0.5, 0, 0}, weight), 0.01));
  EXPECT_NEAR(top.position, 0, 1e-6);
}

TEST(Joints, APinNearTheAxisDrivesAShaft) {
  Trial trial(head(0.01, 0, {}) +
              body("name = 'dog'; shape = 'sphere'; radius = 0.01; position = [0, 0, 9]; fixed = true;"
                   "angular_velocity = [0, 0, 5]") +
              ball("shaft", 1, {}, "angular_velocity = [0, 0, 4]") + hinge("world", "shaft", {}, {0, 0, 1}) +
              joint("type = 'spherical'; bodies = ['dog', 'shaft']; anchor = [0.015, 0, 8]"));
  trial.run(1);
  EXPECT_NEAR(joint_state(trial).position, 5, 1e-4);
}

TEST(Joints, HingesOnDifferentLinesLockTheirDoor) {
  Trial trial(head(0.01, 0, {}) + ball("door", 1, {}, "angular_velocity = [0, 0, 1]") +
              hinge("world", "door", {0, 0, 1}, {0, 0, 1}) + hinge("world", "door", {0.1, 0, -1}, {0, 0, 1}));
  trial.run(0.1);
  EXPECT_NEAR(norm(trial.last().angular_velocity), 0, 1e-6);
}

TEST(Joints, RedundantHingesShareTheLoadEvenly) {
  Trial trial(head(0.01, 0) + ball("door", 10, {0.5, 0, 0}) + hinge("world", "door", {0, 0, 1}, {0, 0, 1}) +
              hinge("world", "door", {0, 0, -1}, {0, 0, 1}));
  trial.run(1);
  const JointState& top = joint_state(trial, 0);
  const JointState& bottom = joint_state(trial, 1);
  EXPECT_NEAR(top.force.z, 5 * g, 1e-4);
  EXPECT_NEAR(bottom.force.z, 5 * g, 1e-4);
  EXPECT_NEAR(top.torque.y + bottom.torque.y + top.force.x - bottom.force.x, -5 * g, 1e-4);
}

}  // namespace
}  // namespace scree::shape_scenes
