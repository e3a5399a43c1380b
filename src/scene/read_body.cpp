#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scene/read_spans.hpp"
#include "scene/sections.hpp"

namespace scree {
namespace {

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

Vec3 read_inertia(const Field& field) {
  const Vec3 moments = field.vector(&Field::positive);
  // A flat plate is on the limit, and its moments may have been rounded.
  if (2 * std::max({moments.x, moments.y, moments.z}) > 1.01 * (moments.x + moments.y + moments.z)) {
    field.fail("belongs to no real body: one moment exceeds the sum of the other two");
  }
  return moments;
}

void read_mass(const Field& entry, const ShapeReader::Built& built, Scene& scene, BodySpec& body) {
  MassProperties properties = built.properties;
  const auto mass = entry.find("mass");
  const auto inertia = entry.find("inertia");
  if (std::holds_alternative<Mesh>(body.shape) && properties.volume == 0 && !(mass && inertia)) {
    entry.fail("is a mesh that is not closed, so it has no volume; give mass and inertia, or leave it fixed");
  }
  const double radius = bounding_radius(body.shape, properties.centre);
  const bool sphere = std::holds_alternative<Sphere>(body.shape);
  body.mass = mass ? mass->positive() : mass_of_volume(entry, scene, body.group, properties.volume, radius);
  body.inertia = sphere ? all_axes(solid_sphere_inertia(body.mass, radius)) : body.mass * properties.moments;
  if (inertia) {
    body.inertia = read_inertia(*inertia);
    properties.moments = body.inertia / body.mass;
  }
  if (!sphere || body.inertia != all_axes(body.inertia.x)) {
    scene.groups[body.group].solid =
        !inertia && built.solid ? built.solid : std::make_shared<Solid>(make_solid(body.shape, properties));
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

BodySpec read_body(const Field& entry, ShapeReader& shapes, Scene& scene) {
  const std::string_view name = ShapeReader::check_keys(
      entry, ShapeUse::body,
      {"name", "shape", "material", "position", "orientation", "velocity", "angular_velocity",
       "surface_velocity", "mass", "inertia", "fixed", "track", "from", "until", "ignores", "spans"});
  BodySpec body{.group = add_group(entry, scene)};
  scene.groups[body.group].shape_name = name;
  const ShapeReader::Built& built = shapes.read(entry, name, ShapeUse::body);
  body.shape = built.shape;
  const bool always_fixed = name == "plane" || name == "tube" || name == "funnel";
  body.fixed = always_fixed || name == "mesh";
  entry.read("fixed", body.fixed, &Field::flag);
  if (!body.fixed && always_fixed) {
    entry.refuse("fixed", fmt::format("cannot be false, as a {} is always fixed", name));
  }
  if (const auto* sphere = std::get_if<Sphere>(&body.shape)) {
    check_periods(entry.require("radius"), sphere->radius, scene.domain);
  }
  body.pose = read_pose(entry);
  if (body.fixed) {
    entry.refuse("mass", "has no effect on a fixed body");
    entry.refuse("inertia", "has no effect on a fixed body");
  } else {
    entry.refuse("surface_velocity", "applies only to a fixed body");
    read_mass(entry, built, scene, body);
    check_start(entry, to_world(body.pose, built.properties.centre), scene.domain);
  }
  read_spans(entry, body, scene);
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
