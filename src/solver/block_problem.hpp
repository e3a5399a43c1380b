#pragma once

#include <functional>
#include <optional>

#include "solver/sweep.hpp"

namespace scree {

/// How bodies are weighed down by their loads; see ballast.hpp. Masses are in the problem's units.
struct Ballast {
  double mass_per_load = 0;
  double most_factor = 1;
  double most_mass = HUGE_VAL;
};

/// The blocks that a focus leaves out, on all ranks.
struct QuietBlocks {
  SweepMeasure measure;  ///< From their last sweep.
  std::uint64_t contacts = 0;
  std::uint64_t all_contacts = 0;  ///< With those of the other blocks.

  [[nodiscard]] double share() const {
    return static_cast<double>(contacts) / static_cast<double>(all_contacts);
  }

  void merge(const QuietBlocks& other) {
    measure.merge(other.measure);
    contacts += other.contacts;
    all_contacts += other.all_contacts;
  }
};

/// What the outer iteration needs of a problem that is split into blocks. Every call is collective.
class BlockProblem {
 public:
  BlockProblem() = default;
  virtual ~BlockProblem() = default;
  BlockProblem(const BlockProblem&) = delete;
  BlockProblem& operator=(const BlockProblem&) = delete;

  /// Sweeps every block `count` times and then exchanges. If the rule is measured, returns what the first
  /// sweep saw on all ranks, with the descent of all of them.
  virtual SweepMeasure sweep_and_exchange(const SweepRule& rule, int count) = 0;

  /// Goes back to the iterate before the last call.
  virtual void reject() = 0;

  /// Recomputes the velocities from the impulses, dropping the rounding error that sweeps gather.
  virtual void refresh() = 0;

  /// Recomputes the latest velocities, and weighs bodies down until the next call. The next sweep must have
  /// no momentum. Returns false, having done nothing, if no body is heavy enough to call for that.
  virtual bool set_ballast(Ballast /*ballast*/) { return false; }

  /// Only such a problem takes a focus, or sweeps that lag.
  [[nodiscard]] virtual bool has_heavy_body() const { return false; }

  /// Follows a measured sweep, and leaves the blocks that were last found quiet out of the next ones. Does
  /// nothing if they are too few. Only an even number of sweeps may come before end_focus(), and the first
  /// sweep after either call must have no momentum.
  virtual std::optional<QuietBlocks> focus(const std::function<bool(const SweepMeasure&)>& /*is_quiet*/) {
    return {};
  }

  /// Takes the number of sweeps since focus().
  virtual void end_focus(int /*sweeps*/) {}
};

}  // namespace scree
