#pragma once

#include "dynamics/world_state.hpp"
#include "mechanics/screw.hpp"

// The [[body]] entries with `track = true`.

namespace scree {

/// Notes the net contact force and torque of the solved step on each tracked body. Collective.
void record_contact_wrenches(WorldState& state);

/// Records the impulse of all contacts on one of Scene::bodies, if that is tracked.
void record_contact_impulse(WorldState& state, std::size_t body, const Screw& impulse);

/// Collective.
std::vector<TrackedBody> tracked_bodies(const WorldState& state);

}  // namespace scree
