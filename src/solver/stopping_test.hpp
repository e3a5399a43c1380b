#pragma once

#include "solver/sweep.hpp"

namespace scree {

/// Under the accelerated method. A measured sweep costs half as much again.
inline constexpr int sweeps_between_measures = 4;

/// The speeds up to which each kind of error lets a solve end.
struct Allowances {
  double rms_residual = 0;
  double violation = 0;
  double strain = HUGE_VAL;
  double work = HUGE_VAL;  ///< A speed times an impulse.

  /// Whether some of the blocks, taken alone, are within this part of each.
  [[nodiscard]] bool hold(const SweepMeasure& measure, double part) const;
};

/// What a measured sweep says about the solve.
struct SolveProgress {
  double residual = 0;         ///< Dimensionless, to be set against the tolerance.
  double rms_residual = 0;     ///< A speed.
  double violation = 0;        ///< The worst contact's, over what is allowed.
  double shortfall = 0;        ///< The greater of that and the residual over the tolerance, if there is one.
  double mean_load = 0;        ///< The square of the mean root of the normal impulses.
  double worst_violation = 0;  ///< A speed.
  Allowances allowed;
  bool is_converged = false;
  bool has_heavy_load = false;
  bool has_rough_bounce = false;  ///< A machine's rebound is less exact than it should be.
  bool goes_uphill = false;
  bool is_smooth = false;  ///< The error is mostly that of a whole bed that sags or sways.
  bool is_local = false;   ///< The error is mostly that of a few contacts.
};

/// Judges the sweeps of one step. docs/method.md gives the rules.
class StoppingTest {
 public:
  /// `speed_scale` is a typical diameter over the step.
  StoppingTest(const SolverSettings& settings, double speed_scale);

  /// Says that shaped bodies touch each other, which calls for a closer solve.
  void expect_stacks();

  /// Gives the speed of the fastest rebound of a machine's part, or 0 if there is none.
  void expect_machine_to_bounce(double rebound);

  /// Gives the impulse of a typical body's weight, in the problem's units, so that a deep bed can be told.
  void expect_weight(const Vec3& impulse, int last_sweeps) {
    weight_ = impulse;
    last_sweeps_ = last_sweeps;
  }

  /// `step_part` is how much of its own solution each contact's update took.
  SolveProgress judge(const SweepMeasure& measure, double step_part);

  [[nodiscard]] Vec3 up() const { return direction(-weight_, {}); }
  [[nodiscard]] double speed_scale() const { return speed_scale_; }
  [[nodiscard]] int least_sweeps() const { return least_sweeps_; }

 private:
  double tolerance_;
  bool coulomb_;
  int inner_sweeps_;  ///< Errors cross from tile to tile only at an exchange, so the least sweeps count
                      ///< those.
  double speed_scale_;
  Vec3 weight_;
  int last_sweeps_ = 0;
  double rebound_ = 0;
  bool has_stacks_ = false;
  bool was_ringing_ = false;
  int measures_ = 0;
  int least_sweeps_;
};

}  // namespace scree
