#include "mechanisms/machine_scenes.hpp"
#include "scene/staged_changes.hpp"

namespace scree::shape_scenes {
namespace {

using ::testing::HasSubstr;

World resumed(const Trial& trial, const std::string& scene) {
  Snapshot snapshot{trial.world.ledger(), trial.bodies(), {}, &trial.world.scene()};
  trial.world.for_each_impulse([&](const StoredImpulse& stored) { snapshot.impulses.push_back(stored); });
  return {parse_scene(scene, "scene.toml", {}), Communicator::world(), std::move(snapshot)};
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

TEST(Stages, ARodCannotBecomeARam) {
  const std::string rod =
      head(0.01, 0) + ball("b", 1, {1, 0, 0}) +
      joint("type = 'distance'; bodies = ['world', 'b']; anchors = [[0, 0, 0], [1, 0, 0]]");
  const Scene ram = parse_scene(rod, "scene.toml", {"joint.joint1.motor.speed=1"});
  EXPECT_THAT(message_of<InputError>([&] { staged_changes(parse_scene(rod, "scene.toml", {}), ram); }),
              HasSubstr("joint.joint1.motor cannot change"));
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

TEST(Stages, AMotorWhoseBodyASinkHasTakenMayHaveAnyTarget) {
  const std::string sink = entry("sink", "region = { min = [0.1, -1, -9], max = [0.2, 1, 1] }");
  Trial trial(driven("position = 't'") + sink);
  trial.run(0.3);
  World world = resumed(trial, driven("position = 5") + sink);
  EXPECT_EQ(world.advance().bodies, 0);
}

TEST(Stages, AJointThatAnExactSchemeLeftOpenIsClosedWithoutAJolt) {
  const std::string pendulum = ball("bob", 1, {0.3, 0, 0}) + hinge("world", "bob", {}, {0, 1, 0});
  Trial trial(head(0.01, 0) + pendulum, {}, {"time.scheme=trapezoidal", "lcp.variant=1"});
  trial.run(0.3);
  ASSERT_GT(joint_state(trial).error, 1e-3);
  World world = resumed(trial, head(0.001, 0) + pendulum);
  EXPECT_NEAR(world.advance().kinetic_energy, trial.report().kinetic_energy,
              0.1 * trial.report().kinetic_energy);
}

/// Two balls of mass 1 on each other, and a box on its four corners.
std::string soft_heap(double step, double stiffness) {
  return head(step, 0.5) + fmt::format("stiffness = {}\ndamping = 100\n", 2 * stiffness) + ground +
         ball("low", 1, {0, 0, 0.05}) + ball("high", 1, {0, 0, 0.15}) +
         body("shape = 'box'; size = [0.1, 0.1, 0.1]; mass = 1; position = [1, 0, 0.05]");
}

void expect_rest_on_springs(World& world, double stiffness) {
  for (int step = 0; step < 20; ++step) {
    EXPECT_LT(world.advance().kinetic_energy, 1e-3) << step;
    const std::vector<Body> bodies = bodies_of(world);
    EXPECT_NEAR(bodies[0].position.z, 0.05 - 2 * g / stiffness, 1e-4);
    EXPECT_NEAR(bodies[1].position.z, 0.15 - 3 * g / stiffness, 2e-4);
    EXPECT_NEAR(bodies[2].position.z, 0.05 - 0.25 * g / stiffness, 1e-4);
  }
}

TEST(Stages, StifferContactsStartAtTheDepthThatCarriesTheirLoad) {
  Trial trial(soft_heap(0.002, 2e3));
  trial.run(2);
  for (const double step : {0.002, 0.0002}) {
    World world = resumed(trial, soft_heap(step, 8e3));
    expect_rest_on_springs(world, 8e3);
  }
}

TEST(Stages, ContactsThatHardenLaunchNothingAtAShortStep) {
  // The deepest overlaps are just under and well over that at which a body that appears is moved.
  for (const double stiffness : {1e5, 1e4}) {
    Trial trial(soft_heap(0.002, stiffness));
    trial.run(2);
    std::string rigid = soft_heap(1e-4, 1);
    rigid.erase(rigid.find("stiffness"), rigid.find("[[body]]") - rigid.find("stiffness"));
    for (const std::string& scene : {soft_heap(1e-4, 1e12), rigid}) {
      World world = resumed(trial, scene);
      for (int step = 0; step < 20; ++step) {
        ASSERT_LT(world.advance().kinetic_energy, 1e-3) << stiffness << scene;
      }
    }
  }
}

TEST(Stages, AServoOrASpringKeepsItsPlaceUnderALoadThatHardens) {
  const std::string loaded_table =
      body("name = 'table'; shape = 'box'; size = [0.2, 0.2, 0.1]; mass = 1") + ball("ball", 1, {0, 0, 0.1});
  for (const std::string& support :
       {slide("world", "table", {0, 0, 1}, "motor = { position = 0, max_effort = 1e4 }"),
        slide("world", "table", {0, 0, 1}) +
            entry("spring",
                  "bodies = ['world', 'table']; anchors = [[0, 0, -1], [0, 0, 0]]; stiffness = 1e7;"
                  "damping = 1e3")}) {
    const std::string machine = loaded_table + support;
    Trial trial(head(0.001, 0.5).append("stiffness = 2e4\ndamping = 400\n").append(machine));
    trial.run(1);
    World world = resumed(trial, head(1e-4, 0.5).append("stiffness = 1e9\n").append(machine));
    for (int step = 0; step < 50; ++step) {
      ASSERT_LT(world.advance().kinetic_energy, 1e-4) << support;
    }
  }
}

TEST(Stages, ClampedBlocksThatHardenStayPut) {
  const auto clamp = [](double stiffness) {
    return head(0.002, 0.5) + fmt::format("stiffness = {}\ndamping = 400\n", stiffness) + ground +
           body(
               "shape = 'plane'; normal = [0, 0, -1]; position = [0, 0, 0.2];"
               "velocity = [0, 0, 't < 0.1 ? -0.003 : 0']") +
           body("shape = 'box'; size = [0.1, 0.1, 0.1]; position = [0, 0, 0.05]") +
           body("shape = 'box'; size = [0.1, 0.1, 0.1]; position = [0.01, 0.005, 0.15]");
  };
  Trial trial(clamp(2e5));
  trial.run(0.5);
  EXPECT_THAT(resumed(trial, clamp(4e5)).warnings(), ::testing::IsEmpty());
  EXPECT_NEAR(place_after(resumed(trial, clamp(4e5)), 10), trial.bodies()[0].position.x, 5e-5);
}

TEST(Stages, AFreeBallIsNotLaunchedBecauseAnotherHasNoRoom) {
  const auto scene = [](double step, double stiffness) {
    return head(step, 0.5) + fmt::format("stiffness = {}\ndamping = 400\n", stiffness) + ground +
           body(
               "shape = 'box'; size = [0.2, 0.2, 0.1]; position = [1, 0, 0.15]; fixed = true;"
               "velocity = [0, 0, 't < 0.1 ? -0.003 : 0']") +
           ball("free", 1, {0, 0, 0.05}) + ball("clamped", 1, {1, 0, 0.05});
  };
  Trial trial(scene(0.002, 2e5));
  trial.run(0.5);
  World world = resumed(trial, scene(1e-4, 1e9));
  run_steps(world, 10);
  EXPECT_LT(norm(bodies_of(world)[0].velocity), 0.01);
}

TEST(Stages, ABallThatHardensBetweenTwoWallsIsReported) {
  const auto vice = [](double stiffness) {
    return head(0.002, 0.5) + fmt::format("stiffness = {}\n", stiffness) + ground +
           body("shape = 'plane'; normal = [0, 0, -1]; position = [0, 0, 0.1]; velocity = [0, 0, -0.01]") +
           ball("ball", 1, {0, 0, 0.05});
  };
  Trial trial(vice(1e4));
  trial.run(0.2);
  EXPECT_THAT(resumed(trial, vice(1e7)).warnings(),
              ::testing::ElementsAre(HasSubstr("no room to move apart")));
}

TEST(Stages, ARamThatAnExactSchemeLeftBehindCatchesUpWithoutAJolt) {
  const std::string pendulum =
      ball("bob", 1, {0.3, 0, 0}) +
      entry("joint",
            "type = 'distance'; bodies = ['world', 'bob']; anchors = [[0, 0, 0], [0.3, 0, 0]];"
            "motor = { position = 0.3 }");
  Trial trial(head(0.01, 0) + pendulum, {}, {"time.scheme=anitescu-potra"});
  trial.run(0.3);
  ASSERT_GT(joint_state(trial).position, 0.3005);
  World world = resumed(trial, head(1e-4, 0) + pendulum);
  EXPECT_LT(world.advance().kinetic_energy, 1.1 * trial.report().kinetic_energy);
}

TEST(Stages, AStalledRamYieldsToContactsThatHarden) {
  const std::string press =
      ground + ball("ball", 1, {0, 0, 0.05}) +
      body("name = 'ram'; shape = 'box'; size = [0.2, 0.2, 0.1]; mass = 1; position = [0, 0, 0.15]") +
      slide("world", "ram", {0, 0, 1}, "motor = { speed = -0.1, max_effort = 10 }");
  Trial trial(head(0.001, 0.5) + "stiffness = 1e4\ndamping = 200\n" + press);
  trial.run(1);
  World world = resumed(trial, head(1e-4, 0.5) + press);
  run_steps(world, 100);
  EXPECT_NEAR(bodies_of(world)[1].position.z, 0.15, 1e-4);
  EXPECT_LT(world.advance().kinetic_energy, 1e-6);
}

TEST(Stages, ABoundedMotorYieldsToABodyThatAppearsOnlyIfThatCannotMove) {
  for (const bool is_fixed : {true, false}) {
    Trial trial(
        head(0.002, 0.5, {}) +
        body("name = 'arm'; shape = 'box'; size = [0.4, 0.05, 0.05]; mass = 1; position = [0.2, 0, 0]") +
        body(
            fmt::format("shape = 'sphere'; radius = 0.05; position = [0.3, 0, 0.05]; from = 0.01; fixed = {}",
                        is_fixed)) +
        hinge("world", "arm", {}, {0, 1, 0}, "motor = { speed = 0, max_effort = 0.001 }"));
    trial.run(0.05);
    const double clearing_angle = std::asin(0.075 / std::hypot(0.3, 0.05)) - std::atan2(0.05, 0.3);
    EXPECT_NEAR(joint_state(trial).position, is_fixed ? clearing_angle : 0, 1e-3);
    EXPECT_LT(trial.report().kinetic_energy, 1e-5);
  }
}

TEST(Stages, AGluedBlockStaysOnAFloorThatHardens) {
  const auto glued = [](double stiffness) {
    return head(0.002, 0.5, {}) +
           fmt::format("cohesion = 200\nstiffness = {}\ndamping = 200\n", 2 * stiffness) + ground +
           body("shape = 'box'; size = [0.1, 0.1, 0.1]; mass = 1; position = [0, 0, 0.05]");
  };
  Trial trial(glued(1e4));
  trial.run(1);
  World world = resumed(trial, glued(4e4));
  for (int step = 0; step < 20; ++step) {
    world.advance();
    EXPECT_NEAR(bodies_of(world)[0].position.z, 0.05 - 200 / (4 * 4e4), 1e-4);
  }
}

/// Soft, damped impacts that start at once: of a ball and of a tilted box on a floor that sinks, and of two
/// balls.
std::string soft_bounce(const std::string& more) {
  const std::string falling = "material = 'stone'; velocity = [0, 0, -3];";
  return head(0.0002, 0) + "stiffness = 2e4\ndamping = 80\n" +
         body("shape = 'plane'; material = 'stone'; velocity = [0, 0, -1]") +
         ball("ball", 1, {0, 0, 0.05}, falling) +
         body(falling +
              "shape = 'box'; size = [0.1, 0.1, 0.1]; mass = 4; position = [0, 1, 0.064];"
              "orientation = { axis = [1, 0, 0], degrees = 20 }") +
         ball("upper", 2, {0, 2, 1.1}, falling) + ball("lower", 2, {0, 2, 1}, "material = 'stone'") + more;
}

TEST(Stages, ASoftBounceIsNotDisturbedByWhatHardensOrAppearsElsewhere) {
  const auto other = [](double stiffness, const std::string& more = "") {
    return fmt::format("[materials.other]\ndensity = 1000\nstiffness = {}\n", stiffness) +
           ball("other", 1, {1, 0, 0.02}, "material = 'other';" + more);
  };
  Trial undisturbed(soft_bounce(other(1e3)));
  undisturbed.run(0.05);
  const auto expect_same_rebounds = [&](const std::vector<Body>& bodies) {
    for (std::size_t index = 0; index < 4; ++index) {
      EXPECT_LT(norm(bodies[index].velocity - undisturbed.bodies()[index].velocity), 1e-3) << index;
    }
  };

  for (const int steps : {40, 90, 110}) {
    SCOPED_TRACE(steps);
    Trial trial(soft_bounce(other(1e3)));
    run_steps(trial.world, steps);
    World hardened = resumed(trial, soft_bounce(other(1e6)));
    run_steps(hardened, 250 - steps);
    expect_same_rebounds(bodies_of(hardened));

    Trial joined(soft_bounce(other(1e3, fmt::format("from = {}", 0.0002 * steps))));
    joined.run(0.05);
    expect_same_rebounds(joined.bodies());
  }
}

TEST(Stages, ABodyThatAppearsIsMovedOutOfASoftFloorAndLeavesTheRestInIt) {
  Trial trial(soft_heap(0.002, 2e3) + ball("late", 1, {2, 0, 0.03}, "from = 2"));
  trial.run(2);
  EXPECT_NEAR(trial.last().position.z, 0.05, 1e-4);
  for (const Body& each : trial.bodies()) {
    EXPECT_LT(norm(each.velocity), 1e-4);
  }
  EXPECT_NEAR(trial.bodies()[1].position.z, 0.15 - 3 * g / 2e3, 1e-5);
  EXPECT_NEAR(trial.bodies()[2].position.z, 0.05 - 0.25 * g / 2e3, 1e-5);
}

}  // namespace
}  // namespace scree::shape_scenes
