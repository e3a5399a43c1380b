#pragma once

#include "tiles/tile.hpp"

namespace scree {

/// A ball that a body stays inside until the tiles are next sorted.
struct Bounds {
  Vec3 anchor;
  double reach = 0;

  /// Whether a body stays `spare` inside when its centre is at `position`.
  [[nodiscard]] bool hold(const Vec3& position, double radius, double spare) const {
    const double room = reach - radius - spare;
    return !(squared_norm(position - anchor) > room * room);
  }
};

inline Bounds bounds_of(const Body& body) { return {body.anchor, body.reach}; }

/// The room that bounds leave about a body's expected path, so that they last for many steps.
inline double skin(double radius, double typical_diameter) {
  return 0.125 * std::min(2 * radius, typical_diameter);
}

/// Where a body will be after the next step, if it meets nothing.
inline Vec3 next_position(const Vec3& position, const Vec3& velocity, const Vec3& gravity, double step) {
  return position + step * (velocity + step * gravity);
}

/// Whether a body that ends at `position` would have used up half of its skin.
inline bool outgrows(const Bounds& bounds, const Vec3& position, double radius, double typical_diameter) {
  return !bounds.hold(position, radius, 0.5 * skin(radius, typical_diameter));
}

/// Brings the body into the periodic box. `image` changes so that the holder sees the body where it did.
inline void wrap_into_box(Body& body, Image& image, const Lattice& lattice) {
  for (int axis = 0; axis < 3; ++axis) {
    const double periods = lattice.periods_beyond(axis, body.position[axis]);
    if (periods != 0) {
      body.position[axis] -= periods * lattice.period[axis];
      image[axis] = static_cast<std::int8_t>(image[axis] + static_cast<std::int64_t>(periods));
    }
  }
}

/// `path` is the body's expected move in the next step. An inelastic impact with anything at rest leaves the
/// end of the path inside the ball that has the path as its diameter.
inline Bounds bounds_about(const Vec3& position, double radius, const Vec3& path, double typical_diameter) {
  // Bounds that cannot outlast the step need no more skin than the step may use.
  const double length = norm(path);
  const double full_skin = skin(radius, typical_diameter);
  return {position + 0.5 * path,
          radius + 0.5 * length + std::max(0.6 * full_skin, full_skin - 0.25 * length)};
}

/// Stretches new bounds over a further `drift`, with room for the body to swerve or turn back.
inline Bounds extended(const Bounds& bounds, const Vec3& drift) {
  return {bounds.anchor + 0.3 * drift, bounds.reach + 0.7 * norm(drift)};
}

/// Brings one body into the periodic box and sets its bounds about `path`.
inline void renew_bounds(Body& body, Image& image, const Vec3& path, const Lattice& lattice,
                         double typical_diameter) {
  wrap_into_box(body, image, lattice);
  const Bounds bounds = bounds_about(body.position, body.radius, path, typical_diameter);
  body.anchor = bounds.anchor;
  body.reach = bounds.reach;
}

/// A pace is a speed in the body's own skins.
inline double squared_pace(const Vec3& velocity, double radius, double typical_diameter) {
  const double own_skin = skin(radius, typical_diameter);
  return squared_norm(velocity) / (own_skin * own_skin);
}

/// How the bodies stand to their bounds after a step.
struct BoundsWatch {
  bool stale = false;  ///< Some body is about to use up its room.
  double greatest_squared_pace = 0;

  void merge(const BoundsWatch& other) {
    stale = stale || other.stale;
    greatest_squared_pace = std::max(greatest_squared_pace, other.greatest_squared_pace);
  }

  /// For how long new bounds should follow their bodies, lest a few rolling grains have a whole resting bed
  /// sorted again and again. Zero in a fast flow, whose bodies change course too soon.
  [[nodiscard]] double foresight(double step) const {
    constexpr double most_skins = 3.2;
    constexpr double fewest_steps = 4;
    constexpr double most_steps = 32;
    const double time = std::min(most_steps * step, most_skins / std::sqrt(greatest_squared_pace));
    return time >= fewest_steps * step ? time : 0;
  }
};

/// Widens the bounds to hold a path that an impact has carried out of them.
inline void widen_bounds(Body& body, const Vec3& end, double typical_diameter) {
  body.reach = body.radius + skin(body.radius, typical_diameter) + 1.25 * norm(end - body.anchor);
}

}  // namespace scree
