#pragma once

#include "dynamics/world.hpp"
#include "io/summary.hpp"

namespace scree {

/// Combines the ranks' timings and memory. Collective over `ranks`, which need not be all of the world's.
RunCost measure_cost(World& world, const Communicator& ranks, double wall_seconds, double step_seconds);

/// Every rank's time in each phase. Collective.
std::vector<double> seconds_by_rank(World& world, const Communicator& ranks);

}  // namespace scree
