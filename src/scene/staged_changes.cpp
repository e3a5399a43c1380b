#include "scene/staged_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <iterator>
#include <map>
#include <set>

#include "geometry/tessellation.hpp"
#include "scene/contact_keys.hpp"
#include "scene/lcp_settings.hpp"
#include "scene/probe_spec.hpp"
#include "scene/read_mechanisms.hpp"
#include "scene/read_scheme.hpp"
#include "scene/sections.hpp"
#include "scree/error.hpp"

// Scenes are compared by what they mean, not by their text: each becomes a list of settings, defaults
// included, with one spelling for each value.

namespace scree {
namespace {

constexpr const char* absent = "none";

// Adding zero turns -0 into 0.
std::string spell(double number) { return fmt::format("{}", number + 0.0); }
std::string spell(std::integral auto number) { return fmt::format("{}", number); }
std::string spell(std::string_view text) { return fmt::format("\"{}\"", text); }
std::string spell(const Expression& expression) { return expression.text(); }

template <class Item>
std::string spell(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items) {
    text += (text.empty() ? "" : ", ") + spell(item);
  }
  return '[' + text + ']';
}

template <class Value>
std::string spell(const std::optional<Value>& value) {
  return value ? spell(*value) : absent;
}

std::string spell(const Vec3& v) { return spell(std::vector{v.x, v.y, v.z}); }
std::string spell(const Quaternion& q) { return spell(std::vector{q.w, q.x, q.y, q.z}); }
std::string spell(const VectorExpression& v) { return v.text(); }
std::string spell(const Region& region) {
  return fmt::format("{} from {} to {}", region.cylinder ? "cylinder" : "box", spell(region.min),
                     spell(region.max));
}
std::string spell(const UniformSizes& sizes) {
  return sizes.smallest == sizes.largest ? spell(sizes.largest)
                                         : spell(std::vector{sizes.smallest, sizes.largest});
}
std::string spell(const LogNormalSizes& sizes) {
  return fmt::format("{{ median = {}, sigma = {} }}", sizes.median, sizes.sigma);
}
std::string spell(const SieveSizes& sizes) {
  return spell(sizes.values) + " in shares by number of " + spell(sizes.number_fractions);
}

template <class Enum>
std::string_view word_for(Enum value, const Words& words) {
  return words[static_cast<std::size_t>(value)];
}

struct Setting {
  std::string value = absent;
  bool may_change = false;
  bool implied = false;  ///< Follows from other settings, whose change is reported in its place.
};

class Settings {
 public:
  void enter(const std::string& table) { prefix_ = table + '.'; }

  void locked(const std::string& key, const auto& value) { add(key, {spell(value), false}); }
  void staged(const std::string& key, const auto& value, bool may_change = true) {
    add(key, {spell(value), may_change});
  }
  void add(const std::string& key, Setting setting) {
    keys_.push_back(prefix_ + key);
    settings_[keys_.back()] = std::move(setting);
  }

  /// A cause comes before its effects: a density before a mass.
  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }
  [[nodiscard]] bool has(const std::string& key) const { return settings_.contains(key); }
  [[nodiscard]] Setting at(const std::string& key) const { return has(key) ? settings_.at(key) : Setting{}; }

 private:
  std::string prefix_;
  std::vector<std::string> keys_;
  std::map<std::string, Setting> settings_;
};

void list_controls(const Scene& scene, Settings& list) {
  list.staged("gravity", scene.gravity);
  list.locked("seed", scene.seed);
  list.enter("time");
  list.staged("step", scene.time.step);
  list.staged("end", scene.time.end);
  list.staged("scheme", word_for(scene.time.scheme, scheme_words));
  if (const auto& lcp = scene.lcp) {
    list.enter("lcp");
    list.staged("directions", lcp->directions);
    list.staged("solver", word_for(lcp->solver, lcp_solver_words));
    list.staged("phantom_inertia", lcp->phantom_inertia);
    list.staged("stick_speed", lcp->stick_speed);
    list.staged("active_distance", lcp->active_distance);
    list.staged("min_step", lcp->min_step);
    list.staged("project_drift", lcp->project_drift);
    list.add("variant", {std::string(word_for(lcp->variant, {absent, "1", "2"})), true});
  }
  list.enter("solver");
  list.staged("friction_law", word_for(scene.solver.friction_law, friction_law_words));
  list.staged("method", word_for(scene.solver.method, method_words));
  list.staged("precision", word_for(scene.solver.precision, precision_words));
  list.staged("tolerance", scene.solver.tolerance);
  list.staged("max_sweeps", scene.solver.max_sweeps);
  list.staged("inner_sweeps", scene.solver.inner_sweeps);
  list.locked("tile_size", scene.solver.tile_size);
  list.staged("omega", scene.solver.omega);
  list.staged("lambda", scene.solver.lambda);
  list.staged("symmetric", scene.solver.symmetric);
  list.staged("restitution_threshold", scene.solver.restitution_threshold);
  list.enter("parallel");
  list.staged("balance", scene.parallel.balance);
  for (const auto& [key, value] : scene.parallel.io_hints) {
    list.staged("io_hints." + key, value);
  }
  list.enter("output");
  list.staged("every", scene.output.every);
  list.staged("series_every", scene.output.series_every);
  list.staged("contacts", scene.output.contacts);
  list.enter("probe");
  for (const auto& probe : scene.probes) {
    list.add(probe->name, {probe->definition, true});
    list.staged(probe->name + ".every", probe->every);
  }
  list.enter("checkpoint");
  list.staged("every", scene.checkpoint.every);
  list.staged("wall_minutes", scene.checkpoint.wall_minutes);
  list.staged("keep", scene.checkpoint.keep);
}

void list_domain(const Domain& domain, Settings& list) {
  list.enter("domain");
  list.locked("min", domain.min);
  list.locked("max", domain.max);
  list.locked("periodic", named_axes(domain.periodic));
  list.locked("escape", word_for(domain.escape, escape_words));
}

void list_coefficients(const ContactProperties& contact, const ContactProperties* usual, Settings& list) {
  for (const auto& [name, value] : contact_keys) {
    const bool follows_friction = name == "static_friction" && contact.static_friction == contact.friction;
    list.add(std::string(name),
             {.value = spell(contact.*value),
              .may_change = true,
              .implied = follows_friction || (usual != nullptr && contact.*value == usual->*value)});
  }
}

void list_materials(const Scene& scene, Settings& list) {
  const std::size_t count = scene.materials.size();
  for (std::size_t a = 0; a < count; ++a) {
    const Material& material = scene.materials[a];
    list.enter("materials." + material.name);
    list.locked("density", material.density);
    list_coefficients(material.surface, nullptr, list);
    for (std::size_t b = a; b < count; ++b) {
      const ContactProperties usual = default_contact(material, scene.materials[b]);
      list.enter(fmt::format("pair.{}.{}", material.name, scene.materials[b].name));
      list_coefficients(scene.contacts[a * count + b], &usual, list);
    }
  }
}

void list_group(const std::string& kind, GroupId id, const Scene& scene, Settings& list) {
  const Group& group = scene.groups[id];
  list.enter(kind + '.' + group.name);
  list.locked("material", scene.materials[group.material].name);
  list.locked("shape", group.shape_name);
}

void list_shape(const Sphere& sphere, Settings& list) { list.locked("radius", sphere.radius); }

void list_shape(const Plane& plane, Settings& list) { list.locked("normal", plane.normal); }

void list_shape(const Funnel& funnel, Settings& list) {
  if (funnel.bottom_radius == funnel.top_radius) {
    list.locked("radius", funnel.top_radius);
  } else {
    list.locked("bottom_radius", funnel.bottom_radius);
    list.locked("top_radius", funnel.top_radius);
  }
  list.locked("length", funnel.length);
}

void list_shape(const Box& box, Settings& list) { list.locked("size", box.size); }

template <class Rod>
requires std::same_as<Rod, Capsule> || std::same_as<Rod, Cylinder>
void list_shape(const Rod& rod, Settings& list) {
  list.locked("radius", rod.radius);
  list.locked("length", rod.length);
}

/// A hull, compound or mesh is too long to spell, so a checksum stands for it.
void list_shape(const Shape& shape, Settings& list) {
  const TriangleSoup surface = tessellate(shape);
  std::uint64_t sum = 0;
  for (const VertexTriple& triangle : surface.triangles) {
    for (const std::uint32_t corner : triangle) {
      for (int axis = 0; axis < 3; ++axis) {
        sum = scramble(sum + std::bit_cast<std::uint64_t>(surface.vertices[corner][axis] + 0.0));
      }
    }
  }
  list.locked("geometry", fmt::format("{} triangles with checksum {:016x}", surface.triangles.size(), sum));
}

void list_body(const BodySpec& body, const Scene& scene, Settings& list) {
  std::visit([&](const auto& shape) { list_shape(shape, list); }, body.shape);
  list.locked("fixed", body.fixed);
  list.locked("position", body.pose.position);
  list.locked("orientation", body.pose.orientation);
  list.staged("velocity", body.velocity, body.fixed);
  list.staged("angular_velocity", body.angular_velocity, body.fixed);
  list.staged("surface_velocity", body.surface_velocity);
  list.locked("mass", body.mass);
  list.locked("inertia", body.inertia);
  list.staged("track", body.track);
  list.locked("from", body.from);
  list.staged("until", body.until);
  Words ignored;
  for (const std::size_t other : body.ignored) {
    ignored.push_back(scene.groups[scene.bodies[other].group].name);
  }
  list.locked("ignores", ignored);
  list.locked("spans", named_axes(scene.groups[body.group].spans));
}

void list_fill(const FillSpec& fill, const Solid* solid, Settings& list) {
  if (solid != nullptr) {
    std::visit([&](const auto& shape) { list_shape(shape, list); }, solid->shape);
    list.locked("orientation", fill.orientation ? spell(*fill.orientation) : "random");
  }
  std::visit([&](const auto& sizes) { list.locked(solid != nullptr ? "scale" : "radius", sizes); },
             enlarged(fill.radius, solid != nullptr ? 1 / solid->radius : 1));
  list.locked("count", fill.count);
  list.locked("mass", fill.mass);
  list.locked("region", fill.region);
  list.locked("packing", word_for(fill.packing, packing_words));
  list.locked("spacing", fill.spacing);
  list.locked("rate", fill.rate);
  list.locked("mass_rate", fill.mass_rate);
  list.locked("velocity", fill.velocity);
  list.locked("from", fill.from);
}

void list_import(const ImportSpec& spec, Settings& list) {
  list.locked("file", std::filesystem::path(spec.file_as_written).lexically_normal().string());
  list.locked("scale", spec.scale);
  const std::set<int> types(spec.fixed_types.begin(), spec.fixed_types.end());
  list.locked("fixed_types", std::vector(types.begin(), types.end()));
}

void list_ends(const std::array<BodyChoice, 2>& bodies, const std::array<Vec3, 2>& anchors,
               const Scene& scene, Settings& list) {
  Words names;
  for (const BodyChoice& body : bodies) {
    names.push_back(body ? std::string_view(scene.groups[scene.bodies[*body].group].name) : "world");
  }
  list.locked("bodies", names);
  list.locked("anchors", spell(anchors[0]) + " and " + spell(anchors[1]));
}

void list_mechanisms(const Scene& scene, Settings& list) {
  for (const JointSpec& joint : scene.joints) {
    list.enter("joint." + joint.name);
    list.locked("type", word_for(joint.type, joint_type_words));
    list_ends(joint.bodies, joint.anchors, scene, list);
    list.locked("axis", joint.axis);
    list.locked("second_axis", joint.second_axis);
    list.locked("collide", joint.collide);
    // Before the limits, as a ram has some of its own.
    if (joint.type == JointType::distance) {
      list.add("motor", {joint.motor ? "a motor" : absent});
    }
    list.locked("limits",
                joint.limits ? std::vector{(*joint.limits)[0], (*joint.limits)[1]} : std::vector<double>{});
    list.locked("friction", joint.friction);
    if (joint.motor) {
      list.staged(joint.motor->drives == MotorSpec::Drives::speed ? "motor.speed" : "motor.position",
                  joint.motor->target);
      list.staged("motor.max_effort", joint.motor->max_effort);
    }
  }
  for (const SpringSpec& spring : scene.springs) {
    list.enter("spring." + spring.name);
    list_ends(spring.bodies, spring.anchors, scene, list);
    list.locked("rest_length", spring.rest_length);
    list.locked("stiffness", spring.stiffness);
    list.locked("damping", spring.damping);
  }
}

void list_loads(const Scene& scene, Settings& list) {
  for (const LoadSpec& load : scene.loads) {
    list.enter("load." + load.name);
    list.staged("body", scene.groups[scene.bodies[load.body].group].name);
    list.staged("force", load.force);
    list.staged("torque", load.torque);
  }
}

Settings list_settings(const Scene& scene) {
  Settings list;
  list_controls(scene, list);
  list_domain(scene.domain, list);
  list_materials(scene, list);
  for (const BodySpec& body : scene.bodies) {
    list_group("body", body.group, scene, list);
    list_body(body, scene, list);
  }
  for (const FillSpec& fill : scene.fills) {
    list_group("fill", fill.group, scene, list);
    list_fill(fill, scene.groups[fill.group].solid.get(), list);
  }
  for (const ImportSpec& spec : scene.imports) {
    list_group("import", spec.group, scene, list);
    list_import(spec, list);
  }
  for (const SinkSpec& sink : scene.sinks) {
    list.enter("sink." + sink.name);
    list.locked("region", sink.region);
    if (sink.recycle) {
      list.locked("recycle", scene.groups[scene.fills[*sink.recycle].group].name);
    }
  }
  list_mechanisms(scene, list);
  list_loads(scene, list);
  return list;
}

/// Where the key was written, or else its table.
std::string place_of(std::string key, const Scene& scene) {
  while (!scene.places.contains(key) && key.find('.') != std::string::npos) {
    key.erase(key.rfind('.'));
  }
  return scene.places.contains(key) ? scene.places.at(key) : scene.file;
}

/// A checkpoint refers to these by index.
template <class Named>
void check_same_order(const std::vector<Named>& stored, const std::vector<Named>& wanted,
                      std::string_view kind, const std::string& file) {
  const auto [before, after] = std::ranges::mismatch(stored, wanted, {}, &Named::name, &Named::name);
  if (before == stored.end() && after == wanted.end()) {
    return;
  }
  const std::string old = before == stored.end() ? absent : spell(before->name);
  const std::string now = after == wanted.end() ? absent : spell(after->name);
  throw InputError(
      fmt::format("{}: {} cannot be added, removed, renamed or reordered when a run is resumed ({} -> {}); "
                  "restore them, or start a new run",
                  file, kind, old, now));
}

}  // namespace

std::vector<std::string> staged_changes(const Scene& stored, const Scene& wanted) {
  check_same_order(stored.materials, wanted.materials, "materials", wanted.file);
  check_same_order(stored.groups, wanted.groups, "bodies, fills and imports", wanted.file);
  check_same_order(stored.sinks, wanted.sinks, "sinks", wanted.file);
  check_same_order(stored.joints, wanted.joints, "joints", wanted.file);
  const Settings before = list_settings(stored);
  const Settings after = list_settings(wanted);
  std::vector<std::string> keys = before.keys();
  std::ranges::copy_if(after.keys(), std::back_inserter(keys),
                       [&](const std::string& key) { return !before.has(key); });

  std::vector<std::string> changes;
  for (const std::string& key : keys) {
    const Setting old = before.at(key);
    const Setting now = after.at(key);
    if (old.value == now.value || (old.implied && now.implied)) {
      continue;
    }
    if (!(before.has(key) ? old : now).may_change) {
      throw InputError(
          fmt::format("{}: {} cannot change when a run is resumed ({} -> {}); restore it, or start a new run",
                      place_of(key, wanted), key, old.value, now.value));
    }
    changes.push_back(fmt::format("{}: {} -> {}", key, old.value, now.value));
  }
  return changes;
}

}  // namespace scree
