#include "matrix/newton.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace scree::matrix {
namespace {

constexpr double first_weight = 1e-2;
constexpr double least_weight = 1e-12;
constexpr double greatest_weight = 1e2;
constexpr double weight_gain_on_failure = 4;

// The imbalance is an anchored problem's residual over the anchor's pull.
constexpr double solved_imbalance = 3;
constexpr double usable_imbalance = 100;

constexpr int most_whole_steps = 8;
constexpr int most_searched_steps = 16;

/// Whole steps tend to flip a few contacts to and fro. Halving one in so many breaks such cycles.
constexpr int steps_between_half_steps = 3;

constexpr int bisections = 10;
constexpr double shortest_length = 0.05;

std::vector<double> moved(std::vector<double> start, double length, const std::vector<double>& change) {
  for (std::size_t i = 0; i < start.size(); ++i) {
    start[i] += length * change[i];
  }
  return start;
}

}  // namespace

ProximalNewton::ProximalNewton(const LocalProblem& problem, FrictionLaw law, std::vector<double> impulses)
    : problem_(problem), law_(law), impulses_(std::move(impulses)) {
  move_anchor(first_weight);
}

const std::vector<double>& ProximalNewton::advance() {
  if (steps_ > 0) {
    judge();
  }
  ++steps_;
  if (const auto step = anchored(searching_).newton_step(impulses_, velocities_)) {
    const double length = searching_                               ? searched_length(*step)
                          : steps_ % steps_between_half_steps == 0 ? 0.5
                                                                   : 1;
    impulses_ = moved(std::move(impulses_), length, *step);
    velocities_ = problem_.velocities(impulses_);
  }
  return impulses_;
}

AnchoredProblem ProximalNewton::anchored(bool searching) const {
  return {problem_, law_, centre_, weight_, searching ? 1 / weight_ : 1 / (1 + weight_)};
}

// With a step of 1 / weight, W times the defect is under the cone law the gradient of a convex function, the
// augmented Lagrangian. Coulomb's law has no such function, but the same search serves it.
double ProximalNewton::searched_length(const std::vector<double>& change) const {
  const std::vector<double> response = problem_.times(change);
  const auto rises_at = [&](double length) {
    const std::vector<double> defect =
        anchored(true).defect(moved(impulses_, length, change), moved(velocities_, length, response));
    return std::inner_product(defect.begin(), defect.end(), response.begin(), 0.0) > 0;
  };
  if (!rises_at(1) || rises_at(0)) {
    return 1;
  }
  double falling = 0;
  double rising = 1;
  for (int i = 0; i < bisections; ++i) {
    const double middle = (falling + rising) / 2;
    (rises_at(middle) ? rising : falling) = middle;
  }
  return law_ == FrictionLaw::cone ? rising : std::max(rising, shortest_length);
}

double ProximalNewton::imbalance() const {
  const std::vector<double> defect = anchored(false).defect(impulses_, velocities_);
  double residual = 0;
  double pull = 0;
  for (std::size_t row = 0; row < defect.size(); ++row) {
    const double mobility =
        problem_.constraints[row / problem_.width].mobility[direction_of(row % problem_.width)];
    residual += mobility * defect[row] * defect[row];
    pull += mobility * (impulses_[row] - centre_[row]) * (impulses_[row] - centre_[row]);
  }
  return std::sqrt(residual / pull) * (1 + weight_) / weight_;
}

void ProximalNewton::judge() {
  const int most_steps = searching_ ? most_searched_steps : most_whole_steps;
  const double now = imbalance();
  if (now < solved_imbalance) {
    move_anchor(weight_ / (steps_ <= 2 ? 10 : 2 * steps_ <= most_steps ? 4 : 1.5));
    return;
  }
  if (now < fallback_imbalance_) {
    fallback_imbalance_ = now;
    fallback_ = impulses_;
  }
  if (steps_ >= most_steps) {
    impulses_ = std::move(fallback_);
    // The search always succeeds on the convex law. On Coulomb's, each way gets past what stops the other.
    searching_ = law_ == FrictionLaw::cone || !searching_;
    move_anchor(weight_ * weight_gain_on_failure);
  }
}

void ProximalNewton::move_anchor(double weight) {
  weight_ = std::clamp(weight, least_weight, greatest_weight);
  steps_ = 0;
  velocities_ = problem_.velocities(impulses_);
  centre_ = fallback_ = impulses_;
  fallback_imbalance_ = searching_ && law_ == FrictionLaw::cone ? HUGE_VAL : usable_imbalance;
}

}  // namespace scree::matrix
