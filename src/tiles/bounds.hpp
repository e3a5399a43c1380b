#pragma once

#include "tiles/tile.hpp"

namespace scree {

/// The room that bounds leave about a body's expected path, so that they last for many steps.
inline double skin(const Body& body, double typical_diameter) {
  return 0.125 * std::min(2 * body.radius, typical_diameter);
}

/// Whether the body stays `spare` inside its bounds when its centre is at `position`.
inline bool is_within_bounds(const Body& body, const Vec3& position, double spare) {
  const double room = body.reach - body.radius - spare;
  return !(squared_norm(position - body.anchor) > room * room);
}

/// Brings the body into the periodic box and sets its bounds about `path`, its expected move in the next
/// step. An inelastic impact with anything at rest leaves the end of the path inside the ball that has the
/// path as its diameter. `image` changes so that the holder sees the body where it did.
inline void renew_bounds(Body& body, Image& image, const Vec3& path, const Lattice& lattice,
                         double typical_diameter) {
  if (lattice.is_periodic()) {
    for (int axis = 0; axis < 3; ++axis) {
      const double periods = lattice.periods_beyond(axis, body.position[axis]);
      if (periods != 0) {
        body.position[axis] -= periods * lattice.period[axis];
        image[axis] = static_cast<std::int8_t>(image[axis] + static_cast<std::int64_t>(periods));
      }
    }
  }
  body.anchor = body.position + 0.5 * path;
  // Bounds that cannot outlast the step need no more skin than the step may use.
  const double length = norm(path);
  const double full_skin = skin(body, typical_diameter);
  body.reach = body.radius + 0.5 * length + std::max(0.6 * full_skin, full_skin - 0.25 * length);
}

/// Widens the bounds to hold a path that an impact has carried out of them.
inline void widen_bounds(Body& body, const Vec3& end, double typical_diameter) {
  body.reach = body.radius + skin(body, typical_diameter) + 1.25 * norm(end - body.anchor);
}

}  // namespace scree
