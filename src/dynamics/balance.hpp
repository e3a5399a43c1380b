#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// Shares out the tiles that these bodies, and the fills still to come, will occupy. Collective.
void partition_for(WorldState& state, const std::vector<Body>& bodies);

/// Takes new bodies, which lie anywhere, to the ranks that own their homes. The sorting that follows then
/// writes only to neighbours. Collective.
void send_home(const WorldState& state, std::vector<Body>& newcomers);

/// Adds up this rank's work in a step whose solves took these sweeps in all, and forecasts the next step's.
void count_work(WorldState& state, const Solution& solution, int solves);

/// Cuts the curve anew by that forecast, if that gains enough to pay for the move.
/// Returns whether it did: the tiles must then be sorted. `burden` is that of all ranks. Collective.
bool rebalance(WorldState& state, const Burden& burden, bool sorts_anyway);

}  // namespace scree
