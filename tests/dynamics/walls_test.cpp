#include "dynamics/ball_scenes.hpp"

namespace scree {
namespace {

constexpr double weight = ball_mass * g;

/// Its axis is y, and the ball's centre can be 1 from it.
const std::string ball_in_drum = ball_with(R"(
shape = "tube"
radius = 1.1
length = 2
orientation = { axis = [1, 0, 0], degrees = 90 })");

/// Where the ball lies after the drum has carried it through `angle` about y from the bottom.
Vec3 place_in_drum(double angle) { return {-std::sin(angle), 0, -std::cos(angle)}; }

TEST(Tube, RocksASphereAtTheRollingPendulumsPeriod) {
  const double period = 2 * std::numbers::pi * std::sqrt(1.4 / g);
  const double swing = 0.05;
  World world = world_of(ball_in_drum,
                         {set("body.ball.position", place_in_drum(swing)), set("time.step", period / 2000)});
  for (const double angle : {0.0, -swing, 0.0, swing}) {
    run_steps(world, 500);
    EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, place_in_drum(angle), 0.01 * swing));
  }
}

TEST(Tube, IsOpenAtItsEnds) {
  World world = world_of(ball_in_drum, {"body.ball.position=[0, 0, -1]", "body.ball.velocity=[0, 2, 0]"});
  run_until(world, 0.5);
  EXPECT_NEAR(tracked(world, "ball").pose.position.z, -1, 1e-4);
  run_until(world, 1);
  EXPECT_TRUE(is_near(mean_acceleration(world, "ball", 10), {0, 0, -g}, 1e-9));
}

TEST(Drum, ThatSpeedsUpHoldsASphereOnItsRisingSide) {
  for (const double spin_up : {2.0, 6.0}) {
    // The friction that spins the sphere up with the wall balances its weight along the wall.
    const double friction_force = 0.4 * ball_mass * spin_up * 1.1;
    const Vec3 place = place_in_drum(std::asin(friction_force / weight));
    World world =
        world_of(ball_in_drum, {set("body.ball.position", place), "time.step=0.001",
                                fmt::format("body.other.angular_velocity=[0, '{} * t', 0]", spin_up)});
    run_until(world, 1);
    const TrackedBody ball = tracked(world, "ball");
    EXPECT_TRUE(is_near(ball.pose.position, place, 0.002));
    EXPECT_TRUE(is_near(ball.angular_velocity, {0, 11 * spin_up, 0}, 0.005 * 11 * spin_up));
    EXPECT_TRUE(
        is_near(tracked(world, "other").torque, {0, -1.1 * friction_force, 0}, 0.005 * friction_force));
  }
}

TEST(Drum, CarriesASphereRoundWithIt) {
  for (const double spin : {2.0, -10.0}) {
    World world =
        world_of(ball_in_drum,
                 {no_gravity, set("time.step", 0.002 / std::abs(spin)), "body.ball.position=[0, 0, -1]",
                  set("body.ball.velocity", {-spin, 0, 0}), set("body.ball.angular_velocity", {0, spin, 0}),
                  set("body.other.angular_velocity", {0, spin, 0})});
    run_steps(world, 2000);
    const Vec3 place = place_in_drum(spin * time_of(world));
    const double load = ball_mass * spin * spin;
    EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, place, 0.01));
    EXPECT_TRUE(is_near(tracked(world, "other").force, load * place, 0.01 * load));
  }
}

TEST(Funnel, RollsASphereDownItsSide) {
  for (const double degrees : {45.0, 20.0}) {
    const double angle = radians(degrees);
    const Vec3 outward{0.6, -0.8, 0};
    const Vec3 downhill = -std::cos(angle) * outward - Vec3{0, 0, std::sin(angle)};
    const Vec3 normal = -std::sin(angle) * outward + Vec3{0, 0, std::cos(angle)};
    World world = world_of(ball_with("shape = 'funnel'\nbottom_radius = 1\ntop_radius = 5"),
                           {set("body.other.length", 4 * std::tan(angle)),
                            set("body.ball.position", 3 * outward + ball_radius * normal)});
    const double rolling = 5.0 / 7 * g * std::sin(angle);
    EXPECT_TRUE(is_near(mean_acceleration(world, "ball", 100), rolling * downhill, 1e-3 * rolling));
  }
}

const std::string ball_over_hole = ball_with("shape = 'funnel'\ntop_radius = 1\nposition = [0, 0, -1]");

TEST(Funnel, LetsThroughASphereThatFitsItsHole) {
  for (const double length : {0.0, 0.89}) {
    for (const double off_axis : {0.0, 0.002}) {
      World world =
          world_of(ball_over_hole, {"body.other.bottom_radius=0.11", set("body.other.length", length),
                                    set("body.ball.position", {0, off_axis, 0})});
      EXPECT_TRUE(is_near(mean_acceleration(world, "ball", 200), {0, 0, -g}, 1e-9));
    }
  }
}

TEST(Funnel, HoldsASphereThatIsTooLargeForItsHole) {
  struct Seat {
    double hole;
    double length;
    double height;  ///< Of the centre above the hole.
  };
  // On the rim of a plate, and in a cone of 45 degrees.
  for (const Seat seat : {Seat{0.06, 0, 0.08}, Seat{0.05, 0.95, 0.1 * std::numbers::sqrt2 - 0.05}}) {
    for (const double off_axis : {0.0, 1e-4, 0.002, 0.01}) {
      SCOPED_TRACE(fmt::format("length {}, dropped {} off the axis", seat.length, off_axis));
      const Vec3 place{0, 0, -1 - 0.5 * seat.length + seat.height};
      World world = world_of(
          ball_over_hole, {set("body.other.bottom_radius", seat.hole), set("body.other.length", seat.length),
                           set("body.ball.position", place + Vec3{off_axis, 0, 0.1})});
      const StepReport& report = world.ledger().last_step;
      const double first_energy = report.potential_energy;
      run_until(world, 3, [&] { ASSERT_LE(report.kinetic_energy + report.potential_energy, first_energy); });
      EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, place, 0.01 * 2 * ball_radius));
      EXPECT_LT(world.ledger().totals.max_penetration, 0.01 * 2 * ball_radius);
    }
  }
}

TEST(MovingFloor, CarriesWeightAndInertia) {
  for (const double lift : {3.0, -4.0}) {
    World world = world_of(ball_on_floor, {fmt::format("body.floor.velocity=[0, 0, '{} * t']", lift),
                                           "body.ball.position=[2, 0, 0]"});
    run_until(world, 1);
    const TrackedBody floor = tracked(world, "floor");
    const double load = ball_mass * (g + lift);
    EXPECT_TRUE(is_near(floor.pose.position, {0, 0, 0.5 * lift - ball_radius}, 1e-12));
    EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, {2, 0, 0.5 * lift}, 1e-4));
    EXPECT_TRUE(is_near(floor.force, {0, 0, -load}, 1e-3 * load));
    EXPECT_TRUE(is_near(floor.torque, {0, 2 * load, 0}, 2e-3 * load));
  }
}

TEST(MovingFloor, ThatOutrunsGravityLeavesTheSphereBehind) {
  World world = world_of(ball_on_floor, {"body.floor.velocity=[0, 0, '-25 * t']"});
  EXPECT_TRUE(is_near(mean_acceleration(world, "ball", 50), {0, 0, -g}, 1e-9));
}

TEST(MovingWall, SweepsUpASphereAtAnySpeed) {
  for (const std::string keys :
       {"shape = 'plane'", "shape = 'funnel'\nbottom_radius = 1\ntop_radius = 9\nlength = 0"}) {
    for (const double speed : {1.0, 30.0, 1000.0}) {
      SCOPED_TRACE(fmt::format("{} at {}", keys, speed));
      World world =
          world_of(ball_with(keys), {no_gravity, set("body.other.velocity", {0, 0, speed}),
                                     set("body.other.position", {5, 0, -ball_radius - 0.012 * speed})});
      run_steps(world, 6);
      EXPECT_TRUE(is_near(tracked(world, "ball").velocity, {0, 0, speed}, 1e-3 * speed));
      EXPECT_NEAR(tracked(world, "ball").pose.position.z - tracked(world, "other").pose.position.z,
                  ball_radius, 0.002 * 2 * ball_radius);
    }
  }
}

TEST(Presence, AWallHoldsUntilItsTime) {
  World world = world_of(ball_on_floor, {"body.floor.until=0.5"});
  EXPECT_TRUE(is_near(mean_acceleration(world, "ball", 100), {}, 1e-5));
  EXPECT_FALSE(tracked(world, "floor").present);
  EXPECT_TRUE(is_near(mean_acceleration(world, "ball", 1), {0, 0, -g}, 1e-9));
}

TEST(Presence, AWallActsFromItsTime) {
  const std::string below = "body.floor.position=[0, 0, -1]";
  World world = world_of(ball_on_floor, {below, "body.floor.from=0.2"});
  run_steps(world, 39);
  EXPECT_FALSE(tracked(world, "floor").present);
  run_until(world, 1);
  EXPECT_NEAR(tracked(world, "ball").pose.position.z, -0.9, 1e-4);
}

TEST(Presence, AWallThatAppearsOnASphereMovesItButGivesItNoSpeed) {
  World world = world_of(ball_on_floor, {no_gravity, "body.floor.position=[0, 0, 0.25]",
                                         "body.floor.from=0.1", "body.ball.velocity=[1, 0, 0]"});
  run_until(world, 0.1);
  EXPECT_EQ(tracked(world, "ball").velocity, (Vec3{1, 0, 0}));
  EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, {0.1, 0, 0.35}, 0.002 * 2 * ball_radius));
}

TEST(Presence, ASphereLivesBetweenItsTimes) {
  // Both times fall between steps, and so mean the next one.
  World world = world_of(ball_on_floor, {"body.ball.from=0.012", "body.ball.until=0.031"});
  for (int step = 1; step <= 10; ++step) {
    SCOPED_TRACE(step);
    const bool present = step >= 3 && step < 7;
    EXPECT_EQ(world.advance().bodies, present ? 1 : 0);
    EXPECT_EQ(tracked(world, "ball").present, present);
    EXPECT_NEAR(tracked(world, "floor").force.z, step > 3 && step <= 7 ? -weight : 0, 1e-3 * weight);
  }
  EXPECT_EQ(world.ledger().totals.inserted, 1);
  EXPECT_EQ(world.ledger().totals.removed, 1);
}

}  // namespace
}  // namespace scree
