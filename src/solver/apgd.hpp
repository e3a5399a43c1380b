#pragma once

#include "solver/sweep.hpp"

namespace scree {

/// Steers accelerated projected gradient descent (Mazhar, Heyn, Negrut and Tasora 2015): its step length,
/// momentum and restarts. It decides from exact sums alone, so every rank decides alike.
///
/// A sweep takes every contact at once from y, the latest iterate carried on by momentum, to the admissible
/// impulses nearest y - omega x velocities / mobilities.
class ApgdControl {
 public:
  /// A step must not fail on rounding where it is exact, as it is for a lone contact.
  static constexpr double descent_slack = 1.001;

  /// Says that the problem is new or has grown.
  void restart() { *this = ApgdControl(); }

  /// The first sweep after a restart keeps the rule's momentum, which scales the warm start.
  void steer(SweepRule& rule) const;

  /// Whether the sweep stands. If not, it is to be rejected, and the next repeats it with a shorter step.
  bool accept(const SweepMeasure& measure);

 private:
  double omega_ = 0.5;
  double theta_ = 1;
  std::optional<double> momentum_;
  double least_squared_residual_ = HUGE_VAL;
  bool repeating_ = false;
};

}  // namespace scree
