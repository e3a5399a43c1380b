#pragma once

#include <cmath>

#include "core/vec3.hpp"

namespace scree {

/// A rotation from body axes to world axes.
struct Quaternion {
  double w = 1;
  double x = 0;
  double y = 0;
  double z = 0;

  friend bool operator==(const Quaternion&, const Quaternion&) = default;
};

inline Quaternion operator*(const Quaternion& a, const Quaternion& b) {
  return {a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z, a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
          a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x, a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
}

inline Quaternion conjugate(const Quaternion& q) { return {q.w, -q.x, -q.y, -q.z}; }
inline double squared_norm(const Quaternion& q) { return q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z; }
inline Quaternion operator*(double s, const Quaternion& q) { return {s * q.w, s * q.x, s * q.y, s * q.z}; }
inline Quaternion normalized(const Quaternion& q) { return (1 / std::sqrt(squared_norm(q))) * q; }

inline Vec3 rotate(const Quaternion& q, const Vec3& v) {
  const Vec3 axis{q.x, q.y, q.z};
  const Vec3 twice = 2 * cross(axis, v);
  return v + q.w * twice + cross(axis, twice);
}

/// Nearly every turn in a step is small, and there a series is exact to rounding and far cheaper.
inline bool is_small_turn(const Vec3& turn) { return 0.25 * squared_norm(turn) < 0.05; }

inline Quaternion small_rotation_by(const Vec3& turn) {
  const double s = 0.25 * squared_norm(turn);
  const double s2 = s * s;
  const double cosine =
      (1 - s * (1.0 / 2)) + s2 * ((1.0 / 24 - s * (1.0 / 720)) + s2 * (1.0 / 40320 - s * (1.0 / 3628800)));
  const double sine_over_angle = (0.5 - s * (0.5 / 6)) + s2 * ((0.5 / 120 - s * (0.5 / 5040)) +
                                                               s2 * (0.5 / 362880 - s * (0.5 / 39916800)));
  return {cosine, sine_over_angle * turn.x, sine_over_angle * turn.y, sine_over_angle * turn.z};
}

/// The rotation about `turn` by its length in radians.
inline Quaternion rotation_by(const Vec3& turn) {
  if (is_small_turn(turn)) {
    return small_rotation_by(turn);
  }
  const double half_angle = std::sqrt(0.25 * squared_norm(turn));
  const double sine_over_angle = 0.5 * std::sin(half_angle) / half_angle;
  return {std::cos(half_angle), sine_over_angle * turn.x, sine_over_angle * turn.y, sine_over_angle * turn.z};
}

/// One Newton step is enough to remove the rounding error that turns leave in a unit quaternion's length.
inline Quaternion rescaled(const Quaternion& q) { return (1.5 - 0.5 * squared_norm(q)) * q; }

/// The unit quaternion `q` after a further `turn` in world axes.
inline Quaternion turned(const Quaternion& q, const Vec3& turn) { return rotation_by(turn) * rescaled(q); }

/// Where a shape is.
struct Pose {
  Vec3 position;
  Quaternion orientation;
};

inline Vec3 to_world(const Pose& pose, const Vec3& point) {
  return pose.position + rotate(pose.orientation, point);
}
inline Vec3 to_local(const Pose& pose, const Vec3& point) {
  return rotate(conjugate(pose.orientation), point - pose.position);
}

}  // namespace scree
