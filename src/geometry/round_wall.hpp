#pragma once

#include <span>
#include <vector>

#include "geometry/contact.hpp"
#include "geometry/piece.hpp"

namespace scree::geometry {

/// Appends the contacts of convex pieces with the true inner wall of a funnel, in its frame. Returns false,
/// having added nothing, if one of them may meet a rim or the outside, or wedge across the funnel.
bool add_round_wall_contacts(const Funnel& funnel, std::span<const Piece> guests, double margin,
                             const Vec3& travel, std::vector<ContactPoint>& out);

/// How much of a contact's gap is lost on a path, as the wall curves toward it round this unit axis.
double gap_lost_to_curve(const ContactPoint& contact, const Vec3& axis, const Vec3& path);

}  // namespace scree::geometry
