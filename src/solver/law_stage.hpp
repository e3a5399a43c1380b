#pragma once

#include <functional>

#include "solver/law_terms.hpp"
#include "solver/movers.hpp"
#include "solver/shape_block.hpp"

namespace scree {

/// Gives a block's contacts the terms of the full law, and keeps their memories in the tile.
template <class Real>
class LawStage {
 public:
  /// Follows the assembly of a fresh block. Leaves it without a LawBlock if plain friction is all there is.
  void open(const Tile& tile, const StepContext& context, Block<Real>& block);

  /// Follows the assembly of further contacts.
  void extend(const Tile& tile, const StepContext& context, Block<Real>& block);

  /// Replaces the tile's memories by those that the impulses of `side` leave. Once in a step.
  static void remember(const Block<Real>& block, int side, const StepContext& context, Tile& tile);

  /// Visits each wall that rolling or spinning friction acts on, with the angular impulse on the body.
  static void for_each_wall_couple(const Tile& tile, const Scene& scene, const Block<Real>& block, int side,
                                   double mass_unit,
                                   const std::function<void(std::uint32_t, const Vec3&)>& visit);

 private:
  Movers movers_;
};

}  // namespace scree
