#pragma once

#include <array>
#include <limits>

#include "core/quaternion.hpp"

namespace scree::geometry {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A pose with its rotation written out as axes, which is cheaper to apply many times.
struct Frame {
  Vec3 origin;
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  [[nodiscard]] Vec3 outward(const Vec3& v) const { return v.x * axes[0] + v.y * axes[1] + v.z * axes[2]; }
  [[nodiscard]] Vec3 inward(const Vec3& v) const {
    return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)};
  }
  [[nodiscard]] Vec3 point_outward(const Vec3& point) const { return origin + outward(point); }
  [[nodiscard]] Vec3 point_inward(const Vec3& point) const { return inward(point - origin); }
};

inline Frame frame_of(const Pose& pose) {
  const auto [w, x, y, z] = pose.orientation;
  return {pose.position,
          {{{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
            {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
            {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}}}};
}

/// A unit vector at right angles to `v`, which must have some length.
inline Vec3 perpendicular(const Vec3& v) {
  return direction(std::abs(v.x) > std::abs(v.z) ? Vec3{-v.y, v.x, 0} : Vec3{0, -v.z, v.y});
}

/// A right-handed frame whose third axis is the unit vector `up`.
inline Frame frame_around(const Vec3& up) {
  const Vec3 across = perpendicular(up);
  return {{}, {across, cross(up, across), up}};
}

inline Vec3 without(const Vec3& v, const Vec3& unit) { return v - dot(v, unit) * unit; }
inline Vec3 absolute(const Vec3& v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }
inline double smallest(const Vec3& v) { return std::min({v.x, v.y, v.z}); }
inline double square(double value) { return value * value; }
inline int largest_axis(const Vec3& v) { return v.x >= v.y && v.x >= v.z ? 0 : (v.y >= v.z ? 1 : 2); }

}  // namespace scree::geometry
