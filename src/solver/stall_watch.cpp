#include "solver/stall_watch.hpp"

#include <algorithm>
#include <bit>

namespace scree {
namespace {

// In hard impacts a few contacts can wedge and slip in a cycle that never ends. When only the worst contact
// keeps a solve going, friction is made to rise slowly, which breaks the cycle and leaves the solution as it
// is.
constexpr int stalls_before_restraint = 2;
constexpr double restrained_growth = 0.1;

/// Restraint slows a solve whose residual is still near the tolerance, so it lasts only once the residual has
/// been under this part of it.
constexpr double lasting_restraint = 0.6;

/// Such impacts also make new contacts, which should join before the sweeps are spent. Each pause waits twice
/// as long as the last.
constexpr int stalls_before_pause = 6;

// A few contacts that allow no such gain for this many sweeps are taken to cycle, and then to have no
// solution.
constexpr double real_gain = 0.9;
constexpr int sweeps_of_a_cycle = 32;
constexpr int sweeps_of_despair = 400;

// At high friction such a cycle may still end by itself, and restraint may as well hinder that as help.
constexpr int sweeps_of_a_hopeless_cycle = 2500;
constexpr int sweeps_of_a_restraint = 128;

/// A pinched link gains slowly, which looks like a cycle, and restraint would slow it further. So with joints
/// it waits this long, and then takes turns of this length.
constexpr int sweeps_of_a_restraint_with_joints = 256;

}  // namespace

void StallWatch::restart(int sweeps) {
  last_gain_ = sweeps;
  shortfall_at_last_gain_ = HUGE_VAL;
}

bool StallWatch::observe(const SolveProgress& progress, int sweeps) {
  residual_ = progress.residual;
  least_residual_ = std::min(least_residual_, residual_);
  if (tolerance_ > 0) {
    if (progress.shortfall < real_gain * shortfall_at_last_gain_) {
      shortfall_at_last_gain_ = progress.shortfall;
      last_gain_ = sweeps;
    }
    cycles_ = progress.is_local && (cycles_ || sweeps - last_gain_ >= sweeps_of_a_cycle);
  }
  const bool stalled = residual_ < tolerance_ && !progress.is_converged;
  stalls_ += stalled ? 1 : 0;
  return stalled && stalls_ % stalls_before_pause == 0 &&
         std::has_single_bit(static_cast<unsigned>(stalls_ / stalls_before_pause));
}

double StallWatch::friction_growth(int sweeps) const {
  const bool stalled = stalls_ >= stalls_before_restraint &&
                       (residual_ < tolerance_ || least_residual_ < lasting_restraint * tolerance_);
  const int without_gain = sweeps - last_gain_;
  const bool in_turn = jointed_ ? without_gain / sweeps_of_a_restraint_with_joints % 2 == 1
                                : without_gain / sweeps_of_a_restraint % 2 == 0;
  return stalled || (cycles_ && in_turn) ? restrained_growth : 1;
}

bool StallWatch::is_stuck(int sweeps) const {
  const int without_gain = sweeps - last_gain_;
  return residual_ < tolerance_ ? without_gain >= sweeps_of_despair
                                : cycles_ && without_gain >= sweeps_of_a_hopeless_cycle;
}

}  // namespace scree
