#pragma once

#include "geometry/shape.hpp"
#include "geometry/triangle_soup.hpp"

namespace scree {

/// Triangles to draw a shape with, in its own coordinates. Curved surfaces get facets; a plane gets none.
/// A solid gets finer ones if its usual ones would lie deeper than `most_sag`.
TriangleSoup tessellate(const Shape& shape, double most_sag = HUGE_VAL);

/// Adds `part` to `whole`, enlarged about its origin and then moved to `pose`.
void append(TriangleSoup& whole, const TriangleSoup& part, const Pose& pose, double scale = 1);

}  // namespace scree
