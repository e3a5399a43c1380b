#pragma once

#include "solver/shape_assembly.hpp"
#include "solver/shape_detection.hpp"

namespace scree {

/// Detection and assembly for a tile's shape pairs. Each call follows its namesake for the tile's spheres,
/// and returns at once if there are no such pairs.
template <class Real>
class ShapeStage {
 public:
  void detect(const Tile& tile, const StepContext& context, Block<Real>& block) {
    if (tile.shape_pairs.empty()) {
      block.shapes.reset();
      return;
    }
    if (!block.shapes) {
      block.shapes = std::make_shared<ShapeBlock<Real>>();
    }
    block.shapes->clear_batches();
    load_shaped_rows(tile, context, nullptr, block.velocities[0].data());
    movers_.load(tile, context, nullptr);
    detector_.detect(tile, movers_, block.shapes->contacts);
  }

  /// Returns how many points it has added.
  std::size_t check(const Tile& tile, const StepContext& context, Block<Real>& block, Overlap& overlap) {
    if (!block.shapes) {
      return 0;
    }
    ShapeContacts& contacts = block.shapes->contacts;
    const std::size_t known = contacts.points.size();
    movers_.load(tile, context, block.net_impulses.data());
    overlap.merge(detector_.check(tile, movers_, contacts));
    return contacts.points.size() - known;
  }

  /// Packs what the last of those two calls has found.
  void append(const Tile& tile, const StepContext& context, Block<Real>& block) {
    if (block.shapes) {
      assembler_.append(tile, context, movers_, block);
    }
  }

  Overlap measure(const Tile& tile, const StepContext& context) {
    if (tile.shape_pairs.empty()) {
      return {};
    }
    movers_.load(tile, context, nullptr);
    return detector_.measure(tile, movers_);
  }

 private:
  Movers movers_;
  ShapeDetector detector_;
  ShapeAssembler<Real> assembler_;
};

}  // namespace scree
