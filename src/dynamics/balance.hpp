#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// Shares out the tiles that these bodies, and the fills still to come, will occupy. Collective.
void partition_for(WorldState& state, const std::vector<Body>& bodies);

/// Takes new bodies, which lie anywhere, to the ranks that own their homes. The sorting that follows then
/// writes only to neighbours. Collective.
void send_home(const WorldState& state, std::vector<Body>& newcomers);

/// Now and then, cuts the curve anew by the tiles' costs in the last solve, if that gains enough to pay for
/// the move. Returns whether it did: the tiles must then be sorted. Collective.
bool rebalance(WorldState& state);

}  // namespace scree
