#pragma once

#include "dynamics/world_state.hpp"

// The bodies' bounds, and the sortings that new ones call for.

namespace scree {

/// Gives every body new bounds about its next free path and its drift in a further `foresight` seconds, and
/// sorts all into tiles, each of which `inspect` then sees. Collective.
void renew_tiles(WorldState& state, std::vector<Body> newcomers = {}, double foresight = 0,
                 const std::function<void(Tile&)>& inspect = {});

/// Gives new bounds to just the bodies that are about to outgrow theirs, and sorts those. The last census
/// must have seen the tiles as they are. Collective.
void renew_stale_bodies(WorldState& state, bool tiles_change_ranks);

/// Sets the bounds of bodies that are about to enter. Collective.
void bound_newcomers(const WorldState& state, std::vector<Body>& newcomers);

/// Widens the bounds that the last solve's paths have left, and sorts again. Collective.
void widen_tiles(WorldState& state, const StepContext& context);

}  // namespace scree
