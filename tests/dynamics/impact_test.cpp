#include <gmock/gmock.h>

#include "dynamics/ball_scenes.hpp"

namespace scree {
namespace {

constexpr double step = 0.005;
constexpr double diameter = 2 * ball_radius;

double speed_of(double radii_a_step) { return radii_a_step * ball_radius / step; }

/// Distances to the impact, in steps: it may fall anywhere in one, the first too.
const std::vector<double> flights{0.3, 1.0, 1.02, 2.5, 2.98};

TEST(FastSphere, DoesNotPassThroughAThinWall) {
  struct Target {
    std::string keys;
    Vec3 wall;  ///< Where the centre touches.
    Vec3 heading;
  };
  for (const auto& [keys, wall, heading] :
       {Target{"shape = 'funnel'\nbottom_radius = 1\ntop_radius = 9\nlength = 0", {5, 0, 0.1}, {0, 0, -1}},
        Target{"shape = 'tube'\nradius = 100\nlength = 1", {0, 99.9, 0}, {0, 1, 0}},
        Target{"shape = 'tube'\nradius = 0.5\nlength = 1", {0.6, 0, 0}, {-1, 0, 0}},
        Target{"shape = 'sphere'\nradius = 0.01\nfixed = true", {0, 0.11, 0}, {0, -1, 0}}}) {
    for (const double speed : {speed_of(50), speed_of(3)}) {
      for (const double flight : flights) {
        SCOPED_TRACE(fmt::format("{} at {} after {} steps", keys, speed, flight));
        World world =
            world_of(ball_with(keys), {no_gravity, set("body.ball.velocity", speed * heading),
                                       set("body.ball.position", wall - flight * step * speed * heading)});
        run_steps(world, 6);
        EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, wall, 0.002 * diameter));
      }
    }
  }
}

TEST(FastSphere, DoesNotPassThroughAnother) {
  const Vec3 heading = direction({2, -1, 2});
  for (const double speed : {speed_of(50), speed_of(3)}) {
    for (const double flight : flights) {
      SCOPED_TRACE(fmt::format("at {} after {} steps", speed, flight));
      World world = world_of(ball_with("shape = 'sphere'\nradius = 0.1\nmass = 6"),
                             {no_gravity, set("body.ball.velocity", speed * heading),
                              set("body.other.position", (diameter + flight * step * speed) * heading)});
      run_steps(world, 4);
      const TrackedBody ball = tracked(world, "ball");
      const TrackedBody other = tracked(world, "other");
      EXPECT_GT(dot(other.pose.position - ball.pose.position, heading), 0.998 * diameter);
      EXPECT_TRUE(is_near(ball.velocity, 0.25 * speed * heading, 1e-3 * speed));
      EXPECT_TRUE(is_near(other.velocity, 0.25 * speed * heading, 1e-3 * speed));
    }
  }
}

TEST(FastSphere, DoesNotDriveAnotherThroughAThinWall) {
  World world = world_of(ball_with("shape = 'sphere'\nradius = 0.1\nmass = 2\nposition = [1, 0, 0]") +
                             "[[body]]\nshape = 'tube'\nradius = 1.5\nlength = 1\n",
                         {no_gravity, set("body.ball.velocity", {speed_of(50), 0, 0})});
  run_steps(world, 4);
  EXPECT_TRUE(is_near(tracked(world, "other").pose.position, {1.4, 0, 0}, 0.01 * diameter));
  EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, {1.2, 0, 0}, 0.01 * diameter));
}

TEST(FastSphere, IsNotDeflectedByANearMiss) {
  for (const std::string keys :
       {"shape = 'sphere'\nradius = 0.1", "shape = 'sphere'\nradius = 0.1\nfixed = true",
        "shape = 'tube'\nradius = 0.1\nlength = 1"}) {
    for (const double radii_a_step : {50.0, 5.0, 1.0, 0.6, 0.45}) {
      for (const double flight : flights) {
        SCOPED_TRACE(fmt::format("{} at {} radii a step after {} steps", keys, radii_a_step, flight));
        const Vec3 velocity{speed_of(radii_a_step), 0, 0};
        World world = world_of(
            ball_with(keys), {no_gravity, set("body.ball.velocity", velocity),
                              set("body.other.position", {flight * step * velocity.x, 1.05 * diameter, 0})});
        run_steps(world, 6);
        EXPECT_EQ(tracked(world, "ball").velocity, velocity);
        EXPECT_EQ(tracked(world, "other").velocity, Vec3{});
      }
    }
  }
}

// Three spheres of diameter 1 go on together for 0.0515, and the last meets a fourth after 0.05.
TEST(MissedPair, JoinsSoonerUnderALowTolerance) {
  const auto overlap_at = [](const std::string& tolerance) {
    World world = world_of(R"(
gravity = [0, 0, 0]
time = { step = 0.01, end = 1 }
materials.stone = { density = 1700, friction = 0.6 }
body = [
  { shape = "sphere", radius = 0.5, velocity = [15.45, 0, 0] },
  { shape = "sphere", radius = 0.5, position = [1, 0, 0] },
  { shape = "sphere", radius = 0.5, position = [2, 0, 0] },
  { shape = "sphere", radius = 0.5, position = [3.05, 0, 0] },
]
)",
                           {"solver.tolerance=" + tolerance});
    world.advance();
    return deepest_overlap(world);
  };
  EXPECT_NEAR(overlap_at("0.005"), 0.0015, 1e-4);
  EXPECT_LT(overlap_at("0.002"), 1e-4);
}

Overrides periodic_along_x(double length) {
  return {no_gravity, set("domain.min", {0, -9, -9}), set("domain.max", {length, 9, 9}),
          "domain.periodic=['x']"};
}

TEST(ShortPeriod, UnderTwoDiametersIsRefused) {
  for (const double length : {0.5 * diameter, 1.9 * diameter}) {
    EXPECT_THAT(message_of<InputError>([&] { world_of(lone_ball, periodic_along_x(length)); }),
                testing::AllOf(testing::StartsWith("scene.toml"), testing::HasSubstr("periodic")));
  }
}

TEST(ShortPeriod, LetsTwoSpheresMeetThroughTheFace) {
  for (const double length : {2 * diameter, 2.5 * diameter}) {
    World world = world_of(ball_with("shape = 'sphere'\nradius = 0.1\nmass = 2\nposition = [0.2, 0, 0]"),
                           joined(periodic_along_x(length), {"body.ball.velocity=[-1, 0, 0]"}));
    run_until(world, 2);
    EXPECT_TRUE(is_near(tracked(world, "ball").velocity, {-0.5, 0, 0}, 1e-3));
    EXPECT_TRUE(is_near(tracked(world, "other").velocity, {-0.5, 0, 0}, 1e-3));
    EXPECT_LT(deepest_overlap(world), 0.002);
  }
}

TEST(OneCentre, BodiesPartWithoutGainingSpeed) {
  for (const std::string keys : {"radius = 0.1", "radius = 0.02", "radius = 0.3\nfixed = true"}) {
    SCOPED_TRACE(keys);
    World world = world_of(ball_with("shape = 'sphere'\n" + keys), {no_gravity});
    run_steps(world, 10);
    const double reach = ball_radius + std::get<Sphere>(world.scene().bodies[1].shape).radius;
    EXPECT_NEAR(norm(tracked(world, "ball").pose.position - tracked(world, "other").pose.position), reach,
                0.002 * diameter);
    EXPECT_LT(norm(tracked(world, "ball").velocity), 1e-3 * diameter / step);
  }
}

}  // namespace
}  // namespace scree
