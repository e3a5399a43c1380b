#pragma once

#include "core/ids.hpp"
#include "core/periods.hpp"
#include "core/quaternion.hpp"
#include "geometry/sphere_contact.hpp"
#include "mechanics/screw.hpp"
#include "scene/scene.hpp"

namespace scree {

/// A fixed body of the scene, over one step.
struct Wall {
  BodyId id = 0;
  GroupId group = 0;
  Shape shape;
  Pose start;
  Pose end;
  Vec3 velocity;
  Vec3 angular_velocity;
  Vec3 surface_velocity;
  Screw kick;           ///< What its velocities have gained since the last step; linear, with the surface's.
  Vec3 period;          ///< Along the axes on which the wall repeats; otherwise 0.
  bool moves = false;   ///< Whether `end` differs from `start`.
  bool turned = false;  ///< Whether its axes differ from the world's at `start`.

  /// The periodic image of the point that is nearest to the wall's position.
  [[nodiscard]] Vec3 nearest_image(const Vec3& point) const {
    return point - whole_periods_in(point - start.position, period);
  }

  [[nodiscard]] Vec3 velocity_at(const Vec3& point) const {
    return velocity + cross(angular_velocity, nearest_image(point) - start.position);
  }

  /// How much faster than in the last step its surface moves under a point that has this velocity.
  [[nodiscard]] Vec3 kick_under(const Vec3& point, const Vec3& point_velocity, double step) const {
    return kick.linear + cross(kick.angular, nearest_image(point) - start.position) +
           step * cross(angular_velocity, point_velocity - velocity);
  }
};

inline bool repeats_along_periods(const Shape& shape) {
  return std::holds_alternative<Sphere>(shape) || std::holds_alternative<Funnel>(shape);
}

Wall wall_at_rest(const BodySpec& spec, BodyId id, const Pose& pose);

/// The wall over the step from `time`, at the velocities that it has in the middle of the step.
Wall wall_in_motion(const BodySpec& spec, BodyId id, const Pose& pose, double time, double step);

/// Whether a ball is nearer to the wall than `gap` at the start of the step.
bool is_within(const Wall& wall, const Vec3& centre, double radius, double gap);

/// The same, but quick for a large ball: near a mesh it may say yes wrongly.
bool may_be_within(const Wall& wall, const Vec3& centre, double radius, double gap);

// The rest serves only plain shapes.

/// How a sphere lies against the wall at the start of the step, in world axes.
Separation separation_at_start(const Wall& wall, const Vec3& position, double radius);
double gap_at_start(const Wall& wall, const Vec3& position, double radius);
double gap_at_end(const Wall& wall, const Vec3& position, double radius);

/// The encounter of a sphere that moves by `path` in the step, in world axes.
Encounter encounter(const Wall& wall, const Vec3& position, const Vec3& path, double radius, double depth);

/// How much of its gap a sphere loses by moving along the tangent plane of a hollow wall.
double sag(const Wall& wall, const Vec3& position, double radius, const Separation& now, const Vec3& path,
           double step);

}  // namespace scree
