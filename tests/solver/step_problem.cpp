#include "solver/step_problem.hpp"

#include "scene/parse.hpp"
#include "solver/assembly.hpp"
#include "support/tilings.hpp"
#include "support/vectors.hpp"
#include "tiles/bounds.hpp"
#include "tiles/wall_pairs.hpp"

namespace scree {
namespace {

/// Its two bodies only give the groups their materials.
const std::string two_materials = R"(
[time]
step = 0.01
end = 1

[solver]
tolerance = 0

[materials]
rough = { friction = 0.5 }
smooth = { friction = 0.2 }

[[body]]
shape = "plane"
material = "rough"

[[body]]
shape = "plane"
material = "smooth"
)";

ContactKey key_of(const StoredImpulse& stored) { return {stored.first, stored.second}; }

}  // namespace

std::vector<Body> random_packing(std::uint64_t seed, double occupancy) {
  Random random{seed};
  const Vec3 along = direction(cross(floor_normal, random_direction(random)));
  const Vec3 across = cross(floor_normal, along);
  std::vector<Body> bodies;
  // As in rock salt: face-centred cubic spheres of diameter 1, with small ones that just fill the holes.
  const double pitch = std::sqrt(0.5);
  TileRange{{0, 0, 0}, {4, 4, 3}}.for_each([&](const TileIndex& site) {
    if (random.uniform() > occupancy) {
      return;
    }
    Body& body = bodies.emplace_back();
    body.id = bodies.size();
    body.group = random.bits() % 2;
    body.radius = ((site[0] + site[1] + site[2]) % 2 == 0 ? 0.5 : pitch - 0.5) + random.uniform(-6e-4, 4e-4);
    body.position = pitch * (site[0] * along + site[1] * across) + (0.5 + pitch * site[2]) * floor_normal +
                    random_vector(random, 2e-4);
    body.mass = random.uniform(20, 60) * body.radius;
    body.inertia = solid_sphere_inertia(body.mass, body.radius);
    body.fixed = body.id == 1;
    if (!body.fixed) {
      body.velocity = random_vector(random, 0.1);
      body.angular_velocity = random_vector(random, 0.3);
    }
  });
  return bodies;
}

StepProblem::StepProblem(std::vector<Body> bodies, const Overrides& overrides, double heavy_mass)
    : scene_(parse_scene(two_materials, "scene.toml", overrides)),
      bodies_(std::move(bodies)),
      walls_{wall_at_rest({.shape = Plane{floor_normal}}, 0, {})} {
  Lattice lattice = lattice_of(scene_.solver.tile_size.value_or(40));
  lattice.origin = all_axes(-20);
  context_ = {.scene = &scene_,
              .lattice = lattice,
              .walls = walls_,
              .step = scene_.time.step,
              .typical_diameter = 1,
              .heavy_mass = heavy_mass,
              .mass_unit = 8,
              .gravity_kick = scene_.time.step * scene_.gravity};
  for (Body& body : bodies_) {
    Image unseen{};
    renew_bounds(body, unseen, context_.step * context_.velocity(body, {}), lattice, 1);
  }
  tiling_ = tiling_of(lattice, bodies_);
  for (Tile& tile : tiling_.tiles) {
    find_wall_pairs(tile, lattice, walls_, context_.step);
  }
}

StepProblem::Result StepProblem::solve(int max_sweeps) const {
  PhaseClock clock;
  Tiling tiling = tiling_;
  const auto solver = make_contact_solver(scene_.solver.precision, Communicator::world(), clock);
  Result result{solver->solve(tiling, context_, max_sweeps), {}, bodies_};
  const auto keep = [&](const StoredImpulse& stored) {
    if (is_loaded(stored.impulse)) {
      result.impulses[key_of(stored)] = {stored.impulse[0], stored.impulse[1], stored.impulse[2]};
    }
  };
  for (std::size_t index = 0; index < tiling.tiles.size(); ++index) {
    const Tile& tile = tiling.tiles[index];
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      keep(stored_impulse(tile, pair));
    }
    for (const WallPair& pair : tile.wall_pairs) {
      keep(stored_impulse(tile, pair));
    }
    for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
      if (tile.holdings[i].home && !tile.bodies[i].fixed) {
        const Row<double>& net = solver->net_impulses(index)[i];
        Body& body = result.bodies[tile.bodies[i].id - 1];
        body.velocity = context_.velocity(body, net);
        body.angular_velocity += body.radius / body.inertia * net.back();
      }
    }
  }
  return result;
}

std::vector<ContactKey> StepProblem::sweep_order() const {
  std::vector<ContactKey> order;
  for (const Tile& tile : tiling_.tiles) {
    Block<float> block;
    Detector<float> detector;
    detector.detect(tile, context_, block);
    Assembler<float>().append(tile, context_, detector.found(), detector.motions(), false, block);
    std::multimap<std::uint32_t, ContactKey> by_slot;
    for (const std::uint32_t pair : detector.found().pairs) {
      by_slot.emplace(block.slot_of_pair[pair], key_of(stored_impulse(tile, pair)));
    }
    for (const WallContact& contact : block.wall_contacts) {
      by_slot.emplace(contact.slot, key_of(stored_impulse(tile, tile.wall_pairs[contact.pair])));
    }
    for (const auto& [slot, key] : by_slot) {
      order.push_back(key);
    }
  }
  return order;
}

}  // namespace scree
