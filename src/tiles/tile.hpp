#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "tiles/body.hpp"
#include "tiles/contents.hpp"
#include "tiles/pair_list.hpp"
#include "tiles/shape_pairs.hpp"

namespace scree {

/// How a tile holds one body.
struct alignas(8) Holding {
  /// A bit for each axis along which the body's bounds start in this tile, and one for a body that can move.
  /// The tile owns a pair when the two bodies have all four between them.
  static constexpr std::uint8_t movable = 8;
  static constexpr std::uint8_t owned_pair = 15;

  Image image{};
  std::uint8_t claims = 0;
  bool home = false;  ///< True in just one tile. A body with no home is dropped at the next sorting.
};

/// Where the holders of a body leave their values for each other. Slots are in the order of the holders'
/// tiles.
struct SharedBody {
  std::uint32_t body = 0;
  std::uint32_t own_slot = 0;
  std::uint32_t first_slot = 0;
  std::uint32_t holders = 0;
};

/// A home body whose bounds reach a wall.
struct WallPair {
  std::uint32_t body = 0;
  std::uint32_t wall = 0;  ///< An index into the walls that the pair was found for.
  BodyId wall_id = 0;
  PairImpulse impulse{};  ///< On the body, in the last step.
};

/// Of the last solve, in contact updates or their equal. It serves balancing, and never changes a result.
struct TileCost {
  std::uint64_t of_sweep = 0;
  std::uint64_t besides_sweeps = 0;
  double part_in_focus = 0;  ///< Of the sweeps with a focus, those that did not leave the tile out.
};

/// The unit of work. All that it holds, and the order of it, follows from the bodies and their bounds alone.
struct Tile {
  TileIndex index{};
  std::uint64_t key = 0;
  Vec3 centre;  ///< Single-precision positions are taken from here.
  double largest_reach = 0;
  Buffer<Body> bodies;
  Buffer<Holding> holdings;
  std::vector<SharedBody> shared;
  bool on_rank_border = false;  ///< Set if it shares a body with another rank, and perhaps a while longer.
  bool has_images = false;
  bool has_departure = false;   ///< Whether a home body has to leave after the last step.
  bool has_stale_body = false;  ///< Whether a body or a copy is about to outgrow its bounds.
  bool wall_pairs_are_current = false;
  Contents contents;
  TileCost cost;
  PairList pairs;
  std::vector<WallPair> wall_pairs;  ///< Sorted by wall id and then by body.
  std::vector<ShapePair> shape_pairs;
  std::vector<FeatureImpulse> feature_impulses;  ///< Only loaded ones, sorted.
  std::vector<FeatureImpulse> memories;  ///< Of any kind of pair: see solver/contact_memory.hpp. Sorted.
};

/// What to add to a body's position to get this tile's image of it.
inline Vec3 image_shift(const Tile& tile, std::size_t body, const Lattice& lattice) {
  return tile.has_images ? lattice.shift_of(tile.holdings[body].image) : Vec3{};
}

/// From one body's centre to another's, as the tile sees them.
inline Vec3 offset_between(const Tile& tile, std::size_t from, std::size_t to, const Lattice& lattice) {
  return tile.bodies[to].position - tile.bodies[from].position + image_shift(tile, to, lattice) -
         image_shift(tile, from, lattice);
}

}  // namespace scree
