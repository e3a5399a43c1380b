#pragma once

#include <vector>

#include "tiles/tiling.hpp"

namespace scree {

/// Cubic tiles. An axis with a count of tiles is periodic.
inline Lattice lattice_of(double tile_size, const TileIndex& tiles_in_period = {}) {
  const Vec3 counts{1.0 * tiles_in_period[0], 1.0 * tiles_in_period[1], 1.0 * tiles_in_period[2]};
  return {{-0.3, 0.2, -1.7}, all_axes(tile_size), tile_size * counts, tiles_in_period};
}

/// The bodies must have their bounds.
inline Tiling tiling_of(const Lattice& lattice, std::vector<Body> bodies,
                        std::vector<StoredImpulse> impulses = {}) {
  Tiling tiling;
  tiling.lattice = lattice;
  sort_into_tiles(tiling, Communicator::world(), std::move(bodies), std::move(impulses));
  return tiling;
}

}  // namespace scree
