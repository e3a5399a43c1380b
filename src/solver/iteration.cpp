#include "solver/iteration.hpp"

#include <cmath>

namespace scree {
namespace {

constexpr int sweeps_between_refreshes = 128;

/// Grains that touch the machine may never let it be that exact.
constexpr int most_sweeps_for_bounce = 512;

constexpr int ballasted_sweeps = 24;
constexpr int sweeps_between_ballasts = 32;
constexpr int most_ballasts = 32;

/// A typical grain gets ballast from this many mean impulses on.
constexpr double ballasted_load = 10;

/// Taking ballast off magnifies a grain's error by as much, which must stay under this many diameters a step.
constexpr double longest_throw = 0.3;

}  // namespace

Iteration::Iteration(const SolverSettings& settings, double speed_scale, bool jointed)
    : settings_(settings),
      jointed_(jointed),
      test_(settings, speed_scale),
      momentum_(settings.friction_law, settings.tolerance, jointed),
      stalls_(settings.tolerance, jointed),
      rounds_(settings),
      omega_(settings.omega) {}

void Iteration::restart(double first_momentum) {
  first_momentum_ = first_momentum;
  apgd_.restart();
  least_sweeps_ = sweeps_ + sweeps_between_measures;
  last_refreshed_ = last_ballast_ = last_round_ = sweeps_;
  stalls_.restart(sweeps_);
  momentum_.forget_residuals();
  converged_ = false;
}

void Iteration::run(BlockProblem& problem, int limit) {
  const bool accelerated = settings_.method == Method::accelerated;
  while (sweeps_ < limit && !may_stop() && has_hope()) {
    if (needs_refresh()) {
      problem.refresh();
      last_refreshed_ = sweeps_;
    }
    if (accelerated && needs_ballast(limit)) {
      sweep_with_ballast(problem);
    } else if (problem.has_heavy_body() && sweeps_ == last_measured_ &&
               rounds_.is_due(progress_, sweeps_, sweeps_ - last_round_, limit - sweeps_)) {
      sweep_a_round(problem, limit);
    }
    const int count = std::min(settings_.inner_sweeps, limit - sweeps_);
    SweepRule rule{settings_.friction_law, settings_.method, 0, omega_, settings_.lambda};
    rule.momentum = first_momentum_.value_or(accelerated ? momentum_.factor() : 0);
    rule.backward = settings_.symmetric && sweeps_ % 2 == 1;
    rule.friction_growth =
        settings_.friction_law == FrictionLaw::coulomb ? stalls_.friction_growth(sweeps_) : 1;
    rule.up = test_.up();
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
    if (!first_momentum_) {
      momentum_.count_sweep();
    }
    first_momentum_.reset();
    if (rule.measured) {
      judge(measure);
      if (stalls_.observe(progress_, sweeps_)) {
        return;
      }
    }
  }
}

bool Iteration::needs_refresh() const {
  return settings_.precision == Precision::mixed && sweeps_ - last_refreshed_ >= sweeps_between_refreshes;
}

bool Iteration::needs_ballast(int limit) const {
  return progress_.has_heavy_load && ballasts_ < most_ballasts &&
         sweeps_ - last_ballast_ >= sweeps_between_ballasts &&
         limit - sweeps_ >= ballasted_sweeps + sweeps_between_ballasts;
}

void Iteration::sweep_with_ballast(BlockProblem& problem) {
  if (!problem.set_ballast(
          {1 / (ballasted_load * progress_.mean_load),
           std::max(1.0, longest_throw * test_.speed_scale() / progress_.worst_violation)})) {
    ballasts_ = most_ballasts;
    return;
  }
  for (int age = 0; age < ballasted_sweeps; ++age) {
    problem.sweep_and_exchange({.law = settings_.friction_law, .momentum = Momentum::nesterov_factor(age)},
                               1);
  }
  problem.set_ballast({});
  ++ballasts_;
  sweeps_ += ballasted_sweeps;
  last_measured_ = sweeps_;
  momentum_ = Momentum(settings_.friction_law, settings_.tolerance, jointed_);
  stalls_.forget_cycle();
  restart(0);
}

void Iteration::sweep_a_round(BlockProblem& problem, int limit) {
  const auto [taken, spared] = rounds_.run(problem, test_, progress_, sweeps_, limit - sweeps_);
  if (taken == 0) {
    return;
  }
  sweeps_ += taken;
  last_round_ = sweeps_;
  if (needs_refresh()) {
    // No momentum follows, so this does for half the cost.
    problem.set_ballast({});
    last_refreshed_ = sweeps_;
  }
  // Ballast sweeps every block, so it waits until the solve has cost as much.
  last_ballast_ += static_cast<int>(spared);
  last_measured_ = sweeps_ - taken % sweeps_between_measures;
  momentum_ = Momentum(settings_.friction_law, settings_.tolerance, jointed_);
  stalls_.forget_cycle();
  stalls_.restart(sweeps_);
}

bool Iteration::has_hope() const {
  return !std::isnan(progress_.residual) &&
         (converged_ || !stalls_.is_stuck(sweeps_) || settings_.method != Method::accelerated);
}

void Iteration::judge(const SweepMeasure& measure) {
  last_measured_ = sweeps_;
  // Short steps change the impulses little, which must not pass for convergence.
  progress_ = test_.judge(measure, std::min(1.0, omega_ * settings_.lambda));
  converged_ = progress_.is_converged;
  if (progress_.has_rough_bounce && sweeps_ < most_sweeps_for_bounce) {
    // Momentum swings the error through zero, so one good measure says little.
    least_sweeps_ = sweeps_ + 2 * sweeps_between_measures;
  }
  momentum_.observe(progress_);
}

}  // namespace scree
