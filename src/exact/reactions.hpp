#pragma once

#include "exact/impulse_problem.hpp"

namespace scree::exact {

/// The impulses of the rows, without what redundant joints, limits and motors only strain against each other.
/// Pivoting leaves all of a load to one of them.
std::vector<double> evened_impulses(const Cluster& cluster, const State& state, const ImpulseProblem& problem,
                                    const Impulses& impulses);

}  // namespace scree::exact
