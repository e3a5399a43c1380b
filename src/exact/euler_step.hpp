#pragma once

#include <optional>

#include "exact/projection.hpp"
#include "exact/rows.hpp"

namespace scree::exact {

/// One step of a first-order scheme: impulses at the start, then free flight at the new velocities.
class EulerStep {
 public:
  /// From `start` to the end of the cluster's step.
  EulerStep(const Cluster& cluster, Scheme scheme, const State& start);

  /// That of the constraints known so far.
  [[nodiscard]] ImpulseProblem problem() const;

  /// Solves, adds the constraints that the result violates, and for `stewart-trinkle` linearises them all
  /// where the step ends; again until nothing changes. Returns the aims of the springs that its rows leave
  /// slightly off.
  std::vector<Aim> finish(Record& record);

 private:
  [[nodiscard]] double floor_for(const Constraint& constraint, double start_value) const;
  [[nodiscard]] bool remembers() const {
    return scheme_ == Scheme::full_rank || scheme_ == Scheme::box_friction;
  }

  void admit(const Constraint& constraint, double floor);
  bool admit_from_start(const State& launched);
  bool admit_from_end(const State& launched, const State& end);
  bool revise(const ImpulseProblem& problem, const Impulses& impulses, bool is_first);
  void linearise_at(const State& launched, const State& end);

  const Cluster& cluster_;
  Scheme scheme_;
  State start_;
  Span span_;
  State free_;  ///< At the start, with what gravity and loads add to the velocities.

  std::optional<State> expected_;  ///< See Expectation.

  /// Each value is such that adding the step's change gives that at the end.
  Constraints active_;
  Constraints originals_;                  ///< The same as they were when admitted.
  std::vector<double> floors_;             ///< The least value at the end; for a bond, the value.
  std::vector<Expectation> expectations_;  ///< Without their state.
  std::vector<double> overlaps_;           ///< Each pair's least gap at the start, or zero.
};

/// Takes the record to the end of the step by a scheme of first order.
void finish_by_euler(const Cluster& cluster, Scheme scheme, Record& record);

}  // namespace scree::exact
