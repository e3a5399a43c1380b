#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// Parts bodies that overlap deeply by moving them, and leaves their velocities alone: pushing them apart in
/// ordinary steps would add kinetic energy. Returns the overlap that is left. Collective.
/// `last_step` is the length of the step that left the stored impulses.
Overlap relax_overlaps(WorldState& state, double last_step);

}  // namespace scree
