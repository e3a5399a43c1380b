#include "scree/scene_builder.hpp"

#include <utility>

#include "geometry/overloaded.hpp"
#include "scene/document.hpp"
#include "scene/sections.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

constexpr Orientation unturned{1, 0, 0, 0};

Node node_of(const Node& node) { return node; }
Node node_of(bool flag) { return {.value = flag}; }
Node node_of(std::int64_t whole) { return {.value = whole}; }
Node node_of(double real) { return {.value = real}; }
Node node_of(const std::string& text) { return {.value = text}; }
Node node_of(const char* text) { return node_of(std::string(text)); }
Node node_of(const spec::Part& part);
Node node_of(const spec::Region& region);
Node node_of(const spec::Motor& motor);

template <std::ranges::range List>
Node node_of(const List& items) {
  Node list{.value = Node::Array{}};
  for (const auto& item : items) {
    list.children.push_back(node_of(item));
  }
  return list;
}

/// A table in the making. Defaults are left out, as the reader refuses a key where it has no effect.
class Keys {
 public:
  Keys& add(const std::string& key, Node value) {
    value.key = key;
    table_.children.push_back(std::move(value));
    return *this;
  }
  template <class Value>
  Keys& set(const std::string& key, const Value& value) {
    return add(key, node_of(value));
  }
  template <class Value>
  Keys& set(const std::string& key, const std::optional<Value>& value) {
    return value ? set(key, *value) : *this;
  }
  template <class Value>
  Keys& set_if_changed(const std::string& key, const Value& value, const Value& usual = {}) {
    return value != usual ? set(key, value) : *this;
  }

  [[nodiscard]] const Node& table() const { return table_; }

  /// Under a heading such as `[time]` or `[[body]]`.
  [[nodiscard]] std::string section(const std::string& heading) const {
    std::string text = '\n' + heading + '\n';
    for (const Node& child : table_.children) {
      text += child.key + " = " + write_value(child) + '\n';
    }
    return text;
  }

 private:
  Node table_;
};

Node range_of(double smallest, std::optional<double> ratio) {
  return ratio ? node_of(std::array{smallest, smallest * *ratio}) : node_of(smallest);
}

/// A fill's `size_ratio` goes into a sphere's radius, and into any other shape's scale.
void set_shape(Keys& keys, const spec::Shape& shape, std::optional<double> size_ratio = {}) {
  constexpr std::array<const char*, std::variant_size_v<spec::Shape>> names{
      "sphere", "box", "capsule", "cylinder", "convex", "compound", "mesh", "plane", "tube", "funnel"};
  keys.set("shape", names.at(shape.index()));
  std::optional<double> scale;
  std::visit(geometry::Overloaded{
                 [&](const spec::Sphere& sphere) {
                   keys.set("radius", range_of(sphere.radius, std::exchange(size_ratio, {})));
                 },
                 [&](const spec::Box& box) { keys.set("size", box.size); },
                 [&](const spec::Convex& convex) { keys.set("points", convex.points); },
                 [&](const spec::Compound& compound) { keys.set("parts", compound.parts); },
                 [&](const spec::Mesh& mesh) {
                   keys.set("file", mesh.file.string());
                   scale = mesh.scale;
                 },
                 [&](const spec::Plane& plane) { keys.set("normal", plane.normal); },
                 [&](const spec::Funnel& funnel) {
                   keys.set("bottom_radius", funnel.bottom_radius)
                       .set("top_radius", funnel.top_radius)
                       .set("length", funnel.length);
                 },
                 [&](const auto& round) { keys.set("radius", round.radius).set("length", round.length); }},
             shape);
  if (scale || size_ratio) {
    keys.set("scale", range_of(scale.value_or(1), size_ratio));
  }
}

Node node_of(const spec::Part& part) {
  Keys keys;
  set_shape(keys, part.shape);
  return keys.set_if_changed("position", part.position)
      .set_if_changed("orientation", part.orientation, unturned)
      .table();
}

Node node_of(const spec::Region& region) {
  if (const auto* box = std::get_if<spec::BoxRegion>(&region)) {
    return Keys().set("min", box->min).set("max", box->max).table();
  }
  const auto& [base, radius, height] = std::get<spec::UprightCylinder>(region);
  return Keys().set("base", base).set("radius", radius).set("height", height).table();
}

Node node_of(const spec::Motor& motor) {
  return Keys()
      .set("speed", motor.speed)
      .set("position", motor.position)
      .set("max_effort", motor.max_effort)
      .table();
}

std::vector<std::string> axis_list(const std::array<bool, 3>& axes) {
  const Words names = named_axes(axes);
  return {names.begin(), names.end()};
}

Keys named(const std::string& name) { return Keys().set_if_changed("name", name); }

}  // namespace

SceneBuilder::SceneBuilder(const spec::Settings& settings) {
  constexpr std::array schemes{"ccp",       "stewart-trinkle", "anitescu-potra",
                               "full-rank", "box-friction",    "trapezoidal"};
  text_ = write_document(Keys().set("gravity", settings.gravity).set("seed", settings.seed).table());
  text_ += Keys()
               .set("step", settings.step)
               .set("end", settings.end)
               .set("scheme", schemes.at(static_cast<std::size_t>(settings.scheme)))
               .section("[time]");
  if (settings.tolerance || settings.tile_size) {
    text_ +=
        Keys().set("tolerance", settings.tolerance).set("tile_size", settings.tile_size).section("[solver]");
  }
}

SceneBuilder& SceneBuilder::add_domain(const spec::Domain& domain) {
  Keys keys;
  keys.set("min", domain.min).set("max", domain.max).set_if_changed("periodic", axis_list(domain.periodic));
  if (domain.remove_escapes) {
    keys.set("escape", "remove");
  }
  text_ += keys.section("[domain]");
  return *this;
}

SceneBuilder& SceneBuilder::add_material(const spec::Material& material) {
  text_ += Keys()
               .set("density", material.density)
               .set("friction", material.friction)
               .set("static_friction", material.static_friction)
               .set("restitution", material.restitution)
               .set("rolling_friction", material.rolling_friction)
               .set("spinning_friction", material.spinning_friction)
               .set("cohesion", material.cohesion)
               .set("stiffness", material.stiffness)
               .set("damping", material.damping)
               .set("tangential_stiffness", material.tangential_stiffness)
               .set("tangential_damping", material.tangential_damping)
               .section("[materials." + write_value(node_of(material.name)) + "]");
  return *this;
}

SceneBuilder& SceneBuilder::add_body(const spec::Body& body) {
  Keys keys = named(body.name);
  set_shape(keys, body.shape);
  text_ += keys.set_if_changed("material", body.material)
               .set_if_changed("position", body.position)
               .set_if_changed("orientation", body.orientation, unturned)
               .set_if_changed("velocity", body.velocity)
               .set_if_changed("angular_velocity", body.angular_velocity)
               .set_if_changed("surface_velocity", body.surface_velocity)
               .set("mass", body.mass)
               .set_if_changed("inertia", body.inertia)
               .set("fixed", body.fixed)
               .set("from", body.from)
               .set("until", body.until)
               .set_if_changed("track", body.track)
               .set_if_changed("ignores", body.ignores)
               .set_if_changed("spans", axis_list(body.spans))
               .section("[[body]]");
  return *this;
}

SceneBuilder& SceneBuilder::add_fill(const spec::Fill& fill) {
  constexpr std::array packings{"random", "cubic", "hexagonal"};
  Keys keys = named(fill.name);
  set_shape(keys, fill.shape, fill.size_ratio);
  text_ += keys.set_if_changed("material", fill.material)
               .set("count", fill.count)
               .set("mass", fill.mass)
               .set("region", fill.region)
               .set("packing", packings.at(static_cast<std::size_t>(fill.packing)))
               .set("spacing", fill.spacing)
               .set("rate", fill.rate)
               .set("mass_rate", fill.mass_rate)
               .set_if_changed("velocity", fill.velocity)
               .set("from", fill.from)
               .section("[[fill]]");
  return *this;
}

SceneBuilder& SceneBuilder::add_sink(const spec::Sink& sink) {
  text_ +=
      named(sink.name).set("region", sink.region).set_if_changed("recycle", sink.recycle).section("[[sink]]");
  return *this;
}

SceneBuilder& SceneBuilder::add_joint(const spec::Joint& joint) {
  constexpr std::array types{"spherical", "revolute", "prismatic", "cylindrical",
                             "universal", "fixed",    "distance"};
  text_ += named(joint.name)
               .set("type", types.at(static_cast<std::size_t>(joint.type)))
               .set("bodies", joint.bodies)
               .set("anchor", joint.anchor)
               .set("anchors", joint.anchors)
               .set("axis", joint.axis)
               .set("second_axis", joint.second_axis)
               .set_if_changed("collide", joint.collide)
               .set("limits", joint.limits)
               .set("friction", joint.friction)
               .set("motor", joint.motor)
               .section("[[joint]]");
  return *this;
}

SceneBuilder& SceneBuilder::add_spring(const spec::Spring& spring) {
  text_ += named(spring.name)
               .set("bodies", spring.bodies)
               .set("anchors", spring.anchors)
               .set("rest_length", spring.rest_length)
               .set("stiffness", spring.stiffness)
               .set("damping", spring.damping)
               .section("[[spring]]");
  return *this;
}

SceneBuilder& SceneBuilder::add_toml(const std::string& sections) {
  // A key before any heading would slip into the section above it.
  constexpr std::string_view blanks = " \t\r\n";
  std::size_t start = sections.find_first_not_of(blanks);
  while (start != std::string::npos && sections[start] == '#') {
    start = sections.find_first_not_of(blanks, sections.find('\n', start));
  }
  if (start != std::string::npos && sections[start] != '[') {
    throw InputError("SceneBuilder::add_toml: the text must start with a heading, such as [[probe]]");
  }
  text_ += '\n' + sections + '\n';
  return *this;
}

}  // namespace scree
