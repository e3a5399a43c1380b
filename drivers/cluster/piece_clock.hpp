#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

namespace scree {

/// Cuts a simulated rank's computing into pieces, at MPI calls that come in the same order in every run. It
/// either notes what SimGrid has charged for each piece, or charges the times that it was given.
class PieceClock {
 public:
  static PieceClock& of_this_rank();

  /// With `given`, SimGrid must not time computing itself.
  void start(std::optional<std::vector<double>> given);
  void end_piece();
  /// Returns the seconds of each piece. Throws Error if the given times did not fit the run.
  std::vector<double> stop();

  /// For each timed piece, a number for the call stack at which it ended.
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }

  /// Whether the processor's clock counts just now.
  [[nodiscard]] bool is_timing() const { return is_running_ && !is_given_; }

 private:
  std::vector<double> seconds_;
  std::vector<std::size_t> places_;
  std::map<std::vector<void*>, std::size_t> place_of_stack_;
  std::size_t ended_ = 0;
  double charged_ = 0;
  bool is_running_ = false;
  bool is_given_ = false;
};

/// All that this rank has been charged.
double computing_seconds();

}  // namespace scree
