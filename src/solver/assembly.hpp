#pragma once

#include "solver/block_kernels.hpp"
#include "solver/colouring.hpp"
#include "solver/detection.hpp"

namespace scree {

/// Packs contacts into a block's batches, and hands their impulses back to the tile.
template <class Real>
class Assembler {
 public:
  /// Adds the contacts as further colours. With `warm`, side 1 gets the tile's last impulses; all else is
  /// zero. New rows are added to the velocities of side 0 only.
  void append(const Tile& tile, const StepContext& context, const NewContacts& contacts,
              const Row<Real>* motions, bool warm, Block<Real>& block, Upcoming upcoming = {});

  /// Keeps the impulses of `side` in the tile's pairs, for the next warm start.
  void store_impulses(const Block<Real>& block, int side, const StepContext& context, Tile& tile);

 private:
  void open_batches(std::uint32_t idle_row, Block<Real>& block);
  void place_pairs(const Tile& tile, const NewContacts& contacts, Real impulse_scale, Block<Real>& block,
                   Upcoming upcoming);
  void set_friction(const Tile& tile, const StepContext& context, const NewContacts& contacts,
                    Block<Real>& block) const;
  void place_walls(const Tile& tile, const StepContext& context, const NewContacts& contacts,
                   Real impulse_scale, Block<Real>& block);
  void place_clones(const Tile& tile, const NewContacts& contacts, Block<Real>& block) const;
  [[nodiscard]] std::uint32_t slot_of(std::size_t contact, const NewContacts& contacts,
                                      const Block<Real>& block) const;

  PairKernels<Real> kernels_ = pair_kernels<Real>();
  BlockKernels<Real> block_kernels_ = block_kernels<Real>();
  Buffer<PaddedImpulse> by_slot_;
  Colouring colouring_;
  Buffer<Colouring::Contact> rows_;
  std::array<std::uint32_t, Colouring::most_colours> next_slots_{};
};

}  // namespace scree
