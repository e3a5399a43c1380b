#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// Parts bodies that overlap deeply by moving them, and leaves their velocities alone: pushing them apart in
/// ordinary steps would add kinetic energy. Returns the overlap that is left. Collective.
Overlap relax_overlaps(WorldState& state);

/// The same for any overlap that stiffer contacts would push out. `last_step` is the length of the step that
/// left the stored impulses.
Overlap relax_hardened_contacts(WorldState& state, double last_step);

/// If the overlap that is `left` is deep.
void warn_of_no_room(WorldState& state, const Overlap& left);

}  // namespace scree
