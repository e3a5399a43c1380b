#include "solver/iteration.hpp"

#include <cmath>

namespace scree {
namespace {

constexpr int sweeps_between_measures = 4;
constexpr int least_sweeps_of_step = 8;
constexpr int sweeps_between_refreshes = 128;

/// Momentum is k / (k + this) after k sweeps.
constexpr double momentum_delay = 1.5;

/// Momentum starts again when the residual has risen by this over its best. Resetting on any rise is slower.
constexpr double tolerated_rise = 1.2;

// Under Coulomb's law momentum also feeds local oscillations, which raise the residual by about this part for
// each of its sweeps and die within a few plain ones. So it is dropped once dropping it should meet the
// tolerance.
constexpr double oscillation_per_sweep = 0.03;
constexpr int youngest_momentum_dropped = 12;
constexpr int age_of_full_oscillation = 40;

// Speeds that count as nothing, in diameters a step. Without them a bed at rest could never converge.
constexpr double resting_speed = 4e-4;
constexpr double resting_violation = 5e-4;

// Blocks stack into slender towers and arches. A warm start holds them as springs would, and these two make
// the springs too stiff to buckle.
constexpr double resting_speed_of_stacks = 4e-5;
constexpr int least_sweeps_of_stacks = 32;

/// The worst contact may close too fast by this part of the RMS speed.
constexpr double flowing_violation = 0.4;

/// However violent the flow, no contact may sink in by more diameters than this in a step.
constexpr double greatest_violation = 0.004;

// In hard impacts a few contacts can wedge and slip in a cycle that never ends. When only the worst contact
// keeps a solve going, friction is made to rise slowly, which breaks the cycle and leaves the solution as it
// is.
constexpr int stalls_before_restraint = 2;
constexpr double restrained_growth = 0.1;

/// Restraint slows a solve whose residual is still near the tolerance, so it lasts only once the residual has
/// been under this part of it.
constexpr double lasting_restraint = 0.6;

/// Such impacts also make new contacts, which should join before the sweeps are spent.
constexpr int stalls_between_pauses = 6;

}  // namespace

Iteration::Iteration(const SolverSettings& settings, double speed_scale)
    : settings_(settings), speed_scale_(speed_scale), omega_(settings.omega) {}

void Iteration::restart(double first_momentum) {
  first_momentum_ = first_momentum;
  apgd_.restart();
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
    rule.momentum =
        first_momentum_.value_or(accelerated ? momentum_age_ / (momentum_age_ + momentum_delay) : 0);
    rule.backward = settings_.symmetric && sweeps_ % 2 == 1;
    const bool restrained =
        settings_.friction_law == FrictionLaw::coulomb && stalls_ >= stalls_before_restraint &&
        (residual_ < settings_.tolerance || least_residual_ < lasting_restraint * settings_.tolerance);
    rule.friction_growth = restrained ? restrained_growth : 1;
    sweeps_ += count;
    rule.measured = !accelerated || sweeps_ - last_measured_ >= sweeps_between_measures || sweeps_ == limit;
    if (settings_.method == Method::apgd) {
      apgd_.steer(rule);
    }
    const SweepMeasure measure = problem.sweep_and_exchange(rule, count);
    if (settings_.method == Method::apgd && !apgd_.accept(measure)) {
      problem.reject();
      continue;
    }
    if (!accelerated && measure.descent.value() < 0) {
      problem.reject();
      omega_ /= 2;
      first_momentum_.reset();
      continue;
    }
    momentum_age_ += first_momentum_ ? 0 : 1;
    first_momentum_.reset();
    const int stalls = stalls_;
    if (rule.measured) {
      judge(measure);
    }
    if (stalls_ > stalls && stalls_ % stalls_between_pauses == 0) {
      return;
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
  least_residual_ = std::min(least_residual_, residual_);
  const double allowed_violation = std::min(flowing_violation * rms_speed + resting_violation * speed_scale_,
                                            greatest_violation * speed_scale_);
  converged_ = residual_ < settings_.tolerance && measure.worst_violation < allowed_violation;
  stalls_ += residual_ < settings_.tolerance && !converged_ ? 1 : 0;
  const double oscillation = 1 + oscillation_per_sweep * std::min(momentum_age_, age_of_full_oscillation);
  const bool nearly_there = settings_.friction_law == FrictionLaw::coulomb &&
                            momentum_age_ >= youngest_momentum_dropped && !converged_ &&
                            residual_ < oscillation * settings_.tolerance &&
                            measure.worst_violation < oscillation * allowed_violation;
  if (nearly_there || rms_residual > tolerated_rise * best_rms_residual_) {
    momentum_age_ = 0;
    best_rms_residual_ = rms_residual;
  }
  best_rms_residual_ = std::min(best_rms_residual_, rms_residual);
}

}  // namespace scree
