#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// Whether a body whose last path lies within `swept` might have met a sink or left the domain.
bool may_depart(const Scene& scene, const Region& swept);

/// Whether one of the tile's home bodies has done so, or has turned non-finite.
bool has_departure(const WorldState& state, const Tile& tile);

/// Marks the tiles that have one, and says whether any rank's does. Collective.
bool find_departures(WorldState& state);

/// The sink that the body has met in the step just taken, if any.
std::optional<std::size_t> sink_that_takes(const WorldState& state, const Body& body);

/// Takes their homes from those bodies, counts them, and queues the recycled ones. Throws Error for a body
/// that must not leave. Collective.
void remove_departures(WorldState& state);

/// Throws InputError if a body that is about to enter lies outside the domain. Collective.
void require_inside_domain(const WorldState& state, const std::vector<Body>& newcomers);

}  // namespace scree
