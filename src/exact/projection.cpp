#include "exact/projection.hpp"

#include <algorithm>

namespace scree::exact {
namespace {

constexpr int most_passes = 3;

/// Relative to a constraint's scale.
constexpr double negligible_error = 1e-10;
constexpr double longest_move = 0.1;

/// The softness of a row that is drawn shut, over its mobility. Redundant ones then need not agree exactly.
constexpr double give = 1e-4;

/// A spring is stiff if it would swing by this many radians in a step.
constexpr double stiff_swing = 2;

double mobility(const Cluster& cluster, const State& state, const Constraint& constraint) {
  std::array<Screw, 2> changes;
  for (std::size_t end = 0; end < 2; ++end) {
    const std::size_t place = constraint.ends[end];
    changes[end] = cluster.members[place].response(state.motions[place].pose.orientation,
                                                   unit_impulse(constraint.row, end));
  }
  return constraint.row.rate(changes[0], changes[1]);
}

/// How far a curved path has carried an unlimited motor beyond its joint's limits, which have no rows.
double overrun(const Cluster& cluster, const Constraint& constraint) {
  if (constraint.key.kind != Kind::motor) {
    return 0;
  }
  const JointSpec& spec = cluster.scene->joints[cluster.links[constraint.key.source].index];
  const double value = constraint.row.value;
  return spec.limits && spec.has_unlimited_motor()
             ? value - std::clamp(value, (*spec.limits)[0], (*spec.limits)[1])
             : 0;
}

/// Its speeds are lengths and angles. It has no rows if nothing is off.
ImpulseProblem drift_problem(const Cluster& cluster, const State& state, const std::vector<Aim>& aims) {
  ImpulseProblem problem{.least_speed = 1e-4 * cluster.extent()};
  const double rounding = 1e-14 * cluster.extent();
  bool is_off = false;
  for (Constraint& constraint : nearby_constraints(cluster, state)) {
    const auto aim = std::ranges::find(aims, constraint.key, &Aim::key);
    if (const double beyond = overrun(cluster, constraint); beyond != 0) {
      constraint.row.value = beyond;
    } else if (!constraint.is_unilateral() && constraint.key.kind != Kind::bond && aim == aims.end()) {
      continue;
    }
    const double value = is_compliant(cluster, constraint)
                             ? std::max(constraint.row.value, 0.0)
                             : constraint.row.value - (aim != aims.end() ? aim->value : 0);
    const double longest = longest_move * constraint.scale;
    const double allowed = negligible_error * constraint.scale + rounding;
    if (constraint.is_unilateral() && value > longest) {
      continue;
    }
    ImpulseRow& row = problem.rows[problem.add(constraint, state)];
    row.speed = constraint.is_unilateral() ? std::max(value, -longest) : value;
    if (aim != aims.end()) {
      row.lower = -HUGE_VAL;
      row.softness = give * mobility(cluster, state, constraint);
    }
    is_off = is_off || value < -allowed || (row.is_equality() && value > allowed);
  }
  return is_off ? problem : ImpulseProblem{};
}

}  // namespace

std::vector<Aim> aims_of_stiff_springs(const Cluster& cluster, const State& start, const State& moving,
                                       double duration) {
  std::vector<Aim> aims;
  if (cluster.ties.empty()) {
    return aims;
  }
  const Constraints originals = mechanism_constraints(cluster, start);
  const Constraints rows = mechanism_constraints(cluster, moving);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (const Constraint& row = rows[i];
        row.key.kind == Kind::spring &&
        cluster.step() * std::sqrt(spring_along(cluster, row).stiffness * mobility(cluster, moving, row)) >
            stiff_swing) {
      aims.push_back({row.key, originals[i].row.value + duration * row.rate(moving)});
    }
  }
  return aims;
}

void project_positions(const Cluster& cluster, const std::vector<Aim>& aims, Record& record) {
  for (int pass = 0; pass < most_passes; ++pass) {
    State state = record.state;
    const ImpulseProblem problem = drift_problem(cluster, state, aims);
    if (problem.rows.empty()) {
      return;
    }
    const Impulses pushes = solve(cluster, state, problem);
    record.effort.pivots += pushes.effort.pivots;
    std::vector<Screw> moves;
    double part = 1;
    for (std::size_t i = 0; i < cluster.members.size(); ++i) {
      const Member& member = cluster.members[i];
      moves.push_back(member.response(state.motions[i].pose.orientation, pushes.on_members[i]));
      // A wedge with almost no way out asks for moves without limit.
      part = member.is_free() ? std::min(part, 0.5 * member.radius / member.fastest_point(moves[i])) : part;
    }
    for (std::size_t i = 0; i < cluster.members.size(); ++i) {
      if (Pose& pose = state.motions[i].pose; cluster.members[i].is_free()) {
        pose = moved(pose, part * moves[i]);
      }
    }
    record.move_to(cluster, std::move(state));
  }
}

}  // namespace scree::exact
