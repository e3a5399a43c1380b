#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// Parts bodies that overlap deeply by moving them, and leaves their velocities alone: pushing them apart in
/// ordinary steps would add kinetic energy. Returns the overlap that is left. Collective.
Overlap relax_overlaps(WorldState& state);

}  // namespace scree
