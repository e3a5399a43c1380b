#include "dynamics/ball_scenes.hpp"

namespace scree {
namespace {

struct Slope {
  double degrees = 30;
  double friction = 0.6;
  double radius = ball_radius;

  /// It falls toward no axis, so that no direction is special.
  [[nodiscard]] Vec3 downhill() const {
    return std::cos(radians(degrees)) * Vec3{0.6, 0.8, 0} - std::sin(radians(degrees)) * Vec3{0, 0, 1};
  }
  [[nodiscard]] Vec3 normal() const { return cross(downhill(), {-0.8, 0.6, 0}); }
  [[nodiscard]] double rolling() const { return 5.0 / 7 * g * std::sin(radians(degrees)); }
  [[nodiscard]] double sliding() const {
    return g * (std::sin(radians(degrees)) - friction * std::cos(radians(degrees)));
  }

  [[nodiscard]] World world(const Overrides& solver = {}) const {
    return world_of(ball_on_floor,
                    joined({set("time.step", 0.01 * std::sqrt(radius)), set("body.ball.radius", radius),
                            set("body.ball.mass", 2500 * sphere_volume(radius)),
                            set("materials.stone.friction", friction), set("body.floor.normal", normal()),
                            set("body.floor.position", -radius * normal())},
                           solver));
  }
};

void expect_descent(World& world, const Slope& slope, double acceleration) {
  EXPECT_TRUE(
      is_near(mean_acceleration(world, "ball", 200), acceleration * slope.downhill(), 1e-3 * acceleration));
}

TEST(Slope, RoughOneRollsASphere) {
  for (const Slope slope : {Slope{30, 0.6}, Slope{5, 0.1, 0.003}, Slope{60, 0.6, 2}}) {
    SCOPED_TRACE(slope.degrees);
    World world = slope.world();
    expect_descent(world, slope, slope.rolling());
    const TrackedBody ball = tracked(world, "ball");
    EXPECT_TRUE(is_near(slope.radius * cross(ball.angular_velocity, slope.normal()), ball.velocity,
                        1e-3 * norm(ball.velocity)));
  }
}

TEST(Slope, SmoothOneSlidesASphereOfAnySize) {
  for (const double radius : {1.0, 0.1, 1e-2, 1e-3, 1e-4}) {
    for (const Slope slope : {Slope{30, 0.1, radius}, Slope{70, 0.6, radius}, Slope{10, 0, radius}}) {
      SCOPED_TRACE(fmt::format("radius {} at {} degrees", radius, slope.degrees));
      World world = slope.world();
      expect_descent(world, slope, slope.sliding());
    }
  }
}

TEST(Slope, EveryMethodLawAndPrecisionRolls) {
  const Slope slope;
  for (const Overrides& solver : methods_and_precisions()) {
    for (const std::string law : {"coulomb", "cone"}) {
      SCOPED_TRACE(testing::PrintToString(solver) + law);
      World world = slope.world(joined(solver, {"solver.friction_law=" + law}));
      expect_descent(world, slope, slope.rolling());
    }
  }
}

TEST(Slope, EveryMethodAndPrecisionSlides) {
  const Slope slope{30, 0.1};
  for (const Overrides& solver : methods_and_precisions()) {
    SCOPED_TRACE(testing::PrintToString(solver));
    World world = slope.world(solver);
    expect_descent(world, slope, slope.sliding());
  }
}

TEST(Launch, StaysOnTheFloorAndEndsRolling) {
  for (const double speed : {6.0, 0.5, 20.0}) {
    SCOPED_TRACE(speed);
    World world = world_of(ball_on_floor, {set("body.ball.velocity", {speed, 0, 0})});
    double highest = 0;
    run_until(world, 2,
              [&] { highest = std::max(highest, std::abs(tracked(world, "ball").pose.position.z)); });
    EXPECT_LT(highest, 1e-6 * ball_radius);
    const TrackedBody ball = tracked(world, "ball");
    EXPECT_TRUE(is_near(ball.velocity, {5 * speed / 7, 0, 0}, 1e-5 * speed));
    EXPECT_TRUE(is_near(ball_radius * ball.angular_velocity, {0, 5 * speed / 7, 0}, 1e-5 * speed));
  }
}

TEST(Launch, HopsUnderTheConeLaw) {
  World world = world_of(ball_on_floor, {"body.ball.velocity=[6, 0, 0]", "solver.friction_law=cone"});
  run_until(world, 0.15);
  EXPECT_GT(tracked(world, "ball").pose.position.z, ball_radius);
}

TEST(Launch, LiftsOffAtTheConeLawsSpeedUnderEveryMethodAndPrecision) {
  // The relaxation lifts a sliding contact at the friction times the speed that it still slides at.
  const double friction = 0.5;
  const double kick = g * 0.005;
  const double lift = (friction * 6 + kick) / (1 + 3.5 * friction * friction) - kick;
  for (const Overrides& solver : methods_and_precisions()) {
    SCOPED_TRACE(testing::PrintToString(solver));
    World world =
        world_of(ball_on_floor, joined(solver, {"body.ball.velocity=[6, 0, 0]", "solver.friction_law=cone",
                                                "solver.tolerance=1e-6"}));
    world.advance();
    EXPECT_NEAR(tracked(world, "ball").velocity.z, lift, 1e-5 * lift);
  }
}

TEST(Belt, CarriesASphereAtTwoSeventhsOfItsSpeed) {
  for (const std::string key : {"body.floor.surface_velocity", "body.floor.velocity"}) {
    for (const Vec3 belt : {Vec3{1, 0, 0}, Vec3{-3, 4, 0}}) {
      SCOPED_TRACE(key);
      World world = world_of(ball_on_floor, {set(key, belt)});
      run_until(world, 1);
      EXPECT_TRUE(is_near(tracked(world, "ball").velocity, 2.0 / 7 * belt, 1e-5 * norm(belt)));
    }
  }
}

TEST(Belt, StaysInPlaceAndActsOnlyAlongItsSurface) {
  World world = world_of(ball_on_floor, {"body.floor.surface_velocity=[0.7, 0, 5]"});
  run_until(world, 1);
  EXPECT_TRUE(is_near(tracked(world, "ball").velocity, {0.2, 0, 0}, 1e-5));
  EXPECT_EQ(tracked(world, "floor").pose.position, (Vec3{0, 0, -0.1}));
}

const std::string three_materials = R"(
[time]
step = 0.005
end = 1

[materials]
steel = { density = 7800, friction = 0.3 }
glass = { density = 2500, friction = 0.1 }
rubber = { density = 1100, friction = 0.9 }

[[pair]]
materials = ["rubber", "glass"]
friction = 0.2
)";

std::string tracked_sphere(const std::string& name, const std::string& material) {
  return fmt::format("[[body]]\nname = '{}'\nmaterial = '{}'\nshape = 'sphere'\nradius = 0.1\ntrack = true\n",
                     name, material);
}

struct MaterialPair {
  std::string first;
  std::string second;
  double friction;
};

const std::vector<MaterialPair> material_pairs{{"steel", "steel", 0.3},  {"steel", "glass", 0.1},
                                               {"steel", "rubber", 0.3}, {"rubber", "glass", 0.2},
                                               {"glass", "rubber", 0.2}, {"rubber", "rubber", 0.9}};

TEST(Materials, EachPairHasItsFrictionOnAWall) {
  for (const auto& [floor, ball, friction] : material_pairs) {
    SCOPED_TRACE(fmt::format("{} on {}", ball, floor));
    // The sphere at rest puts a contact of another friction in the same batch.
    World world =
        world_of(three_materials + tracked_sphere("resting", "steel") + tracked_sphere("ball", ball) +
                     "[[body]]\nname = 'floor'\nshape = 'plane'\nposition = [0, 0, -0.1]\n",
                 {"body.floor.material=" + floor, "body.resting.position=[0, 0.5, 0]",
                  "body.ball.velocity=[5, 0, 0]"});
    EXPECT_TRUE(is_near(mean_acceleration(world, "ball", 20), {-friction * g, 0, 0}, 1e-3 * friction * g));
  }
}

TEST(Materials, EachPairHasItsFrictionInAGlancingImpact) {
  for (const auto& [first, second, friction] : material_pairs) {
    SCOPED_TRACE(fmt::format("{} on {}", first, second));
    World world =
        world_of(three_materials + tracked_sphere("spinning", first) + tracked_sphere("struck", second),
                 {no_gravity, "body.spinning.velocity=[1, 0, 0]",
                  "body.spinning.angular_velocity=[0, 0, 100]", "body.struck.position=[0.2, 0, 0]"});
    world.advance();
    const Vec3 velocity = tracked(world, "struck").velocity;
    EXPECT_NEAR(velocity.y / velocity.x, friction, 1e-3 * friction);
  }
}

}  // namespace
}  // namespace scree
