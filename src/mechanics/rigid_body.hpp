#pragma once

#include <array>

#include "core/quaternion.hpp"

namespace scree {

/// A body's principal axes in the world, and its radius of gyration about each.
///
/// Its spin is its angular velocity along those axes, times those radii. In terms of spin the body's inertia
/// is just its mass, so the solver treats turning as it does moving.
struct Gyration {
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3 radii;

  [[nodiscard]] Vec3 spin(const Vec3& angular_velocity) const {
    return {radii.x * dot(axes[0], angular_velocity), radii.y * dot(axes[1], angular_velocity),
            radii.z * dot(axes[2], angular_velocity)};
  }
  [[nodiscard]] Vec3 angular_velocity(const Vec3& spin) const {
    return (spin.x / radii.x) * axes[0] + (spin.y / radii.y) * axes[1] + (spin.z / radii.z) * axes[2];
  }
  /// The moment in world axes that changes the spin by `spin_impulse` over the mass.
  [[nodiscard]] Vec3 moment(const Vec3& spin_impulse) const {
    return (spin_impulse.x * radii.x) * axes[0] + (spin_impulse.y * radii.y) * axes[1] +
           (spin_impulse.z * radii.z) * axes[2];
  }
};

struct Rotation {
  Quaternion orientation;
  Vec3 angular_velocity;  ///< World axes.
};

/// A free body's rotation after `time`. Keeps its angular momentum and its energy. `principal_axes` are in
/// the body's own, and `moments` may have any common factor.
Rotation turn_freely(const Rotation& start, const Quaternion& principal_axes, const Vec3& moments,
                     double time);

}  // namespace scree
