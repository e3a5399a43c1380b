#include "simulation/loading.hpp"

#include <fmt/format.h>

#include "io/atoms.hpp"
#include "io/files.hpp"
#include "io/mesh_file.hpp"
#include "io/packing.hpp"
#include "parallel/memory.hpp"
#include "parallel/mpi_handles.hpp"
#include "scene/parse.hpp"
#include "simulation/capacity.hpp"

namespace scree {
namespace {

constexpr std::size_t largest_scene_bytes = 64U << 20U;

std::vector<PackedSphere> spheres_of_checkpoint(const std::filesystem::path& file, const Communicator& ranks,
                                                std::uint64_t memory) {
  const CheckpointReader checkpoint(file, ranks);
  require_memory(static_cast<double>(checkpoint.body_count()), memory, file.string());
  const Scene scene = stored_scene(checkpoint.header(), {}, ranks);
  const std::vector<Body> bodies = checkpoint.read_bodies();
  if (const Group* group = group_unlike_atoms(bodies, scene, ranks)) {
    throw InputError(
        fmt::format("{}: importing \"{}\" is not supported, as only uniform spheres can be imported; "
                    "continue that run instead",
                    file.string(), group->name));
  }
  const AtomTypes types = atom_types(bodies, scene, ranks);
  std::vector<PackedSphere> spheres;
  spheres.reserve(bodies.size());
  for (const Body& body : bodies) {
    spheres.push_back({.id = body.id,
                       .type = types.at({body.fixed, body.group}),
                       .fixed = body.fixed,
                       .radius = body.radius,
                       .mass = body.mass > 0 ? std::optional(body.mass) : std::nullopt,
                       .pose = {checkpoint.header().ledger.lattice.wrap(body.position), body.orientation},
                       .velocity = body.velocity,
                       .angular_velocity = body.angular_velocity});
  }
  return spheres;
}

std::vector<PackedSphere> load_spheres(const std::filesystem::path& file, const Communicator& ranks,
                                       std::uint64_t memory) {
  if (is_checkpoint(file, ranks)) {
    return spheres_of_checkpoint(file, ranks, memory);
  }
  return read_packing(file, ranks, memory).spheres;
}

Scene parse_together(const std::string& text, const std::string& file,
                     const std::vector<std::string>& overrides, const MeshFiles& meshes,
                     const Communicator& ranks) {
  Scene scene;
  ranks.together([&] {
    scene = parse_scene(text, file, overrides, {meshes, {}});
    // A hint that MPI cannot take must be refused now, not at the first checkpoint.
    const IoHints accepted(scene.parallel.io_hints);
  });
  return scene;
}

/// Gives every rank the meshes that rank 0 alone has.
MeshFiles share_meshes(const MeshFiles& own, const Communicator& ranks) {
  MeshFiles all;
  auto next = own.begin();
  const TriangleSoup nothing;
  for (std::uint64_t left = ranks.sum(own.size()); left > 0; --left) {
    const TriangleSoup& soup = ranks.is_root() ? *next->second : nothing;
    const std::string name = ranks.broadcast(ranks.is_root() ? (next++)->first : "");
    all[name] = std::make_shared<TriangleSoup>(
        TriangleSoup{ranks.gather_all(soup.vertices), ranks.gather_all(soup.triangles)});
  }
  return all;
}

}  // namespace

Scene scene_from_text(const std::string& text, const std::string& file,
                      const std::vector<std::string>& overrides, const Communicator& ranks) {
  // Only parsing shows which files a scene names.
  MeshFiles meshes;
  ranks.on_root([&] { meshes = parse_scene(text, file, overrides, {{}, read_mesh_file}).meshes; });
  return parse_together(text, file, overrides, share_meshes(meshes, ranks), ranks);
}

Scene scene_from_file(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                      const Communicator& ranks) {
  std::string text;
  ranks.together([&] {
    if (ranks.is_root()) {
      text = read_file_start(file, largest_scene_bytes + 1);
    }
    if (text.size() > largest_scene_bytes) {
      throw InputError(fmt::format("{}: a scene may hold {} MiB at most; give bodies in bulk by [[import]]",
                                   file.string(), largest_scene_bytes >> 20U));
    }
  });
  return scene_from_text(ranks.broadcast(std::move(text)), file.string(), overrides, ranks);
}

Scene stored_scene(const CheckpointHeader& header, const std::vector<std::string>& overrides,
                   const Communicator& ranks) {
  Scene scene = parse_together(header.scene_text, header.scene_file, overrides, header.meshes, ranks);
  const Ledger& ledger = header.ledger;
  if (ledger.named_bodies.size() != scene.bodies.size() || ledger.fills.size() != scene.fills.size() ||
      ledger.sinks.size() != scene.sinks.size() || ledger.joints.size() != scene.joints.size()) {
    throw InputError(fmt::format(
        "{}: the checkpoint holds other bodies, fills, sinks or joints than this scene", header.scene_file));
  }
  return scene;
}

World new_world(const Scene& scene, const Communicator& ranks) {
  const std::uint64_t memory = memory_of(ranks);
  double bodies = 0;
  ranks.together([&] { bodies = require_room_for_fills(scene, memory); });
  const PackingLoader loader = [&](const ImportSpec& import) {
    try {
      std::vector<PackedSphere> spheres = load_spheres(import.file, ranks, memory);
      bodies += static_cast<double>(ranks.sum(spheres.size()));
      require_memory(bodies, memory, import.file.string());
      return spheres;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", scene.groups[import.group].where, error.what()));
    }
  };
  return {scene, ranks, loader};
}

bool read_newest_checkpoint(const RunFolder& folder, const Communicator& ranks, Console& console,
                            const std::function<void(const std::filesystem::path&)>& read) {
  std::vector<std::uint64_t> steps;
  ranks.on_root([&] { steps = folder.checkpoint_steps(); });
  for (steps = ranks.gather_all(steps); !steps.empty(); steps.pop_back()) {
    try {
      read(folder.checkpoint(steps.back()));
      return true;
    } catch (const DamagedCheckpoint& damage) {
      if (steps.size() == 1) {
        throw InputError(fmt::format("{}; there is no older one to fall back to", damage.what()));
      }
      console.warn(fmt::format("{}; falling back to the one before", damage.what()));
    }
  }
  return false;
}

}  // namespace scree
