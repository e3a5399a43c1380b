#pragma once

#include "solver/movers.hpp"
#include "solver/shape_block.hpp"

namespace scree {

/// The arm of rolling and spinning friction.
inline double effective_radius(const ShapePair& pair, const ContactPatch& patch) {
  return (pair.wall_id != 0 ? 0.5 : 0.25) * patch.diameter;
}

/// Writes the terms of the full law for those of a block's contacts that have none yet.
template <class Real>
void add_law_terms(const Tile& tile, const StepContext& context, Movers& movers, Block<Real>& block);

}  // namespace scree
