#pragma once

#include <numbers>
#include <variant>

#include "core/vec3.hpp"

namespace scree {

struct Sphere {
  double radius = 0;
};

/// A solid half-space through the local origin.
struct Plane {
  Vec3 normal{0, 0, 1};  ///< Unit, in local axes; points out of the solid.
};

/// A thin open cone about local z, centred on the origin. A tube is a funnel with equal radii.
struct Funnel {
  double bottom_radius = 0;
  double top_radius = 0;
  double length = 0;
};

using Shape = std::variant<Sphere, Plane, Funnel>;

inline double sphere_volume(double radius) { return 4.0 / 3.0 * std::numbers::pi * radius * radius * radius; }
inline double solid_sphere_inertia(double mass, double radius) { return 0.4 * mass * radius * radius; }

}  // namespace scree
