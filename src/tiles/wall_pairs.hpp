#pragma once

#include <span>

#include "mechanics/wall.hpp"
#include "tiles/tiling.hpp"

namespace scree {

/// Lists the tile's home bodies whose bounds can meet a wall within the step. Pairs that were listed before
/// keep their impulses. The walls must be in the order of their ids.
void find_wall_pairs(Tile& tile, const Lattice& lattice, std::span<const Wall> walls, double step);

/// Does that for the tiles that are new, or for all if a wall moves or has moved. Returns false if nothing
/// has changed since the last call.
bool update_wall_pairs(Tiling& tiling, std::span<const Wall> walls, double step);

}  // namespace scree
