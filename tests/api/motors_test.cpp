#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "scree/scree.hpp"

namespace scree {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr double step = 0.01;

/// A mass of 2 on a vertical slide, under a weight of 20.
Simulation lift(const std::optional<spec::Motor>& motor, spec::Scheme scheme = spec::Scheme::ccp) {
  SceneBuilder scene({.step = step, .end = 1, .scheme = scheme, .gravity = Vector{0, 0, -10}});
  scene.add_body({.name = "car", .shape = spec::Sphere{0.5}, .mass = 2});
  scene.add_joint({.name = "hoist",
                   .type = spec::JointType::prismatic,
                   .bodies = {"world", "car"},
                   .axis = Vector{0, 0, 1},
                   .motor = motor});
  return Simulation::from_scene(scene);
}

JointReading after(Simulation& simulation, int steps, const spec::Motor& command) {
  for (int done = 0; done < steps; ++done) {
    simulation.command_motor("hoist", command);
    simulation.step();
  }
  return simulation.joint("hoist").value();
}

TEST(Motors, ObeyACommandForOneStepUnderAnyScheme) {
  for (const spec::Scheme scheme :
       {spec::Scheme::ccp, spec::Scheme::anitescu_potra, spec::Scheme::stewart_trinkle}) {
    Simulation simulation = lift(spec::Motor{.speed = 0, .max_effort = 1000}, scheme);
    const JointReading rising = after(simulation, 10, {.speed = 2});
    EXPECT_NEAR(rising.position, 0.2, 1e-9);
    EXPECT_NEAR(rising.effort, 20, 1e-6);
    EXPECT_NEAR(rising.force[2], 20, 1e-6);
    EXPECT_NEAR(after(simulation, 10, {.max_effort = 0}).speed, 2 - 10 * 0.1, 1e-9);
    EXPECT_NEAR(after(simulation, 10, {.speed = 100, .max_effort = 60}).speed, 1 + 20 * 0.1, 1e-9);
    EXPECT_NEAR(after(simulation, 100, {.position = -1}).position, -1, 1e-6);
    EXPECT_NEAR(after(simulation, 10, {.position = 1, .max_effort = 0}).speed, -10 * 0.1, 1e-6);
    simulation.command_motor("hoist", {.max_effort = INFINITY});
    EXPECT_NEAR(after(simulation, 1, {.speed = 50}).speed, 50, 1e-9);
    after(simulation, 1, {.speed = 1, .max_effort = INFINITY});
    simulation.step();
    EXPECT_NEAR(simulation.joint("hoist").value().speed, 0, 1e-9);
  }
}

TEST(Motors, FollowAPathThatIsGivenStepByStep) {
  for (const spec::Scheme scheme : {spec::Scheme::ccp, spec::Scheme::trapezoidal}) {
    for (const bool is_servo : {false, true}) {
      Simulation simulation = lift(spec::Motor{.speed = 0}, scheme);
      while (!simulation.has_reached_end()) {
        const double end = simulation.time() + step;
        after(simulation, 1,
              is_servo ? spec::Motor{2 * end, end * end, 50} : spec::Motor{.position = end * end});
      }
      const JointReading hoist = simulation.joint("hoist").value();
      EXPECT_NEAR(hoist.position, 1, 1e-3);
      EXPECT_NEAR(hoist.speed, 2, 2 * step);
      EXPECT_NEAR(hoist.effort, 20 + 2 * 2, 1e-3);
    }
  }
}

TEST(Motors, CountWholeTurnsOfAJumpUnderAnyScheme) {
  for (const spec::Scheme scheme :
       {spec::Scheme::ccp, spec::Scheme::anitescu_potra, spec::Scheme::stewart_trinkle,
        spec::Scheme::trapezoidal, spec::Scheme::full_rank, spec::Scheme::box_friction}) {
    SCOPED_TRACE(static_cast<int>(scheme));
    SceneBuilder scene({.step = step, .end = 1, .scheme = scheme});
    scene.add_body({.name = "drum", .shape = spec::Sphere{0.5}, .mass = 2});
    scene.add_joint({.name = "hoist",
                     .type = spec::JointType::revolute,
                     .bodies = {"world", "drum"},
                     .anchor = Vector{},
                     .axis = Vector{0, 0, 1},
                     .motor = spec::Motor{.speed = 0}});
    Simulation simulation = Simulation::from_scene(scene);
    for (const double goal : {M_PI, -1.0, 15.0}) {
      const JointReading there = after(simulation, 10, {.position = goal});
      EXPECT_NEAR(there.position, goal, 1e-6);
      EXPECT_NEAR(there.speed, 0, 1e-4);
    }
    EXPECT_NEAR(after(simulation, 10, {.speed = 500}).position, 15 + 50, 1e-6);
  }
}

TEST(Motors, CannotBeCommandedOnceASinkHasTakenTheirBody) {
  Simulation simulation = Simulation::from_text(R"(
    time = { step = 0.01, end = 1 }
    body = [{ name = 'car', shape = 'sphere', radius = 1, mass = 1 }]
    sink = [{ region = { min = [-1, -1, 0.05], max = [1, 1, 1] } }]
    joint = [{ name = 'hoist', type = 'prismatic', bodies = ['world', 'car'], axis = [0, 0, 1], motor = { speed = 1 } }])");
  while (simulation.joint("hoist")) {
    simulation.command_motor("hoist", {.speed = 2});
    simulation.step();
  }
  simulation.command_motor("hoist", {.speed = 2});
  EXPECT_THAT([&] { simulation.step(); }, ThrowsMessage<InputError>(HasSubstr("gone")));
}

TEST(Motors, CannotBeCommandedBeforeTheirBodiesCome) {
  Simulation simulation = Simulation::from_text(
      "time = { step = 0.01, end = 1 }\nbody = [{ name = 'car', shape = 'sphere', radius = 1, mass = 1, from "
      "= 0.5 }]\n"
      "joint = [{ name = 'hoist', type = 'prismatic', bodies = ['world', 'car'], axis = [0, 0, 1], motor = { "
      "speed = 0 } }]");
  EXPECT_FALSE(simulation.joint("hoist"));
  EXPECT_THAT([&] { after(simulation, 1, {.speed = 1}); },
              ThrowsMessage<InputError>(HasSubstr("yet to come")));
  while (simulation.last_step().bodies == 0) {
    simulation.step();
  }
  EXPECT_NEAR(after(simulation, 1, {.speed = 1}).position, step, 1e-12);
}

TEST(Motors, ABadCommandIsRefusedByNameAndCostsNoStep) {
  const auto expect_refusal = [](Simulation& simulation, const std::string& cause) {
    const std::uint64_t before = simulation.last_step().step;
    simulation.apply_force(simulation.id_of("car"), {0, 0, NAN});
    EXPECT_THAT([&] { simulation.step(); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_EQ(simulation.step().step, before + 1);
  };
  Simulation simulation = lift(spec::Motor{.speed = 0});
  for (const auto& [command, cause] : {std::pair{spec::Motor{.speed = NAN}, "\"hoist\" is not finite"},
                                       {{.speed = 1, .position = INFINITY}, "not finite"},
                                       {{.max_effort = -1}, "0 or more"}}) {
    simulation.command_motor("hoist", command);
    expect_refusal(simulation, cause);
  }
  simulation.command_motor("hoist", {.speed = 1});
  simulation.command_motor("hoist", {.speed = 2});
  expect_refusal(simulation, "differs from another");
  simulation.command_motor("hoits", {.speed = 1});
  expect_refusal(simulation, "did you mean \"hoist\"");
  simulation.command_motor("hoist", {.speed = 1});
  expect_refusal(simulation, "the force on body");
  EXPECT_NEAR(simulation.joint("hoist").value().position, 0, 1e-12);
  EXPECT_THROW(static_cast<void>(simulation.joint("car")), InputError);

  for (const auto& [motor, cause] : {std::pair{std::optional<spec::Motor>(), "needs a motor"},
                                     {spec::Motor{.position = 0}, "jump back"}}) {
    Simulation other = lift(motor);
    other.command_motor("hoist", {.speed = 1});
    expect_refusal(other, cause);
  }
}

}  // namespace
}  // namespace scree
