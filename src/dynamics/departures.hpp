#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// Whether a body whose last path lies within `swept` might have met a sink or left the domain.
bool may_depart(const Scene& scene, const Region& swept);

/// Whether one of the tile's home bodies has done so, or has turned non-finite.
bool has_departure(const WorldState& state, const Tile& tile);

/// Takes their homes from those bodies, counts them, and queues the recycled ones. Throws Error for a body
/// that must not leave. Collective.
void remove_departures(WorldState& state);

/// Throws InputError if a body that is about to enter lies outside the domain. Collective.
void require_inside_domain(const WorldState& state, const std::vector<Body>& newcomers);

}  // namespace scree
