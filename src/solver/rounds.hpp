#pragma once

#include "solver/block_problem.hpp"
#include "solver/stopping_test.hpp"

namespace scree {

/// Shortens the solves that heavy bodies make long, by rounds of sweeps that lag and that leave quiet blocks
/// out. No round ends a solve: only the ordinary sweeps of all blocks do.
class Rounds {
 public:
  explicit Rounds(const SolverSettings& settings);

  /// `since` counts the ordinary sweeps since the last round, and `room` those that the solve has left.
  [[nodiscard]] bool is_due(const SolveProgress& progress, int since, int room) const;

  /// Follows a measured sweep, the last of `done`. Returns how many sweeps it took. After any, the next must
  /// have no momentum.
  int run(BlockProblem& problem, const StoppingTest& test, const SolveProgress& progress, int done, int room);

  /// The contact updates that quiet blocks were spared.
  [[nodiscard]] std::uint64_t spared() const { return spared_; }

 private:
  double tolerance_;
  int rounds_left_;
  int pause_;
  double boldness_ = 1;  ///< A factor on the strides.
  double shortfall_before_lag_ = HUGE_VAL;
  std::uint64_t spared_ = 0;
};

}  // namespace scree
