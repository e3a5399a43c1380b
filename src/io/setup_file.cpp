#include "io/setup_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/files.hpp"
#include "scene/probe_spec.hpp"

namespace scree {
namespace {

/// Whether a few bodies may hold most of the kinetic energy.
bool has_machine(const Scene& scene, double typical_mass) {
  return scene.has_mechanisms() || std::ranges::any_of(scene.bodies, [&](const BodySpec& body) {
           return !body.fixed && body.mass > 10 * typical_mass;
         });
}

}  // namespace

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
  json["has_machine"] = has_machine(scene, world.ledger().typical_mass);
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
