#pragma once

#include <span>

#include "geometry/contact.hpp"
#include "solver/movers.hpp"
#include "solver/shape_block.hpp"

// A contact sees each body's point move along its tangent. In steady rolling or driving, that error adds up.

namespace scree {

/// How far a point's gap opens in the step, along straight paths.
inline double opening_path(const Sides& sides, const Vec3& normal, const PatchPoint& point) {
  return dot(normal, sides.second.path_of(point.second_arm) - sides.first.path_of(point.first_arm));
}

/// Whether they follow arcs, and either turns so far in the step that its own is worth measuring.
bool has_arcs(const Sides& sides);

/// Sets each point's `bend` and `creep` from the contacts that the two would have after a step of their
/// present motion.
void set_arcs(const Sides& sides, std::span<const ContactPoint> later, std::span<const ContactPatch> patches,
              std::span<PatchPoint> all_points);

}  // namespace scree
