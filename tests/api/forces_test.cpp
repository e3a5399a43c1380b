#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "scratch_folder.hpp"
#include "scree/scree.hpp"

namespace scree {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

constexpr double step = 0.01;
constexpr spec::Settings weightless{.step = step, .end = 1, .gravity = {}};

auto is_near(const Vector& expected, double tolerance) { return Pointwise(DoubleNear(tolerance), expected); }

/// The first moving body, after so many steps under a steady force.
BodyState push(Simulation& simulation, int steps, const Vector& force, const Vector& torque = {}) {
  const std::uint64_t id = simulation.local_bodies().at(0).id;
  for (int done = 0; done < steps; ++done) {
    simulation.apply_force(id, force, torque);
    simulation.step(Contacts::keep);
  }
  return simulation.local_bodies().at(0);
}

TEST(Forces, AddUpAndLastOneStep) {
  SceneBuilder scene(weightless);
  scene.add_body({.name = "ball", .shape = spec::Sphere{0.5}, .mass = 2});
  Simulation simulation = Simulation::from_scene(scene);
  simulation.apply_force(simulation.id_of("ball"), {0, 4, 0});
  push(simulation, 10, {6, 0, 0}, {0, 0, 1});
  simulation.step();
  const BodyState ball = simulation.local_bodies().at(0);
  EXPECT_THAT(ball.velocity, is_near({0.3, 0.02, 0}, 1e-14));
  EXPECT_THAT(ball.position, is_near({3 * step * step * (55 + 10), 11 * step * 0.02, 0}, 1e-14));
  EXPECT_THAT(ball.angular_velocity, is_near({0, 0, 0.1 / (0.4 * 2 * 0.25)}, 1e-14));
}

TEST(Forces, TurnABoxByItsMomentAboutTheWorldsAxis) {
  // A quarter turn about z lays its long edge along y.
  const double half = std::numbers::sqrt2 / 2;
  const Vector moments{1 + 9, 1 + 4, 4 + 9};
  for (int axis = 0; axis < 3; ++axis) {
    SceneBuilder scene(weightless);
    scene.add_body({.shape = spec::Box{{3, 2, 1}}, .orientation = {half, 0, 0, half}, .mass = 12});
    Simulation simulation = Simulation::from_scene(scene);
    Vector torque{};
    Vector expected{};
    torque[axis] = 7;
    expected[axis] = 7 * 20 * step / moments[axis];
    EXPECT_THAT(push(simulation, 20, {}, torque).angular_velocity, is_near(expected, 1e-12));
  }
}

TEST(Forces, CannotThrowABodyThroughAnother) {
  SceneBuilder scene(weightless);
  scene.add_body({.name = "cue", .shape = spec::Sphere{0.1}, .mass = 1});
  scene.add_body({.shape = spec::Sphere{0.1}, .position = {1.2, 0, 0}, .mass = 1});
  Simulation simulation = Simulation::from_scene(scene);
  simulation.apply_force(simulation.id_of("cue"), {2 / (step * step), 0, 0});
  EXPECT_TRUE(simulation.step().converged);
  for (const BodyState& ball : simulation.local_bodies()) {
    EXPECT_NEAR(ball.position[0], ball.id == simulation.id_of("cue") ? 1.5 : 1.7, 1e-3);
  }
}

SceneBuilder on_floor(const spec::Material& material, const spec::Shape& shape, double gravity) {
  SceneBuilder scene({.step = step, .end = 1, .gravity = {0, 0, -gravity}, .tolerance = 1e-4});
  scene.add_material(material);
  scene.add_body({.name = "floor", .shape = spec::Plane{}, .track = true});
  scene.add_body({.name = "load", .shape = shape, .position = {0, 0, 0.5}, .mass = 1});
  return scene;
}

TEST(Forces, PressABouncyBodyOnTheFloorWithoutABounce) {
  for (const spec::Shape& shape : {spec::Shape{spec::Sphere{0.5}}, spec::Shape{spec::Box{{1, 1, 1}}}}) {
    Simulation simulation =
        Simulation::from_scene(on_floor({.name = "rubber", .restitution = 0.9}, shape, 0));
    for (int done = 0; done < 6; ++done) {
      EXPECT_NEAR(push(simulation, 1, {0, 0, -50}).velocity[2], 0, 1e-3);
    }
    EXPECT_THAT(simulation.tracked_body("floor").value().force, is_near({0, 0, -50}, 0.05));
    double borne = 0;
    for (const ContactState& contact : simulation.local_contacts()) {
      EXPECT_TRUE(contact.touches_wall);
      EXPECT_EQ(contact.first, simulation.id_of("floor"));
      EXPECT_EQ(contact.second, simulation.id_of("load"));
      EXPECT_THAT(contact.normal, is_near({0, 0, 1}, 1e-6));
      EXPECT_NEAR(contact.point[2], 0, 1e-3);
      borne += contact.force[2];
    }
    EXPECT_NEAR(borne, 50, 0.05);
    // Let go, it has stored no rebound.
    simulation.step();
    EXPECT_NEAR(simulation.local_bodies().at(0).velocity[2], 0, 1e-3);
  }
}

TEST(Forces, MeetStaticFrictionUntilTheyPassIt) {
  const spec::Material stone{.name = "stone", .friction = 0.2, .static_friction = 0.5};
  const SceneBuilder scene = on_floor(stone, spec::Box{{3, 3, 1}}, 10);
  Simulation held = Simulation::from_scene(scene);
  EXPECT_NEAR(push(held, 20, {4, 0, 0}).velocity[0], 0, 1e-4);
  const double before = push(held, 5, {6, 0, 0}).velocity[0];
  EXPECT_NEAR(push(held, 10, {6, 0, 0}).velocity[0] - before, (6 - 2) * 10 * step, 1e-3);
}

TEST(Forces, ActAsALoadDoesOnAMechanismUnderEveryScheme) {
  using enum spec::Scheme;
  for (const spec::Scheme scheme :
       {ccp, stewart_trinkle, anitescu_potra, full_rank, box_friction, trapezoidal}) {
    SceneBuilder scene({.step = step, .end = 1, .scheme = scheme});
    scene.add_body({.name = "arm", .shape = spec::Box{{1, 0.2, 0.1}}, .position = {0.5, 0, 0}, .mass = 3});
    scene.add_joint({.type = spec::JointType::revolute,
                     .bodies = {"world", "arm"},
                     .anchor = Vector{},
                     .axis = Vector{0, 0, 1}});
    Simulation pushed = Simulation::from_scene(scene);
    Simulation loaded = Simulation::from_scene(
        scene.add_toml("[[load]]\nbody = 'arm'\nforce = [0, 2, 5]\ntorque = [1, 0, 0.5]"));
    const double moment = 3 * (1 + 0.04) / 12 + 3 * 0.25;
    EXPECT_NEAR(push(pushed, 1, {0, 2, 5}, {1, 0, 0.5}).angular_velocity[2], 1.5 * step / moment, 1e-6);
    push(pushed, 29, {0, 2, 5}, {1, 0, 0.5});
    for (int done = 0; done < 30; ++done) {
      loaded.step();
    }
    EXPECT_EQ(pushed.state_hash(), loaded.state_hash()) << scene.toml();
  }
}

TEST(Forces, AreSecondOrderOnAGrainUnderTheTrapezoidalScheme) {
  SceneBuilder scene({.step = step, .end = 1, .scheme = spec::Scheme::trapezoidal, .gravity = {}});
  scene.add_material({.name = "glass", .density = 100});
  scene.add_fill({.shape = spec::Sphere{0.1}, .count = 1, .region = spec::BoxRegion{.max = {1, 1, 1}}});
  Simulation simulation = Simulation::from_scene(scene);
  const BodyState start = simulation.local_bodies().at(0);
  EXPECT_NEAR(push(simulation, 50, {start.mass * 4, 0, 0}).position[0] - start.position[0], 0.5, 1e-12);
}

TEST(Forces, ThatAreRefusedLeaveTheStateAlone) {
  Simulation simulation = Simulation::from_scene(on_floor({.name = "any"}, spec::Sphere{0.5}, 10));
  const std::uint64_t before = simulation.state_hash();
  const auto take_step = [&] { simulation.step(); };
  simulation.apply_force(simulation.id_of("load"), {1, 0, 0});
  simulation.apply_force(simulation.id_of("floor"), {1, 0, 0});
  EXPECT_THAT(take_step, ThrowsMessage<InputError>(HasSubstr("body 1 finds no moving body")));
  simulation.apply_force(simulation.id_of("load"), {}, {0, NAN, 0});
  EXPECT_THAT(take_step, ThrowsMessage<InputError>(HasSubstr("body 2 is not finite")));
  EXPECT_EQ(simulation.state_hash(), before);
  EXPECT_EQ(simulation.step().step, 1);
  EXPECT_EQ(simulation.local_bodies().at(0).velocity[0], 0);

  EXPECT_THROW((void)simulation.local_contacts(), Error);
  EXPECT_THAT([&] { (void)simulation.id_of("lode"); }, ThrowsMessage<InputError>(HasSubstr("mean \"load\"")));
  EXPECT_THAT([&] { (void)simulation.tracked_body("load"); }, ThrowsMessage<InputError>(HasSubstr("track")));
}

TEST(Simulation, IsNeitherSteppedNorSavedAfterAFailedStep) {
  const testing::ScratchFolder scratch;
  SceneBuilder scene(weightless);
  scene.add_domain({.min = {-1, -1, -1}, .max = {1, 1, 1}}).add_body({.shape = spec::Sphere{0.1}, .mass = 1});
  Simulation simulation = Simulation::from_scene(scene);
  EXPECT_THAT(
      [&] {
        push(simulation, 100, {100, 0, 0});
      },
      ThrowsMessage<Error>(HasSubstr("left the domain")));
  EXPECT_THAT([&] { simulation.step(); }, ThrowsMessage<Error>(HasSubstr("cannot go on")));
  EXPECT_THROW(simulation.save(scratch.path("state.h5")), Error);
  EXPECT_FALSE(scratch.exists("state.h5"));
}

TEST(SceneBuilder, WritesWhatAFileWouldSay) {
  const spec::BoxRegion box{{-1, -1, 1}, {1, 1, 2}};
  SceneBuilder scene({.step = step, .end = 1, .seed = 4, .tolerance = 0.01, .tile_size = 2});
  scene.add_domain({{-5, -5, -HUGE_VAL}, {5, 5, 9}, {true, false, false}, true});
  scene.add_material({"a \"b\".c", 900, 0.1, 0.2, 0.3, 0.01, 0.02, 0.5, 1e6, 10, 2e6, 20});
  scene.add_body({.shape = spec::Funnel{1.5, 2, 1}, .surface_velocity = {1, 0, 0}, .until = 0.5});
  scene.add_body({.name = "tool",
                  .shape = spec::Compound{{{spec::Capsule{0.1, 0.3}, {0, 0, 0.2}},
                                           {spec::Cylinder{0.1, 0.4}, {}, {0, 1, 0, 0}}}},
                  .position = {3, 0, 0},
                  .velocity = {0, 0.1, 0},
                  .angular_velocity = {0, 0, 1},
                  .inertia = {1, 1, 1.5}});
  scene.add_fill({.name = "chips",
                  .shape = spec::Convex{{{0, 0, 0}, {0.1, 0, 0}, {0, 0.1, 0}, {0, 0, 0.1}}},
                  .size_ratio = 1.5,
                  .count = 9,
                  .region = box,
                  .rate = 100,
                  .velocity = {0, 0, -1}});
  scene.add_fill({.shape = spec::Sphere{0.1},
                  .mass = 20,
                  .region = spec::UprightCylinder{{0, 0, 3}, 1, 1},
                  .packing = spec::Packing::hexagonal,
                  .spacing = 0.25,
                  .from = 0.1});
  scene.add_sink({.region = spec::BoxRegion{{-2, -2, -1}, {2, 2, 0.9}}, .recycle = "chips"});
  scene.add_joint({.type = spec::JointType::prismatic,
                   .bodies = {"world", "tool"},
                   .axis = Vector{0, 1, 0},
                   .limits = std::array{-1.0, 1.0},
                   .friction = 2,
                   .motor = spec::Motor{.speed = 0.1, .max_effort = 30}});
  scene.add_spring({.bodies = {"world", "tool"}, .anchors = {{{3, 1, 0}, {3, 0, 0}}}, .stiffness = 50});
  Simulation built = Simulation::from_scene(scene);
  Simulation read = Simulation::from_text(R"(
seed = 4
time = { step = 0.01, end = 1 }
solver = { tolerance = 0.01, tile_size = 2 }
domain = { min = [-5, -5, -inf], max = [5, 5, 9], periodic = ["x"], escape = "remove" }
body = [
  { shape = "funnel", bottom_radius = 1.5, top_radius = 2, length = 1, surface_velocity = [1, 0, 0], until = 0.5 },
  { name = "tool", shape = "compound", parts = [
    { shape = "capsule", radius = 0.1, length = 0.3, position = [0, 0, 0.2] },
    { shape = "cylinder", radius = 0.1, length = 0.4, orientation = [0, 1, 0, 0] },
  ], position = [3, 0, 0], velocity = [0, 0.1, 0], angular_velocity = [0, 0, 1], inertia = [1, 1, 1.5] },
]
sink = [{ region = { min = [-2, -2, -1], max = [2, 2, 0.9] }, recycle = "chips" }]
spring = [{ bodies = ["world", "tool"], anchors = [[3, 1, 0], [3, 0, 0]], stiffness = 50 }]
[materials.only]
density = 900
friction = 0.1
static_friction = 0.2
restitution = 0.3
rolling_friction = 0.01
spinning_friction = 0.02
cohesion = 0.5
stiffness = 1e6
damping = 10
tangential_stiffness = 2e6
tangential_damping = 20
[[fill]]
name = "chips"
shape = "convex"
points = [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [0, 0, 0.1]]
scale = [1, 1.5]
count = 9
region = { min = [-1, -1, 1], max = [1, 1, 2] }
rate = 100
velocity = [0, 0, -1]
[[fill]]
radius = 0.1
mass = 20
region = { base = [0, 0, 3], radius = 1, height = 1 }
packing = "hexagonal"
spacing = 0.25
from = 0.1
[[joint]]
type = "prismatic"
bodies = ["world", "tool"]
axis = [0, 1, 0]
limits = [-1, 1]
friction = 2
motor = { speed = 0.1, max_effort = 30 }
)");
  while (!built.has_reached_end()) {
    built.step();
    read.step();
  }
  EXPECT_EQ(built.state_hash(), read.state_hash());
}

TEST(SceneBuilder, LetsALidSpanAPeriodAndIgnoreAWall) {
  SceneBuilder scene(weightless);
  scene.add_domain({{0, -9, -9}, {1, 9, 9}, {true, false, false}});
  scene.add_body({.name = "floor", .shape = spec::Plane{}});
  scene.add_body({.name = "lid",
                  .shape = spec::Box{{2, 1, 0.1}},
                  .position = {0.5, 0, 0.1},
                  .velocity = {0, 0, -1 / step},
                  .mass = 1,
                  .ignores = {"floor"},
                  .spans = {true, false, false}});
  Simulation simulation = Simulation::from_scene(scene);
  simulation.step();
  EXPECT_THAT(simulation.local_bodies().at(0).position, is_near({0.5, 0, -0.9}, 1e-9));
}

TEST(SceneBuilder, IsValidatedAsAFileIs) {
  SceneBuilder scene(weightless);
  EXPECT_THROW(scene.add_toml("# A note\nmass = 3"), InputError);
  scene.add_body({.name = "ball", .shape = spec::Sphere{-1}, .mass = 1});
  EXPECT_THAT([&] { Simulation::from_scene(scene); },
              ThrowsMessage<InputError>(HasSubstr("body.ball.radius")));
  EXPECT_EQ(Simulation::from_scene(scene, {"body.ball.radius=2"}).local_bodies().at(0).radius, 2);
}

}  // namespace
}  // namespace scree
