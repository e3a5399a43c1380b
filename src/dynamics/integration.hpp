#pragma once

#include "core/exact_sum.hpp"
#include "dynamics/world_state.hpp"
#include "tiles/bounds.hpp"

namespace scree {

/// Totals over the moving bodies of all ranks.
struct Census {
  std::uint64_t bodies = 0;
  ExactSum kinetic_energy;
  ExactSum potential_energy;
  BoundsWatch bounds;
  std::uint64_t bodies_of_stale_tiles = 0;
  Burden burden;               ///< Rides along, which spares balancing a reduction of its own.
  bool any_departure = false;  ///< Some body has met a sink, left the domain or turned non-finite.

  void merge(const Census& other);
};

/// Moves the bodies and walls through the solved step. Every holder moves its own copy, to the same bits.
/// Collective.
Census integrate(WorldState& state, const StepContext& context);

/// Adds a tile's bodies as they stand to this rank's part of a census, and notes in it whether any is stale.
void count_in(Census& census, Tile& tile, const WorldState& state);

/// The totals of the bodies as they stand. Collective.
Census take_census(WorldState& state);

}  // namespace scree
