#include "analysis/triangle_finder.hpp"

#include <optional>

#include "core/random.hpp"

namespace scree {
namespace {

/// Whether the plane of a triangle and one of its edges alone put a point farther off than that. Most that a
/// search meets are, and this tells without a division or a branch.
bool lies_beyond(const geometry::Corners& corners, const Vec3& point, double squared_distance) {
  const Vec3 area = geometry::doubled_area(corners);
  constexpr double margin = 1.001;  // Leaves near ties to the exact distance.
  const double left =
      margin * squared_distance * squared_norm(area) - geometry::square(dot(point - corners[0], area));
  const auto excess = [&](const Vec3& start, const Vec3& end) {
    const double inward = dot(cross(end - start, point - start), area);
    return -inward * std::abs(inward) - left * squared_norm(end - start);
  };
  return std::max({-left, excess(corners[0], corners[1]), excess(corners[1], corners[2]),
                   excess(corners[2], corners[0])}) > 0;
}

}  // namespace

TriangleFinder::TriangleFinder(std::vector<geometry::Corners> triangles, double cube_edge)
    : triangles_(std::move(triangles)), cube_edge_(cube_edge), answers_(1U << 16U) {
  std::vector<Region> boxes;
  boxes.reserve(triangles_.size());
  for (const geometry::Corners& corners : triangles_) {
    boxes.push_back(geometry::bounds_of(corners));
  }
  tree_ = geometry::BoundsTree(boxes);
}

TriangleFinder::Cube TriangleFinder::cube_at(const Vec3& point, const Vec3& normal) const {
  const Vec3 place = (1 / cube_edge_) * point + 0.9 * normal;
  const auto index = [](double along) {
    return static_cast<std::int32_t>(std::floor(std::clamp(along, -2e9, 2e9)));
  };
  return {index(place.x), index(place.y), index(place.z)};
}

std::uint32_t TriangleFinder::triangle_under(const Cube& cube) {
  std::uint64_t key = 0;
  for (const std::int32_t index : {cube.x, cube.y, cube.z}) {
    key = (key << 21U) + static_cast<std::uint32_t>(index);
  }
  Answer& known = answers_[scramble(key) & (answers_.size() - 1)];
  if (known.cube != cube || known.triangle == UINT32_MAX) {
    known = {cube, nearest(cube_edge_ * Vec3{cube.x + 0.5, cube.y + 0.5, cube.z + 0.5})};
  }
  return known.triangle;
}

std::uint32_t TriangleFinder::nearest(const Vec3& point) const {
  std::optional<std::uint32_t> best;
  for (double limit = 4 * cube_edge_ * cube_edge_; !best && limit < geometry::infinity; limit *= 16) {
    double least = limit;
    tree_.search(
        [&](const Region& box) { return squared_norm(point - max(box.min, min(box.max, point))) < least; },
        [&](std::uint32_t triangle) {
          if (lies_beyond(triangles_[triangle], point, least)) {
            return;
          }
          const double found =
              squared_norm(point - geometry::nearest_on_triangle(triangles_[triangle], point));
          if (found < least) {
            least = found;
            best = triangle;
          }
        });
  }
  return best.value_or(0);
}

}  // namespace scree
