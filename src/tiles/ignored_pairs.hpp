#pragma once

#include <span>

#include "mechanics/wall.hpp"
#include "tiles/tiling.hpp"

namespace scree {

/// Drops the pairs between groups that Scene::ignored_pairs lists. `walls` are those that the wall pairs were
/// found for.
void drop_ignored_pairs(Tiling& tiling, std::span<const Wall> walls, const Scene& scene);

}  // namespace scree
