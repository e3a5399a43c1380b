// Bodies move in runs of 16, with a short run at the end, and fast spins and shapes set aside.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "analysis/state_hash.hpp"
#include "dynamics/world_state.hpp"
#include "support/simd_targets.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

constexpr int flock = 39;

/// All in one tile, and too far apart to meet. Turns go from none to 2 radians a step, and every seventh
/// body is a cube, which turns as a sphere does, to within its scheme's error.
std::string spinning_flock() {
  std::string scene =
      "time = { step = 0.01, end = 1 }\nsolver.tile_size = 100\nmaterials.stone.density = 2000\n";
  for (int i = 0; i < flock; ++i) {
    scene += fmt::format(
        "[[body]]\n{}\nposition = [{}, 0, 50]\nvelocity = [0, {}, 1]\nangular_velocity = [{}, {}, {}]\n",
        i % 7 == 3 ? "shape = \"box\"\nsize = [0.2, 0.2, 0.2]" : "shape = \"sphere\"\nradius = 0.1", i,
        0.1 * i, 4 * (i * 11 % flock), 3 * (i * 11 % flock), -2 * (i * 11 % flock));
  }
  return scene;
}

TEST(Flight, MovesTurnsAndCountsEveryBodyOfATile) {
  constexpr int steps = 20;
  constexpr double time = 0.01 * steps;
  on_every_simd_target([&] {
    World world = world_of(spinning_flock());
    const std::vector<Body> before = bodies_of(world);
    run_steps(world, steps);
    const std::vector<Body> after = bodies_of(world);
    ASSERT_EQ(after.size(), flock);
    ASSERT_EQ(world.state().tiling.tiles.size(), 1);
    double kinetic = 0;
    double potential = 0;
    for (int i = 0; i < flock; ++i) {
      const Body& start = before[i];
      const Vec3 fall{0, 0, -0.5 * g * time * (time + 0.01)};
      const Vec3 end = start.position + time * start.velocity + fall;
      EXPECT_TRUE(is_near(after[i].position, end, 1e-12)) << i;
      for (const Vec3& arm : {Vec3{1, 0, 0}, Vec3{0, 1, 0}}) {
        EXPECT_TRUE(is_near(rotate(after[i].orientation, arm),
                            rotate(rotation_by(time * start.angular_velocity), arm),
                            start.shaped ? 1e-5 : 1e-10))
            << i;
      }
      kinetic += 0.5 * start.mass * squared_norm(start.velocity - Vec3{0, 0, g * time}) +
                 0.5 * start.inertia * squared_norm(start.angular_velocity);
      potential += start.mass * g * end.z;
    }
    EXPECT_EQ(world.ledger().last_step.bodies, flock);
    EXPECT_NEAR(world.ledger().last_step.kinetic_energy, kinetic, 1e-10 * kinetic);
    EXPECT_NEAR(world.ledger().last_step.potential_energy, potential, 1e-12 * potential);
  });
}

TEST(Flight, HasTheSameBitsOnEveryVectorTargetAtAnySpin) {
  std::optional<std::uint64_t> first;
  on_every_simd_target([&] {
    World world = world_of(spinning_flock());
    run_steps(world, 50);
    first = first.value_or(state_hash(world));
    EXPECT_EQ(state_hash(world), first);
  });
}

}  // namespace
}  // namespace scree
