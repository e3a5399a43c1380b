#pragma once

#include <array>
#include <span>

#include "mechanics/joint_state.hpp"
#include "mechanics/screw.hpp"
#include "scene/scene.hpp"

// The geometry of joints and springs, for any scheme. A moving body's pose is that of its centre of mass, a
// fixed body's that of its `position`, and the world's is the identity.

namespace scree {

using PosePair = std::array<Pose, 2>;

/// Where the scene puts a body.
Pose start_pose(const Scene& scene, const BodyChoice& body);

/// A function of two poses, and its gradient. A unit multiplier puts the force `linear` on the second body
/// and its opposite on the first, and the torque `angular` on each.
struct JointRow {
  double value = 0;
  Vec3 linear;  ///< Of unit length, or zero if the value is an angle.
  std::array<Vec3, 2> angular;

  [[nodiscard]] bool is_angle() const { return linear == Vec3{}; }
  [[nodiscard]] double rate(const Screw& first, const Screw& second) const {
    return dot(linear, second.linear - first.linear) + dot(angular[0], first.angular) +
           dot(angular[1], second.angular);
  }
};

/// Rows whose values a joint holds at zero: lengths first, and then angles.
struct JointRows {
  std::array<JointRow, 6> rows;
  std::size_t count = 0;

  [[nodiscard]] std::span<const JointRow> all() const { return std::span(rows).first(count); }
};

/// A joint as its two bodies carry it, each in its own axes.
struct Joint {
  JointType type = JointType::spherical;
  std::array<Vec3, 2> anchors;
  std::array<Vec3, 2> axes;
  std::array<Vec3, 2> cross_axes;  ///< Across the axis: the angle is that between these two.
  Quaternion rest;                 ///< The first body's orientation at the start, as the second sees it.
  double start = 0;                ///< The coordinate at the start: 0, or a distance joint's length.
  bool free_length = false;        ///< Limits or a motor make a distance joint's length its freedom.

  /// The angle of a revolute or universal joint about the axis, the slide of a prismatic or cylindrical one
  /// along it, or the length of a distance joint.
  [[nodiscard]] bool has_coordinate() const {
    return type != JointType::spherical && type != JointType::fixed;
  }

  /// Whether the bodies can turn against each other. If not, the anchors may lie anywhere.
  [[nodiscard]] bool has_hinge() const { return type != JointType::prismatic && type != JointType::fixed; }

  [[nodiscard]] bool slides() const { return type == JointType::prismatic || type == JointType::cylindrical; }
};

/// Between bodies that start in the given poses, or where the scene puts them.
Joint joint_of(const JointSpec& spec, const PosePair& poses);
Joint joint_of(const JointSpec& spec, const Scene& scene);

/// Their number depends only on the joint. The gradients of angles are exact where the joint is closed.
JointRows joint_rows(const Joint& joint, const PosePair& poses);

/// What limits, friction and a motor act on. Of angles that differ by whole turns, its value is the one
/// nearest to `near`. All zero if the joint has no coordinate.
JointRow coordinate_row(const Joint& joint, const PosePair& poses, double near);

/// How far a joint has come apart: the greater of its gap, a length, and its misalignment, in radians.
double opening_of(const JointRows& rows);

/// Adds what a row does to the second body, at a multiplier that is a force or a torque.
void add_reaction(const Joint& joint, const PosePair& poses, const JointRow& row, double multiplier,
                  JointState& state);

/// The state of a joint that no step has loaded yet, between bodies as the scene puts them.
JointState start_state(const JointSpec& spec, const Scene& scene);

/// The distance between a point of each body, given in that body's axes.
JointRow length_row(const std::array<Vec3, 2>& anchors, const PosePair& poses);

/// Their offset along a direction that is fixed in the world.
JointRow offset_row(const std::array<Vec3, 2>& anchors, const PosePair& poses, const Vec3& along);

/// A spring and damper as its two bodies carry it.
struct Spring {
  std::array<Vec3, 2> anchors;
  double rest_length = 0;
  double stiffness = 0;
  double damping = 0;

  /// The multiplier of its length_row(): negative when it pulls.
  [[nodiscard]] double force(double length, double rate) const {
    return stiffness * (rest_length - length) - damping * rate;
  }

  /// One of no rest length is a spring across its line as well, and passes smoothly through zero.
  [[nodiscard]] std::size_t directions() const { return rest_length == 0 ? 3 : 1; }

  [[nodiscard]] double energy(double length) const {
    return 0.5 * stiffness * (length - rest_length) * (length - rest_length);
  }
};

Spring spring_of(const SpringSpec& spec, const Scene& scene);

}  // namespace scree
