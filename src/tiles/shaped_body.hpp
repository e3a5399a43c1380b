#pragma once

#include "geometry/frame.hpp"
#include "mechanics/rigid_body.hpp"
#include "scene/scene.hpp"
#include "tiles/body.hpp"

// What a body's Solid adds to it.

namespace scree {

inline const Solid& solid_of(const Body& body, const Scene& scene) { return *scene.groups[body.group].solid; }

/// Where the solid's own origin is when its centre of mass is at `centre`.
inline PlacedShape place_solid(const Solid& solid, double radius, const Pose& centre) {
  const double scale = radius / solid.radius;
  return {&solid.shape, {to_world(centre, -scale * solid.properties.centre), centre.orientation}, scale};
}

inline double rolling_radius_of(const Body& body, const Scene& scene) {
  if (!body.shaped) {
    return body.radius;
  }
  const Solid& solid = solid_of(body, scene);
  return (body.radius / solid.radius) * solid.rolling_radius;
}

/// A sphere's spin is its radius times its angular velocity, in world axes.
inline Gyration gyration_of(const Body& body, const Scene& scene) {
  if (!body.shaped) {
    return {.radii = all_axes(body.radius)};
  }
  const Solid& solid = solid_of(body, scene);
  const Vec3& moments = solid.properties.moments;
  return {
      geometry::frame_of({{}, body.orientation * solid.properties.axes}).axes,
      (body.radius / solid.radius) * Vec3{std::sqrt(moments.x), std::sqrt(moments.y), std::sqrt(moments.z)}};
}

/// Completes a body whose group has a Solid, from its radius and mass.
inline void give_solid(Body& body, const Solid& solid) {
  const Vec3 moments = scaled(solid.properties, body.radius / solid.radius).moments;
  body.shaped = true;
  body.inertia = body.mass * (moments.x + moments.y + moments.z) / 3;
}

}  // namespace scree
