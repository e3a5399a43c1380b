#pragma once

#include <optional>

#include "matrix/local_problem.hpp"
#include "scene/scene.hpp"

namespace scree::matrix {

struct FactorCost {
  double products = 0;  ///< Multiplications.
  double entries = 0;
};

/// What it takes to factor the rows of the loaded constraints.
FactorCost factor_cost(const LocalProblem& problem, std::span<const double> impulses);

/// A problem whose impulses are held near given ones, which makes it regular however redundant its contacts
/// are. With D the mobilities, it asks for r = law(r - step (u / D + weight (r - centre))).
struct AnchoredProblem {
  const LocalProblem& problem;
  FrictionLaw law;
  std::span<const double> centre;
  double weight;
  double step;  ///< Changes the way to the solution, but not the solution.

  /// The left side less the right. The velocities are W r + q.
  [[nodiscard]] std::vector<double> defect(std::span<const double> impulses,
                                           std::span<const double> velocities) const;

  /// The change of the impulses by semismooth Newton. Nothing if its system is singular.
  [[nodiscard]] std::optional<std::vector<double>> newton_step(std::span<const double> impulses,
                                                               std::span<const double> velocities) const;
};

}  // namespace scree::matrix
