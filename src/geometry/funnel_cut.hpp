#pragma once

#include "geometry/shape.hpp"

namespace scree {

/// In the half-plane through the axis and a point, a funnel is one line segment.
struct FunnelCut {
  double from_axis = 0;
  Vec3 side;
  Vec3 away;  ///< From the segment to the point.
};

/// `point` is in the funnel's own axes.
inline FunnelCut cut_through(const Funnel& funnel, const Vec3& point) {
  const double from_axis = std::sqrt(point.x * point.x + point.y * point.y);
  const Vec3 bottom{funnel.bottom_radius, 0, -0.5 * funnel.length};
  const Vec3 side{funnel.top_radius - funnel.bottom_radius, 0, funnel.length};
  const Vec3 offset = Vec3{from_axis, 0, point.z} - bottom;
  const double side_squared = squared_norm(side);
  const double along = std::min(std::max(dot(offset, side) / side_squared, 0.0), 1.0);
  return {from_axis, side, offset - (side_squared > 0 ? along : 0) * side};
}

}  // namespace scree
