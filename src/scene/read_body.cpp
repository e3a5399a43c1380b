#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "scene/sections.hpp"

namespace scree {
namespace {

Shape read_sphere(const Field& entry) { return Sphere{entry.require("radius").positive()}; }

Shape read_plane(const Field& entry) {
  Plane plane;
  entry.read("normal", plane.normal, &Field::unit_vector);
  return plane;
}

Shape read_tube(const Field& entry) {
  const double radius = entry.require("radius").positive();
  return Funnel{radius, radius, entry.require("length").positive()};
}

Shape read_funnel(const Field& entry) {
  const Funnel funnel{entry.require("bottom_radius").non_negative(),
                      entry.require("top_radius").non_negative(), entry.require("length").non_negative()};
  if (funnel.bottom_radius == funnel.top_radius && (funnel.length == 0 || funnel.top_radius == 0)) {
    entry.fail("has no surface; give it two different radii, or a positive radius and length");
  }
  return funnel;
}

struct ShapeKind {
  std::string_view name;
  Words keys;
  Shape (*read)(const Field&);
  bool can_move = false;
};

const std::vector<ShapeKind> shape_kinds{{"sphere", {"radius"}, read_sphere, true},
                                         {"plane", {"normal"}, read_plane},
                                         {"tube", {"radius", "length"}, read_tube},
                                         {"funnel", {"bottom_radius", "top_radius", "length"}, read_funnel}};

/// Also checks the entry's keys, as these depend on the shape.
const ShapeKind& read_shape_kind(const Field& entry) {
  Words names;
  Words shape_keys;
  for (const ShapeKind& kind : shape_kinds) {
    names.push_back(kind.name);
    for (const std::string_view key : kind.keys) {
      if (std::ranges::count(shape_keys, key) == 0) {
        shape_keys.push_back(key);
      }
    }
  }
  const Words unsupported{"box", "capsule", "cylinder", "convex", "compound", "mesh"};
  // An unsupported shape is a better complaint than its keys, and a misspelt "shape" than a missing one.
  std::size_t index = 0;
  entry.read_choice("shape", index, names, unsupported);
  Words keys{"name",
             "shape",
             "material",
             "position",
             "orientation",
             "velocity",
             "angular_velocity",
             "surface_velocity",
             "mass",
             "inertia",
             "fixed",
             "track",
             "from",
             "until"};
  keys.insert(keys.end(), shape_keys.begin(), shape_keys.end());
  entry.expect_keys(keys);
  const std::string& name = entry.require("shape").text();
  for (const std::string_view key : shape_keys) {
    if (std::ranges::count(shape_kinds[index].keys, key) == 0) {
      entry.refuse(key, "does not apply to a " + name);
    }
  }
  return shape_kinds[index];
}

Quaternion read_orientation(const Field& field) {
  if (field.node().is<Node::Table>()) {
    field.expect_keys({"axis", "degrees"});
    const Vec3 axis = field.require("axis").unit_vector();
    const double degrees = std::fmod(field.require("degrees").real(), 720);
    return rotation_by(degrees * std::numbers::pi / 180 * axis);
  }
  const std::vector<Field> parts = field.items(4, "[w, x, y, z] or { axis, degrees }");
  const Quaternion given{parts[0].real(), parts[1].real(), parts[2].real(), parts[3].real()};
  if (!std::isnormal(squared_norm(given))) {
    field.must_be("a rotation, such as [1, 0, 0, 0]");
  }
  return normalized(given);
}

VectorExpression read_motion(const Field& entry, std::string_view key, bool fixed) {
  VectorExpression motion;
  const auto field = entry.find(key);
  if (!field) {
    return motion;
  }
  const std::vector<Field> parts = field->items(3, "three numbers or formulas, [x, y, z]");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Field& part = parts[axis];
    motion.components[axis] = part.node().is<std::string>() ? Expression::parse(part.text(), part.title())
                                                            : Expression(part.real());
    if (!fixed && !motion.components[axis].is_constant()) {
      field->fail("depends on t, which only a fixed body can follow; give numbers, or set fixed = true");
    }
  }
  return motion;
}

void read_mass(const Field& entry, const Scene& scene, BodySpec& body) {
  const double radius = std::get<Sphere>(body.shape).radius;
  const auto mass = entry.find("mass");
  body.mass = mass ? mass->positive() : sphere_mass(entry, scene, body.group, radius);
  body.inertia = all_axes(solid_sphere_inertia(body.mass, radius));
  if (const auto inertia = entry.find("inertia")) {
    body.inertia = inertia->vector(&Field::positive);
    if (body.inertia != all_axes(body.inertia.x)) {
      inertia->fail("has unequal moments, which are not supported for a sphere; give three equal ones");
    }
  }
  if (!std::isnormal(body.mass) || !std::isnormal(body.inertia.x)) {
    entry.fail("has a mass or inertia too small or too large to compute with; check its units");
  }
}

void read_lifetime(const Field& entry, BodySpec& body) {
  entry.read("from", body.from, &Field::non_negative);
  entry.read("until", body.until, &Field::real_or_infinite);
  if (body.until <= body.from) {
    entry.require("until").must_be(fmt::format("later than the body appears, at {}", body.from));
  }
}

/// Along a periodic axis any position has an image inside.
void check_start(const Field& entry, const Vec3& position, const Domain& domain) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.periodic[axis] && (position[axis] < domain.min[axis] || position[axis] > domain.max[axis])) {
      entry.find("position")
          .value_or(entry)
          .fail(fmt::format(
              "is outside the domain: {} = {} is not between {} and {}; move it, or enlarge [domain]",
              axis_words[axis], position[axis], domain.min[axis], domain.max[axis]));
    }
  }
}

}  // namespace

BodySpec read_body(const Field& entry, Scene& scene) {
  const ShapeKind& kind = read_shape_kind(entry);
  BodySpec body{.group = add_group(entry, scene), .shape = kind.read(entry), .fixed = !kind.can_move};
  entry.read("fixed", body.fixed, &Field::flag);
  if (!body.fixed && !kind.can_move) {
    entry.refuse("fixed", fmt::format("cannot be false, as a {} is always fixed", kind.name));
  }
  if (const auto* sphere = std::get_if<Sphere>(&body.shape)) {
    check_periods(entry.require("radius"), sphere->radius, scene.domain);
  }
  if (const auto position = entry.find("position")) {
    body.pose.position = position->vector();
  }
  if (const auto orientation = entry.find("orientation")) {
    body.pose.orientation = read_orientation(*orientation);
  }
  if (body.fixed) {
    entry.refuse("mass", "has no effect on a fixed body");
    entry.refuse("inertia", "has no effect on a fixed body");
  } else {
    entry.refuse("surface_velocity", "applies only to a fixed body");
    read_mass(entry, scene, body);
    check_start(entry, body.pose.position, scene.domain);
  }
  body.velocity = read_motion(entry, "velocity", body.fixed);
  body.angular_velocity = read_motion(entry, "angular_velocity", body.fixed);
  body.surface_velocity = read_motion(entry, "surface_velocity", body.fixed);
  read_lifetime(entry, body);
  entry.read("track", body.track, &Field::flag);
  if (body.track && !entry.find("name")) {
    entry.require("track").fail("needs a name for the columns of series.csv; give the body a name");
  }
  return body;
}

}  // namespace scree
