#pragma once

#include <functional>
#include <optional>

#include "matrix/local_problem.hpp"
#include "scene/scene.hpp"

namespace scree::matrix {

/// What a step of Newton's method takes from Plan::max_sweeps.
inline constexpr int sweeps_in_newton_step = 20;

struct Plan {
  FrictionLaw law = FrictionLaw::coulomb;
  std::optional<Method> sweeps = Method::accelerated;  ///< None for Newton's method alone.
  bool newton = true;                                  ///< Whether it may finish what the sweeps begin.
  double tolerance = 1e-8;
  int max_sweeps = 100'000;
};

struct Progress {
  int sweeps = 0;
  int newton_steps = 0;
  double error = 0;
};

/// Is told of each error that is measured, and returns whether to go on.
using Observer = std::function<bool(const Progress&)>;

struct Outcome {
  std::vector<double> impulses;  ///< The best that were found,
  Progress progress;             ///< with their error.
};

/// Starts from no impulses. What it does depends on counts of work and never on time.
Outcome solve(const LocalProblem& problem, const Plan& plan, const Observer& observer);

}  // namespace scree::matrix
