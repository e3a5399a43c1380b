#pragma once

#include "core/vec3.hpp"
#include "geometry/shape.hpp"

namespace scree {

/// A plane between two shapes: they may close by `gap` along `normal`, which points at the second.
struct Separation {
  Vec3 normal;
  double gap = 0;
};

/// Whether the shape is one of those that the closed forms here serve.
inline bool is_plain(const Shape& shape) {
  return std::holds_alternative<Plane>(shape) || std::holds_alternative<Funnel>(shape) ||
         std::holds_alternative<Sphere>(shape);
}

/// How a sphere lies against a shape, in the shape's own axes.
Separation separation(const Shape& shape, const Vec3& centre, double radius);

/// The gap of that alone, which is quicker.
double gap_between(const Shape& shape, const Vec3& centre, double radius);

/// Where a sphere on a straight path first sinks `depth` into a shape, or else where it passes nearest.
struct Encounter {
  Separation from_start;  ///< The tangent plane there, with the gap measured at the start of the path.
  double least_gap = 0;   ///< Along the path, up to that place.
};

Encounter encounter(const Shape& shape, const Vec3& start, const Vec3& path, double radius, double depth);

}  // namespace scree
