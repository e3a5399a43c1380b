#pragma once

#include "dynamics/world.hpp"
#include "matrix/problem.hpp"

namespace scree {

/// A step's contact problem in the global form. Each moving body has six rows: its velocity and its angular
/// velocity, in world axes.
struct StepMatrices {
  matrix::Problem problem;
  std::vector<BodyId> bodies;  ///< In the order of their rows, which is that of their ids.
};

/// Takes a step and returns its problem. The world must be on one rank, with plain contacts solved in double
/// precision.
StepMatrices advance_and_describe(World& world);

}  // namespace scree
