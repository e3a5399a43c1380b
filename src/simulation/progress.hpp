#pragma once

#include "dynamics/world.hpp"
#include "io/summary.hpp"
#include "simulation/console.hpp"
#include "simulation/stopwatch.hpp"

namespace scree {

/// Tells the user how a run is going. Not collective.
class Progress {
 public:
  /// Prints the opening line and the world's warnings.
  Progress(const World& world, Console& console);

  void after_step();
  void close(const Summary& summary, const std::filesystem::path& folder);

 private:
  void show_new_warnings();
  [[nodiscard]] std::string status_line();
  [[nodiscard]] double in_diameters(double length) const;

  const World& world_;
  Console& console_;
  Stopwatch since_shown_;
  std::size_t warnings_shown_ = 0;
  double time_shown_;
  double seconds_per_time_ = 0;  ///< Wall seconds for a unit of simulated time, lately.
  // Whether a step of this run has ended unconverged: short of solver.max_sweeps, or at it.
  bool has_given_up_ = false;
  bool has_run_out_ = false;
};

}  // namespace scree
