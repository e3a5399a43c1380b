#include "geometry/shape.hpp"

#include <fmt/format.h>

#include "geometry/frame.hpp"
#include "geometry/hull.hpp"
#include "geometry/overloaded.hpp"
#include "geometry/triangle_mesh.hpp"
#include "scree/error.hpp"

namespace scree {

using namespace geometry;

namespace {

double farthest(const std::vector<Vec3>& points, const Vec3& centre) {
  double squared = 0;
  for (const Vec3& point : points) {
    squared = std::max(squared, squared_norm(point - centre));
  }
  return std::sqrt(squared);
}

double farthest(const std::vector<Part>& parts, const Vec3& centre) {
  double radius = 0;
  for (const Part& part : parts) {
    radius = std::max(radius, bounding_radius(part.shape, to_local(part.pose, centre)));
  }
  return radius;
}

double farthest_on_ring(double radius, double height, const Vec3& centre) {
  return norm({radius + norm({centre.x, centre.y, 0}), 0, height - centre.z});
}

double farthest(const Funnel& funnel, const Vec3& centre) {
  return std::max(farthest_on_ring(funnel.bottom_radius, -0.5 * funnel.length, centre),
                  farthest_on_ring(funnel.top_radius, 0.5 * funnel.length, centre));
}

}  // namespace

Compound make_compound(const std::vector<Part>& parts, std::string_view source) {
  if (parts.empty()) {
    throw InputError(fmt::format("{}: a compound needs at least one part", source));
  }
  CompoundParts contents;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const auto& [shape, pose] = parts[index];
    if (std::holds_alternative<Plane>(shape) || std::holds_alternative<Funnel>(shape) ||
        std::holds_alternative<Mesh>(shape)) {
      throw InputError(
          fmt::format("{}: part {} is a plane, tube, funnel or mesh; use spheres, boxes, capsules, cylinders "
                      "or convex hulls",
                      source, index + 1));
    }
    if (const auto* nested = std::get_if<Compound>(&shape)) {
      for (const Part& inner : nested->contents->parts) {
        contents.parts.push_back({inner.shape, compose(pose, inner.pose)});
      }
    } else {
      contents.parts.push_back(parts[index]);
    }
  }
  contents.bounding_radius = farthest(contents.parts, {});
  contents.inner_radius = infinity;
  for (const Part& part : contents.parts) {
    contents.inner_radius = std::min(contents.inner_radius, inner_radius(part.shape));
  }
  return {std::make_shared<const CompoundParts>(std::move(contents))};
}

double bounding_radius(const Shape& shape) {
  return std::visit(Overloaded{[](const Sphere& sphere) { return sphere.radius; },
                               [](const Box& box) { return norm(0.5 * box.size); },
                               [](const Convex& convex) { return convex.hull->bounding_radius; },
                               [](const Compound& compound) { return compound.contents->bounding_radius; },
                               [](const Mesh& mesh) { return mesh.surface->bounding_radius; },
                               [&](const auto&) { return bounding_radius(shape, {}); }},
                    shape);
}

double bounding_radius(const Shape& shape, const Vec3& centre) {
  return std::visit(
      Overloaded{[&](const Sphere& sphere) { return norm(centre) + sphere.radius; },
                 [](const Plane&) { return infinity; },
                 [&](const Funnel& funnel) { return farthest(funnel, centre); },
                 [&](const Box& box) { return norm(absolute(centre) + 0.5 * box.size); },
                 [&](const Capsule& capsule) {
                   return farthest(Funnel{0, 0, capsule.length}, centre) + capsule.radius;
                 },
                 [&](const Cylinder& rod) {
                   return farthest(Funnel{rod.radius, rod.radius, rod.length}, centre);
                 },
                 [&](const Convex& convex) { return farthest(convex.hull->vertices, centre); },
                 [&](const Compound& compound) { return farthest(compound.contents->parts, centre); },
                 [&](const Mesh& mesh) { return farthest(mesh.surface->vertices, centre); }},
      shape);
}

double inner_radius(const Shape& shape) {
  return std::visit(Overloaded{[](const Sphere& sphere) { return sphere.radius; },
                               [](const Plane&) { return infinity; }, [](const Funnel&) { return infinity; },
                               [](const Box& box) { return 0.5 * smallest(box.size); },
                               [](const Capsule& capsule) { return capsule.radius; },
                               [](const Cylinder& rod) { return std::min(rod.radius, 0.5 * rod.length); },
                               [](const Convex& convex) { return convex.hull->inner_radius; },
                               [](const Compound& compound) { return compound.contents->inner_radius; },
                               [](const Mesh& mesh) { return mesh.surface->inner_radius; }},
                    shape);
}

double rolling_radius(const Shape& shape) {
  double radius = inner_radius(shape);
  if (const auto* compound = std::get_if<Compound>(&shape)) {
    for (const Part& part : compound->contents->parts) {
      radius = std::max(radius, inner_radius(part.shape));
    }
  }
  return radius;
}

}  // namespace scree
