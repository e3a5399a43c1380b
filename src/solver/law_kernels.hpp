#pragma once

#include "solver/sweep.hpp"

namespace scree {

/// Takes the place of sweep() and ShapeKernels::sweep for a block that has a LawBlock. The method is always
/// the accelerated one.
template <class Real>
void sweep_full_law(Block<Real>& block, int from, int side, const SweepRule& rule, SweepMeasure& measure);

}  // namespace scree
