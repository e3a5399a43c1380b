#include "dynamics/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/exact_sum.hpp"
#include "dynamics/fills.hpp"
#include "mechanics/joint.hpp"
#include "scene/plain_contact.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

/// About 2000 bodies, whose sweep fits in a core's own cache.
constexpr double tile_diameters = 12;

/// The radius of a sphere of the same volume, or the inner radius of an open mesh, over the bounding radius.
double fullness(const Group& group) {
  if (!group.solid) {
    return 1;
  }
  return std::max(std::cbrt(group.volume(1) / sphere_volume(1)),
                  group.solid->inner_radius / group.solid->radius);
}

/// The bodies that a scene will hold, summed so that no rank count changes the result.
struct Population {
  ExactSum count;
  ExactSum diameters;
  ExactSum masses;
  Vec3 lowest = all_axes(HUGE_VAL);
  double largest_imported = 0;  ///< A diameter.

  void add(double number, double diameter, double mass, const Vec3& low) {
    count.add(number);
    diameters.add(number * diameter);
    masses.add(number * mass);
    lowest = min(lowest, low);
  }

  /// Bodies of a group whose mean bounding radius is `radius`, and mean mass `mass`.
  void add(double number, const Group& group, double radius, double mass, const Vec3& low) {
    add(number, 2 * radius * fullness(group), mass, low);
  }

  void merge(const Population& other) {
    count.merge(other.count);
    diameters.merge(other.diameters);
    masses.merge(other.masses);
    lowest = min(lowest, other.lowest);
    largest_imported = std::max(largest_imported, other.largest_imported);
  }
};

/// Hands out ids in the order of the scene.
class IdBook {
 public:
  BodyId take(std::uint64_t count) {
    taken_.emplace_back(next_, next_ + count);
    return std::exchange(next_, next_ + count);
  }

  /// Bodies keep their file's ids where those are free; the others move past all that are taken. Collective.
  void admit(std::span<Body> bodies, const Communicator& ranks) {
    BodyId lowest = UINT64_MAX;
    BodyId end = 0;
    BodyId end_of_clashes = 0;
    for (const Body& body : bodies) {
      lowest = std::min(lowest, body.id);
      end = std::max(end, body.id + 1);
      end_of_clashes = std::max(end_of_clashes, is_taken(body.id) ? body.id + 1 : 0);
    }
    lowest = ~ranks.max(~lowest);
    end = ranks.max(end);
    end_of_clashes = ranks.max(end_of_clashes);
    next_ = std::max(next_, end);
    const BodyId offset = next_ - (lowest == 0 ? 0 : 1);
    for (Body& body : bodies) {
      body.id += is_taken(body.id) ? offset : 0;
    }
    taken_.emplace_back(lowest, end);
    take(end_of_clashes > 0 ? offset + end_of_clashes - next_ : 0);
  }

  [[nodiscard]] BodyId next() const { return next_; }

 private:
  [[nodiscard]] bool is_taken(BodyId id) const {
    return std::any_of(taken_.begin(), taken_.end(),
                       [&](const auto& run) { return run.first <= id && id < run.second; });
  }

  std::vector<std::pair<BodyId, BodyId>> taken_{{0, 1}};
  BodyId next_ = 1;
};

Body body_of(const Scene& scene, const ImportSpec& import, const PackedSphere& sphere) {
  const Group& group = scene.groups[import.group];
  const Material& material = scene.materials[group.material];
  Body body;
  body.id = sphere.id;
  body.group = import.group;
  body.fixed =
      sphere.fixed || std::count(import.fixed_types.begin(), import.fixed_types.end(), sphere.type) > 0;
  body.position = import.scale * sphere.pose.position;
  body.orientation = sphere.pose.orientation;
  body.radius = import.scale * sphere.radius;
  if (!sphere.mass && !material.density && !body.fixed) {
    throw InputError(fmt::format("{}: {} gives no masses, so [materials.{}] needs a density", group.where,
                                 import.file.string(), material.name));
  }
  // Scaling keeps the density.
  body.mass = sphere.mass ? *sphere.mass * import.scale * import.scale * import.scale
                          : material.density.value_or(1) * sphere_volume(body.radius);
  body.inertia = solid_sphere_inertia(body.mass, body.radius);
  if (!body.fixed) {
    body.velocity = import.scale * sphere.velocity;
    body.angular_velocity = sphere.angular_velocity;
  }
  return body;
}

void add_import(WorldState& state, const ImportSpec& import, const std::vector<PackedSphere>& spheres,
                IdBook& ids, std::vector<Body>& bodies) {
  const std::size_t first = bodies.size();
  state.ranks.together([&] {
    bodies.reserve(first + spheres.size());
    for (const PackedSphere& sphere : spheres) {
      bodies.push_back(body_of(state.scene, import, sphere));
    }
  });
  for (const int type : import.fixed_types) {
    if (!state.ranks.any(std::any_of(spheres.begin(), spheres.end(),
                                     [&](const auto& sphere) { return sphere.type == type; }))) {
      throw InputError(fmt::format("{}: fixed_types names type {}, but no body in {} has it",
                                   state.scene.groups[import.group].where, type, import.file.string()));
    }
  }
  const std::span<Body> added = std::span(bodies).subspan(first);
  ids.admit(added, state.ranks);
  state.ledger.totals.inserted += state.ranks.sum(
      std::count_if(added.begin(), added.end(), [](const Body& body) { return !body.fixed; }));
}

Population survey(const WorldState& state, const std::vector<Body>& imported) {
  const Scene& scene = state.scene;
  Population population;
  for (const Body& body : imported) {
    population.add(1, 2 * body.radius, body.mass, body.position - all_axes(body.radius));
    population.largest_imported = std::max(population.largest_imported, 2 * body.radius);
  }
  population = state.ranks.merged(population);
  for (const BodySpec& body : scene.bodies) {
    if (!body.fixed) {
      const Group& group = scene.groups[body.group];
      const double radius = group.solid ? group.solid->radius : std::get<Sphere>(body.shape).radius;
      const Vec3 centre =
          group.solid ? to_world(body.pose, group.solid->properties.centre) : body.pose.position;
      population.add(1, group, radius, body.mass, centre - all_axes(radius));
    }
  }
  for (std::size_t i = 0; i < scene.fills.size(); ++i) {
    const FillSpec& fill = scene.fills[i];
    population.add(static_cast<double>(state.ledger.fills[i].count), scene.groups[fill.group],
                   size_moment(fill.radius, 1), mass_in_fill(scene, fill, 1) * size_moment(fill.radius, 3),
                   fill.region.min);
  }
  return population;
}

Lattice lattice_for(const Scene& scene, const Population& population, double typical_diameter) {
  const double wanted = scene.solver.tile_size.value_or(tile_diameters * typical_diameter);
  if (wanted < typical_diameter) {
    throw InputError(
        fmt::format("{}: solver.tile_size is {:.6g}, under the mean diameter of {:.6g}; it is a length, and "
                    "about 12 diameters is best",
                    scene.file, wanted, typical_diameter));
  }
  Lattice lattice;
  for (int axis = 0; axis < 3; ++axis) {
    lattice.tile_size[axis] = wanted;
    // Starting clear of the bodies saves a layer of tiles that would hold nothing but copies.
    lattice.origin[axis] =
        std::isfinite(population.lowest[axis]) ? population.lowest[axis] - 0.5 * typical_diameter : 0;
    if (scene.domain.periodic[axis]) {
      const double period = scene.domain.max[axis] - scene.domain.min[axis];
      if (period < 2 * population.largest_imported) {
        throw InputError(
            fmt::format("{}: the periodic length along {} is {:.6g}, under two diameters of the largest body "
                        "({:.6g} each); lengthen it",
                        scene.domain.where, "xyz"[axis], period, population.largest_imported));
      }
      const double count = std::clamp(std::round(period / wanted), 1.0, 0.5 * Lattice::index_limit);
      lattice.origin[axis] = scene.domain.min[axis];
      lattice.period[axis] = period;
      lattice.tiles_in_period[axis] = static_cast<std::int32_t>(count);
      lattice.tile_size[axis] = period / count;
    }
  }
  return lattice;
}

}  // namespace

void require_storable_units(const WorldState& state) {
  const Scene& scene = state.scene;
  const double diameter = state.ledger.typical_diameter;
  constexpr double least = 1e-30;
  constexpr double most = 1e32;
  const auto require = [&](std::string_view name, double size) {
    if (size < least || size > most) {
      throw InputError(
          fmt::format("{}: a typical body that moves by its diameter in one time.step has {} of {:.3g}, "
                      "outside the limits of {} to {}; choose units that bring it nearer to 1",
                      scene.file, name, size, least, most));
    }
  };
  const double step = scene.time.step;
  const double impulse = state.ledger.typical_mass * diameter / step;
  require("a momentum", impulse);
  if (beyond_plain_contact(scene)) {
    require("an angular momentum", impulse * diameter);
    require("a force", impulse / step);
    require("an energy", impulse * diameter / step);
  }
}

std::vector<Body> open_ledger(WorldState& state, const PackingLoader& load_packing) {
  const Scene& scene = state.scene;
  Ledger& ledger = state.ledger;
  ledger.clock.step_length = scene.time.step;
  ledger.sinks.resize(scene.sinks.size());
  for (const JointSpec& joint : scene.joints) {
    ledger.joints.push_back(start_state(joint, scene));
  }

  IdBook ids;
  std::vector<Body> imported;
  auto import = scene.imports.begin();
  for (GroupId group = 0; group < scene.groups.size(); ++group) {
    const std::size_t body = ledger.named_bodies.size();
    const std::size_t fill = ledger.fills.size();
    if (body < scene.bodies.size() && scene.bodies[body].group == group) {
      ledger.named_bodies.push_back({ids.take(1), Presence::waiting, scene.bodies[body].pose});
    } else if (fill < scene.fills.size() && scene.fills[fill].group == group) {
      const std::uint64_t count = count_of_fill(scene, scene.fills[fill]);
      ledger.fills.push_back({ids.take(count), count});
    } else {
      add_import(state, *import, load_packing(*import), ids, imported);
      ++import;
    }
  }
  ledger.next_id = ids.next();

  const Population population = survey(state, imported);
  const double count = population.count.value();
  ledger.typical_diameter =
      count > 0 ? population.diameters.value() / count : scene.solver.tile_size.value_or(1);
  ledger.typical_mass = count > 0 && population.masses.value() > 0 ? population.masses.value() / count : 1;
  require_storable_units(state);
  ledger.lattice = lattice_for(scene, population, ledger.typical_diameter);
  return imported;
}

}  // namespace scree
