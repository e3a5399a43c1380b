#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/float_environment.hpp"
#include "geometry/triangle_mesh.hpp"
#include "parallel/memory.hpp"
#include "scree/tools.hpp"
#include "simulation/loading.hpp"

namespace scree {
namespace {

constexpr double packed_solid_fraction = 0.6;
constexpr std::uint64_t bytes_per_packed_body = 1200;
constexpr std::uint64_t bytes_per_rank = 30U << 20U;
/// With fewer, exchanges cost more than the sweeps that they save.
constexpr std::uint64_t fewest_bodies_per_rank = 2000;

std::uint64_t bodies_to_come(const Scene& scene, const Ledger& ledger) {
  std::uint64_t count = 0;
  for (const FillState& fill : ledger.fills) {
    count += fill.count - fill.placed;
  }
  for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
    count += !scene.bodies[i].fixed && ledger.named_bodies[i].presence == Presence::waiting ? 1 : 0;
  }
  return count;
}

std::uint64_t tiles_when_packed(std::uint64_t bodies, const Ledger& ledger) {
  const Vec3& tile = ledger.lattice.tile_size;
  const double bed =
      static_cast<double>(bodies) * sphere_volume(ledger.typical_diameter / 2) / packed_solid_fraction;
  return std::min(bodies, static_cast<std::uint64_t>(std::ceil(bed / (tile.x * tile.y * tile.z))));
}

/// CAD files are often in millimetres and scenes in metres, which is a factor of 1000 either way.
void warn_of_units(const Scene& scene, double typical_diameter, std::vector<std::string>& warnings) {
  constexpr double fewest_diameters = 0.5;
  constexpr double most_diameters = 3000;
  for (const BodySpec& body : scene.bodies) {
    if (const auto* mesh = std::get_if<Mesh>(&body.shape)) {
      const Vec3 size = mesh->surface->bounds.max - mesh->surface->bounds.min;
      const double length = std::max({size.x, size.y, size.z});
      if (length < fewest_diameters * typical_diameter || length > most_diameters * typical_diameter) {
        const Group& group = scene.groups[body.group];
        warnings.push_back(
            fmt::format("{}: mesh \"{}\" is {:.3g} long, or {:.3g} grain diameters; if its file is in other "
                        "units, set scale (0.001 turns millimetres into metres)",
                        group.where, group.name, length, length / typical_diameter));
      }
    }
  }
}

/// A mesh in other units may be why a fill finds no room.
World set_up(const Scene& scene, const Communicator& ranks) {
  try {
    return new_world(scene, ranks);
  } catch (const InputError& error) {
    std::vector<std::string> lines{error.what()};
    if (!scene.fills.empty()) {
      warn_of_units(scene, 2 * size_moment(scene.fills[0].radius, 1), lines);
    }
    throw InputError(fmt::format("{}", fmt::join(lines, "\n")));
  }
}

}  // namespace

SceneCheck check(const std::filesystem::path& scene, const std::vector<std::string>& overrides) {
  const DefaultFloatEnvironment floats;
  const Communicator ranks = Communicator::world();
  if (is_checkpoint(scene, ranks)) {
    throw InputError(scene.string() + ": not a scene; `scree inspect` verifies a checkpoint");
  }
  const World world = set_up(scene_from_file(scene, overrides, ranks), ranks);
  const Ledger& ledger = world.ledger();
  std::uint64_t own_fixed = 0;
  world.for_each_body([&](const Body& body) { own_fixed += body.fixed ? 1 : 0; });

  SceneCheck result;
  result.bodies_at_start = ledger.last_step.bodies;
  result.bodies = result.bodies_at_start + bodies_to_come(world.scene(), ledger);
  result.fixed_bodies = ranks.sum(own_fixed);
  result.walls = std::ranges::count_if(world.scene().bodies, &BodySpec::fixed);
  const std::uint64_t in_tiles = result.bodies + result.fixed_bodies;
  result.tiles_at_start = ranks.sum(world.tile_count());
  result.tiles_when_packed = tiles_when_packed(in_tiles, ledger);
  result.tile_size = {ledger.lattice.tile_size.x, ledger.lattice.tile_size.y, ledger.lattice.tile_size.z};
  result.memory_bytes = in_tiles * bytes_per_packed_body + ranks.size() * bytes_per_rank;
  result.most_useful_ranks = std::max<std::uint64_t>(
      1,
      std::min(std::max(result.tiles_at_start, result.tiles_when_packed), in_tiles / fewest_bodies_per_rank));
  if (world.scene().lcp) {
    result.most_useful_ranks = 1;
  }
  result.warnings = world.warnings();
  if (const std::uint64_t memory = memory_of(ranks); result.memory_bytes > memory) {
    result.warnings.push_back(fmt::format(
        "all {} bodies, densely packed, take about {:.3g} GB of memory, and this job has {:.3g} GB", in_tiles,
        1e-9 * static_cast<double>(result.memory_bytes), 1e-9 * static_cast<double>(memory)));
  }
  if (in_tiles > 0) {
    warn_of_units(world.scene(), ledger.typical_diameter, result.warnings);
  }
  return result;
}

}  // namespace scree
