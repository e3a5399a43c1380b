#include "solver/iteration.hpp"

#include <cmath>

namespace scree {
namespace {

constexpr int sweeps_between_measures = 4;
constexpr int least_sweeps_of_step = 8;
constexpr int sweeps_between_refreshes = 128;

/// Momentum starts again when the residual has risen by this over its best. Resetting on any rise is slower.
constexpr double tolerated_rise = 1.2;

// Speeds that count as nothing, in diameters a step. Without them a bed at rest could never converge.
constexpr double resting_speed = 4e-4;
constexpr double resting_violation = 5e-4;

// Blocks stack into slender towers and arches. A warm start holds them as springs would, and these two make
// the springs too stiff to buckle.
constexpr double resting_speed_of_stacks = 4e-5;
constexpr int least_sweeps_of_stacks = 32;

/// The worst contact may close too fast by this part of the RMS speed.
constexpr double flowing_violation = 0.4;

}  // namespace

Iteration::Iteration(const SolverSettings& settings, double speed_scale)
    : settings_(settings), speed_scale_(speed_scale), omega_(settings.omega) {}

void Iteration::restart(double first_momentum) {
  first_momentum_ = first_momentum;
  least_sweeps_ = std::max(has_stacks_ ? least_sweeps_of_stacks : least_sweeps_of_step,
                           sweeps_ + sweeps_between_measures);
  last_refreshed_ = sweeps_;
  best_rms_residual_ = HUGE_VAL;
  converged_ = false;
}

void Iteration::run(BlockProblem& problem, int limit) {
  const bool accelerated = settings_.method == Method::accelerated;
  while (sweeps_ < limit && !(converged_ && sweeps_ >= least_sweeps_) && !std::isnan(residual_)) {
    if (settings_.precision == Precision::mixed && sweeps_ - last_refreshed_ >= sweeps_between_refreshes) {
      problem.refresh();
      last_refreshed_ = sweeps_;
    }
    const int count = std::min(settings_.inner_sweeps, limit - sweeps_);
    SweepRule rule{settings_.friction_law, settings_.method, 0, omega_, settings_.lambda};
    rule.momentum = first_momentum_.value_or(accelerated ? momentum_age_ / (momentum_age_ + 3.0) : 0);
    rule.backward = settings_.symmetric && sweeps_ % 2 == 1;
    sweeps_ += count;
    rule.measured = !accelerated || sweeps_ - last_measured_ >= sweeps_between_measures || sweeps_ == limit;
    const SweepMeasure measure = problem.sweep_and_exchange(rule, count);
    if (!accelerated && measure.descent.value() < 0) {
      problem.reject();
      omega_ /= 2;
      first_momentum_.reset();
      continue;
    }
    momentum_age_ += first_momentum_ ? 0 : 1;
    first_momentum_.reset();
    if (rule.measured) {
      judge(measure);
    }
  }
}

void Iteration::judge(const SweepMeasure& measure) {
  last_measured_ = sweeps_;
  const auto loaded = static_cast<double>(std::max<std::uint64_t>(measure.loaded, 1));
  // Short steps change the impulses little, which must not pass for convergence.
  const double step_part = std::min(1.0, omega_ * settings_.lambda);
  const double rms_residual = std::sqrt(measure.squared_residuals.value() / loaded) / step_part;
  const double rms_speed = std::sqrt(measure.squared_speeds.value() / loaded);
  residual_ =
      rms_residual / (rms_speed + (has_stacks_ ? resting_speed_of_stacks : resting_speed) * speed_scale_);
  converged_ = residual_ < settings_.tolerance &&
               measure.worst_violation < flowing_violation * rms_speed + resting_violation * speed_scale_;
  if (rms_residual > tolerated_rise * best_rms_residual_) {
    momentum_age_ = 0;
    best_rms_residual_ = rms_residual;
  }
  best_rms_residual_ = std::min(best_rms_residual_, rms_residual);
}

}  // namespace scree
