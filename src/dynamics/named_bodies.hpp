#pragma once

#include "dynamics/world_state.hpp"

// The scene's [[body]] entries: when they come and go.

namespace scree {

struct PresenceChange {
  bool appeared = false;
  bool vanished = false;
};

/// Brings in the bodies whose time has come, moving ones through `newcomers`, and removes those whose time is
/// up. Collective.
PresenceChange update_presence(WorldState& state, std::vector<Body>& newcomers);

/// Throws InputError if a staged run asks for a body that is already gone.
void require_no_return(const WorldState& state);

/// Also to a sink or by escaping, of which the ledger does not know. Collective.
bool has_lost_a_body(const JointSpec& joint, const WorldState& state);

/// Of a wall, or if it repeats of its image in the periodic box.
Pose drawn_pose(const Scene& scene, const Ledger& ledger, std::size_t body);

/// The centre of mass of one of Scene::bodies, where a mechanism last recorded it. Never wrapped.
Vec3 recorded_centre(const WorldState& state, std::size_t body);

}  // namespace scree
