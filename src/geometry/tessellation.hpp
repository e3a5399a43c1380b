#pragma once

#include "geometry/shape.hpp"
#include "geometry/triangle_soup.hpp"

namespace scree {

/// Triangles to draw a shape with, in its own coordinates. Curved surfaces get facets; a plane gets none.
TriangleSoup tessellate(const Shape& shape);

/// Adds `part` to `whole`, enlarged about its origin and then moved to `pose`.
void append(TriangleSoup& whole, const TriangleSoup& part, const Pose& pose, double scale = 1);

}  // namespace scree
