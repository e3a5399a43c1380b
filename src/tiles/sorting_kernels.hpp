#pragma once

#include "geometry/shape.hpp"
#include "tiles/pair_search.hpp"

namespace scree {

/// What sets the bounds of a tile's bodies.
struct BoundsRule {
  double step = 0;
  Vec3 gravity_kick;
  double typical_diameter = 0;
  double foresight = 0;  ///< See BoundsWatch.
  double longest_reach = 0;
};

/// How the bounds of a tile's bodies lie against the tile.
struct Located {
  /// Claims are a bit for each axis along which the bounds start in the tile, and `moved_on` if they start
  /// past it or the tile changes rank.
  static constexpr std::uint32_t all_axes_here = 7;
  static constexpr std::uint32_t moved_on = 8;

  std::array<Buffer<std::int32_t>, 3> lowest;  ///< Where the bounds start, in tiles from this one.
  Buffer<std::uint32_t> claims;
  Buffer<std::uint32_t> staying;  ///< The home bodies that lie wholly inside.
  Buffer<std::uint32_t> others;   ///< All the rest,
  Buffer<std::uint32_t> leaving;  ///< and the home bodies among those.
  Buffer<std::uint32_t> fates;
};

/// The vector code of a sorting.
struct SortingKernels {
  /// Brings the bodies into the periodic box and sets their bounds. Returns whether all are under the longest
  /// reach.
  bool (*renew_bounds)(Tile& tile, const Lattice& lattice, const BoundsRule& rule);

  void (*locate_bounds)(const Tile& tile, const Lattice& lattice, bool keeps_rank, Located& located);

  void (*list_loaded)(const PairList& pairs, Buffer<std::uint32_t>& loaded);

  /// Copies the arrivals in the given order.
  Contents (*copy_bodies)(const Arrival* arrivals, std::span<const std::uint32_t> order, Body* bodies);

  /// Gives each old pair's impulse to the new pair of the same two bodies.
  void (*inherit_impulses)(const PairList& old_pairs, const std::uint32_t* new_places,
                           const PairSearch::Found& found, PairList& pairs);

  /// A bit for each of up to 16 bodies, which is set if its bounds may come within `gap` of the funnel.
  std::uint32_t (*near_funnel)(std::span<const Body> bodies, const Funnel& funnel, const Pose& pose,
                               double gap);
};

/// For the vector target in use.
SortingKernels sorting_kernels();

}  // namespace scree
