#include "exact/trial.hpp"

#include "exact/basis.hpp"
#include "geometry/frame.hpp"

namespace scree::exact {
namespace {

/// A part of the step that is short enough to stand for a moment, and long enough for a motor's derivative.
constexpr double moment = 1e-5;

/// `before` has the velocities at the start of the span, and with `from_originals` those have its values.
ImpulseProblem problem_over(const Cluster& cluster, const Span& span, const State& state, const State& before,
                            const Constraints& constraints, const Constraints& originals,
                            bool from_originals) {
  ImpulseProblem problem = empty_problem(cluster, state);
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    const Constraint& constraint = constraints[i];
    const std::size_t place = problem.add(constraint, state);
    if (constraint.key.kind == Kind::contact) {
      add_friction_polygons(cluster, state, place, geometry::perpendicular(originals[i].row.linear), problem);
    } else {
      shape_drive(cluster, from_originals ? originals[i] : constraint, span, constraint.rate(before),
                  problem.rows[place]);
    }
  }
  return problem;
}

}  // namespace

ImpulseProblem problem_at(const Cluster& cluster, const State& state, const Constraints& constraints,
                          const Constraints& originals) {
  return problem_over(cluster, {state.time, moment * cluster.step()}, state, state, constraints, originals,
                      false);
}

Trial try_trapezoid(const Cluster& cluster, const Outset& outset, double duration) {
  const bool on_end = cluster.settings().variant == Variant::end;
  Trial trial{.span = {outset.state.time, duration, on_end ? 1 : 0.5, 0.5},
              .middle = drifted(cluster, outset.state, 0.5 * duration),
              .kicks = applied_impulses(cluster, outset.state.time, duration)};
  State constrained = kicked(cluster, trial.middle, trial.kicks, trial.span.share);
  for (std::size_t i = 0; on_end && i < cluster.members.size(); ++i) {
    // The second half of the flight changes a velocity about as the first did.
    constrained.motions[i].velocity += trial.middle.motions[i].velocity - outset.state.motions[i].velocity;
  }
  trial.problem =
      problem_over(cluster, trial.span, constrained, outset.state,
                   followed(cluster, outset.active, outset.state, trial.middle), outset.active, true);
  trial.impulses = solve(cluster, trial.middle, trial.problem);
  for (std::size_t i = 0; i < cluster.members.size(); ++i) {
    trial.kicks[i] += (1 / trial.span.share) * trial.impulses.on_members[i];
  }
  return trial;
}

State state_within(const Cluster& cluster, const Outset& outset, const Trial& trial, double elapsed) {
  const State middle =
      elapsed == trial.span.duration ? trial.middle : drifted(cluster, outset.state, 0.5 * elapsed);
  return drifted(cluster, kicked(cluster, middle, trial.kicks, elapsed / trial.span.duration), 0.5 * elapsed);
}

double rounding_speed(const Cluster& cluster, const Trial& trial) {
  return 1e-7 * (trial.problem.least_speed + cluster.applied_speed());
}

std::vector<bool> held_rows(const Cluster& cluster, const Trial& trial) {
  const ImpulseProblem& problem = trial.problem;
  const double rounding = rounding_speed(cluster, trial);
  // A load that is mere rounding says nothing of the direction of its friction.
  const double least_load = 1e-9 * largest_magnitude(trial.impulses.of_rows);
  std::vector<bool> held(problem.rows.size());
  for (std::size_t index = 0; index < held.size(); ++index) {
    const ImpulseRow& row = problem.rows[index];
    const double impulse = trial.impulses.of_rows[index];
    held[index] = problem.owners[row.owner].key.kind != Kind::spring &&
                  impulse > row.lower + (row.lower == 0 ? least_load : 0) && impulse < row.upper;
  }
  for (const Cone& cone : problem.cones) {
    const std::size_t last = cone.first + cone.count - 1;
    const double slip =
        std::max(std::abs(trial.impulses.speeds[cone.first]), std::abs(trial.impulses.speeds[last]));
    held[cone.first] = held[last] = held[cone.normal] && slip <= rounding;
  }
  return held;
}

}  // namespace scree::exact
