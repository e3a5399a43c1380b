#include <gtest/gtest.h>

#include "support/source_text.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// A periodic hexagonal bed, four spheres across.
World bed_of(int layers, const Overrides& overrides = {}) {
  constexpr double d = 0.06;
  const std::string corner = fmt::format("{}, {}", 4 * d, 2 * std::sqrt(3.0) * d);
  return world_of(fmt::format(R"(
time = {{ step = 0.005, end = 10 }}
domain = {{ min = [0, 0, -1], max = [{0}, 100], periodic = ["x", "y"] }}
materials.stone = {{ density = 1700, friction = 0.6 }}
[[body]]
name = "floor"
shape = "plane"
track = true
[[fill]]
shape = "sphere"
radius = 0.03
packing = "hexagonal"
count = {1}
region = {{ min = [0, 0, 0], max = [{0}, {2}] }}
)",
                              corner, 16 * layers, layers * d),
                  overrides);
}

double share_on_floor(const World& world) {
  return -tracked(world, "floor").force.z / (g * mass_of(bodies_of(world)));
}

TEST(DeepBed, OneColdSolveBringsItsWeightToTheFloor) {
  for (const int layers : {25, 50, 100, 200}) {
    World world = bed_of(layers);
    world.advance();
    EXPECT_NEAR(share_on_floor(world), 1, 0.01) << layers << " layers";
  }
}

TEST(DeepBed, NeedsSweepsInProportionToItsDepth) {
  for (const int layers : {100, 200}) {
    for (const int sweeps_per_layer : {3, 4, 5}) {
      const std::string sweeps = fmt::format("solver.max_sweeps={}", sweeps_per_layer * layers);
      World world = bed_of(layers, {"solver.tolerance=0", sweeps});
      world.advance();
      EXPECT_NEAR(share_on_floor(world), 1, 0.01) << layers << " layers, " << sweeps;
    }
  }
}

TEST(DeepBed, ComesToRestAndThenNeedsFewSweeps) {
  World world = bed_of(120);
  run_until(world, 1);
  const std::uint64_t first_sweeps = world.ledger().totals.sweeps;
  run_until(world, 2, [&] {
    ASSERT_NEAR(share_on_floor(world), 1, 1e-3);
    ASSERT_LT(std::sqrt(2 * world.ledger().last_step.kinetic_energy / mass_of(bodies_of(world))), 1e-3);
  });
  EXPECT_LT(world.ledger().totals.sweeps - first_sweeps, 200 * 20);
}

TEST(HeavyBody, DoesNotSinkIntoTheGrainsThatCarryIt) {
  World world = world_of(source_text("tests/data/heavy.toml"));
  run_until(world, 0.4);
  EXPECT_LT(world.ledger().totals.max_penetration, 0.002 * 0.06);
  EXPECT_LT(deepest_overlap(world), 0.002);
  EXPECT_GT(tracked(world, "ball").force.z, 0.5 * 1923 * g);
}

TEST(HeavyBody, OnAGuideHandsItsLoadToTheFloorUnderEveryLaw) {
  const std::string scene = R"(
time = { step = 0.005, end = 10 }
solver = { tile_size = 0.25, precision = "double" }
domain = { min = [0, 0, -1], max = [0.9, 0.9, 2], periodic = ["x", "y"] }
materials.stone = { density = 1700, friction = 0.6 }
body = [{ name = "floor", shape = "plane", track = true },
        { name = "ram", shape = "box", size = [0.3, 0.3, 0.1], mass = 40, position = [0.4, 0.4, 0.42] }]
joint = [{ name = "guide", type = "prismatic", bodies = ["world", "ram"], axis = [0, 0, 1] }]
load = [{ body = "ram", force = [0, 0, -500] }]
fill = [{ name = "bed", shape = "sphere", radius = [0.025, 0.03], count = 800, region = { min = [0, 0, 0], max = [0.9, 0.9, 0.36] } }]
)";
  for (const std::string law : {"friction=0.6", "rolling_friction=0.1", "stiffness=1e7"}) {
    SCOPED_TRACE(law);
    World world = world_of(scene, {"materials.stone." + law});
    run_until(world, 1.5);
    const double load = g * mass_of(bodies_of(world)) + 500;
    double carried = 0;
    run_until(world, 2, [&] { carried -= tracked(world, "floor").force.z / 100; });
    EXPECT_NEAR(carried, load, 1e-3 * load);
    EXPECT_EQ(world.ledger().totals.unconverged_steps, 0);
  }
}

TEST(HeavyBody, MaySlideUnderTheConeLaw) {
  World world = world_of(R"(
time = { step = 0.005, end = 1 }
solver.friction_law = "cone"
materials.stone = { density = 1700, friction = 0.6 }
body = [{ shape = "plane" }, { shape = "sphere", radius = 0.3, position = [-1, 0, 0.3], velocity = [-1, 0, 0] }]
fill = [{ shape = "sphere", radius = 0.03, packing = "cubic", count = 50, region = { min = [0, 0, 0], max = [1, 1, 0.1] } }]
)");
  run_steps(world, 20);
  EXPECT_EQ(world.ledger().totals.unconverged_steps, 0);
}

}  // namespace
}  // namespace scree
