#include "mechanics/joint.hpp"

#include <numbers>

#include "geometry/frame.hpp"

namespace scree {
namespace {

constexpr std::array<Vec3, 3> world_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// Two anchors as they lie in the world.
struct Span {
  std::array<Vec3, 2> arms;
  Vec3 gap;

  Span(const std::array<Vec3, 2>& anchors, const PosePair& poses)
      : arms{rotate(poses[0].orientation, anchors[0]), rotate(poses[1].orientation, anchors[1])},
        gap((poses[1].position - poses[0].position) + (arms[1] - arms[0])) {}

  [[nodiscard]] JointRow offset(const Vec3& along) const {
    return {dot(gap, along), along, {cross(along, arms[0]), cross(arms[1], along)}};
  }

  /// The same for a direction that turns with the first body.
  [[nodiscard]] JointRow slide(const Vec3& along) const {
    return {dot(gap, along), along, {cross(along, arms[0] + gap), cross(arms[1], along)}};
  }
};

JointRow angle_row(double value, const Vec3& about) { return {value, {}, {-about, about}}; }

/// Holds a direction of each body at right angles.
JointRow square_row(const Vec3& on_first, const Vec3& on_second) {
  return angle_row(dot(on_first, on_second), cross(on_second, on_first));
}

PosePair start_poses(const std::array<BodyChoice, 2>& bodies, const Scene& scene) {
  return {start_pose(scene, bodies[0]), start_pose(scene, bodies[1])};
}

}  // namespace

Pose start_pose(const Scene& scene, const BodyChoice& body) {
  if (!body) {
    return {};
  }
  const BodySpec& spec = scene.bodies[*body];
  const Solid* solid = spec.fixed ? nullptr : scene.groups[spec.group].solid.get();
  return {solid != nullptr ? to_world(spec.pose, solid->properties.centre) : spec.pose.position,
          spec.pose.orientation};
}

Joint joint_of(const JointSpec& spec, const Scene& scene) {
  return joint_of(spec, start_poses(spec.bodies, scene));
}

Joint joint_of(const JointSpec& spec, const PosePair& poses) {
  const Vec3 across =
      spec.type == JointType::universal ? spec.second_axis : geometry::perpendicular(spec.axis);
  Joint joint{.type = spec.type,
              .rest = conjugate(poses[1].orientation) * poses[0].orientation,
              .start = norm(spec.anchors[1] - spec.anchors[0]),
              .free_length = spec.type == JointType::distance && (spec.limits || spec.motor)};
  for (std::size_t end = 0; end < 2; ++end) {
    joint.anchors[end] = to_local(poses[end], spec.anchors[end]);
    joint.axes[end] = rotate(conjugate(poses[end].orientation), spec.axis);
    joint.cross_axes[end] = rotate(conjugate(poses[end].orientation), across);
  }
  return joint;
}

JointRows joint_rows(const Joint& joint, const PosePair& poses) {
  JointRows rows;
  const auto add = [&](const JointRow& row) { rows.rows[rows.count++] = row; };
  const JointType type = joint.type;
  if (type == JointType::distance) {
    if (!joint.free_length) {
      add(length_row(joint.anchors, poses));
      rows.rows[0].value -= joint.start;
    }
    return rows;
  }
  const Span span(joint.anchors, poses);
  const Vec3 axis = rotate(poses[0].orientation, joint.axes[0]);
  const Vec3 across = rotate(poses[0].orientation, joint.cross_axes[0]);
  if (joint.slides()) {
    add(span.slide(across));
    add(span.slide(cross(axis, across)));
  } else {
    for (const Vec3& along : world_axes) {
      add(span.offset(along));
    }
  }
  if (type == JointType::revolute || type == JointType::cylindrical) {
    const Vec3 other_axis = rotate(poses[1].orientation, joint.axes[1]);
    add(square_row(across, other_axis));
    add(square_row(cross(axis, across), other_axis));
  } else if (type == JointType::universal) {
    add(square_row(axis, rotate(poses[1].orientation, joint.cross_axes[1])));
  } else if (type != JointType::spherical) {
    const Quaternion turn = poses[1].orientation * joint.rest * conjugate(poses[0].orientation);
    const Vec3 angles = std::copysign(2.0, turn.w) * Vec3{turn.x, turn.y, turn.z};
    for (const Vec3& about : world_axes) {
      add(angle_row(dot(angles, about), about));
    }
  }
  return rows;
}

JointRow coordinate_row(const Joint& joint, const PosePair& poses, double near) {
  if (!joint.has_coordinate()) {
    return {};
  }
  if (joint.type == JointType::distance) {
    return length_row(joint.anchors, poses);
  }
  const Vec3 axis = rotate(poses[0].orientation, joint.axes[0]);
  if (joint.slides()) {
    return Span(joint.anchors, poses).slide(axis);
  }
  const Vec3 from = rotate(poses[0].orientation, joint.cross_axes[0]);
  const Vec3 to = rotate(poses[1].orientation, joint.cross_axes[1]);
  const double angle = std::atan2(dot(axis, cross(from, to)), dot(from, to));
  constexpr double turn = 2 * std::numbers::pi;
  return angle_row(angle + turn * std::round((near - angle) / turn), axis);
}

double opening_of(const JointRows& rows) {
  std::array<double, 2> squares{};
  for (const JointRow& row : rows.all()) {
    squares[row.is_angle() ? 1 : 0] += row.value * row.value;
  }
  return std::sqrt(std::max(squares[0], squares[1]));
}

void add_reaction(const Joint& joint, const PosePair& poses, const JointRow& row, double multiplier,
                  JointState& state) {
  const Vec3 arm = rotate(poses[1].orientation, joint.anchors[1]);
  state.force += multiplier * row.linear;
  state.torque += multiplier * (row.angular[1] - cross(arm, row.linear));
}

JointState start_state(const JointSpec& spec, const Scene& scene) {
  const Joint joint = joint_of(spec, scene);
  JointState state{.position = joint.start};
  std::array<Screw, 2> velocities;
  for (std::size_t end = 0; end < 2; ++end) {
    if (const BodyChoice& choice = spec.bodies[end]) {
      const BodySpec& body = scene.bodies[*choice];
      velocities[end] = {body.velocity.around(0, scene.time.step),
                         body.angular_velocity.around(0, scene.time.step)};
      state.present = state.present && body.from == 0;
    }
  }
  state.speed = coordinate_row(joint, start_poses(spec.bodies, scene), 0).rate(velocities[0], velocities[1]);
  return state;
}

JointRow length_row(const std::array<Vec3, 2>& anchors, const PosePair& poses) {
  const Span span(anchors, poses);
  return span.offset(direction(span.gap));
}

JointRow offset_row(const std::array<Vec3, 2>& anchors, const PosePair& poses, const Vec3& along) {
  return Span(anchors, poses).offset(along);
}

Spring spring_of(const SpringSpec& spec, const Scene& scene) {
  const PosePair poses = start_poses(spec.bodies, scene);
  return {{to_local(poses[0], spec.anchors[0]), to_local(poses[1], spec.anchors[1])},
          spec.rest_length,
          spec.stiffness,
          spec.damping};
}

}  // namespace scree
