#pragma once

#include "solver/block_problem.hpp"
#include "solver/stopping_test.hpp"

namespace scree {

/// Shortens the solves that heavy bodies make long, by rounds of sweeps that lag and that leave quiet blocks
/// out. No round ends a solve: only the ordinary sweeps of all blocks do.
class Rounds {
 public:
  struct Taken {
    int sweeps = 0;
    double spared_sweeps = 0;  ///< What quiet blocks were spared, in sweeps of all blocks.
  };

  explicit Rounds(const SolverSettings& settings);

  /// Of the solve's sweeps, `done` are behind it, `since` came after the last round, and `room` are left.
  [[nodiscard]] bool is_due(const SolveProgress& progress, int done, int since, int room) const;

  /// Follows a measured sweep, the last of `done`. Takes one round, and more while their focus is unsolved.
  /// After any sweep of theirs, the next must have no momentum.
  Taken run(BlockProblem& problem, const StoppingTest& test, SolveProgress progress, int done, int room);

  /// The contact updates that quiet blocks were spared.
  [[nodiscard]] std::uint64_t spared() const { return spared_; }

 private:
  /// Returns the factor on the strides of a round that starts from here, or 0 if it is not to lag.
  double choose_boldness(const SolveProgress& progress);

  double tolerance_;
  double deadline_;
  int rounds_left_;
  int pause_;
  int focused_sweeps_ = 0;
  double boldness_ = 1;
  double shortfall_before_lag_ = HUGE_VAL;
  std::uint64_t spared_ = 0;
};

}  // namespace scree
