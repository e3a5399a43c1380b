#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

using ::testing::HasSubstr;

World resumed(const Trial& trial, const std::string& scene) {
  return {parse_scene(scene, "scene.toml", {}), Communicator::world(),
          Snapshot{trial.world.ledger(), trial.bodies(), {}, &trial.world.scene()}};
}

std::string refusal(const Trial& trial, const std::string& scene) {
  return message_of<InputError>([&] { resumed(trial, scene); });
}

std::string driven(const std::string& motor, const std::string& of_joint = "",
                   const std::string& of_body = "") {
  return head(0.01, 0) + ball("b", 1, {}, of_body) +
         slide("world", "b", {1, 0, 0}, "motor = { " + motor + " };" + of_joint);
}

double place_after(World world, int steps) {
  run_steps(world, steps);
  return bodies_of(world).at(0).position.x;
}

TEST(Stages, ANewTargetMustStartWhereTheJointStands) {
  Trial trial(driven("speed = 1"));
  trial.run(1);
  EXPECT_THAT(refusal(trial, driven("position = '0.1*t'")),
              HasSubstr("is 0.1 at t = 1, where the joint stands at 1"));
  EXPECT_THAT(refusal(trial, driven("position = 0.99")), HasSubstr("is 0.99 at t = 1"));
  EXPECT_NEAR(place_after(resumed(trial, driven("position = 1")), 5), 1, 1e-9);
}

TEST(Stages, AMotorThatIsStalledAtALimitGoesOn) {
  const std::string limits = "limits = [-1, 1]";
  Trial trial(driven("position = '2*sin(t)'", limits));
  trial.run(1);
  EXPECT_NEAR(place_after(resumed(trial, driven("position = '2*sin(t)'", limits)), 200), 2 * std::sin(3),
              1e-9);
  EXPECT_NEAR(place_after(resumed(trial, driven("position = '3 - t'", limits)), 150), 0.5, 1e-9);
  EXPECT_THAT(refusal(trial, driven("position = 0.5", limits)), HasSubstr("where the joint stands at 1"));
}

TEST(Stages, AJointThatHasJustAppearedStandsAtItsStart) {
  Trial trial(driven("speed = 1", "", "from = 0.5"));
  trial.run(0.5);
  EXPECT_THAT(refusal(trial, driven("position = 't'", "", "from = 0.5")),
              HasSubstr("is 0.5 at t = 0.5, where the joint stands at 0"));
  EXPECT_NEAR(place_after(resumed(trial, driven("position = 't - 0.5'", "", "from = 0.5")), 10), 0.1, 1e-9);
}

}  // namespace
}  // namespace scree::shape_scenes
