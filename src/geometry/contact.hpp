#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "geometry/shape.hpp"

namespace scree {

struct ContactPoint {
  Vec3 point;                 ///< Midway between the surfaces.
  Vec3 normal;                ///< Unit, from the first shape to the second.
  double gap = 0;             ///< Along the normal; negative in overlap.
  std::uint32_t feature = 0;  ///< Unique within the pair, and steady while the pair keeps its order.
  float leeway = 0;           ///< How far it may close beyond its gap, as it only catches on a flush seam.
  bool is_flush = false;  ///< Whether it is with the side of a block whose top is level with the other body.
  /// Whether it is with the rim or side of a part that lies behind another's contact.
  bool is_hidden = false;
  float orbit = 0;  ///< Inside a funnel, the radius of the circle on which it goes round while it touches.

  friend bool operator==(const ContactPoint&, const ContactPoint&) = default;
};

/// Up to three pairs of vertices, one of each hull, between which the two may be nearest.
struct NearestCorners {
  std::uint8_t count = 0;
  std::array<std::uint8_t, 3> first{};
  std::array<std::uint8_t, 3> second{};
};

/// What is known of two shapes besides their places.
struct Approach {
  Vec3 travel;  ///< By which the second is about to move relative to the first.
  /// How far one may have sunk into a soft floor, up or down. The next flush block is no step to it.
  Vec3 sag;
  bool asks_for_hidden = false;  ///< Otherwise no contact is marked as that, which saves time.
};

/// Appends the contacts whose gaps are at most `margin`, in order of feature: at most four for each patch.
/// Planes and funnels have none with each other.
void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                   std::vector<ContactPoint>& out);

/// The same, knowing their approach. Where the nearest points' normal would stop a shape that in truth passes
/// by, the normal at closest approach is used. A good guess, for two hulls, saves most of the search.
void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                   const Approach& approach, std::vector<ContactPoint>& out,
                   const NearestCorners& guess = {});

/// The depth of the deepest contact, or 0 if there is none. `scratch` only spares allocation.
double deepest_overlap(const PlacedShape& first, const PlacedShape& second, const NearestCorners& guess,
                       std::vector<ContactPoint>& scratch);

}  // namespace scree
