#include "scene/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "geometry/sphere_contact.hpp"
#include "scene/overrides.hpp"
#include "scene/plain_contact.hpp"
#include "scene/probe_spec.hpp"
#include "scene/read_mechanisms.hpp"
#include "scene/read_scheme.hpp"
#include "scene/read_spans.hpp"
#include "scene/sections.hpp"

namespace scree {
namespace {

void check_entry_headings(const Field& root) {
  for (const char* kind : {"pair", "body", "fill", "import", "joint", "spring", "load", "sink", "probe"}) {
    const auto field = root.find(kind);
    if (!field) {
      continue;
    }
    const Node& node = field->node();
    if (from_override(node) && !node.is<Node::Array>()) {
      field->fail(fmt::format("cannot be reached, as the scene has no [[{}]]; add one to the file", kind));
    }
    if (!node.is<Node::Array>() || !std::ranges::all_of(node.children, &Node::is<Node::Table>)) {
      field->fail(fmt::format("is a list of entries; head each with [[{}]], in double brackets", kind));
    }
  }
}

void check_names(const Field& root) {
  std::map<std::string, std::string> first_use;
  for (const Field& entry :
       entries_of(root, {"body", "fill", "import", "joint", "spring", "load", "sink", "probe"})) {
    const auto name = entry.find("name");
    if (!name) {
      continue;
    }
    const std::string& text = name->text();
    if (text.empty() || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; })) {
      name->must_be("one line of text that is not empty");
    }
    if (const auto [first, fresh] = first_use.emplace(text, name->node().where); !fresh) {
      name->fail(fmt::format("repeats the name given at {}; every entry needs its own", first->second));
    }
  }
}

void read_groups(const Field& root, const MeshSource& meshes, Scene& scene) {
  ShapeReader shapes(scene, meshes);
  for (const auto& [array, table] : entries_in_order(root.node())) {
    const Field entry(*table, array->key + '.' + table->key);
    if (array->key == "body") {
      scene.bodies.push_back(read_body(entry, shapes, scene));
      scene.groups[scene.bodies.back().group].is_body = true;
    } else if (array->key == "fill") {
      scene.fills.push_back(read_fill(entry, shapes, scene));
    } else if (array->key == "import") {
      scene.imports.push_back(read_import(entry, scene));
    }
  }
}

void read_mechanisms(const Field& root, Scene& scene) {
  for (const Field& entry : entries_of(root, {"joint"})) {
    scene.joints.push_back(read_joint(entry, scene));
  }
  for (const Field& entry : entries_of(root, {"spring"})) {
    scene.springs.push_back(read_spring(entry, scene));
  }
  for (const Field& entry : entries_of(root, {"load"})) {
    scene.loads.push_back(read_load(entry, scene));
  }
  read_ignored_pairs(entries_of(root, {"body"}), scene);
}

void check_empty_fills(const Field& root, const Scene& scene) {
  const std::vector<Field> entries = entries_of(root, {"fill"});
  for (std::size_t i = 0; i < scene.fills.size(); ++i) {
    const auto recycles_here = [&](const SinkSpec& sink) { return sink.recycle == i; };
    if (scene.fills[i].count == 0U && std::ranges::none_of(scene.sinks, recycles_here)) {
      entries[i].require("count").must_be("positive unless a sink recycles into this fill");
    }
  }
}

void check_method(const Field& root, const Scene& scene) {
  const bool only_spheres =
      !scene.has_solids() &&
      std::ranges::all_of(scene.bodies, [](const BodySpec& body) { return is_plain(body.shape); });
  if (scene.solver.method == Method::jacobi && !only_spheres) {
    root.require("solver").require("method").fail(
        R"(= "jacobi" is not supported with shapes other than spheres; use "accelerated" or "gauss-seidel")");
  }
  if (const auto key = beyond_plain_contact(scene); key && scene.solver.method == Method::apgd) {
    root.require("solver").require("method").fail(
        fmt::format(R"(= "apgd" is not supported with {}; use "accelerated")", *key));
  }
}

/// A misspelt name in --set materials.NAME.friction would otherwise make a material, and change nothing.
void check_added_materials(const Field& root) {
  const auto materials = root.find("materials");
  if (!materials || materials->members().size() < 2) {
    return;
  }
  Words known;
  for (const Field& material : materials->members()) {
    if (!from_override(material.node())) {
      known.push_back(material.node().key);
    }
  }
  for (const Field& entry : entries_of(root, {"body", "fill", "import"})) {
    if (const auto name = entry.find("material"); name && std::ranges::count(known, name->text()) == 0) {
      known.push_back(name->text());
    }
  }
  for (const Field& material : materials->members()) {
    if (const std::string& name = material.node().key; std::ranges::count(known, name) == 0) {
      material.fail("is a new material that nothing uses; " + suggest(name, known));
    }
  }
}

void note_places(const Node& node, const std::string& prefix, Scene& scene) {
  for (const Node& child : node.children) {
    if (!child.key.empty()) {
      scene.places[prefix + child.key] = child.where;
      note_places(child, prefix + child.key + '.', scene);
    }
  }
}

}  // namespace

Scene parse_scene(const std::string& text, const std::string& file, const std::vector<std::string>& overrides,
                  const MeshSource& meshes) {
  Node document = parse_document(text, file);
  apply_overrides(document, overrides);
  name_entries(document);

  const Field root(document, "");
  root.expect_keys({"gravity", "seed", "time", "solver", "parallel", "domain", "materials", "pair", "body",
                    "fill", "import", "joint", "spring", "load", "sink", "probe", "output", "checkpoint",
                    "lcp"});
  check_entry_headings(root);
  check_names(root);

  Scene scene;
  scene.file = file;
  scene.text = overrides.empty() ? text : write_document(document);
  read_settings(root, scene);
  read_materials(root, scene);
  check_added_materials(root);
  read_pairs(entries_of(root, {"pair"}), scene);
  check_contact_laws(root, scene);
  read_scheme(root, scene);
  read_groups(root, meshes, scene);
  check_overhangs(entries_of(root, {"body"}), scene);
  read_mechanisms(root, scene);
  check_method(root, scene);
  for (const Field& entry : entries_of(root, {"sink"})) {
    scene.sinks.push_back(read_sink(entry, scene));
  }
  check_empty_fills(root, scene);
  for (const Field& entry : entries_of(root, {"probe"})) {
    scene.probes.push_back(std::make_shared<ProbeSpec>(read_probe(entry, scene)));
  }
  note_places(document, "", scene);
  return scene;
}

}  // namespace scree
