#pragma once

#include "geometry/triangle_soup.hpp"

namespace scree::geometry {

/// Joins vertices within `tolerance`, and drops unused ones and collapsed or repeated triangles.
TriangleSoup welded(const TriangleSoup& soup, double tolerance);

/// If the welded triangles close, winds them anticlockwise as seen from outside the solid and returns true.
bool wind_outward(TriangleSoup& soup);

}  // namespace scree::geometry
