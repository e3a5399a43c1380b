#pragma once

#include "solver/apgd.hpp"
#include "solver/momentum.hpp"
#include "solver/rounds.hpp"
#include "solver/stall_watch.hpp"

namespace scree {

/// Block-Jacobi with momentum and a stopping test, for one step.
class Iteration {
 public:
  /// `speed_scale` is a typical diameter over the step, and `jointed` says that the scene has joints.
  Iteration(const SolverSettings& settings, double speed_scale, bool jointed = false);

  /// To be told what it needs before the first restart.
  StoppingTest& test() { return test_; }

  /// Says that the problem is new or has grown. The next sweep takes `first_momentum` in place of its own.
  void restart(double first_momentum);

  /// Sweeps until the tolerance is met, the sweeps since construction reach `limit`, or it is time to look
  /// for missed contacts.
  void run(BlockProblem& problem, int limit);

  [[nodiscard]] int sweeps() const { return sweeps_; }
  [[nodiscard]] std::uint64_t spared_updates() const { return rounds_.spared(); }
  [[nodiscard]] double residual() const { return progress_.residual; }
  [[nodiscard]] double allowed_violation() const { return progress_.allowed.violation; }
  [[nodiscard]] bool converged() const { return converged_; }
  [[nodiscard]] bool may_stop() const {
    return converged_ && sweeps_ >= std::max(least_sweeps_, test_.least_sweeps());
  }

  /// False once the residual is not a number, or a few contacts have long kept it from falling.
  [[nodiscard]] bool has_hope() const;

 private:
  void judge(const SweepMeasure& measure);
  [[nodiscard]] bool needs_refresh() const;
  [[nodiscard]] bool needs_ballast(int limit) const;
  void sweep_with_ballast(BlockProblem& problem);
  void sweep_a_round(BlockProblem& problem, int limit);

  SolverSettings settings_;
  bool jointed_;
  StoppingTest test_;
  Momentum momentum_;
  StallWatch stalls_;
  Rounds rounds_;
  double omega_;
  ApgdControl apgd_;
  std::optional<double> first_momentum_;
  int sweeps_ = 0;
  int least_sweeps_ = 0;
  int last_measured_ = 0;
  int last_refreshed_ = 0;
  int last_ballast_ = 0;
  int ballasts_ = 0;
  int last_round_ = 0;
  SolveProgress progress_;
  bool converged_ = false;
};

}  // namespace scree
