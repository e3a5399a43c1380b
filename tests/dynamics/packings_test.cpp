#include <gmock/gmock.h>

#include "analysis/state_hash.hpp"
#include "support/simd_targets.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

const std::string stone = R"(
[time]
step = 0.005
end = 10

[materials.stone]
density = 2500
friction = 0.6
)";

const std::string tracked_floor = "[[body]]\nname = 'floor'\nshape = 'plane'\ntrack = true\n";
const std::string import = "[[import]]\nname = 'packing'\nfile = 'packing.csv'\n";

void add_sphere(std::vector<PackedSphere>& spheres, double radius, const Vec3& position, int type = 1) {
  spheres.push_back({.id = spheres.size() + 1, .type = type, .radius = radius, .pose = {position}});
}

World column_of_twenty(double radius, const Overrides& overrides) {
  std::vector<PackedSphere> spheres;
  for (int layer = 0; layer < 20; ++layer) {
    add_sphere(spheres, radius, {0, 0, (2 * layer + 1) * radius});
  }
  return world_of(stone + import + tracked_floor, overrides, spheres);
}

void expect_column_stands(const World& world, double radius) {
  const std::vector<Body> bodies = bodies_of(world);
  const double weight = g * mass_of(bodies);
  EXPECT_TRUE(is_near(tracked(world, "floor").force, {0, 0, -weight}, 1e-3 * weight));
  // Each of the twenty contacts may sink by 0.002 d.
  EXPECT_TRUE(is_near(bodies.back().position, {0, 0, 39 * radius}, 20 * 0.002 * 2 * radius));
  EXPECT_LT(deepest_overlap(world), 0.002);
}

TEST(Column, StandsOnFewSweeps) {
  for (const auto& [radius, step] : {std::pair(0.03, 0.005), std::pair(0.03, 0.01), std::pair(5e-4, 5e-4)}) {
    SCOPED_TRACE(fmt::format("radius {}, step {}", radius, step));
    World world = column_of_twenty(radius, {set("time.step", step)});
    run_steps(world, 100);
    const std::uint64_t first_sweeps = world.ledger().totals.sweeps;
    run_steps(world, 100);
    expect_column_stands(world, radius);
    EXPECT_LE(world.ledger().totals.sweeps - first_sweeps, 100 * 12);
  }
}

TEST(Column, StandsUnderThePapersMethods) {
  for (const std::string method : {"gauss-seidel", "jacobi"}) {
    SCOPED_TRACE(method);
    // Without momentum, a residual at the default tolerance still hides a slow error along the column.
    World world = column_of_twenty(0.03, {"solver.method=" + method, "solver.tolerance=1e-3"});
    run_until(world, 5);
    expect_column_stands(world, 0.03);
  }
}

/// Twenty layers of 10 x 10 spheres of diameter 0.06, dropped loose into a box.
const std::string pile_in_box = stone + tracked_floor + R"(
[[body]]
name = "west"
shape = "plane"
normal = [1, 0, 0]
track = true

[[body]]
name = "south"
shape = "plane"
normal = [0, 1, 0]
track = true

[[body]]
name = "east"
shape = "plane"
normal = [-1, 0, 0]
position = [0.6, 0, 0]
track = true

[[body]]
name = "north"
shape = "plane"
normal = [0, -1, 0]
position = [0, 0.6, 0]
track = true

[[fill]]
name = "pile"
radius = 0.03
count = 2000
region = { min = [0, 0, 0], max = [0.6, 0.6, 2.4] }
)";

Vec3 force_on_walls(const World& world) {
  Vec3 force;
  for (const TrackedBody& wall : world.tracked_bodies()) {
    force += wall.force;
  }
  return force;
}

double rms_speed(const std::vector<Body>& bodies) {
  double sum = 0;
  for (const Body& body : bodies) {
    sum += squared_norm(body.velocity);
  }
  return std::sqrt(sum / static_cast<double>(bodies.size()));
}

TEST(Pile, ComesToRestOnItsBox) {
  for (const double step : {0.005, 0.01}) {
    SCOPED_TRACE(step);
    World world = world_of(pile_in_box, {set("time.step", step)});
    run_until(world, 5);
    const double weight = g * mass_of(bodies_of(world));
    // A pile that rings meets its weight only in passing, so every step counts.
    double worst_load_error = 0;
    double worst_penetration = 0;
    double worst_speed = 0;
    run_until(world, 5.5, [&] {
      worst_load_error = std::max(worst_load_error, std::abs(force_on_walls(world).z / weight + 1));
      worst_penetration = std::max(worst_penetration, world.ledger().last_step.max_penetration / 0.06);
      worst_speed = std::max(worst_speed, rms_speed(bodies_of(world)));
    });
    EXPECT_LT(worst_load_error, 1e-3);
    EXPECT_LT(worst_penetration, 0.002);
    EXPECT_LT(worst_speed, 1e-3 * std::sqrt(g * 0.06));
    EXPECT_LE(deepest_overlap(world), worst_penetration + 1e-5);
  }
}

TEST(Pile, FallsToTheSameBitsOnEveryVectorTarget) {
  for (const Overrides& solver : methods_and_precisions()) {
    SCOPED_TRACE(testing::PrintToString(solver));
    std::vector<std::uint64_t> hashes;
    on_every_simd_target([&] {
      World world =
          world_of(pile_in_box, joined(solver, {"fill.pile.count=200", "fill.pile.radius=[0.02, 0.05]",
                                                "fill.pile.region.max=[0.6, 0.6, 0.5]", "time.step=0.01",
                                                "solver.tile_size=0.3", "solver.max_sweeps=20"}));
      run_until(world, 0.4);
      hashes.push_back(state_hash(world));
    });
    EXPECT_THAT(hashes, testing::Each(hashes.front()));
  }
}

/// Spheres of diameter up to `diameter` on a cubic lattice of pitch 1 that fills a periodic box.
World gas_of(int across, double diameter, double speed, const Overrides& overrides = {}) {
  Random random{7};
  std::vector<PackedSphere> spheres;
  TileRange{{0, 0, 0}, {across - 1, across - 1, across - 1}}.for_each([&](const TileIndex& site) {
    add_sphere(spheres, 0.5 * diameter * random.uniform(0.9, 1),
               Vec3{1.0 * site[0], 1.0 * site[1], 1.0 * site[2]} + random_vector(random, 1e-3));
    spheres.back().velocity = random_vector(random, speed) + Vec3{0.3 * speed, 0, 0};
    spheres.back().angular_velocity = random_vector(random, speed);
  });
  return world_of(stone + import,
                  joined({"gravity=[0, 0, 0]", "domain.min=[0, 0, 0]", set("domain.max", all_axes(across)),
                          "domain.periodic=['x', 'y', 'z']"},
                         overrides),
                  spheres);
}

struct Momentum {
  Vec3 sum;
  double sizes = 0;

  explicit Momentum(const World& world) {
    for (const Body& body : bodies_of(world)) {
      sum += body.mass * body.velocity;
      sizes += body.mass * norm(body.velocity);
    }
  }
};

TEST(DenseGas, KeepsItsMomentumAndNeverGainsEnergy) {
  for (const Overrides& overrides : std::vector<Overrides>{{},
                                                           {"time.step=0.05"},
                                                           {"solver.tile_size=3"},
                                                           {"materials.stone.friction=0"},
                                                           {"solver.friction_law=cone"}}) {
    SCOPED_TRACE(testing::PrintToString(overrides));
    World world = gas_of(9, 0.99, 4, overrides);
    const Momentum start(world);
    const double first_energy = world.ledger().last_step.kinetic_energy;
    double energy = first_energy;
    for (int step = 0; step < 200; ++step) {
      const double before = std::exchange(energy, world.advance().kinetic_energy);
      ASSERT_LE(energy, (1 + 1e-12) * before) << "step " << step;
    }
    EXPECT_LT(energy, 0.5 * first_energy);
    EXPECT_TRUE(is_near(Momentum(world).sum, start.sum, 1e-12 * start.sizes));
    EXPECT_LT(deepest_overlap(world), 0.002);
  }
}

TEST(OverlappingImport, RelaxesWithoutGainingEnergy) {
  for (const double diameter : {1.02, 1.1}) {
    SCOPED_TRACE(diameter);
    World world = gas_of(8, diameter, 0, {"domain.min=[0, 0, -20]", "domain.max=[8, 8, 20]"});
    EXPECT_LT(deepest_overlap(world), 0.002);
    EXPECT_THAT(world.warnings(), testing::IsEmpty());
    EXPECT_EQ(world.ledger().last_step.kinetic_energy, 0);
    run_steps(world, 20);
    // Pushing the overlap out by speed would take a hundred times this.
    EXPECT_LT(rms_speed(bodies_of(world)), 1e-4 * diameter / 0.005);
  }
}

TEST(OverlappingImport, KeepsItsVelocities) {
  const std::vector<Body> apart = bodies_of(gas_of(6, 0.9, 2));
  const std::vector<Body> relaxed = bodies_of(gas_of(6, 1.04, 2));
  ASSERT_EQ(relaxed.size(), apart.size());
  double farthest = 0;
  for (std::size_t i = 0; i < apart.size(); ++i) {
    EXPECT_EQ(relaxed[i].velocity, apart[i].velocity);
    EXPECT_EQ(relaxed[i].angular_velocity, apart[i].angular_velocity);
    farthest = std::max(farthest, norm(nearest_image(relaxed[i].position - apart[i].position, all_axes(6))));
  }
  EXPECT_GT(farthest, 0.01);
}

TEST(OverlappingImport, WarnsWhenThereIsNoRoom) {
  const World world = gas_of(3, 1.25, 0);
  EXPECT_THAT(world.warnings(), testing::ElementsAre(testing::HasSubstr("still overlap")));
}

/// A sphere of radius 1 at the origin, in a cup of 300 small ones. If loose, each sits on three studs.
World boulder_in_cup(bool loose, const Overrides& overrides) {
  constexpr double radius = 0.04;
  std::vector<PackedSphere> spheres;
  for (int i = 0; i < 300; ++i) {
    // A Fibonacci spiral spreads them evenly.
    const double depth = 1 - (i + 0.5) / 600;
    const double turn = i * std::numbers::pi * (3 - std::sqrt(5));
    const Vec3 outward =
        std::sqrt(1 - depth * depth) * Vec3{std::cos(turn), std::sin(turn), 0} - Vec3{0, 0, depth};
    const Vec3 centre = (1 + radius) * outward;
    add_sphere(spheres, radius, centre, loose ? 1 : 2);
    const Vec3 leg = direction(outward + direction(cross(outward, {0, 0, 1})));
    for (int stud = 0; loose && stud < 3; ++stud) {
      add_sphere(spheres, 0.4 * radius,
                 centre + 1.4 * radius * rotate(rotation_by(radians(120 * stud) * outward), leg), 2);
    }
  }
  return world_of(
      stone + import +
          "fixed_types = [2]\n[[body]]\nname = 'boulder'\nshape = 'sphere'\nradius = 1\ntrack = true\n",
      overrides, spheres);
}

TEST(Boulder, RestsOnHundredsOfSmallSpheres) {
  for (const bool loose : {false, true}) {
    for (const Overrides& tiles : {Overrides{}, Overrides{"solver.tile_size=10"}}) {
      SCOPED_TRACE(fmt::format("loose {}, {}", loose, testing::PrintToString(tiles)));
      World world = boulder_in_cup(loose, tiles);
      run_until(world, 1);
      const double weight = g * 2500 * sphere_volume(1);
      const TrackedBody boulder = tracked(world, "boulder");
      EXPECT_GE(world.ledger().last_step.contacts, 300);
      EXPECT_TRUE(is_near(boulder.force, {0, 0, weight}, 1e-3 * weight));
      EXPECT_TRUE(is_near(boulder.pose.position, {}, 0.01 * 0.08));
      EXPECT_LT(deepest_overlap(world), 0.002);
    }
  }
}

}  // namespace
}  // namespace scree
