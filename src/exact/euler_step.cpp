#include "exact/euler_step.hpp"

#include <algorithm>

#include "geometry/frame.hpp"

namespace scree::exact {
namespace {

constexpr int most_rounds = 100;
constexpr int most_linearisations = 12;
constexpr int most_revisions = 10;

/// The last step says nothing of an impact. If the new impulses differ by the first part, the step is solved
/// again from its own result, until they differ by the second.
constexpr double steady_impulses = 0.2;
constexpr double settled_impulses = 0.002;

/// The nonlinear iteration ends when no point moves by more than this many diameters. What it leaves of the
/// constraints is about the square. Past the second figure, the step has not converged.
constexpr double settled_change = 1e-6;
constexpr double harmless_change = 1e-3;

/// In diameters: the overlap at the end that earns a contact a row, with and without that iteration.
constexpr double exact_overlap = 1e-8;
constexpr double linear_overlap = 1e-3;

/// The gap that may stay falls by this part of what a gap has beyond the active distance. From 1 on it would
/// ring.
constexpr double gap_taper = 0.25;

double speed_between(const Cluster& cluster, const State& one, State other) {
  for (std::size_t i = 0; i < other.motions.size(); ++i) {
    other.motions[i].velocity = other.motions[i].velocity - one.motions[i].velocity;
  }
  return cluster.top_speed(other);
}

}  // namespace

EulerStep::EulerStep(const Cluster& cluster, Scheme scheme, const State& start)
    : cluster_(cluster),
      scheme_(scheme),
      start_(start),
      span_{start.time, cluster.step() - (start.time - cluster.start.time)},
      free_(kicked(cluster, start, applied_impulses(cluster, span_.from, span_.duration))),
      overlaps_(cluster.pairs.size()) {
  admit_from_start(start);
}

// Overlap may not grow, but no impulse undoes it: that would add energy.
double EulerStep::floor_for(const Constraint& constraint, double start_value) const {
  const bool holds_positions = scheme_ == Scheme::stewart_trinkle;
  if (!constraint.is_unilateral()) {
    return constraint.key.kind == Kind::bond && !holds_positions ? start_value : 0;
  }
  if (is_compliant(cluster_, constraint)) {
    return 0;
  }
  // A curved path carries a loaded contact open, step by step. To shut all of that at once would be a blow,
  // so what may stay open has no jump at the bound.
  const double closed = holds_positions ? 0 : active_distance(cluster_, constraint);
  return start_value <= closed ? start_value : std::max(0.0, closed - gap_taper * (start_value - closed));
}

void EulerStep::admit(const Constraint& constraint, double floor) {
  active_.push_back(constraint);
  originals_.push_back(constraint);
  floors_.push_back(floor);
  const ContactImpulse last =
      constraint.key.kind == Kind::contact ? last_step_of(cluster_, constraint) : ContactImpulse{};
  expectations_.push_back({last.impulse, last.held});
}

bool EulerStep::admit_from_start(const State& launched) {
  const std::size_t known = active_.size();
  for (const Constraint& constraint : nearby_constraints(cluster_, launched, span_.duration)) {
    const double gap = constraint.row.value;
    if (constraint.key.kind == Kind::contact) {
      overlaps_[constraint.key.source] = std::min(overlaps_[constraint.key.source], gap);
    }
    const double floor = floor_for(constraint, gap);
    const bool is_needed = !constraint.is_unilateral() || gap <= active_distance(cluster_, constraint) ||
                           gap + span_.duration * constraint.rate(launched) < floor;
    if (is_needed && find_key(active_, constraint.key) == nullptr) {
      admit(constraint, floor);
    }
  }
  return active_.size() > known;
}

bool EulerStep::admit_from_end(const State& launched, const State& end) {
  const std::size_t known = active_.size();
  const double allowed = scheme_ == Scheme::stewart_trinkle ? exact_overlap : linear_overlap;
  Constraints found;
  for (std::size_t pair = 0; pair < cluster_.pairs.size(); ++pair) {
    add_contacts(cluster_, end, pair, 0, 0, found);
  }
  for (Constraint& contact : found) {
    const double overlap = overlaps_[contact.key.source];
    if (contact.row.value < overlap - allowed * contact.scale && find_key(active_, contact.key) == nullptr) {
      contact.row.value -= span_.duration * contact.rate(launched);
      admit(contact, is_compliant(cluster_, contact) ? 0 : overlap);
    }
  }
  return active_.size() > known;
}

void EulerStep::linearise_at(const State& launched, const State& end) {
  active_ = followed(cluster_, originals_, start_, end);
  for (Constraint& constraint : active_) {
    constraint.row.value -= span_.duration * constraint.rate(launched);
  }
}

ImpulseProblem EulerStep::problem() const {
  const double step = span_.duration;
  ImpulseProblem problem = empty_problem(cluster_, free_);
  for (std::size_t i = 0; i < active_.size(); ++i) {
    const Constraint& constraint = active_[i];
    const std::size_t place = problem.add(constraint, free_);
    ImpulseRow& row = problem.rows[place];
    const double gap = constraint.row.value - floors_[i];
    if (is_compliant(cluster_, constraint)) {
      const ContactProperties& law = *cluster_.pairs[constraint.key.source].law;
      row.softness = 1 / (step * (step * law.stiffness + law.damping));
      // A damper does not reach across a gap.
      row.speed += gap > 0 ? gap / step : row.softness * step * law.stiffness * gap;
    } else if (constraint.is_unilateral() || constraint.key.kind == Kind::bond) {
      row.speed += gap / step;
    } else {
      shape_drive(cluster_, constraint, span_, 0, row);
    }
    if (constraint.key.kind == Kind::contact && !remembers()) {
      add_friction_polygons(cluster_, free_, place, geometry::perpendicular(originals_[i].row.linear),
                            problem);
    } else if (constraint.key.kind == Kind::contact) {
      add_remembering_friction(
          cluster_, free_, place,
          {expectations_[i].impulse, expectations_[i].held, expected_ ? &*expected_ : nullptr}, problem);
    }
  }
  return problem;
}

bool EulerStep::revise(const ImpulseProblem& problem, const Impulses& impulses, bool is_first) {
  std::vector<Expectation> found(expectations_.size());
  for (std::size_t index = 0; index < problem.rows.size(); ++index) {
    if (const ImpulseRow& row = problem.rows[index]; active_[row.owner].key.kind == Kind::contact) {
      found[row.owner].impulse += impulses.of_rows[index] * row.gradient.linear;
    }
  }
  const std::vector<bool> held = held_contacts(problem, impulses);
  double change = 0;
  double total = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i].held = held[i];
    change += norm(found[i].impulse - expectations_[i].impulse);
    total += norm(found[i].impulse);
  }
  if (change <= (is_first ? steady_impulses : settled_impulses) * total) {
    return false;
  }
  expectations_ = std::move(found);
  expected_ = kicked(cluster_, free_, impulses.on_members);
  return true;
}

std::vector<Aim> EulerStep::finish(Record& record) {
  State guess = start_;  // Its velocities lead to where the rows were linearised.
  for (Motion& motion : guess.motions) {
    motion.velocity = {};
  }
  double last_change = HUGE_VAL;
  for (int round = 1, linearisations = 0, revisions = 0;; ++round) {
    const ImpulseProblem posed = problem();
    Impulses impulses = solve(cluster_, free_, posed);
    if (remembers() && revise(posed, impulses, revisions == 0) && revisions++ < most_revisions &&
        round < most_rounds) {
      record.effort.pivots += impulses.effort.pivots;
      continue;
    }
    const State launched = kicked(cluster_, free_, impulses.on_members);
    State end = drifted(cluster_, launched, span_.duration);
    const bool grew = admit_from_start(launched) || admit_from_end(launched, end);
    const bool iterates = scheme_ == Scheme::stewart_trinkle && !active_.empty();
    const double change =
        iterates ? span_.duration * speed_between(cluster_, guess, launched) / cluster_.size : 0;
    const bool stalled =
        linearisations >= most_linearisations || (linearisations > 2 && change >= last_change);
    if (round == most_rounds || (!grew && (change <= settled_change || stalled))) {
      impulses.effort.merge({0, change > settled_change ? change : 0, !grew && change <= harmless_change});
      if (change > harmless_change && !(cluster_.links.empty() && cluster_.ties.empty())) {
        // Light links under heavy loads make the iteration diverge, and its last result is then wild.
        record.effort.merge(impulses.effort);
        return EulerStep(cluster_, Scheme::anitescu_potra, start_).finish(record);
      }
      record.add(cluster_, iterates ? end : start_, posed, impulses);
      std::vector<Aim> aims =
          iterates ? std::vector<Aim>{} : aims_of_stiff_springs(cluster_, start_, launched, span_.duration);
      record.move_to(cluster_, std::move(end));
      return aims;
    }
    record.effort.pivots += impulses.effort.pivots;
    revisions = 0;
    last_change = grew ? HUGE_VAL : change;
    // Until the set is whole, the end may lie beyond a thin wall, where normals point the wrong way.
    if (iterates && !grew) {
      linearise_at(launched, end);
      guess = launched;
      ++linearisations;
    }
  }
}

void finish_by_euler(const Cluster& cluster, Scheme scheme, Record& record) {
  const std::vector<Aim> aims = EulerStep(cluster, scheme, record.state).finish(record);
  if (cluster.settings().project_drift) {
    project_positions(cluster, aims, record);
  }
}

}  // namespace scree::exact
