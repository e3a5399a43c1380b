#pragma once

#include <cmath>
#include <vector>

#include "tiles/body.hpp"

namespace scree {

/// The shortest of the offset's periodic images.
inline Vec3 nearest_image(Vec3 offset, const Vec3& period) {
  for (int axis = 0; axis < 3; ++axis) {
    if (period[axis] > 0) {
      offset[axis] -= period[axis] * std::round(offset[axis] / period[axis]);
    }
  }
  return offset;
}

/// Visits each two bodies of which one can move, with the gap between their nearest images.
template <class Visit>
void for_each_gap(const std::vector<Body>& bodies, const Vec3& period, Visit visit) {
  for (auto first = bodies.begin(); first != bodies.end(); ++first) {
    for (auto second = first + 1; second != bodies.end(); ++second) {
      if (!first->fixed || !second->fixed) {
        const double distance = norm(nearest_image(second->position - first->position, period));
        visit(*first, *second, distance - first->radius - second->radius);
      }
    }
  }
}

/// The harmonic mean, which limits on overlap refer to.
inline double contact_diameter(const Body& first, const Body& second) {
  return 4 * first.radius * second.radius / (first.radius + second.radius);
}

}  // namespace scree
