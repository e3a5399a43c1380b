#include "solver/apgd.hpp"

#include <cmath>

namespace scree {
namespace {

constexpr double step_growth = 1 / 0.9;

/// Coulomb's law has no objective, and can oscillate without ever moving uphill.
constexpr double tolerated_rise_of_squares = 100;

}  // namespace

void ApgdControl::steer(SweepRule& rule) const {
  rule.omega = omega_;
  rule.momentum = momentum_.value_or(rule.momentum);
  rule.repeated = repeating_;
}

bool ApgdControl::accept(const SweepMeasure& measure) {
  repeating_ = measure.descent.value() < 0;
  if (repeating_) {
    omega_ /= 2;
    return false;
  }
  omega_ = std::min(1.0, step_growth * omega_);
  const double squared_residual = measure.squared_residuals.value();
  if (measure.uphill.value() > 0 || squared_residual > tolerated_rise_of_squares * least_squared_residual_) {
    theta_ = 1;
    least_squared_residual_ = squared_residual;
  }
  least_squared_residual_ = std::min(least_squared_residual_, squared_residual);
  const double next_theta = theta_ * (std::sqrt(theta_ * theta_ + 4) - theta_) / 2;
  momentum_ = theta_ * (1 - theta_) / (theta_ * theta_ + next_theta);
  theta_ = next_theta;
  return true;
}

}  // namespace scree
