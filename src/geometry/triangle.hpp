#pragma once

#include <array>

#include "geometry/triangle_soup.hpp"

namespace scree::geometry {

using Corners = std::array<Vec3, 3>;

inline Corners corners_of(const std::vector<Vec3>& vertices, const VertexTriple& triple) {
  return {vertices[triple[0]], vertices[triple[1]], vertices[triple[2]]};
}

/// Along the normal, and twice the area in length.
inline Vec3 doubled_area(const Corners& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

/// The unit normal, or zero for a sliver, whose normal is mostly the rounding of its corners.
Vec3 trusted_normal(const Corners& corners);

/// How far along the segment its point nearest to `point` lies, from 0 to 1.
inline double nearest_fraction(const Vec3& start, const Vec3& end, const Vec3& point) {
  const double along = dot(point - start, end - start);
  const double whole = squared_norm(end - start);
  return along <= 0 ? 0 : (along >= whole ? 1 : along / whole);
}

inline Vec3 nearest_on_segment(const Vec3& start, const Vec3& end, const Vec3& point) {
  return start + nearest_fraction(start, end, point) * (end - start);
}

/// Also right for a triangle that has collapsed to a segment or a point.
Vec3 nearest_on_triangle(const Corners& corners, const Vec3& point);

/// A direction that the edges of a drawn part are unlikely to line up with.
inline constexpr Vec3 skew_direction{0.7390851332151607, 0.5671432904097838, 0.3634303046210372};

/// Whether the ray from `start` along `skew_direction` passes through the triangle.
bool skew_ray_crosses(const Corners& corners, const Vec3& start);

}  // namespace scree::geometry
