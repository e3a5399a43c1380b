#pragma once

#include "dynamics/integration.hpp"

namespace scree {

struct ExactStep {
  Solution solution;
  Census census;
  double spring_energy = 0;
};

/// Solves and integrates a step by the scene's exact scheme. Every rank gathers all the bodies, computes the
/// same step, and writes it into its own tiles. Collective.
ExactStep move_exactly(WorldState& state);

/// Refuses more bodies than an exact scheme takes, and warns that further ranks do not help it. Collective.
void check_exact_scheme(WorldState& state);

}  // namespace scree
