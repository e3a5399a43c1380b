#pragma once

#include "solver/movers.hpp"
#include "solver/shape_block.hpp"

namespace scree {

/// The arm of rolling and spinning friction.
double effective_radius(const ShapePair& pair, const Tile& tile, const Scene& scene);

/// Writes the terms of the full law for those of a block's contacts that have none yet.
template <class Real>
void add_law_terms(const Tile& tile, const StepContext& context, Movers& movers, Block<Real>& block);

}  // namespace scree
