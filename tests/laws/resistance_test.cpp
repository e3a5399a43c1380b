#include "geometry/tessellation.hpp"
#include "laws/law_scenes.hpp"
#include "tiles/shape_pairs.hpp"

namespace scree::shape_scenes {
namespace {

TEST(RollingFriction, HoldsASphereBelowItsAngleAndSlowsItAbove) {
  for (const std::string& floor : grounds) {
    for (const double radius : {0.001, 0.1, 2.0}) {
      const double step = 0.01 * std::sqrt(radius);
      const auto on = [&](double degrees) {
        return head_with("rolling_friction = 0.1", step, 0.6, on_slope(degrees)) + floor +
               ball(radius, {0, 0, radius});
      };
      for (const Overrides& solver : solvers) {
        Trial resting(on(5.6), hexagon(50 * radius), solver);
        resting.run(50 * step);
        EXPECT_LT(resting.shift_until(300 * step), 1e-5 * radius) << floor << radius;
      }
      for (const double degrees : {5.9, 20.0}) {
        Trial rolling(on(degrees), hexagon(50 * radius), precisions[degrees > 10 ? 1 : 0]);
        rolling.run(20 * step);
        const double expected = 5.0 / 7 * g * (std::sin(radians(degrees)) - 0.1 * std::cos(radians(degrees)));
        EXPECT_NEAR(acceleration_over(rolling, 200 * step).x, expected, 2e-3 * expected) << floor << radius;
      }
    }
  }
}

TEST(RollingFriction, SlowsACylinderAndPutsItsTorqueOnTheGround) {
  Trial trial(head_with("rolling_friction = 0.1", 0.002, 0.6, on_slope(20)) + ground +
              body("shape = 'cylinder'; radius = 0.1; length = 0.4; position = [0, 0, 0.1];"
                   "orientation = { axis = [1, 0, 0], degrees = 90 }"));
  trial.run(0.05);
  const double expected = 2.0 / 3 * g * (std::sin(radians(20)) - 0.1 * std::cos(radians(20)));
  EXPECT_NEAR(acceleration_over(trial, 0.4).x, expected, 5e-3 * expected);

  // At rest, the ground bears the whole moment of the weight, and the ball has none.
  for (const std::string& floor : grounds) {
    const Vec3 centre{0.3, 0.2, 0.1};
    Trial held(head_with("rolling_friction = 0.1", 0.002, 0.6, on_slope(5)) + floor +
                   ball(0.1, centre, "name = 'ball'; track = true"),
               hexagon(1));
    held.run(0.2);
    const std::vector<TrackedBody> both = held.world.tracked_bodies();
    EXPECT_TRUE(is_near(both[0].torque, cross(centre, held.last().mass * on_slope(5)), 1e-3));
    EXPECT_TRUE(is_near(both[1].torque, {}, 1e-3));
  }
}

TEST(RollingFriction, HasTheSameArmForAShapeInEveryScheme) {
  // Each rolls on a radius of 0.05. The disc's arm is half its thickness.
  const std::string on_its_side = "; orientation = { axis = [1, 0, 0], degrees = 90 }";
  const std::vector<std::tuple<std::string, double, double>> shapes_arms_and_inertias{
      {"shape = 'cylinder'; radius = 0.05; length = 0.5" + on_its_side, 0.05, 0.5},
      {"shape = 'cylinder'; radius = 0.05; length = 0.04" + on_its_side, 0.02, 0.5},
      {"shape = 'compound'; parts = [{ shape = 'sphere', radius = 0.05 },"
       " { shape = 'sphere', radius = 0.002, position = [0, 0.049, 0] }]",
       0.05, 0.4}};
  for (const std::string scheme :
       {"ccp", "stewart-trinkle", "anitescu-potra", "full-rank", "box-friction", "trapezoidal"}) {
    for (const auto& [shape, arm, inertia] : shapes_arms_and_inertias) {
      Trial trial(head_with("rolling_friction = 0.1", 0.002, 0.8, {2, 0, -10}) + ground +
                      body(shape + "; position = [0, 0, 0.05]"),
                  {}, {"time.scheme=" + scheme});
      trial.run(0.05);
      const double expected = (2 - 0.1 * 10 * arm / 0.05) / (1 + inertia);
      EXPECT_NEAR(acceleration_over(trial, 0.2).x, expected, 0.01 * expected) << scheme << shape;
    }
  }
}

TEST(RollingFriction, CarriesABallOnATiltingFloor) {
  for (const std::string& floor : grounds) {
    Trial trial(head_with("rolling_friction = 0.3", 0.002, 0.6) + floor + "angular_velocity = [0, 0.2, 0]\n" +
                    ball(0.1, {0, 0, 0.1}),
                hexagon(1));
    trial.run(1);
    EXPECT_TRUE(is_near(trial.last().angular_velocity, {0, 0.2, 0}, 1e-4)) << floor;
    EXPECT_TRUE(is_near(trial.last().position, {0.1 * std::sin(0.2), 0, 0.1 * std::cos(0.2)}, 5e-4)) << floor;
  }
}

TEST(SpinningFriction, SlowsATopAndTurnsABallWithItsTable) {
  // Torque 0.05 r m g on an inertia of 0.4 m r^2.
  const double rate = 0.05 * g / (0.4 * 0.1);
  for (const std::string& floor : grounds) {
    const std::string start = head_with("spinning_friction = 0.05", 0.002, 0.6) + floor;
    Trial top(start + ball(0.1, {0, 0, 0.1}, "angular_velocity = [0, 0, 10]"), hexagon(1));
    top.run(0.5);
    EXPECT_NEAR(top.last().angular_velocity.z, 10 - 0.5 * rate, 1e-3);
    EXPECT_NEAR(top.world.tracked_bodies()[0].torque.z, 0.05 * 0.1 * top.last().mass * g, 1e-4);
    top.run(1);
    EXPECT_NEAR(top.last().angular_velocity.z, 0, 1e-5);

    Trial carried(start + "angular_velocity = [0, 0, 3]\n" + ball(0.1, {0, 0, 0.1}), hexagon(1));
    carried.run(0.1);
    EXPECT_NEAR(carried.last().angular_velocity.z, 0.1 * rate, 1e-3);
    carried.run(0.5);
    EXPECT_NEAR(carried.last().angular_velocity.z, 3, 1e-4);
  }
}

TEST(SpinningFriction, ActsBetweenTwoBodiesAtTheirEffectiveRadius) {
  for (const std::string shape : {"shape = 'sphere'; radius = 0.1",
                                  "shape = 'compound'; parts = [{ shape = 'sphere', radius = 0.1 }]"}) {
    Trial trial(head_with("spinning_friction = 0.05; cohesion = 20", 0.002, 0.6, {}) +
                ball(0.3, {}, "mass = 3") +
                body(shape + "; mass = 1; position = [0.4, 0, 0]; angular_velocity = [10, 0, 0]"));
    trial.run(0.2);
    const double moment = 0.2 * 0.05 * 0.075 * 20;
    EXPECT_NEAR(trial.last().angular_velocity.x, 10 - moment / (0.4 * 0.01), 0.01) << shape;
    EXPECT_NEAR(trial.bodies()[0].angular_velocity.x, moment / (0.4 * 3 * 0.09), 1e-3) << shape;
  }
}

TEST(Materials, GiveAPairTheSmallerCoefficientAndTheirSpringsInSeries) {
  const std::string text = head_with("restitution = 0.3; stiffness = 100; damping = 8", 0.01, 0.5) +
                           "[materials.tar]\nfriction = 0.4\nstatic_friction = 0.9\nrestitution = 0.7\n"
                           "stiffness = 300\ntangential_stiffness = 50\ntangential_damping = 2\n";
  const ContactProperties usual = parse_scene(text, "scene.toml").contacts.at(1);
  EXPECT_EQ(usual.friction, 0.4);
  EXPECT_EQ(usual.static_friction, 0.5);
  EXPECT_EQ(usual.restitution, 0.3);
  EXPECT_EQ(usual.stiffness, 75);
  EXPECT_EQ(usual.damping, 4.5);
  EXPECT_EQ(usual.tangential_stiffness, 50);
  EXPECT_EQ(usual.tangential_damping, 2);

  const ContactProperties own =
      parse_scene(text + entry("pair", "materials = ['tar', 'stone']; friction = 0.1; cohesion = 3"),
                  "scene.toml")
          .contacts.at(1);
  EXPECT_EQ(own.static_friction, 0.1);
  EXPECT_EQ(own.cohesion, 3);
  EXPECT_EQ(own.stiffness, 75);
}

TEST(Compliance, SinksABallByItsWeightOverTheStiffness) {
  for (const std::string& floor : grounds) {
    for (const double stiffness : {2e3, 1e5, 1e8}) {
      for (const Overrides& solver : solvers) {
        Trial trial(
            head(0.005, 0.5) +
                entry("pair", fmt::format("materials = ['stone', 'stone']; stiffness = {}; damping = 100",
                                          stiffness)) +
                floor + ball(0.1, {0, 0, 0.1}, "mass = 2"),
            hexagon(1), solver);
        trial.run(1);
        EXPECT_NEAR((0.1 - trial.last().position.z) * stiffness, 2 * g, 2e-3 * g) << floor << stiffness;
      }
    }
  }
  // Two like materials are two springs in series, here between two balls too.
  Trial stack(head_with("stiffness = 2e4; damping = 400", 0.005, 0.5) + ground +
              ball(0.1, {0, 0, 0.1}, "mass = 2") + ball(0.1, {0, 0, 0.3}, "mass = 1"));
  stack.run(2);
  EXPECT_NEAR(stack.last().position.z, 0.3 - 4 * g / 1e4, 1e-6);
}

TEST(Compliance, EndsBeforeABodyPassesThroughAMesh) {
  for (const std::string shape :
       {"shape = 'sphere'; radius = 0.002", "shape = 'box'; size = [0.1, 0.1, 0.004]"}) {
    for (const std::string& floor : grounds) {
      Trial trial(head_with("stiffness = 1e4", 1e-4, 0.5) + floor +
                      body(shape + "; mass = 0.1; position = [0.3, 0.1, 0.003]; velocity = [0, 0, -3]"),
                  hexagon(1));
      trial.run(0.02);
      EXPECT_NEAR(trial.worst_overlap(), 0.4 * 0.004, 1e-6) << shape << floor;
      EXPECT_GT(trial.last().position.z, 0.002) << shape << floor;
    }
  }
}

TEST(Compliance, EndsBeforeAGrainPassesIntoAMovingMesh) {
  Trial trial(head_with("stiffness = 1", 1e-3, 0.5, {}) +
                  body("shape = 'mesh'; file = 'made.obj'; fixed = false; mass = 100") +
                  ball(0.01, {0.05, 0.02, 0.22}, "velocity = [0, 0, -1]"),
              tessellate(Box{all_axes(0.4)}));
  trial.run(0.1);
  EXPECT_NEAR(trial.worst_overlap(), 0.4 * 0.02, 1e-6);
  EXPECT_GT(trial.last().position.z, 0.2);
}

TEST(Compliance, RingsAsADampedSpringAlongTheNormalAndAcrossIt) {
  const double stiffness = 1e4;
  const double damping = 30;
  const auto response = [&](double mass, double time) {
    const double decay = damping / (2 * mass);
    const double frequency = std::sqrt(stiffness / mass - decay * decay);
    return 1 - std::exp(-decay * time) *
                   (std::cos(frequency * time) + decay / frequency * std::sin(frequency * time));
  };
  for (const std::string& floor : grounds) {
    // Rolling friction keeps the ball from turning, so that its whole mass rides on the bristle.
    Trial trial(
        head(2e-5, 2, {1, 0, -g}) +
            entry("pair",
                  "materials = ['stone', 'stone']; stiffness = 1e4; damping = 30; rolling_friction = 2;"
                  "tangential_stiffness = 1e4; tangential_damping = 30") +
            floor + ball(0.1, {0, 0, 0.1}, "mass = 1"),
        hexagon(1));
    for (const double time : {0.015, 0.03, 0.06}) {
      trial.run(time);
      EXPECT_NEAR((0.1 - trial.last().position.z) * stiffness / g, response(1, time), 0.01) << floor << time;
      EXPECT_NEAR(trial.last().position.x * stiffness, response(1, time), 0.01) << floor << time;
    }
  }
}

TEST(Compliance, TurnsABristleWithATurntable) {
  const std::string keys =
      "rolling_friction = 1; spinning_friction = 1; tangential_stiffness = 2e4; tangential_damping = 100";
  for (const std::string scheme : {"ccp", "full-rank"}) {
    for (const std::string shape :
         {"shape = 'sphere'; radius = 0.1", "shape = 'box'; size = [0.4, 0.4, 0.2]"}) {
      Trial trial(head_with(keys, 5e-4, 0.9) + ground + "angular_velocity = [0, 0, 3]\n" +
                      body(shape + "; mass = 1; position = [0.5, 0, 0.1]; velocity = [0, 1.5, 0]; "
                                   "angular_velocity = [0, 0, 3]"),
                  {}, {"time.scheme=" + scheme});
      trial.run(8 * std::numbers::pi / 3);
      const Vec3 place = trial.last().position;
      EXPECT_NEAR(place.y, place.x * std::tan(3 * time_of(trial.world)), 2e-4) << scheme << ' ' << shape;
    }
  }
}

/// The loads on a table's legs after some steps from a guess, which says how its weight is shared.
std::vector<double> leg_loads(const std::string& keys, const std::array<float, 4>& guess, int steps,
                              const Overrides& overrides) {
  std::string parts = "{ shape = 'box', size = [1, 0.6, 0.05] }";
  for (const Vec3& foot : {Vec3{0.4, 0.2, -0.4}, {-0.4, 0.2, -0.4}, {-0.4, -0.2, -0.4}, {0.4, -0.2, -0.4}}) {
    parts +=
        ", { shape = 'capsule', radius = 0.03, length = 0.4, position = " + toml(foot + Vec3{0, 0, 0.2}) +
        " }";
  }
  Trial first(head_with(keys, 0.005, 0.5) + ground +
                  body("shape = 'compound'; mass = 20; position = [0, 0, 0.43]; parts = [" + parts + "]"),
              {}, overrides);
  first.run(0.5);
  const auto is_force = [](const StoredImpulse& stored) {
    return (stored.feature & FeatureImpulse::mark) != 0;
  };
  Snapshot snapshot{first.world.ledger(), first.bodies(), {}};
  first.world.for_each_impulse([&](StoredImpulse stored) {
    if (is_force(stored)) {
      stored.impulse = {0, 0, static_cast<float>(guess.at(snapshot.impulses.size()) * 20 * g * 0.005)};
      snapshot.impulses.push_back(stored);
    }
  });
  World world(first.world.scene(), Communicator::world(), snapshot);
  run_steps(world, steps);
  std::vector<double> loads;
  world.for_each_impulse([&](const StoredImpulse& stored) {
    if (is_force(stored)) {
      loads.push_back(stored.impulse[2] / (20 * g * 0.005));
    }
  });
  return loads;
}

TEST(Compliance, GivesATablesLegsEqualLoadsFromAnyGuess) {
  using testing::AllOf;
  using testing::DoubleNear;
  using testing::Each;
  using testing::SizeIs;
  const std::string springs = "stiffness = 2e6; damping = 4000; tangential_stiffness = 2e6";
  bool rigid_legs_differ = false;
  for (const std::array<float, 4>& guess : {std::array<float, 4>{0, 0, 0, 0},
                                            {0.5, 0, 0.5, 0},
                                            {0.5, 0, 0, 0.5},
                                            {0.5, 0.5, 0, 0},
                                            {3, 0.1, 0, 1}}) {
    EXPECT_THAT(leg_loads(springs, guess, 1, {"solver.tolerance=1e-4"}),
                AllOf(SizeIs(4), Each(DoubleNear(0.25, 1e-4))));
    EXPECT_THAT(leg_loads(springs, guess, 20, {}), AllOf(SizeIs(4), Each(DoubleNear(0.25, 1e-4))));
    rigid_legs_differ |= std::ranges::max(leg_loads("", guess, 20, {})) > 0.4;
  }
  EXPECT_TRUE(rigid_legs_differ) << "the guesses test nothing";
}

}  // namespace
}  // namespace scree::shape_scenes
