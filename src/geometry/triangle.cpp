#include "geometry/triangle.hpp"

#include "geometry/frame.hpp"

namespace scree::geometry {

Vec3 trusted_normal(const Corners& corners) {
  constexpr double sliver_aspect = 1e5;
  const auto& [a, b, c] = corners;
  const double longest_squared = std::max({squared_norm(b - a), squared_norm(c - b), squared_norm(a - c)});
  const Vec3 area = doubled_area(corners);
  return sliver_aspect * norm(area) > longest_squared ? direction(area) : Vec3{};
}

Vec3 nearest_on_triangle(const Corners& corners, const Vec3& point) {
  const Vec3 area = doubled_area(corners);
  const bool collapsed = squared_norm(area) <= 1e-24 * square(squared_norm(corners[1] - corners[0]));
  Vec3 nearest;
  double least = infinity;
  for (int edge = 0; edge < 3; ++edge) {
    const Vec3& start = corners[edge];
    const Vec3& end = corners[(edge + 1) % 3];
    if (collapsed || dot(cross(end - start, point - start), area) < 0) {
      const Vec3 candidate = nearest_on_segment(start, end, point);
      if (squared_norm(candidate - point) < least) {
        least = squared_norm(candidate - point);
        nearest = candidate;
      }
    }
  }
  return least < infinity ? nearest : point - (dot(point - corners[0], area) / squared_norm(area)) * area;
}

bool skew_ray_crosses(const Corners& corners, const Vec3& start) {
  const Vec3 a = corners[0] - start;
  const Vec3 b = corners[1] - start;
  const Vec3 c = corners[2] - start;
  const double side = dot(a, cross(b, c));
  return side * dot(skew_direction, cross(a, b)) > 0 && side * dot(skew_direction, cross(b, c)) > 0 &&
         side * dot(skew_direction, cross(c, a)) > 0;
}

}  // namespace scree::geometry
