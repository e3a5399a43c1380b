#include "solver/momentum.hpp"

#include <algorithm>

namespace scree {
namespace {

// The factor is k / (k + delay) after k sweeps. Nesterov's 3 keeps a whole bed from overshooting.
constexpr double delay = 1.5;
constexpr double delay_of_smooth_errors = 3;

/// Momentum starts again when the residual has risen by this over its best. Resetting on any rise is slower.
constexpr double tolerated_rise = 1.2;

/// The few contacts of a pinched link make a ragged residual, but need all the momentum that they can get.
constexpr double tolerated_local_rise_with_joints = 2;

constexpr int youngest_dropped = 12;
constexpr int age_of_full_oscillation = 40;
constexpr int sweeps_to_clear_oscillation = 8;
constexpr double hope_after_failure = 3;

// At high friction the residual wanders about a level, which is lower without momentum. Each reset that has
// not gained this factor, after the first few, earns a longer spell of plain sweeps.
constexpr double real_gain = 0.8;
constexpr int free_plateaus = 4;
constexpr int plain_spell = 60;

}  // namespace

double Momentum::nesterov_factor(int age) { return age / (age + delay_of_smooth_errors); }

double Momentum::factor() const { return smooth_ ? nesterov_factor(age_) : age_ / (age_ + delay); }

void Momentum::count_sweep() {
  if (plain_sweeps_left_ > 0) {
    --plain_sweeps_left_;
  } else {
    ++age_;
  }
}

// Dropping it is worth while if clearing the oscillations should meet the tolerance. A drop that has failed
// shows how large they really are; otherwise a deep bed would lose its momentum again and again.
bool Momentum::should_drop(const SolveProgress& progress) {
  if (age_when_dropped_ > 0 && age_ >= sweeps_to_clear_oscillation) {
    const double gain = std::max(0.0, residual_when_dropped_ / progress.residual - 1);
    oscillation_per_sweep_ = std::min(oscillation_per_sweep_, hope_after_failure * gain / age_when_dropped_);
    age_when_dropped_ = 0;
  }
  const double oscillation = 1 + oscillation_per_sweep_ * std::min(age_, age_of_full_oscillation);
  return coulomb_ && age_ >= youngest_dropped && !progress.is_converged &&
         progress.residual < oscillation * tolerance_ && progress.violation < oscillation;
}

void Momentum::reset(const SolveProgress& progress) {
  age_ = 0;
  best_before_reset_ = std::min(best_before_reset_, best_since_reset_);
  best_since_reset_ = progress.rms_residual;
}

void Momentum::observe(const SolveProgress& progress) {
  smooth_ = progress.is_smooth;
  const double rise = jointed_ && progress.is_local ? tolerated_local_rise_with_joints : tolerated_rise;
  if (smooth_ && progress.goes_uphill) {
    // The whole bed has just swung through its rest, which is the best place to stop it.
    reset(progress);
  } else if (should_drop(progress)) {
    age_when_dropped_ = std::min(age_, age_of_full_oscillation);
    residual_when_dropped_ = progress.residual;
    reset(progress);
  } else if (progress.rms_residual > rise * best_since_reset_) {
    if (coulomb_ && !smooth_ && plain_sweeps_left_ == 0 &&
        best_since_reset_ > real_gain * best_before_reset_) {
      plain_sweeps_left_ = plain_spell * std::max(0, ++plateaus_ - free_plateaus);
    }
    reset(progress);
  }
  best_since_reset_ = std::min(best_since_reset_, progress.rms_residual);
}

}  // namespace scree
