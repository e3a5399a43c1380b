#pragma once

#include <span>
#include <vector>

#include "geometry/contact.hpp"
#include "geometry/piece_pairs.hpp"

namespace scree::geometry {

/// Appends the contacts between triangles and one guest (a convex piece, or all of a mesh's triangles), as
/// those of one surface: its inner edges give none. Needs no topology, so cracks and T-junctions do no harm.
void add_surface_contacts(const PiecePairs& nearby, std::span<const PiecePairs::Pair> pairs, double margin,
                          const Approach& approach, std::vector<ContactPoint>& out);

}  // namespace scree::geometry
