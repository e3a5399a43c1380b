#include <algorithm>

#include "geometry/frame.hpp"
#include "solver/mechanism.hpp"

// The rows of a mechanism: what they ask at the start of a step, and what they come to at its end.

namespace scree {
namespace {

/// The values of rows at the end of the step, along the directions that they had at its start. A joint's own
/// directions may spin with a wheel.
void turn_back(const JointRows& now, std::span<const SystemRow> start, std::span<double> values) {
  Vec3 gap;
  Vec3 misalignment;
  for (const JointRow& row : now.all()) {
    gap += row.value * row.linear;
    misalignment += row.is_angle() ? row.value * row.angular[1] : Vec3{};
  }
  for (std::size_t i = 0; i < now.count; ++i) {
    const JointRow& row = start[i].gradient;
    values[i] = row.is_angle() ? dot(misalignment, row.angular[1]) : dot(gap, row.linear);
  }
}

/// One of no rest length is a spring along each axis, and passes smoothly through zero.
double length_of(const Spring& spring, const PosePair& poses, const Vec3& along) {
  return (spring.rest_length == 0 ? offset_row(spring.anchors, poses, along)
                                  : length_row(spring.anchors, poses))
      .value;
}

}  // namespace

double Mechanism::tolerance_of(const JointRow& row) const {
  return (row.is_angle() ? tolerance_ / size_ : tolerance_) + 2e-15 * std::abs(row.value);
}

double Mechanism::own_mobility(const SystemRow& row) const {
  double sum = 0;
  for (std::size_t end = 0; end < 2; ++end) {
    const Mobility& mobility = mobilities_[row.ends[end]];
    sum += mobility.linear * squared_norm(row.gradient.linear) +
           dot(row.gradient.angular[end], mobility.turning(row.gradient.angular[end]));
  }
  return sum;
}

void Mechanism::set_joint_rows(std::size_t joint, const MotorGoal& goal) {
  const JointTie& tie = plan_.joints[joint];
  const JointSpec& spec = scene_->joints[tie.index];
  const JointState& state = states_[joint];
  const PosePair poses = pair_of(start_poses_, tie.ends);
  const JointRows closing = joint_rows(tie.joint, poses);
  for (std::size_t i = 0; i < closing.count; ++i) {
    SystemRow& row = system_.rows()[tie.first_row + i];
    row.gradient = closing.rows[i];
    row.law = Staircase::held_at(-row.gradient.value / step_);
    row.start_at(0);
  }
  if (!tie.driven) {
    return;
  }
  Drive& drive = drives_[joint];
  drive.limits = spec.limits.value_or(drive.limits);
  drive.friction = relaxing_ ? 0 : spec.friction;
  if (spec.motor) {
    drive.most_effort = relaxing_ ? HUGE_VAL : spec.motor->max_effort.value_or(HUGE_VAL);
    drive.motor_speed = relaxing_ ? 0 : motor_speed(*spec.motor, goal, HUGE_VAL, step_);
  }
  SystemRow& row = system_.rows()[tie.coordinate_row()];
  row.gradient = coordinate_row(tie.joint, poses, state.position);
  // Counting from the recorded position keeps what each step leaves over from adding up.
  row.gradient.value = state.position;
  row.law = drive.law(state.position, step_);
  row.start_at(relaxing_ ? 0 : step_ * state.drive);
}

void Mechanism::set_servo_speeds(std::span<const MotorGoal> goals) {
  for (std::size_t joint = 0; joint < plan_.joints.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    const std::optional<MotorSpec>& motor = scene_->joints[tie.index].motor;
    if (!motor || !motor->max_effort || !is_present(tie.ends)) {
      continue;
    }
    SystemRow& row = system_.rows()[tie.coordinate_row()];
    if (std::abs(goals[tie.index].lag) > tolerance_of(row.gradient)) {
      Drive& drive = drives_[joint];
      drive.motor_speed =
          motor_speed(*motor, goals[tie.index], system_.mobility_of(tie.coordinate_row()), step_);
      row.law = drive.law(states_[joint].position, step_);
      row.start_at(step_ * states_[joint].drive);
    }
  }
}

void Mechanism::set_cross_rows(std::size_t first_row, const std::array<Vec3, 2>& anchors, double stiffness,
                               double kept, const Vec3& flutter) {
  const RowEnds ends = system_.rows()[first_row].ends;
  const PosePair poses = pair_of(start_poses_, ends);
  const geometry::Frame frame = geometry::frame_around(length_row(anchors, poses).linear);
  const double mobility = mobilities_[ends[0]].linear + mobilities_[ends[1]].linear;
  for (std::size_t i = 0; i < 2; ++i) {
    SystemRow& row = system_.rows()[first_row + i];
    row.gradient = offset_row(anchors, poses, frame.axes[i]);
    const double rate = row.gradient.rate(start_velocities_[ends[0]], start_velocities_[ends[1]]);
    cross_law(stiffness, kept * rate - dot(flutter, frame.axes[i]), mobility, step_).apply_to(row);
  }
}

void Mechanism::set_spring_rows(const SpringTie& tie, std::span<const Pose> last_poses) {
  const Spring& spring = tie.spring;
  SystemRow& row = system_.rows()[tie.first_row];
  row.gradient = length_row(spring.anchors, pair_of(start_poses_, tie.ends));
  const double length = row.gradient.value;
  const double rate =
      (length - length_of(spring, pair_of(last_poses, tie.ends), row.gradient.linear)) / step_;
  const double mobility = own_mobility(row);
  spring_law(spring, length, rate, mobility, step_).apply_to(row);
  const double across =
      spring.stiffness *
      (spring.rest_length == 0 ? 1 : 1 - spring.rest_length / std::max(length, spring.rest_length));
  set_cross_rows(tie.first_row + 1, spring.anchors, across, 1 - stiffness_grade(across, 0, mobility, step_),
                 {});
}

void Mechanism::measure_rates(std::span<const Screw> velocities) {
  const std::span<const SystemRow> rows = system_.rows();
  const auto straight_rate = [&](std::size_t i) {
    return rows[i].gradient.rate(velocities[rows[i].ends[0]], velocities[rows[i].ends[1]]);
  };
  const auto set_end_value = [&](std::size_t i, double value) {
    rates_[i] = (value - rows[i].gradient.value) / step_;
  };
  const std::vector<Pose> poses = poses_after(velocities, step_);
  rates_.assign(rows.size(), 0);
  for (const JointTie& tie : plan_.joints) {
    if (!is_present(tie.ends)) {
      continue;
    }
    const PosePair pair = pair_of(poses, tie.ends);
    const JointRows closing = joint_rows(tie.joint, pair);
    std::array<double, 6> values{closing.rows[0].value};
    if (tie.joint.type != JointType::distance) {
      turn_back(closing, rows.subspan(tie.first_row), values);
    }
    for (std::size_t i = 0; i < closing.count; ++i) {
      set_end_value(tie.first_row + i, values[i]);
    }
    if (const std::size_t i = tie.coordinate_row(); tie.driven) {
      set_end_value(i,
                    coordinate_row(tie.joint, pair, rows[i].gradient.value + step_ * straight_rate(i)).value);
    }
    for (std::size_t i = tie.cross_row(); i < tie.end_row(); ++i) {
      rates_[i] = straight_rate(i);
    }
  }
  for (const SpringTie& tie : plan_.springs) {
    const std::size_t i = tie.first_row;
    set_end_value(i, length_of(tie.spring, pair_of(poses, tie.ends), rows[i].gradient.linear));
    rates_[i + 1] = straight_rate(i + 1);
    rates_[i + 2] = straight_rate(i + 2);
  }
}

}  // namespace scree
