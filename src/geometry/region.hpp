#pragma once

#include "core/vec3.hpp"

namespace scree {

/// An axis-aligned box, or the upright cylinder that just fits in one.
struct Region {
  Vec3 min;
  Vec3 max;
  bool cylinder = false;

  friend bool operator==(const Region&, const Region&) = default;
};

inline Region upright_cylinder(const Vec3& base, double radius, double height) {
  return {base - Vec3{radius, radius, 0}, base + Vec3{radius, radius, height}, true};
}

double volume(const Region& region);

/// Whether a ball lies wholly in the region.
bool contains(const Region& region, const Vec3& centre, double radius = 0);

/// Whether any point of the straight path from `start` to `end` lies in the region.
bool meets_path(const Region& region, const Vec3& start, const Vec3& end);

}  // namespace scree
