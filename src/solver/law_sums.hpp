#pragma once

#include "solver/block.hpp"

// What the full law adds to their namesakes in BlockKernels. The block must have a LawBlock.

namespace scree {

template <class Real>
void apply_couples(Block<Real>& block, int side);

/// The velocities of side 0 are those without any impulse, and the others those with all of `side`.
template <class Real>
double full_law_slope(const Block<Real>& block, int side, int velocity_side);

/// Adds to the net impulses.
template <class Real>
void sum_couples(Block<Real>& block, int side, double mass_unit);

}  // namespace scree
