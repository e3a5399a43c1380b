#include <numbers>

#include "laws/law_scenes.hpp"

namespace scree::shape_scenes {
namespace {

TEST(StaticFriction, HoldsABlockAtRestButNotOneThatSlides) {
  for (const std::string bristles : {"", "tangential_stiffness = 1e6; tangential_damping = 100"}) {
    for (const std::string& floor : grounds) {
      for (const double size : {0.01, 0.1, 1.0}) {
        const double step = 0.005 * std::sqrt(size);
        const auto block = [&](double degrees, double speed) {
          return head_with(fmt::format("static_friction = 0.6;{}", bristles), step, 0.4, on_slope(degrees)) +
                 floor +
                 body(fmt::format(
                     "shape = 'box'; size = {}; position = [0, 0, {}]; velocity = [{}, 0, 0]; mass = {}",
                     toml({size, size, 0.5 * size}), 0.25 * size, speed, 10 * size));
        };
        const auto sliding = [](double degrees) { return on_slope(degrees).x + 0.4 * on_slope(degrees).z; };
        SCOPED_TRACE(block(28, 0));
        Trial resting(block(bristles.empty() ? 28 : 25, 0), hexagon(50 * size));
        resting.run(100 * step);
        EXPECT_LT(resting.shift_until(300 * step), 1e-5 * size);
        for (const auto& [degrees, speed] : {std::pair{28.0, 0.1 * std::sqrt(size)}, {32.0, 0.0}}) {
          Trial moving(block(degrees, speed), hexagon(50 * size));
          moving.run(50 * step);
          EXPECT_NEAR(acceleration_over(moving, 100 * step).x, sliding(degrees), 0.005);
        }
      }
    }
  }
}

TEST(StaticFriction, KeepsASphereRollingThatWouldSlideOnceItSlips) {
  // Rolling down 30 degrees needs (2/7) tan 30 = 0.165.
  for (const auto& [keys, expected] :
       {std::pair{"", 5.0 / 7 * g / 2}, {"velocity = [1, 0, 0]", on_slope(30).x + 0.1 * on_slope(30).z}}) {
    Trial trial(head_with("static_friction = 0.2", 0.002, 0.1, on_slope(30)) + ground +
                ball(0.1, {0, 0, 0.1}, keys));
    EXPECT_NEAR(acceleration_over(trial, 0.5).x, expected, 1e-3);
  }
}

TEST(StaticFriction, ALightBrakePadHoldsUpToItsBound) {
  for (const double step : {0.01, 0.004, 0.001}) {
    // The pad holds 0.6 x 100 x 0.1 = 6, which the torque reaches at 1.2 s.
    Trial trial(
        head_with("static_friction = 0.6", step, 0.3, {}) +
        body("name = 'pad'; shape = 'box'; size = [0.02, 0.05, 0.05]; position = [0.11, 0, 0]; mass = 0.01") +
        body("name = 'wheel'; shape = 'cylinder'; radius = 0.1; length = 0.1; mass = 10") +
        entry("joint",
              "type = 'revolute'; bodies = ['world', 'wheel']; anchor = [0, 0, 0]; axis = [0, 0, 1]") +
        entry("joint", "type = 'prismatic'; bodies = ['world', 'pad']; axis = [1, 0, 0]") +
        entry("load", "body = 'pad'; force = [-100, 0, 0]") +
        entry("load", "body = 'wheel'; torque = [0, 0, '5*t']"));
    trial.run(1.18);
    EXPECT_LT(trial.last().angular_velocity.z, 0.02) << step;
    trial.run(1.24);
    const double speed = trial.last().angular_velocity.z;
    trial.run(1.3);
    EXPECT_NEAR(trial.last().angular_velocity.z - speed, 0.06 * (5 * 1.27 - 3) / 0.05, 0.02) << step;
  }
}

TEST(StaticFriction, HoldsABlockOnALightPlate) {
  for (const double step : {0.005, 0.002}) {
    Trial trial(
        head_with("static_friction = 0.6", step, 0.3) + ground +
        body("shape = 'box'; size = [0.2, 0.2, 0.02]; position = [0, 0, 0.01]; mass = 0.01") +
        body("name = 'block'; shape = 'box'; size = [0.2, 0.2, 0.02]; position = [0, 0, 0.03]; mass = 1") +
        entry("load", fmt::format("body = 'block'; force = ['{} * min(1, t)', 0, 0]", 0.95 * 0.6 * g)));
    EXPECT_LT(trial.shift_until(2), 1e-4) << step;
  }
}

std::string slab(const std::string& keys) {
  return body("name = 'slab'; shape = 'box'; size = [0.2, 0.2, 0.02]; mass = 1; position = [0, 0, 0.01];" +
              keys);
}

TEST(StaticFriction, SoftBristlesHoldToTheStaticBoundAndThenSlideEvenly) {
  for (const std::string scheme : {"ccp", "full-rank", "box-friction"}) {
    for (const double step : {0.002, 0.0005}) {
      Trial trial(head_with("static_friction = 0.5; tangential_stiffness = 1e4", step, 0.3, {0, 0, -10}) +
                      ground + slab("") + entry("load", "body = 'slab'; force = ['5 * t', 0, 0]"),
                  {}, {"time.scheme=" + scheme});
      trial.run(0.95);
      EXPECT_LT(trial.last().position.x, 5 / 1e4) << scheme << step;
      trial.run(1.2);
      trial.run(1.3, [&] { ASSERT_NEAR(trial.force().x, 3, 0.03) << scheme << step; });
    }
  }
}

// Undamped bristles swing to twice a sudden load. Each of the four has half of its material's stiffness.
TEST(StaticFriction, ASuddenLoadOverHalfTheStaticBoundTearsSoftBristlesLoose) {
  constexpr double stiffness = 2e4;
  constexpr double bound = 5;
  constexpr double load = 4;
  constexpr double end = 0.1;
  const double bend = bound / stiffness;
  const double speed = std::sqrt((2 * load - bound) * bend);
  const double sliding = end - std::acos(1 - bound / load) / std::sqrt(stiffness);
  const double path = bend + speed * sliding + 0.5 * (load - 3) * sliding * sliding;
  for (const std::string scheme : {"ccp", "full-rank", "box-friction"}) {
    const auto path_under = [&](double force) {
      Trial trial(
          head_with("static_friction = 0.5; tangential_stiffness = 1e4; stiffness = 1e7; damping = 1e4", 1e-4,
                    0.3, {0, 0, -10}) +
              ground + slab("") + entry("load", fmt::format("body = 'slab'; force = [{}, 0, 0]", force)),
          {}, {"time.scheme=" + scheme});
      trial.run(end);
      return trial.last().position.x;
    };
    EXPECT_NEAR(path_under(load), path, 0.03 * path) << scheme;
    EXPECT_LT(path_under(0.4 * bound), bend) << scheme;
  }
}

TEST(StaticFriction, CatchesABlockWhereverInAStepItStops) {
  for (const auto& [kinetic, slope] : {std::pair{0.2, 0.5}, {0.1, 0.59}, {0.0, 0.3}}) {
    for (int launch = 0; launch < 10; ++launch) {
      const double speed = 0.2 + 0.0007 * launch;
      Trial trial(head_with("static_friction = 0.6", 0.001, kinetic, {-10 * slope, 0, -10}) + ground +
                  slab(fmt::format("velocity = [{}, 0, 0]", speed)));
      trial.run(0.2);
      EXPECT_NEAR(trial.last().position.x, speed * speed / (20 * (slope + kinetic)), 2e-4)
          << slope << ' ' << speed;
    }
  }
}

TEST(StaticFriction, HoldsACylinderJustUnderItsAngle) {
  for (int degrees = 0; degrees < 90; degrees += 13) {
    Trial trial(head_with("static_friction = 0.6", 0.002, 0.2, {5.97, 0, -10}) + ground +
                body(fmt::format("shape = 'cylinder'; radius = 0.1; length = 0.1; position = [0, 0, 0.05];"
                                 "orientation = {{ axis = [0, 0, 1], degrees = {} }}",
                                 degrees)));
    EXPECT_LT(trial.shift_until(0.5), 1e-4) << degrees;
  }
}

std::string belt(double speed) {
  return body(
      fmt::format("name = 'belt'; shape = 'plane'; track = true; surface_velocity = [{}, 0, 0]", speed));
}

TEST(StaticFriction, IsLostInASlowSteadySlip) {
  Trial trial(head_with("static_friction = 0.5", 0.005, 0.3, {0, 0, -10}) + belt(0.001) +
              ball(0.05, {0, 0, 0.05}, "name = 'foot'; mass = 1") +
              entry("joint", "type = 'prismatic'; bodies = ['world', 'foot']; axis = [0, 0, 1]"));
  trial.run(0.5);
  EXPECT_NEAR(trial.force().x, -3, 1e-3);
}

TEST(StaticFriction, IsLostInASlipThatTheSolveBarelyResolves) {
  Trial trial(
      head_with("static_friction = 0.6", 0.005, 0.3, {0, 0, -10}) + belt(0.0002) +
      body("name = 'foot'; shape = 'box'; size = [0.5, 0.5, 0.1]; position = [0, 0, 0.05]; mass = 1") +
      entry("joint", "type = 'prismatic'; bodies = ['world', 'foot']; axis = [0, 0, 1]"));
  trial.run(0.5);
  trial.run(2, [&] { ASSERT_NEAR(trial.force().x, -3, 0.03); });
}

TEST(StaticFriction, IsLostInASlowSteadySlipBetweenTwoSpheres) {
  const std::string roller = ball(0.05, {}, "name = 'roller'; mass = 1");
  const std::string foot = ball(0.05, {0, 0, 0.1}, "name = 'foot'; mass = 1");
  for (const std::string& balls : {roller + foot, foot + roller}) {
    Trial trial(head_with("static_friction = 0.5", 0.005, 0.3, {0, 0, -10}) + balls +
                entry("joint",
                      "type = 'revolute'; bodies = ['world', 'roller']; anchor = [0, 0, 0]; axis = [0, 1, "
                      "0]; motor = { speed = 0.02 }") +
                entry("joint", "type = 'prismatic'; bodies = ['world', 'foot']; axis = [0, 0, 1]"));
    trial.run(0.5);
    EXPECT_NEAR(trial.world.ledger().joints[0].effort, 3 * 0.05, 1e-4);
  }
}

TEST(StaticFriction, GivesStickSlipItsPeriod) {
  // The slab rides the belt over twice the excess of static friction, and swings back on its spring.
  constexpr double speed = 0.05;
  constexpr double excess = (0.5 - 0.3) * 10 / 100;
  const double period = 2 * excess / speed + 2 * (std::numbers::pi - std::atan(10 * excess / speed)) / 10;
  Trial trial(head_with("static_friction = 0.5", 0.001, 0.3, {0, 0, -10}) + belt(speed) +
              slab("velocity = [0.05, 0, 0]") +
              entry("spring",
                    "bodies = ['world', 'slab']; anchors = [[-1, 0, 0.01], [0, 0, 0.01]]; stiffness = 100"));
  std::vector<double> turns;
  bool advances = true;
  trial.run(5, [&] {
    if (std::exchange(advances, trial.last().velocity.x > 0) && !advances) {
      turns.push_back(time_of(trial.world));
    }
  });
  ASSERT_EQ(turns.size(), 4);
  EXPECT_NEAR((turns[3] - turns[0]) / 3, period, 0.004 * period);
}

}  // namespace
}  // namespace scree::shape_scenes
