#pragma once

#include "geometry/outline.hpp"

namespace scree::geometry {

/// A place where two outlines face each other, in the axes of the view.
struct FacingPoint {
  double x;
  double y;
  double height;  ///< Of the first outline.
  double gap;
  std::uint32_t label;
};

struct FacingPoints {
  static constexpr int capacity = 2 * Outline::capacity;

  int count = 0;
  std::array<FacingPoint, capacity> points;
};

/// The corners of the overlap of two faces or edges, seen along the view's third axis. A corner that is
/// outside by less than `slack` is not cut, so that flush faces keep their labels. Two edges that lie side by
/// side curve away from each other with `curve_radius`.
FacingPoints facing_points(const Outline& first, const Outline& second, const Frame& view, double slack,
                           double curve_radius);

}  // namespace scree::geometry
