#pragma once

#include "solver/sweep.hpp"

namespace scree {

/// Where a block's last sweep started, in case it has to be repeated.
template <class Real>
struct ApgdStart {
  Buffer<Row<Real>> velocities;
  Buffer<VectorLanes<Real>> impulses;
  Buffer<VectorLanes<Real>> point_impulses;
};

/// What sweep() does for the other methods, for spheres and shapes together. See ApgdControl.
template <class Real>
void apgd_sweep(Block<Real>& block, int from, int side, const SweepRule& rule, ApgdStart<Real>& start,
                SweepMeasure& measure);

}  // namespace scree
