#pragma once

#include "solver/pair_kernels.hpp"

namespace scree {

/// Whether the solve needs keep_soft_overlap().
bool keeps_soft_overlap(const StepContext& context);

/// Lets each compliant contact of a freshly assembled relaxing solve keep the overlap that carries its last
/// load. Returns the deepest overlap that is left to remove.
template <class Real>
Overlap keep_soft_overlap(const Tile& tile, const StepContext& context, Block<Real>& block);

}  // namespace scree
