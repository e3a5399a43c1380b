#pragma once

#include "solver/pair_kernels.hpp"

namespace scree {

/// Contacts of one tile that are about to join its block.
struct NewContacts {
  Buffer<std::uint32_t> pairs;  ///< Indices into Tile::pairs, in order.
  std::vector<WallContact> walls;

  [[nodiscard]] std::size_t size() const { return pairs.size() + walls.size(); }
};

/// Decides which of a tile's pairs are contacts. Its results last until it is given the next tile.
template <class Real>
class Detector {
 public:
  /// Empties the block, loads its free velocities into side 0, and keeps the pairs that could close in the
  /// step.
  void detect(const Tile& tile, const StepContext& context, Block<Real>& block);

  struct Verdict {
    Overlap overlap;  ///< At the end of the step.
    bool within_bounds = true;
  };

  /// Follows the paths that the block's net impulses give, and keeps the pairs that were wrongly left out.
  Verdict check(const Tile& tile, const StepContext& context, const Block<Real>& block, Upcoming upcoming);

  /// The overlap of the bodies as they stand. The context must be a relaxing one.
  Overlap measure(const Tile& tile, const StepContext& context);

  [[nodiscard]] const NewContacts& found() const { return found_; }
  [[nodiscard]] const Row<Real>* motions() const { return motions_.data(); }

 private:
  void select_walls(const Tile& tile, const StepContext& context);
  void check_walls(const Tile& tile, const StepContext& context, const Block<Real>& block, Overlap& overlap);

  PairKernels<Real> kernels_ = pair_kernels<Real>();
  NewContacts found_;
  Buffer<Row<Real>> motions_;
  Buffer<Real> clearances_;
  Buffer<Real> agitation_;  ///< The longest path of each body relative to a neighbour that it could reach.
};

}  // namespace scree
