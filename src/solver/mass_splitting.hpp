#pragma once

#include "solver/block.hpp"

// A body's mass is split among the tiles that touch it, and within a tile among its row and its clones.

namespace scree {

/// Gives the rows of `side`, which must have whole masses, their shares.
template <class Real>
void split_masses(Block<Real>& block, int side);

template <class Real>
void copy_to_clones(Block<Real>& block, int side);

/// Leaves the mean in each body's own row.
template <class Real>
void average_clones(Block<Real>& block, int side);

}  // namespace scree
