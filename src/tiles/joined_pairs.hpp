#pragma once

#include <span>

#include "mechanics/wall.hpp"
#include "tiles/tile.hpp"

namespace scree {

/// Drops the tile's pairs between groups that may not collide, as joined_groups() lists them. `walls` are
/// those that its wall pairs were found for.
void drop_joined_pairs(Tile& tile, std::span<const Wall> walls,
                       std::span<const std::array<GroupId, 2>> joined);

}  // namespace scree
