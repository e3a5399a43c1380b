#include "solver/stopping_test.hpp"

#include <cmath>

namespace scree {
namespace {

constexpr int least_sweeps_of_step = 8;

// Speeds that count as nothing, in diameters a step. Without them a bed at rest could never converge.
constexpr double resting_speed = 4e-4;
constexpr double resting_violation = 5e-4;

// Blocks stack into slender towers and arches. A warm start holds them as springs would, and these two make
// the springs too stiff to buckle.
constexpr double resting_speed_of_stacks = 4e-5;
constexpr int least_sweeps_of_stacks = 32;

/// Sweeps meet a jointed body as if it were free, and so converge slowly. An error that the tolerance allows
/// would let it gain energy from bounce to bounce.
constexpr int least_sweeps_of_bouncing_machines = 32;

/// Of the tolerance, times the speed of the rebound.
constexpr double error_of_rebound = 0.02;

/// The worst contact may close too fast by this part of the RMS speed.
constexpr double flowing_violation = 0.4;

/// However violent the flow, no contact may sink in by more diameters than this in a step.
constexpr double greatest_violation = 0.004;

// An error that all contacts share adds up from layer to layer, so it counts for more, and a bed is allowed
// this much of it over its whole depth.
constexpr double weight_of_strain = 10;
constexpr double resting_strain = 3e-4;

/// A solve that only the strain kept going gets this part of the allowance, or every later step would too.
constexpr double after_ringing = 0.5;

// With fewer sweeps than these, a resting bed whose contacts carry so many weights starts to sway.
constexpr int least_sweeps_of_deep_beds = 16;
constexpr double depth_of_deep_beds = 10;

// A body that puts this many mean loads on one contact sinks so slowly that the other tests miss it. Then
// each opening speed, weighted by its load, is set against these times the RMS speed and a diameter a step.
constexpr double heavy_load = 100;
constexpr double flowing_imbalance = 4;
constexpr double resting_imbalance = 2e-3;

/// The impulse that has stilled such a bed is in the next warm start, and a short solve would let it act on.
constexpr double slowest_easing = 0.85;

constexpr double smooth_part = 0.2;
constexpr double local_part = 0.03;

}  // namespace

bool Allowances::hold(const SweepMeasure& measure, double part) const {
  const auto loaded = static_cast<double>(std::max<std::uint64_t>(measure.loaded, 1));
  return measure.worst_violation <= part * violation && measure.worst_work <= part * work &&
         std::sqrt(measure.squared_residuals.value() / loaded) <= part * rms_residual &&
         std::sqrt(measure.squared_strains.value() / loaded) <= part * strain;
}

StoppingTest::StoppingTest(const SolverSettings& settings, double speed_scale)
    : tolerance_(settings.tolerance),
      coulomb_(settings.friction_law == FrictionLaw::coulomb),
      inner_sweeps_(settings.inner_sweeps),
      speed_scale_(speed_scale),
      least_sweeps_(least_sweeps_of_step * inner_sweeps_) {}

void StoppingTest::expect_stacks() {
  has_stacks_ = true;
  least_sweeps_ = least_sweeps_of_stacks * inner_sweeps_;
}

void StoppingTest::expect_machine_to_bounce(double rebound) {
  rebound_ = rebound;
  if (rebound > 0) {
    least_sweeps_ = least_sweeps_of_bouncing_machines * inner_sweeps_;
  }
}

SolveProgress StoppingTest::judge(const SweepMeasure& measure, double step_part) {
  const auto loaded = static_cast<double>(std::max<std::uint64_t>(measure.loaded, 1));
  const double squared_residuals = measure.squared_residuals.value();
  const double rms_speed = std::sqrt(measure.squared_speeds.value() / loaded);
  SolveProgress progress{.rms_residual = std::sqrt(squared_residuals / loaded) / step_part};
  const double speed = rms_speed + (has_stacks_ ? resting_speed_of_stacks : resting_speed) * speed_scale_;
  progress.residual = progress.rms_residual / speed;
  progress.allowed.rms_residual = tolerance_ * speed;
  progress.allowed.violation = std::min(flowing_violation * rms_speed + resting_violation * speed_scale_,
                                        greatest_violation * speed_scale_);
  progress.worst_violation = measure.worst_violation;
  progress.violation = measure.worst_violation / progress.allowed.violation;
  progress.is_local = measure.worst_violation * measure.worst_violation > local_part * squared_residuals;
  progress.goes_uphill = measure.uphill.value() > 0;
  progress.has_rough_bounce =
      rebound_ > 0 && measure.worst_correction > error_of_rebound * tolerance_ * rebound_;
  ++measures_;

  const double mean_root = measure.roots_of_loads.value() / loaded;
  progress.mean_load = mean_root * mean_root;
  if (measure.heaviest_load > heavy_load * progress.mean_load) {
    // Under the cone law a loaded contact that slides is meant to open.
    const double balance = flowing_imbalance * rms_speed + resting_imbalance * speed_scale_;
    const double imbalance = coulomb_ ? measure.worst_work / measure.heaviest_load / balance : 0;
    progress.allowed.work = tolerance_ * balance * measure.heaviest_load;
    progress.has_heavy_load = imbalance > tolerance_ || progress.violation > 1;
    progress.residual = std::max(progress.residual, imbalance);
  }
  if (progress.mean_load > 0 && weight_ != Vec3{}) {
    const double depth = progress.mean_load / norm(weight_);
    const double strain = std::sqrt(measure.squared_strains.value() / loaded) / step_part;
    const double allowance = (was_ringing_ ? after_ringing : 1) * resting_strain * speed_scale_ / depth;
    const double of_strain = weight_of_strain * strain / (rms_speed + allowance);
    progress.allowed.strain = tolerance_ * (rms_speed + allowance) / weight_of_strain;
    was_ringing_ |= measures_ > 1 && of_strain > tolerance_ && progress.residual < tolerance_;
    progress.residual = std::max(progress.residual, of_strain);
    progress.is_smooth = strain > smooth_part * progress.rms_residual;
    if (depth > depth_of_deep_beds && rms_speed < resting_speed * speed_scale_) {
      least_sweeps_ = std::max({least_sweeps_, least_sweeps_of_deep_beds * inner_sweeps_,
                                static_cast<int>(slowest_easing * last_sweeps_) / 4 * 4});
    }
  }
  progress.shortfall = tolerance_ > 0 ? std::max(progress.residual / tolerance_, progress.violation) : 0;
  progress.is_converged = progress.residual < tolerance_ && progress.violation < 1;
  return progress;
}

}  // namespace scree
