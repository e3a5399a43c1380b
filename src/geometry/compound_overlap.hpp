#pragma once

#include "geometry/moments.hpp"
#include "geometry/shape.hpp"

namespace scree::geometry {

/// Takes out of `moments`, which are about `origin`, whatever each convex part shares with those before it.
void subtract_overlap(const std::vector<Part>& parts, const Vec3& origin, Moments& moments);

}  // namespace scree::geometry
