#pragma once

#include "solver/shape_block.hpp"
#include "solver/sweep.hpp"

namespace scree {

/// The vector code for a block's patches, which it must have. Each does for them what sweep() or its namesake
/// in BlockKernels does for spheres.
template <class Real>
struct ShapeKernels {
  void (*sweep)(Block<Real>& block, int from, int side, const SweepRule& rule, SweepMeasure& measure);
  void (*apply_impulses)(Block<Real>& block, int side);
  double (*slope)(const Block<Real>& block, int side, int velocity_side);

  /// Adds to the net impulses, which must already hold those of the spheres.
  void (*sum_impulses)(Block<Real>& block, int side, double mass_unit);
};

/// For the vector target in use.
template <class Real>
ShapeKernels<Real> shape_kernels();

}  // namespace scree
