#include "io/setup_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/files.hpp"
#include "scene/probe_spec.hpp"

namespace scree {

void write_setup(const std::filesystem::path& file, const World& world) {
  using Json = nlohmann::ordered_json;
  const Scene& scene = world.scene();
  Json json;
  json["step"] = scene.time.step;
  json["end"] = scene.time.end;
  json["gravity"] = {scene.gravity.x, scene.gravity.y, scene.gravity.z};
  json["tolerance"] = scene.solver.tolerance;
  json["max_sweeps"] = scene.solver.max_sweeps;
  json["typical_diameter"] = world.ledger().typical_diameter;
  json["typical_mass"] = world.ledger().typical_mass;
  json["moving_body_entries"] = std::ranges::count(scene.bodies, false, &BodySpec::fixed);
  json["warnings"] = world.warnings();
  json["probes"] = Json::object();
  for (const auto& probe : scene.probes) {
    json["probes"][probe->name] = probe->definition;
  }
  json["scene_file"] = scene.file;
  json["scene"] = scene.text;
  replace_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace scree
