#pragma once

#include <span>
#include <vector>

#include "core/upcoming.hpp"
#include "solver/step_context.hpp"
#include "tiles/tile.hpp"

namespace scree {

/// The deepest overlap found.
struct Overlap {
  double length = 0;
  double relative = 0;  ///< To the contact's diameter.

  void merge(const Overlap& other) {
    length = std::max(length, other.length);
    relative = std::max(relative, other.relative);
  }
};

/// The vector code that turns bodies into rows, and pairs of motion rows into contacts.
template <class Real>
struct PairKernels {
  /// Writes each body's motion and velocity rows for the step, as they are after `net_impulses`, which may be
  /// null, as may `velocities`. Returns whether every path ends within its body's bounds.
  bool (*load_rows)(const Tile& tile, const StepContext& context, const Row<double>* net_impulses,
                    Row<Real>* motions, Row<Real>* velocities);

  /// Writes how far each pair is outside the envelope. Where a pair could close that distance, raises both
  /// bodies' `agitation` to their relative path, and returns true.
  bool (*screen)(const PairList& pairs, const Row<Real>* motions, Real* clearances, Real* agitation);

  /// Lists the pairs whose clearance is under the agitation of either body, which is null if there is none.
  void (*select)(const PairList& pairs, const Real* clearances, const Real* agitation,
                 Buffer<std::uint32_t>& kept);

  /// Sets the normals and biases of the batches from `first_batch` on.
  void (*set_geometry)(Block<Real>& block, std::size_t first_batch, const Row<Real>* motions,
                       const StepContext& context);

  /// Measures overlap at the end of the paths, and lists the pairs that sink in on the way but are not
  /// contacts.
  Overlap (*check_paths)(const PairList& pairs, const Row<Real>* motions, const std::uint32_t* slot_of_pair,
                         double most_overlap, Buffer<std::uint32_t>& missed, Upcoming upcoming);
};

/// For the vector target in use.
template <class Real>
PairKernels<Real> pair_kernels();

}  // namespace scree
