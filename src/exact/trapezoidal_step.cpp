#include "exact/trapezoidal_step.hpp"

#include <algorithm>
#include <utility>

#include "exact/euler_step.hpp"
#include "exact/events.hpp"
#include "exact/projection.hpp"

namespace scree::exact {
namespace {

/// Parts of the step.
constexpr double usual_min_step = 1e-3;
constexpr double negligible_time = 1e-9;

/// Parts of what gravity and loads add to a speed in a step.
constexpr double resting_part = 0.01;

/// A step may be cut this often, and this often again for each member; so many cuts in a row may be shorter
/// than lcp.min_step, and one more for each member.
constexpr std::size_t usual_cuts = 100;
constexpr std::size_t cuts_per_member = 20;
constexpr std::size_t short_cuts = 12;

Outset outset_at(const Cluster& cluster, const State& state) {
  Outset outset{state, nearby_constraints(cluster, state)};
  const double speed = cluster.top_speed(state);
  const double turn = cluster.step() * speed / cluster.size;
  // The two published variants leave an error in the speeds of curved constraints.
  const Variant variant = cluster.settings().variant;
  const double error = variant == Variant::projected ? 1e-9
                       : variant == Variant::end     ? std::min(0.03, turn)
                                                     : std::min(1e-3, turn * turn);
  outset.resting_speed =
      resting_part * cluster.applied_speed() + error * speed + 1e-10 * cluster.size / cluster.step();
  outset.drift = std::min(1e-3, turn * turn * turn);
  return outset;
}

void choose_active(const Cluster& cluster, Outset& outset) {
  for (const Constraint& constraint : outset.nearby) {
    if (!constraint.is_unilateral() ||
        (constraint.row.value <= outset.resting_gap(cluster, constraint) &&
         std::abs(constraint.rate(outset.state)) <= outset.resting_rate(cluster, constraint))) {
      outset.active.push_back(constraint);
    }
  }
}

/// What takes part in an impact. Springs, brakes and motors of bounded effort give no impulse in no time.
ImpulseProblem impact_problem(const Cluster& cluster, const Outset& outset, const State& state) {
  Constraints closed = outset.nearby;
  std::erase_if(closed, [&](const Constraint& constraint) {
    const bool rests = std::abs(constraint.rate(outset.state)) <= outset.resting_rate(cluster, constraint);
    const double reach =
        rests ? outset.resting_gap(cluster, constraint) : active_distance(cluster, constraint);
    return constraint.key.kind == Kind::spring ||
           (constraint.is_unilateral() && constraint.row.value > reach);
  });
  ImpulseProblem problem = problem_at(cluster, state, closed, closed);
  for (ImpulseRow& row : problem.rows) {
    if (std::isfinite(row.upper)) {
      row.switch_off();
    }
  }
  return problem;
}

/// Poisson's law: compression until nothing closes, and then a part of each normal impulse again. Velocities
/// that do not fit the joints are mended the same way.
void resolve_impacts(const Cluster& cluster, Outset& outset, Record& record) {
  // The published variants live with the errors that they make, and mend only those of the scene.
  const bool mends_joints = cluster.settings().variant == Variant::projected || outset.state.time == 0;
  const ImpulseProblem compression = impact_problem(cluster, outset, outset.state);
  bool is_needed = false;
  double fastest = 0;
  for (std::size_t index = 0; index < compression.rows.size(); ++index) {
    const ImpulseRow& row = compression.rows[index];
    const Constraint& owner = compression.owners[row.owner];
    const double slight = outset.resting_rate(cluster, owner);
    if (owner.is_unilateral() && !row.is_equality()) {
      is_needed = is_needed || row.speed < -slight;
      fastest = owner.key.kind == Kind::contact ? std::max(fastest, -row.speed) : fastest;
    } else if (!owner.is_unilateral() && row.is_equality() && mends_joints) {
      is_needed = is_needed || std::abs(row.speed) > 1e-3 * slight;
    }
  }
  if (!is_needed) {
    return;
  }
  const Impulses pressed = solve(cluster, outset.state, compression);
  record.add(cluster, outset.state, compression, pressed);
  State state = kicked(cluster, outset.state, pressed.on_members);

  ImpulseProblem decompression = impact_problem(cluster, outset, state);
  bool bounces = false;
  const double threshold = cluster.scene->solver.restitution_threshold.value_or(outset.resting_speed);
  for (std::size_t index = 0; fastest > threshold && index < decompression.rows.size(); ++index) {
    ImpulseRow& row = decompression.rows[index];
    const Key& key = decompression.owners[row.owner].key;
    if (key.kind == Kind::contact && !row.is_equality()) {
      row.lower = cluster.pairs[key.source].law->restitution * pressed.of_rows[index];
      bounces = bounces || row.lower > 0;
    }
  }
  if (bounces) {
    const Impulses released = solve(cluster, state, decompression);
    record.add(cluster, state, decompression, released);
    state = kicked(cluster, state, released.on_members);
  }
  outset.state = state;
  record.move_to(cluster, std::move(state));
}

/// Switches off each contact or limit that has lifted off, as at a crest, and returns whether there was one.
/// Holding it would take back so much of the trapezoid's push, along another normal, that the sum could pull.
bool release_lifted(const Trial& trial, double part, const Impulses& holding, ImpulseProblem& problem) {
  constexpr double most_taken_back = 0.5;
  std::vector<bool> has_lifted(problem.owners.size());
  for (std::size_t index = 0; index < problem.rows.size(); ++index) {
    const std::size_t owner = problem.rows[index].owner;
    if (problem.owners[owner].is_unilateral() && trial.problem.rows[index].lower == 0 &&
        holding.of_rows[index] < -most_taken_back * part * std::max(0.0, trial.impulses.of_rows[index])) {
      has_lifted[owner] = true;
    }
  }
  for (ImpulseRow& row : problem.rows) {
    if (has_lifted[row.owner]) {
      row.switch_off();
    }
  }
  return std::ranges::count(has_lifted, true) > 0;
}

/// A trapezoid holds only the mean speed of a row at zero, which lets the speed itself swing from step to
/// step.
void project_velocities(const Cluster& cluster, const Outset& outset, const Trial& trial, double part,
                        std::vector<bool> held, Record& record) {
  if (std::ranges::count(held, true) == 0) {
    return;
  }
  ImpulseProblem problem = problem_at(
      cluster, record.state, followed(cluster, outset.active, outset.state, record.state), outset.active);
  // The normal impulses here add up to O(h) over a run, so a contact that slides must have their friction
  // too.
  for (const Cone& cone : std::exchange(problem.cones, {})) {
    for (std::size_t row = cone.first; row < cone.first + cone.count; ++row) {
      if (held[cone.normal] && !held[row]) {
        held[row] = true;
        problem.followers.push_back(
            {row, cone.normal, trial.impulses.of_rows[row] / trial.impulses.of_rows[cone.normal]});
      }
    }
  }
  for (std::size_t index = 0; index < held.size(); ++index) {
    ImpulseRow& row = problem.rows[index];
    const Kind kind = problem.owners[row.owner].key.kind;
    if (!held[index]) {
      row.switch_off();
    } else if (kind == Kind::motor || kind == Kind::brake) {
      // It has only the strength that the trapezoid has left over.
      row.lower = part * (trial.problem.rows[index].lower - trial.impulses.of_rows[index]);
      row.upper = part * (trial.problem.rows[index].upper - trial.impulses.of_rows[index]);
    } else {
      row.lower = -HUGE_VAL;
      row.upper = HUGE_VAL;
    }
  }
  Impulses impulses = solve(cluster, record.state, problem);
  while (release_lifted(trial, part, impulses, problem)) {
    record.effort.pivots += impulses.effort.pivots;
    impulses = solve(cluster, record.state, problem);
  }
  record.add(cluster, record.state, problem, impulses);
  record.move_to(cluster, kicked(cluster, record.state, impulses.on_members));
}

void accept(const Cluster& cluster, const Outset& outset, const Trial& trial, double elapsed,
            Record& record) {
  const double part = elapsed / (trial.span.share * trial.span.duration);
  record.add(cluster, trial.middle, trial.problem, trial.impulses, part);
  record.move_to(cluster, state_within(cluster, outset, trial, elapsed));
  const std::vector<bool> held = held_rows(cluster, trial);
  if (cluster.settings().project_drift) {
    std::vector<Aim> aims = aims_of_stiff_springs(cluster, outset.state,
                                                  kicked(cluster, trial.middle, trial.kicks, 0.5), elapsed);
    for (std::size_t index = 0; index < held.size(); ++index) {
      if (const ImpulseRow& row = trial.problem.rows[index]; held[index] && row.lower == 0) {
        aims.push_back({trial.problem.owners[row.owner].key, 0});
      }
    }
    project_positions(cluster, aims, record);
  }
  if (cluster.settings().variant == Variant::projected) {
    project_velocities(cluster, outset, trial, part, held, record);
  }
}

}  // namespace

void finish_by_trapezoids(const Cluster& cluster, Record& record) {
  const double min_step = cluster.settings().min_step.value_or(usual_min_step * cluster.step());
  const std::size_t members = cluster.members.size();
  std::size_t short_in_a_row = 0;
  bool seeks_release = true;
  double left = cluster.step();
  for (std::size_t cuts = 0; left > negligible_time * cluster.step(); ++cuts) {
    Outset outset = outset_at(cluster, record.state);
    resolve_impacts(cluster, outset, record);
    if (!record.effort.converged || short_in_a_row > short_cuts + members ||
        cuts > usual_cuts + cuts_per_member * members) {
      // Events are piling up, or have no solution. A scheme that needs none takes the rest of the step.
      finish_by_euler(cluster, Scheme::anitescu_potra, record);
      record.effort.converged = false;
      return;
    }
    choose_active(cluster, outset);
    Trial trial = try_trapezoid(cluster, outset, left);
    std::optional<double> transition = first_stop(cluster, outset, trial);
    if (!transition && seeks_release) {
      transition = first_release(cluster, outset, trial);
      seeks_release = !transition;
    }
    if (transition && *transition < left) {
      trial = try_trapezoid(cluster, outset, *transition);
    }
    const double elapsed = first_collision(cluster, outset, trial).value_or(trial.span.duration);
    accept(cluster, outset, trial, elapsed, record);
    left -= elapsed;
    short_in_a_row = elapsed < min_step ? short_in_a_row + 1 : 0;
  }
}

}  // namespace scree::exact
