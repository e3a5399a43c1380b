#pragma once

#include "solver/apgd.hpp"
#include "solver/sweep.hpp"

namespace scree {

/// What the outer iteration needs of a problem that is split into blocks. Every call is collective.
class BlockProblem {
 public:
  BlockProblem() = default;
  virtual ~BlockProblem() = default;
  BlockProblem(const BlockProblem&) = delete;
  BlockProblem& operator=(const BlockProblem&) = delete;

  /// Sweeps every block `count` times and then exchanges. If the rule is measured, returns what the last
  /// sweep saw on all ranks, with the descent of all of them.
  virtual SweepMeasure sweep_and_exchange(const SweepRule& rule, int count) = 0;

  /// Goes back to the iterate before the last call.
  virtual void reject() = 0;

  /// Recomputes the velocities from the impulses, dropping the rounding error that sweeps gather.
  virtual void refresh() = 0;
};

/// Block-Jacobi with momentum and a stopping test, for one step.
class Iteration {
 public:
  /// `speed_scale` is a typical diameter over the step.
  Iteration(const SolverSettings& settings, double speed_scale);

  /// Says, before the first restart, that shaped bodies touch each other, which calls for a closer solve.
  void expect_stacks() { has_stacks_ = true; }

  /// Says that the problem is new or has grown. The next sweep takes `first_momentum` in place of its own.
  void restart(double first_momentum);

  /// Sweeps until the tolerance is met, the sweeps since construction reach `limit`, or it is time to look
  /// for missed contacts.
  void run(BlockProblem& problem, int limit);

  [[nodiscard]] int sweeps() const { return sweeps_; }
  [[nodiscard]] double residual() const { return residual_; }
  [[nodiscard]] bool converged() const { return converged_; }

 private:
  void judge(const SweepMeasure& measure);

  SolverSettings settings_;
  double speed_scale_;
  bool has_stacks_ = false;
  double omega_;
  ApgdControl apgd_;
  std::optional<double> first_momentum_;
  int sweeps_ = 0;
  int least_sweeps_ = 0;
  int last_measured_ = 0;
  int last_refreshed_ = 0;
  int momentum_age_ = 0;
  int stalls_ = 0;  ///< Measures at which only the worst contact was not good enough.
  double best_rms_residual_ = HUGE_VAL;
  double residual_ = 0;
  double least_residual_ = HUGE_VAL;
  bool converged_ = false;
};

}  // namespace scree
