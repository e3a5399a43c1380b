#pragma once

#include <cmath>

#include "solver/stopping_test.hpp"

namespace scree {

/// Chooses how far each sweep of the accelerated method carries on the last one's change.
class Momentum {
 public:
  Momentum(FrictionLaw law, double tolerance, bool jointed = false)
      : coulomb_(law == FrictionLaw::coulomb), jointed_(jointed), tolerance_(tolerance) {}

  /// For the sweep that follows `age` others.
  static double nesterov_factor(int age);

  [[nodiscard]] double factor() const;

  void count_sweep();
  void observe(const SolveProgress& progress);

  /// Says that the problem has changed, so that earlier residuals mean nothing.
  void forget_residuals() { best_since_reset_ = best_before_reset_ = HUGE_VAL; }

 private:
  [[nodiscard]] bool should_drop(const SolveProgress& progress);
  void reset(const SolveProgress& progress);

  bool coulomb_;
  bool jointed_;
  double tolerance_;
  bool smooth_ = false;
  int age_ = 0;
  double best_since_reset_ = HUGE_VAL;
  double best_before_reset_ = HUGE_VAL;
  int plateaus_ = 0;  ///< Resets that followed no real gain.
  int plain_sweeps_left_ = 0;

  /// Under Coulomb's law momentum feeds local oscillations, which raise the residual by about this part for
  /// each of its sweeps, and die within a few plain ones.
  double oscillation_per_sweep_ = 0.03;
  int age_when_dropped_ = 0;
  double residual_when_dropped_ = 0;
};

}  // namespace scree
