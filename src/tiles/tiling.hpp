#pragma once

#include <functional>
#include <vector>

#include "parallel/halo.hpp"
#include "parallel/row_places.hpp"
#include "tiles/partition.hpp"
#include "tiles/tile.hpp"

namespace scree {

/// This rank's tiles, and how they share bodies.
struct Tiling {
  Lattice lattice;
  Partition partition;
  std::vector<Tile> tiles;  ///< In the order of their keys.
  HaloPlan halo;
  std::size_t slots_when_compact = 0;   ///< The halo's, after the last sorting of all bodies.
  bool wall_pairs_are_current = false;  ///< In every tile, and none has gone since.
};

/// For a table with the rows of all tiles in the order of their keys, which no rank count changes. `rows_of`
/// is asked about each of this rank's tiles in turn. Collective.
inline RowPlaces place_rows(const Tiling& tiling, const Communicator& ranks,
                            const std::function<std::uint64_t(std::size_t)>& rows_of) {
  std::vector<std::uint64_t> rows(tiling.partition.runs());
  for (std::size_t tile = 0; tile < tiling.tiles.size(); ++tile) {
    rows[tiling.partition.run_of(tiling.tiles[tile].key)] += rows_of(tile);
  }
  return RowPlaces::by_parts(rows, ranks);
}

/// Sends every home body, and each newcomer, to all the tiles that its bounds reach, and each impulse to the
/// tile that now owns its contact. Then finds every tile's pairs of bodies. Wall pairs hold only the impulses
/// until find_wall_pairs() has run. `set_bounds` may change each old tile's bounds just before it is sent,
/// and `inspect` sees each new one while it is still in the cache. Collective.
void sort_into_tiles(Tiling& tiling, const Communicator& ranks, std::vector<Body> newcomers = {},
                     std::vector<StoredImpulse> impulses = {},
                     const std::function<void(Tile&)>& set_bounds = {},
                     const std::function<void(Tile&)>& inspect = {});

/// For each of a rank's tiles, the places of some bodies, in order.
using ChangedBodies = std::vector<std::vector<std::uint32_t>>;

/// Gives the tiles that sort_into_tiles() would, if only these bodies have new bounds and no tile changes
/// rank. Every copy of such a body must be listed. Tiles that neither hold nor get one are not touched.
/// Collective.
void sort_changed_bodies(Tiling& tiling, const Communicator& ranks, const ChangedBodies& changed);

/// The impulse of one of the tile's pairs, in a form that does not depend on the order of the bodies.
StoredImpulse stored_impulse(const Tile& tile, std::size_t pair);
StoredImpulse stored_impulse(const Tile& tile, const WallPair& pair);

/// Replaces `list` by all that the tile keeps for the next step: the loaded impulses, and contacts' memories.
void list_impulses(const Tile& tile, std::vector<StoredImpulse>& list);
/// The length of that list.
std::size_t count_impulses(const Tile& tile);

}  // namespace scree
