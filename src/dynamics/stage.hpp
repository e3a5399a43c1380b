#pragma once

#include "dynamics/world_state.hpp"

// What keeps a run from starting with a jolt, and a new stage of one. `earlier` is the scene that the state
// was stored with.

namespace scree {

/// Throws InputError if a formula has no finite value for the first step of a new run.
void require_first_values(const WorldState& state);

/// Throws InputError if a position motor of unlimited effort would make its joint jump. `earlier` is null for
/// a new run; otherwise the bodies must be in their tiles. Collective.
void require_motors_in_place(const WorldState& state, const Scene* earlier);

/// An exact scheme may leave joints open and motors behind, and a step of `ccp` would mend that with a jolt.
/// This does it by moving the bodies. Collective.
void take_joints_over(WorldState& state);

/// Whether some contacts are stiffer now, so that their overlap would throw the bodies apart.
bool has_hardened(const Scene& earlier, const Scene& scene);

}  // namespace scree
