#pragma once

#include "solver/colouring.hpp"
#include "solver/movers.hpp"
#include "solver/shape_block.hpp"

namespace scree {

/// Packs patches into batches, and hands their impulses back to the tile.
template <class Real>
class ShapeAssembler {
 public:
  /// Adds the patches that are not yet packed, as further colours. Side 1 gets their last impulses, unless
  /// the solve is a relaxing one. New rows are added to the velocities of side 0 only.
  void append(const Tile& tile, const StepContext& context, Movers& movers, Block<Real>& block);

  /// Keeps the impulses of `side` in the tile, for the next warm start.
  static void store_impulses(const Block<Real>& block, int side, const StepContext& context, Tile& tile);

 private:
  void colour(const Tile& tile, const StepContext& context, std::span<const ContactPatch> patches,
              Block<Real>& block);
  void open_batches(std::uint32_t idle_row, std::span<ContactPatch> patches, ShapeBlock<Real>& shapes);

  Colouring colouring_;
  Buffer<Colouring::Contact> rows_;
  std::vector<std::uint32_t> patches_of_body_;
};

}  // namespace scree
