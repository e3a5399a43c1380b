#include "io/packing.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// Files of other projects, which may lie beside this one.
const std::filesystem::path packings = std::filesystem::path(SCREE_SOURCE_DIR) / "../shared/data/packings";

const std::string imported_bed = R"(
gravity = [0, 0, 0]

[time]
step = 0.03
end = 30

[materials.grain]
density = 1
friction = 0.5

[[import]]
name = "bed"
file = "bed"
)";

TEST(RealPacking, OfYadeRelaxesWithoutGainingEnergy) {
  const std::filesystem::path file = packings / "yade_checkTestTriax.spheres";
  if (!std::filesystem::exists(file)) {
    GTEST_SKIP() << file << " is absent";
  }
  const std::vector<PackedSphere> spheres = read_packing(file).spheres;
  World world = world_of(imported_bed, {}, spheres);
  EXPECT_EQ(world.ledger().last_step.kinetic_energy, 0);
  EXPECT_LT(deepest_overlap(world), 0.002);
  run_steps(world, 20);
  const std::vector<Body> bodies = bodies_of(world);
  ASSERT_EQ(bodies.size(), 100);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    EXPECT_TRUE(is_near(bodies[i].position, spheres[i].pose.position, bodies[i].radius));
    EXPECT_LT(0.03 * norm(bodies[i].velocity), 1e-3 * bodies[i].radius);
  }
}

TEST(RealPacking, OfLammpsKeepsFlowingDownItsChute) {
  const std::filesystem::path file = packings / "lammps_chute.data.gz";
  if (!std::filesystem::exists(file)) {
    GTEST_SKIP() << file << " is absent";
  }
  const std::vector<PackedSphere> spheres = read_packing(file).spheres;
  double energy = 0;
  for (const PackedSphere& sphere : spheres) {
    const double squared_speeds =
        squared_norm(sphere.velocity) + 0.4 * squared_norm(sphere.radius * sphere.angular_velocity);
    energy += sphere.type == 2 ? 0 : 0.5 * sphere.mass.value() * squared_speeds;
  }
  World world = world_of(imported_bed + "fixed_types = [2]\n[[body]]\nshape = 'plane'\n",
                         {set("gravity", {std::sin(radians(26)), 0, -std::cos(radians(26))}),
                          "domain.min=[0, 0, -1]", "domain.max=[40, 20, 100]", "domain.periodic=['x', 'y']"},
                         spheres);
  const StepReport& report = world.ledger().last_step;
  EXPECT_NEAR(report.kinetic_energy, energy, 1e-9 * energy);
  EXPECT_LT(report.max_penetration, 0.002);
  const double total_energy = report.kinetic_energy + report.potential_energy;
  run_steps(world, 30);
  EXPECT_EQ(report.bodies, 32000 - 912);
  // The flow was steady with bouncing contacts, and slows a little without them.
  EXPECT_GT(report.kinetic_energy, 0.9 * energy);
  EXPECT_LT(report.kinetic_energy + report.potential_energy, total_energy);
  EXPECT_LT(world.ledger().totals.max_penetration, 0.01);
}

}  // namespace
}  // namespace scree
