#pragma once

#include <vector>

#include "geometry/piece.hpp"

namespace scree::geometry {

// Everything here is in the funnel's own frame.

/// The unit vector from the axis toward a point.
inline Vec3 radial_toward(const Vec3& point) { return direction({point.x, point.y, 0}, {1, 0, 0}); }

double distance_to_funnel(const Funnel& funnel, const Vec3& point);

/// Appends the straight lines of the wall on the point's side and opposite it: all that a ball there can
/// touch.
void add_wall_lines(const Funnel& funnel, const Vec3& point, std::vector<Piece>& out);

/// Appends the triangles within `reach` of a point, of a faceted wall that strays at most `error` from the
/// true one.
void add_wall_facets(const Funnel& funnel, const Vec3& point, double reach, double error,
                     std::vector<Piece>& out);

}  // namespace scree::geometry
