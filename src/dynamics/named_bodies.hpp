#pragma once

#include "dynamics/world_state.hpp"

// The scene's [[body]] entries: when they come and go, and what is tracked of them.

namespace scree {

struct PresenceChange {
  bool appeared = false;
  bool vanished = false;
};

/// Brings in the bodies whose time has come, moving ones through `newcomers`, and removes those whose time is
/// up. Collective.
PresenceChange update_presence(WorldState& state, std::vector<Body>& newcomers);

/// Notes the net contact force and torque of the solved step on each tracked body. Collective.
void record_contact_wrenches(WorldState& state);

/// Collective.
std::vector<TrackedBody> tracked_bodies(const WorldState& state);

}  // namespace scree
