#pragma once

#include <cstdint>
#include <vector>

#include "geometry/shape.hpp"

namespace scree {

struct ContactPoint {
  Vec3 point;                 ///< Midway between the surfaces.
  Vec3 normal;                ///< Unit, from the first shape to the second.
  double gap = 0;             ///< Along the normal; negative in overlap.
  std::uint32_t feature = 0;  ///< Unique within the pair, and steady while the pair keeps its order.

  friend bool operator==(const ContactPoint&, const ContactPoint&) = default;
};

/// Appends the contacts whose gaps are at most `margin`, in order of feature: at most four for each patch.
/// Planes and funnels have none with each other.
void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                   std::vector<ContactPoint>& out);

/// The same, knowing that the second shape is about to move by `travel` relative to the first. Where the
/// nearest points' normal would stop a shape that in truth passes by, the normal at closest approach is used.
void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin, const Vec3& travel,
                   std::vector<ContactPoint>& out);

}  // namespace scree
