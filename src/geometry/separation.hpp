#pragma once

#include "geometry/piece.hpp"

namespace scree::geometry {

/// The direction along which two pieces are farthest apart, or overlap least.
struct Separation {
  Vec3 normal;  ///< Unit, from the first to the second.
  double gap = infinity;
  Vec3 on_first;  ///< The nearest or deepest point. The second piece's is `gap` further along the normal.
};

/// A gap above `limit` is only known to be above it. Only the first piece may be a half-space.
Separation separation(const Piece& first, const Piece& second, double limit);

/// The best of two boxes' fifteen axes, without `on_first`. When they are apart, the true gap may be larger.
Separation best_box_axis(const Piece& first, const Piece& second, double limit);

}  // namespace scree::geometry
