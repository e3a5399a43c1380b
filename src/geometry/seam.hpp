#pragma once

#include <span>

#include "geometry/contact.hpp"
#include "geometry/piece.hpp"

namespace scree::geometry {

/// Sets `leeway` and `is_flush` of the patch between a guest and some hosts, if it lies at the rim of a face
/// that the other side only grazes. That is how a body meets the next block of a floor, however slowly it
/// slides or rolls.
void spare_seam(std::span<const Piece* const> hosts, const Piece& guest, const Approach& approach,
                std::span<ContactPoint> patch);

}  // namespace scree::geometry
