#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// How many bodies a fill makes in all. Throws InputError if they are to be placed at once and cannot fit.
std::uint64_t count_of_fill(const Scene& scene, const FillSpec& fill);

double mass_in_fill(const Scene& scene, const FillSpec& fill, double radius);

/// Adds this rank's part of the bodies that fills owe by now to `newcomers`, and returns how many there are
/// on all ranks. Collective.
std::uint64_t pour_fills(WorldState& state, std::vector<Body>& newcomers);

}  // namespace scree
