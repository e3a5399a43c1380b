#pragma once

#include <span>

#include "solver/block.hpp"
#include "solver/lag.hpp"
#include "tiles/tile.hpp"

namespace scree {

using PaddedImpulse = std::array<float, 4>;

/// The vector code that works on a block between sweeps. `side` picks one of its two iterates.
template <class Real>
struct BlockKernels {
  /// Changes the velocities by the whole of the impulses.
  void (*apply_impulses)(Block<Real>& block, int side);

  /// The sum of impulse x (relative velocity + bias): the objective's slope along the impulses of `side`, at
  /// the velocities of `velocity_side`.
  double (*slope)(const Block<Real>& block, int side, int velocity_side);

  /// Sets net_impulses to the sums of this block's impulses times `mass_unit`, for every row.
  void (*sum_impulses)(Block<Real>& block, int side, double mass_unit);

  /// Writes each pair's impulse times `mass_unit`. `by_slot` is room to work in.
  void (*store_impulses)(const Block<Real>& block, int side, Real mass_unit, Buffer<PaddedImpulse>& by_slot,
                         std::span<PairImpulse> stored);

  /// Replaces `older` by latest + momentum x (latest - older).
  void (*extrapolate)(std::span<const Row<Real>> latest, Row<Real>* older, Real momentum);

  /// The same for a lagged sweep. It leaves in `latest` what the next call needs to know of the lag.
  void (*catch_up)(std::span<Row<Real>> latest, Row<Real>* older, const Lag& lag);

  /// Leaves this tile's part of each linked body's mean velocity in its slot.
  void (*publish)(std::span<const Link<Real>> links, const Row<Real>* rows, Row<Real>* slots);

  /// Gives each linked body the sum of its holders' parts.
  void (*absorb)(std::span<const Link<Real>> links, const Row<Real>* slots, Row<Real>* rows);
};

/// For the vector target in use.
template <class Real>
BlockKernels<Real> block_kernels();

}  // namespace scree
