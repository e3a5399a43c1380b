#pragma once

#include <cmath>

#include "solver/stopping_test.hpp"

namespace scree {

/// Notices when a few contacts keep a solve from converging, and says what to do about it. Each `sweeps` is
/// the count so far.
class StallWatch {
 public:
  StallWatch(double tolerance, bool jointed) : tolerance_(tolerance), jointed_(jointed) {}

  /// Says that the problem is new or has grown.
  void restart(int sweeps);
  void forget_cycle() { cycles_ = false; }

  /// Returns true if the solve should pause to look for missed contacts.
  [[nodiscard]] bool observe(const SolveProgress& progress, int sweeps);

  /// For SweepRule, under Coulomb's law.
  [[nodiscard]] double friction_growth(int sweeps) const;
  [[nodiscard]] bool is_stuck(int sweeps) const;

 private:
  double tolerance_;
  bool jointed_;
  double residual_ = 0;
  double least_residual_ = HUGE_VAL;
  double shortfall_at_last_gain_ = HUGE_VAL;
  int last_gain_ = 0;
  int stalls_ = 0;  ///< Measures at which only the worst contact was not good enough.
  bool cycles_ = false;
};

}  // namespace scree
