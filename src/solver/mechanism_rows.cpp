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

bool yields(const MotorSpec& motor, const JointState& state, Restraint restraint) {
  constexpr double stalled_part = 0.99;
  return motor.max_effort && (restraint == Restraint::unlimited_motors ||
                              std::abs(state.effort) >= stalled_part * *motor.max_effort);
}

}  // namespace

double Mechanism::tolerance_of(const JointRow& row) const {
  return (row.is_angle() ? tolerance_ / size_ : tolerance_) + 2e-15 * std::abs(row.value);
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
  if (spec.motor && !(relaxing_ && yields(*spec.motor, state, restraint_))) {
    drive.most_effort = relaxing_ ? HUGE_VAL : spec.motor->max_effort.value_or(HUGE_VAL);
    drive.motor_speed = relaxing_ ? 0 : motor_speed(*spec.motor, goal, HUGE_VAL, step_);
  }
  SystemRow& row = system_.rows()[tie.coordinate_row()];
  row.gradient = coordinate_row(tie.joint, poses, state.position);
  // Counting from the recorded position keeps what each step leaves over from adding up.
  row.gradient.value = state.position;
  row.law = drive.law(state.position, step_);
  // Until friction or a motor has held the joint, springs must not count on that.
  const double strength = drive.friction + drive.most_effort;
  const bool is_untried = state.drive == 0 && std::isfinite(strength);
  row.start_at(relaxing_ ? 0 : step_ * (is_untried ? strength : state.drive));
}

Linkage Mechanism::linkage() const {
  Linkage linkage;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    linkage.parts.push_back({start_poses_[part], mobilities_[part], parts_[part].body.radius});
  }
  for (std::size_t joint = 0; joint < plan_.joints.size(); ++joint) {
    if (const JointTie& tie = plan_.joints[joint]; is_present(tie.ends)) {
      linkage.joints.push_back({&scene_->joints[tie.index], tie.joint, tie.ends, states_[joint]});
    }
  }
  for (const SpringTie& tie : plan_.springs) {
    if (is_present(tie.ends)) {
      linkage.springs.push_back({tie.spring, tie.ends});
    }
  }
  return linkage;
}

void Mechanism::set_servo_speeds(std::span<const MotorGoal> goals) {
  std::vector<std::size_t> present;
  std::vector<double> lags;
  for (std::size_t joint = 0; joint < plan_.joints.size(); ++joint) {
    if (const JointTie& tie = plan_.joints[joint]; is_present(tie.ends)) {
      const double lag = goals[tie.index].lag;
      const bool is_behind = is_servo(scene_->joints[tie.index]) &&
                             std::abs(lag) > tolerance_of(system_.rows()[tie.coordinate_row()].gradient);
      present.push_back(joint);
      lags.push_back(is_behind ? lag : 0);
    }
  }
  if (std::ranges::count(lags, 0) == std::ssize(lags)) {
    return;
  }
  const std::vector<double> mobilities = braking_mobilities(linkage(), lags, step_);
  for (std::size_t place = 0; place < present.size(); ++place) {
    const std::size_t joint = present[place];
    const JointTie& tie = plan_.joints[joint];
    if (const std::optional<MotorSpec>& motor = scene_->joints[tie.index].motor; motor && lags[place] != 0) {
      SystemRow& row = system_.rows()[tie.coordinate_row()];
      drives_[joint].motor_speed = motor_speed(*motor, goals[tie.index], mobilities[place], step_);
      row.law = drives_[joint].law(states_[joint].position, step_);
      row.start_at(step_ * states_[joint].drive);
    }
  }
}

void Mechanism::aim_cross_rows(std::size_t first_row, const std::array<Vec3, 2>& anchors) {
  const PosePair poses = pair_of(start_poses_, system_.rows()[first_row].ends);
  const geometry::Frame frame = geometry::frame_around(length_row(anchors, poses).linear);
  for (std::size_t i = 0; i < 2; ++i) {
    system_.rows()[first_row + i].gradient = offset_row(anchors, poses, frame.axes[i]);
  }
}

void Mechanism::set_cross_law(std::size_t row, double stiffness, double kept, const Vec3& flutter) {
  SystemRow& across = system_.rows()[row];
  const auto [first, second] = across.ends;
  cross_law(stiffness, kept * across.rate(start_velocities_) - dot(flutter, across.gradient.linear),
            mobilities_[first].linear + mobilities_[second].linear, step_)
      .apply_to(across);
}

void Mechanism::measure_rates(std::span<const Screw> velocities) {
  const std::span<const SystemRow> rows = system_.rows();
  const auto set_end_value = [&](std::size_t i, double value) {
    rates_[i] = (value - rows[i].gradient.value) / step_;
  };
  const std::vector<Pose> poses = poses_after(velocities, step_);
  // Rows that only calm a swing are not bent.
  rates_.resize(rows.size());
  std::ranges::transform(rows, rates_.begin(), [&](const SystemRow& row) { return row.rate(velocities); });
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
      set_end_value(i, coordinate_row(tie.joint, pair, rows[i].gradient.value + step_ * rates_[i]).value);
    }
  }
  measure_springs(poses);
}

}  // namespace scree
