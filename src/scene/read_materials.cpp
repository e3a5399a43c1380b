#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "scene/sections.hpp"

namespace scree {
namespace {

const Words unsupported_coefficients{
    "restitution", "static_friction", "rolling_friction",     "spinning_friction", "cohesion",
    "stiffness",   "damping",         "tangential_stiffness", "tangential_damping"};

Words material_names(const Scene& scene) {
  Words names;
  for (const Material& material : scene.materials) {
    names.push_back(material.name);
  }
  return names;
}

Material read_material(const Field& table) {
  if (!table.node().is<Node::Table>()) {
    table.fail("belongs to no material; put it under a heading such as [materials.glass]");
  }
  table.expect_keys({"density", "friction"}, unsupported_coefficients);
  Material material{.name = table.node().key};
  table.read("density", material.density, &Field::positive);
  table.read("friction", material.surface.friction, &Field::non_negative);
  return material;
}

}  // namespace

void read_materials(const Field& root, Scene& scene) {
  if (const auto materials = root.find("materials")) {
    for (const Field& table : materials->members()) {
      scene.materials.push_back(read_material(table));
    }
  }
  if (scene.materials.empty()) {
    scene.materials.push_back({.name = "default"});
  }
  // By name, so that the indices do not depend on which of them an override added.
  std::ranges::sort(scene.materials, {}, &Material::name);
}

ContactProperties default_contact(const Material& a, const Material& b) {
  return {.friction = std::min(a.surface.friction, b.surface.friction)};
}

void read_pairs(const std::vector<Field>& pairs, Scene& scene) {
  for (const Material& a : scene.materials) {
    for (const Material& b : scene.materials) {
      scene.contacts.push_back(default_contact(a, b));
    }
  }
  const Words names = material_names(scene);
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (const Field& pair : pairs) {
    pair.expect_keys({"materials", "friction"}, unsupported_coefficients);
    const Field materials = pair.require("materials");
    const std::vector<Field> both = materials.items(2, R"(two names, as in ["glass", "steel"])");
    const std::size_t a = both[0].reference("material", names);
    const std::size_t b = both[1].reference("material", names);
    if (!seen.emplace(std::min(a, b), std::max(a, b)).second) {
      materials.fail("repeats an earlier [[pair]]; keep one of the two");
    }
    const ContactProperties contact{.friction = pair.require("friction").non_negative()};
    scene.contacts[a * names.size() + b] = contact;
    scene.contacts[b * names.size() + a] = contact;
  }
}

GroupId add_group(const Field& entry, Scene& scene) {
  Group group{.name = entry.node().key, .where = entry.node().where};
  if (const auto material = entry.find("material")) {
    group.material = static_cast<std::uint32_t>(material->reference("material", material_names(scene)));
  } else if (scene.materials.size() > 1) {
    entry.fail("needs a material, as the scene has several; add material = " +
               alternatives(material_names(scene)));
  }
  scene.groups.push_back(group);
  return static_cast<GroupId>(scene.groups.size() - 1);
}

double mass_of_volume(const Field& entry, const Scene& scene, GroupId group, double volume, double radius) {
  const Material& material = scene.materials[scene.groups[group].material];
  if (!material.density) {
    entry.fail(
        fmt::format("needs a density to work out mass from; add one to [materials.{}]", material.name));
  }
  const double mass = *material.density * volume;
  if (!std::isnormal(solid_sphere_inertia(mass, radius))) {
    entry.find("radius").value_or(entry).fail(
        "gives a mass too small or too large to compute with; check its units");
  }
  return mass;
}

}  // namespace scree
