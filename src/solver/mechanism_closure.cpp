#include <algorithm>

#include "solver/mechanism.hpp"

// The end of a mechanism's step. Velocities nearly always close the joints. Where they could not, as when a
// whip cracks or overlaps have been relaxed, the parts are moved there by the shortest way.

namespace scree {
namespace {

constexpr int most_moves = 100;
constexpr int most_halvings = 8;
constexpr double longest_turn = 0.5;  ///< Radians in a move.

/// A joint that stays open by this many times the tolerance, for a part of the longest reach, is at odds with
/// the others. Near a dead point, the factors cannot close it much further.
constexpr double conflict = 1000;

/// A conflict leaves bystanders slightly open too, by less than this part of the widest opening.
constexpr double share_of_blame = 0.01;

bool are_within(std::span<const double> openings, double limit) {
  return std::ranges::all_of(openings, [&](double each) { return each <= limit; });
}

}  // namespace

/// Makes the rows ask for the moves that would close the joints. Sets the opening of each joint and then of
/// each spring, in tolerances, and returns the sum of their squares.
double Mechanism::set_closing_rows(std::span<const Pose> poses, std::span<const JointState> ends,
                                   std::span<const SpringGoal> springs, std::vector<double>& openings) {
  for (SystemRow& row : system_.rows()) {
    row = {.ends = row.ends};
  }
  openings.clear();
  double sum = 0;
  const auto set_row = [&](std::size_t i, const JointRow& gradient, const std::array<double, 2>& range) {
    SystemRow& row = system_.rows()[i];
    row.gradient = gradient;
    row.law = Drive{range}.law(gradient.value, 1);
    row.slack = 0.1 * tolerance_of(gradient);
    row.start_at(0);
    const double opening =
        (gradient.value - std::clamp(gradient.value, range[0], range[1])) / tolerance_of(gradient);
    openings.back() = std::max(openings.back(), std::abs(opening));
    sum += opening * opening;
  };
  for (std::size_t joint = 0; joint < plan_.joints.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    openings.push_back(0);
    if (!is_present(tie.ends)) {
      continue;
    }
    const PosePair pair = pair_of(poses, tie.ends);
    const JointRows closing = joint_rows(tie.joint, pair);
    for (std::size_t i = 0; i < closing.count; ++i) {
      set_row(tie.first_row + i, closing.rows[i], {0, 0});
    }
    if (tie.driven) {
      const Drive& drive = drives_[joint];
      const double goal =
          states_[joint].position + step_ * drive.law(states_[joint].position, step_).risers[0].speed;
      set_row(tie.coordinate_row(), coordinate_row(tie.joint, pair, ends[joint].position),
              std::isinf(drive.most_effort) ? std::array{goal, goal} : drive.limits);
    }
  }
  for (const SpringGoal& goal : springs) {
    openings.push_back(0);
    set_row(goal.row, goal.miss(poses), {0, 0});
  }
  return sum;
}

/// How far each moving part reaches from its centre: to its surface, or to a hinge beyond that.
std::vector<double> Mechanism::reaches() const {
  std::vector<double> reaches(plan_.moving);
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    reaches[i] = parts_[i].body.radius;
  }
  for (const JointTie& tie : plan_.joints) {
    for (std::size_t end = 0; end < 2; ++end) {
      if (const std::size_t part = tie.ends[end]; part < plan_.moving && tie.joint.has_hinge()) {
        reaches[part] = std::max(reaches[part], norm(tie.joint.anchors[end]));
      }
    }
  }
  return reaches;
}

// Gauss-Newton steps. All parts count alike: by their masses, light ones would be thrown about. Returns the
// openings that are left.
std::vector<double> Mechanism::move_to_close(MechanismOutcome& outcome, std::span<const SpringGoal> springs) {
  const std::vector<double> reach = reaches();
  std::vector<Mobility> mobilities(parts_.size());
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    if (parts_[i].present) {
      mobilities[i] = {.linear = 1, .angular = all_axes(1 / (reach[i] * reach[i]))};
    }
  }
  std::vector<double> openings;
  double least = set_closing_rows(outcome.poses, outcome.joints, springs, openings);
  bool gained = std::isfinite(least);
  for (int move = 0; move < most_moves && gained && !are_within(openings, 1); ++move) {
    std::vector<Screw> moves(parts_.size());
    system_.assemble(mobilities);
    system_.solve(moves);
    double part = 1;
    for (const Screw& each : moves) {
      part = std::min(part, longest_turn / norm(each.angular));
    }
    gained = false;
    for (int halving = 0; halving < most_halvings && !gained; ++halving, part /= 2) {
      std::vector<Pose> poses = outcome.poses;
      for (std::size_t i = 0; i < plan_.moving; ++i) {
        poses[i] = moved(poses[i], part * moves[i]);
      }
      if (const double sum = set_closing_rows(poses, outcome.joints, springs, openings); sum < least) {
        least = sum;
        outcome.poses = std::move(poses);
        outcome.shifted = gained = true;
      }
    }
  }
  if (!gained) {
    set_closing_rows(outcome.poses, outcome.joints, springs, openings);
  }
  return openings;
}

// Near a pose in which a linkage lies flat, a step can end where no move gains. It then goes less far. Says
// whether that closed the joints.
bool Mechanism::retreat_to_close(MechanismOutcome& outcome, double bearable) {
  for (const double part : {0.5, 0.25, 0.0}) {
    MechanismOutcome shorter = outcome;
    std::copy_n(poses_after(velocities_, part * step_).begin(), plan_.moving, shorter.poses.begin());
    if (are_within(move_to_close(shorter, {}), bearable)) {
      outcome.poses = std::move(shorter.poses);
      outcome.shifted = true;
      return true;
    }
  }
  return false;
}

// A stiff spring would turn any stretch that the moves gave it into energy. But the joints have the last
// word.
void Mechanism::close_joints(MechanismOutcome& outcome) {
  if (const std::vector<SpringGoal> springs = goals_of_stiff_springs(); !springs.empty()) {
    move_to_close(outcome, springs);
  }
  std::vector<double> openings = move_to_close(outcome, {});
  const double bearable = conflict * std::ranges::max(reaches()) / size_;
  if (!are_within(openings, bearable) && retreat_to_close(outcome, bearable)) {
    std::ranges::fill(openings, 0);
  }
  const double widest = openings.empty() ? 0 : std::ranges::max(openings);
  for (const double opening : openings) {
    outcome.unsatisfied.push_back(opening > bearable && opening >= share_of_blame * widest);
  }
}

MechanismOutcome Mechanism::finish() {
  MechanismOutcome outcome{.poses = relaxing_ ? start_poses_ : poses_after(velocities_, step_),
                           .joints = states_,
                           .flutters = next_flutters()};
  for (std::size_t joint = 0; joint < plan_.joints.size() && !relaxing_; ++joint) {
    const JointTie& tie = plan_.joints[joint];
    JointState& state = outcome.joints[joint] = loaded_state(joint);
    if (!state.present) {
      continue;
    }
    if (tie.driven) {
      const SystemRow& row = system_.rows()[tie.coordinate_row()];
      state.speed =
          row.held ? row.law.risers[row.stair].speed : system_.speed(tie.coordinate_row(), velocities_);
      state.effort = drives_[joint].effort(state.drive, state.speed, 10 * row.slack);
    } else {
      state.speed = coordinate_row(tie.joint, pair_of(start_poses_, tie.ends), 0)
                        .rate(velocities_[tie.ends[0]], velocities_[tie.ends[1]]);
    }
    state.position += step_ * state.speed;
  }
  const std::vector<Pose> unshifted = outcome.poses;
  close_joints(outcome);
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    const Quaternion turn = outcome.poses[i].orientation * conjugate(unshifted[i].orientation);
    outcome.shifts.push_back(norm(outcome.poses[i].position - unshifted[i].position) +
                             2 * parts_[i].body.radius * norm({turn.x, turn.y, turn.z}));
  }
  for (std::size_t joint = 0; joint < plan_.joints.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    JointState& state = outcome.joints[joint];
    if (is_present(tie.ends)) {
      const PosePair poses = pair_of(outcome.poses, tie.ends);
      state.error = opening_of(joint_rows(tie.joint, poses));
      const JointRow coordinate = coordinate_row(tie.joint, poses, state.position);
      if (!tie.driven || std::abs(coordinate.value - state.position) > tolerance_of(coordinate)) {
        state.position = coordinate.value;
        state.speed = relaxing_ ? state.speed : (state.position - states_[joint].position) / step_;
      }
    }
  }
  for (const SpringTie& tie : plan_.springs) {
    if (is_present(tie.ends)) {
      outcome.spring_energy +=
          tie.spring.energy(length_row(tie.spring.anchors, pair_of(outcome.poses, tie.ends)).value);
    }
  }
  return outcome;
}

}  // namespace scree
