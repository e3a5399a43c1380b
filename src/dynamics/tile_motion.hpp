#pragma once

#include "solver/step_context.hpp"
#include "tiles/bounds.hpp"

namespace scree {

/// The totals of a tile's movable home bodies, added in their order.
struct Tally {
  std::uint64_t bodies = 0;
  double twice_kinetic_energy = 0;
  double gravity_work = 0;
  BoundsWatch bounds;  ///< A copy, too, makes them stale.
  Region swept;        ///< Holds their centres' paths in the step just taken.
};

/// Moves a tile's bodies through the step, given a row of net impulses for each.
Tally move_tile(Tile& tile, const Row<double>* net_impulses, const StepContext& context);

Tally tally_tile(const Tile& tile, const Scene& scene, double typical_diameter);

}  // namespace scree
