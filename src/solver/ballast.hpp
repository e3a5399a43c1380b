#pragma once

#include "solver/block_problem.hpp"
#include "solver/step_context.hpp"
#include "tiles/tiling.hpp"

// A sweep moves a heavy body only by the mass of the grains that it rests on. So for some sweeps those grains
// carry ballast. The impulses found that way are right for the heavy body, and sweeps without ballast then
// mend the grains' own motion.

namespace scree {

/// The most that ballast may bring a grain to, in the block's units: a part of the heaviest body, or 0 if all
/// are much alike. Collective.
double most_ballast(const Tiling& tiling, const StepContext& context, const Communicator& ranks);

/// Adds the size of each contact's impulse, in the block's units, to number 3 of both its net impulse rows.
template <class Real>
void add_loads(Block<Real>& block, int side);

/// The rows must not be split yet.
template <class Real>
void add_ballast(const Tile& tile, const Ballast& ballast, Block<Real>& block, int side);

}  // namespace scree
