#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "scene/contact_keys.hpp"
#include "scene/sections.hpp"

namespace scree {
namespace {

Words coefficients_and(std::string_view other) {
  Words keys{other};
  for (const CoefficientKey& key : contact_keys) {
    keys.push_back(key.name);
  }
  return keys;
}

/// Replaces those coefficients that the table gives.
ContactProperties read_coefficients(const Field& table, ContactProperties contact) {
  for (const auto& [name, value] : contact_keys) {
    table.read(name, contact.*value, name.ends_with("stiffness") ? &Field::positive : &Field::non_negative);
  }
  if (const auto given = table.find("static_friction")) {
    if (contact.static_friction < contact.friction) {
      given->must_be(fmt::format("at least the friction, which is {:g}", contact.friction));
    }
  } else if (table.find("friction")) {
    contact.static_friction = contact.friction;
  }
  if (contact.restitution > 1) {
    table.require("restitution").must_be("at most 1");
  }
  if (contact.stiffness == never) {
    table.refuse("damping", "has no effect without stiffness");
  }
  if (contact.tangential_stiffness == never) {
    table.refuse("tangential_damping", "has no effect without tangential_stiffness");
  }
  return contact;
}

/// The stiffness and damping of two damped springs in series, exact for slow motion. Either may be rigid.
std::pair<double, double> in_series(double stiffness_a, double damping_a, double stiffness_b,
                                    double damping_b) {
  if (stiffness_a == never || stiffness_b == never) {
    return {std::min(stiffness_a, stiffness_b), damping_a + damping_b};
  }
  const double part_a = stiffness_b / (stiffness_a + stiffness_b);
  const double part_b = stiffness_a / (stiffness_a + stiffness_b);
  return {std::min(stiffness_a, stiffness_b) * std::max(part_a, part_b),
          part_a * part_a * damping_a + part_b * part_b * damping_b};
}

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
  table.expect_keys(coefficients_and("density"));
  Material material{.name = table.node().key};
  table.read("density", material.density, &Field::positive);
  material.surface = read_coefficients(table, {});
  return material;
}

}  // namespace

void read_materials(const Field& root, Scene& scene) {
  if (const auto materials = root.find("materials")) {
    // Every rank holds a table of all their pairs.
    constexpr std::size_t most_materials = 1000;
    if (const std::size_t count = materials->node().children.size(); count > most_materials) {
      materials->fail(fmt::format("has {} entries, and the limit is {}; share them", count, most_materials));
    }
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
  const ContactProperties& one = a.surface;
  const ContactProperties& other = b.surface;
  ContactProperties contact;
  for (const CoefficientKey& key : contact_keys) {
    contact.*key.value = std::min(one.*key.value, other.*key.value);
  }
  std::tie(contact.stiffness, contact.damping) =
      in_series(one.stiffness, one.damping, other.stiffness, other.damping);
  std::tie(contact.tangential_stiffness, contact.tangential_damping) = in_series(
      one.tangential_stiffness, one.tangential_damping, other.tangential_stiffness, other.tangential_damping);
  return contact;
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
    pair.expect_keys(coefficients_and("materials"));
    const Field materials = pair.require("materials");
    const std::vector<Field> both = materials.items(2, R"(two names, as in ["glass", "steel"])");
    const std::size_t a = both[0].reference("material", names);
    const std::size_t b = both[1].reference("material", names);
    if (!seen.emplace(std::min(a, b), std::max(a, b)).second) {
      materials.fail("repeats an earlier [[pair]]; keep one of the two");
    }
    if (pair.members().size() == 1) {
      pair.fail("gives no coefficient; add one, such as friction");
    }
    const ContactProperties contact = read_coefficients(pair, scene.contacts[a * names.size() + b]);
    if (contact.static_friction == 0) {
      pair.refuse("tangential_stiffness", "has no effect without friction");
    }
    scene.contacts[a * names.size() + b] = contact;
    scene.contacts[b * names.size() + a] = contact;
  }
}

void check_contact_laws(const Field& root, const Scene& scene) {
  if (scene.solver.restitution_threshold &&
      std::ranges::none_of(scene.contacts, [](const auto& pair) { return pair.restitution > 0; })) {
    root.require("solver").refuse("restitution_threshold",
                                  "has no effect, as no pair of materials has restitution");
  }
  // A [[pair]] may give the friction that a material lacks.
  if (std::ranges::none_of(scene.contacts, [](const auto& pair) { return pair.static_friction > 0; })) {
    for (const Material& material : scene.materials) {
      if (material.surface.static_friction == 0 && material.surface.tangential_stiffness != never) {
        root.require("materials")
            .require(material.name)
            .refuse("tangential_stiffness", "has no effect without friction");
      }
    }
  }
  if (scene.time.scheme == Scheme::ccp && scene.solver.method != Method::accelerated &&
      !std::ranges::all_of(scene.contacts, &ContactProperties::is_plain)) {
    root.require("solver").require("method").fail(
        R"(is not supported with contact coefficients other than friction; use "accelerated")");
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
