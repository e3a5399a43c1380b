#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

inline bool is_poured(const FillSpec& fill) { return fill.rate || fill.mass_rate; }

/// Whether a body of this radius could enter the fill's region, if that were empty.
bool has_room_for(const FillSpec& fill, const Lattice& lattice, double radius);

/// Throws InputError for a pour on a lattice that would wait for ever.
void require_sites_for_pours(const WorldState& state);

/// About how many bodies a fill makes in all. Throws InputError if they are past the limits, or are to be
/// placed at once and have more volume than their region.
double estimate_of_fill(const Scene& scene, const FillSpec& fill);

/// The exact number, with the same checks.
std::uint64_t count_of_fill(const Scene& scene, const FillSpec& fill);

/// The radius of a fill's body by its number, from the counter alone.
double radius_in_fill(const Scene& scene, const FillSpec& fill, std::uint64_t number);

double mass_in_fill(const Scene& scene, const FillSpec& fill, double radius);

/// Adds this rank's part of the bodies that fills owe by now to `newcomers`, and returns how many there are
/// on all ranks. Collective.
std::uint64_t pour_fills(WorldState& state, std::vector<Body>& newcomers);

}  // namespace scree
