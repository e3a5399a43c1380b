#pragma once

#include "geometry/contact.hpp"
#include "solver/movers.hpp"
#include "solver/pair_kernels.hpp"
#include "solver/shape_block.hpp"
#include "solver/shape_screen.hpp"

namespace scree {

bool joins_shaped_bodies(const Tile& tile, const ShapeContacts& contacts);

/// Finds the patches of a tile's shape pairs. The movers must have been loaded for that tile.
class ShapeDetector {
 public:
  /// Lists the points that could close in the step, with their last impulses.
  void detect(const Tile& tile, Movers& movers, ShapeContacts& contacts);

  /// Follows the solved motion, turning included, and adds patches where it sinks in further than the known
  /// points foretell. Returns the overlap at the end of the step.
  Overlap check(const Tile& tile, Movers& movers, ShapeContacts& contacts);

  /// The overlap of the bodies as they stand.
  Overlap measure(const Tile& tile, Movers& movers);

 private:
  /// Leaves the contacts at a fraction of the step in `found_`, and returns their deepest overlap.
  double search(const Sides& sides, double fraction, double margin, const Approach& approach,
                const NearestCorners& guess = {});
  void add_patches(std::uint32_t pair, const Sides& sides, double fraction, ShapeContacts& contacts);
  void follow(std::uint32_t pair, const Sides& sides, ShapeContacts& contacts);

  ShapeScreen screen_;
  std::vector<ContactPoint> found_;
  std::vector<double> foretold_;  ///< For each pair, its known points' overlap at the end of the step.
};

}  // namespace scree
