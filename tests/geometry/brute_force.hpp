#pragma once

#include <vector>

#include "geometry/shape.hpp"

/// Slow, plain geometry that shares no code with the contact routines.
namespace scree::brute_force {

/// From a point to the shape; negative inside a solid.
double signed_distance(const PlacedShape& placed, const Vec3& point);

/// Points spread over the surface, its corners and edges included. None for a plane.
std::vector<Vec3> surface_points(const PlacedShape& placed);

}  // namespace scree::brute_force
