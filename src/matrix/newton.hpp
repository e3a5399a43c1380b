#pragma once

#include "matrix/newton_step.hpp"

namespace scree::matrix {

/// The proximal point method: it solves a series of anchored problems by semismooth Newton, each anchored at
/// the solution of the last, and weakens the anchor as fast as they stay easy.
class ProximalNewton {
 public:
  ProximalNewton(const LocalProblem& problem, FrictionLaw law, std::vector<double> impulses);

  /// Takes one step, at the cost of one factorisation, and returns where it led.
  const std::vector<double>& advance();

 private:
  [[nodiscard]] AnchoredProblem anchored(bool searching) const;
  [[nodiscard]] double searched_length(const std::vector<double>& change) const;
  [[nodiscard]] double imbalance() const;
  void judge();
  void move_anchor(double weight);

  const LocalProblem& problem_;
  FrictionLaw law_;
  bool searching_ = false;  ///< Whether steps are shortened by a line search.
  double weight_;
  int steps_ = 0;  ///< Since the anchor last moved.
  std::vector<double> impulses_;
  std::vector<double> velocities_;
  std::vector<double> centre_;
  std::vector<double> fallback_;  ///< Where to anchor next if this problem is given up.
  double fallback_imbalance_;
};

}  // namespace scree::matrix
