#pragma once

#include <cstdint>

#include "geometry/frame.hpp"
#include "geometry/shape.hpp"
#include "geometry/triangle.hpp"

namespace scree::geometry {

/// One convex bit of a placed shape: a core, grown on all sides by `rounding`. Every shape is a set of
/// pieces.
struct Piece {
  enum class Kind { ball, capsule, box, cylinder, hull, triangle, half_space };

  Kind kind = Kind::ball;
  Vec3 centre;
  double reach = 0;      ///< The bounding radius about `centre`.
  double thickness = 0;  ///< The length that tolerances scale with.
  double rounding = 0;
  std::uint32_t name = 0;  ///< Which part of a compound this is.

  Frame frame;
  Vec3 half;  ///< The core's half sizes along the frame's axes.
  const Hull* hull = nullptr;
  double hull_scale = 1;

  Corners corners{};
  VertexTriple corner_names{};
  Vec3 normal;  ///< Of a triangle (zero for a sliver), or of a half-space through `centre`.
};

/// The shape must be a sphere, capsule, box, cylinder or hull.
Piece convex_piece(const Shape& shape, const Pose& pose, double scale);

Piece triangle_piece(const Corners& corners, const VertexTriple& corner_names, const Vec3& normal);

Piece shifted(Piece piece, const Vec3& by);

/// A point of the core that lies farthest along `heading`, which need not be a unit vector.
Vec3 core_support(const Piece& piece, const Vec3& heading);

inline Vec3 support(const Piece& piece, const Vec3& unit) {
  return core_support(piece, unit) + piece.rounding * unit;
}

/// How far the piece reaches along a unit vector.
inline double extent(const Piece& piece, const Vec3& unit) {
  return dot(core_support(piece, unit), unit) + piece.rounding;
}

/// The room between two pieces along a unit vector. It is never more than their distance.
inline double gap_along(const Piece& first, const Piece& second, const Vec3& unit) {
  return -extent(second, -unit) - extent(first, unit);
}

/// Differences of gap or position below this are treated as none.
inline double tolerance(const Piece& first, const Piece& second) {
  return 1e-4 * std::min(first.thickness, second.thickness);
}

}  // namespace scree::geometry
