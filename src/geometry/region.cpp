#include "geometry/region.hpp"

#include <numbers>

namespace scree {
namespace {

Vec3 level(const Vec3& v) { return {v.x, v.y, 0}; }
Vec3 from_axis(const Region& region, const Vec3& point) {
  return level(point - 0.5 * (region.min + region.max));
}
double cylinder_radius(const Region& region) { return 0.5 * (region.max.x - region.min.x); }

}  // namespace

double volume(const Region& region) {
  const Vec3 size = region.max - region.min;
  return size.x * size.y * size.z * (region.cylinder ? std::numbers::pi / 4 : 1);
}

bool contains(const Region& region, const Vec3& centre, double radius) {
  for (int axis = 0; axis < 3; ++axis) {
    if (centre[axis] - radius < region.min[axis] || centre[axis] + radius > region.max[axis]) {
      return false;
    }
  }
  return !region.cylinder || norm(from_axis(region, centre)) + radius <= cylinder_radius(region);
}

bool meets_path(const Region& region, const Vec3& start, const Vec3& end) {
  const Vec3 path = end - start;
  double enter = 0;
  double leave = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::max(start[axis], end[axis]) < region.min[axis] ||
        std::min(start[axis], end[axis]) > region.max[axis]) {
      return false;
    }
    if (path[axis] != 0) {
      const double at_min = (region.min[axis] - start[axis]) / path[axis];
      const double at_max = (region.max[axis] - start[axis]) / path[axis];
      enter = std::max(enter, std::min(at_min, at_max));
      leave = std::min(leave, std::max(at_min, at_max));
    }
  }
  if (enter > leave || !region.cylinder) {
    return enter <= leave;
  }
  const double across = squared_norm(level(path));
  const double nearest = across > 0 ? -dot(from_axis(region, start), path) / across : 0;
  return norm(from_axis(region, start + std::clamp(nearest, enter, leave) * path)) <= cylinder_radius(region);
}

}  // namespace scree
