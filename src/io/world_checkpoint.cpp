#include "io/world_checkpoint.hpp"

namespace scree {

void write_checkpoint(const std::filesystem::path& file, const World& world,
                      std::map<std::string, std::vector<double>> probes) {
  const Scene& scene = world.scene();
  write_checkpoint(
      file, world.ranks(), scene.parallel.io_hints,
      {scene.text, scene.file, world.ledger(), scene.meshes, std::move(probes)},
      in_runs<Body>(world.place_bodies(), [&](const auto& visit) { world.for_each_body(visit); }),
      {world.place_impulses(), [&](const auto& visit) { world.for_each_run_of_impulses(visit); }});
}

}  // namespace scree
