#include "geometry/bounds_tree.hpp"

#include <numeric>

namespace scree::geometry {

Region bounds_of(std::span<const Vec3> points) {
  Region bounds = no_bounds;
  for (const Vec3& point : points) {
    bounds = joined(bounds, {point, point});
  }
  return bounds;
}

BoundsTree::BoundsTree(const std::vector<Region>& items) {
  std::vector<std::uint32_t> members(items.size());
  std::iota(members.begin(), members.end(), 0);
  if (!members.empty()) {
    nodes_.reserve(2 * members.size() - 1);
    grow(items, members);
  }
}

void BoundsTree::grow(const std::vector<Region>& items, std::span<std::uint32_t> members) {
  Region bounds = no_bounds;
  Region centres = no_bounds;
  for (const std::uint32_t member : members) {
    bounds = joined(bounds, items[member]);
    centres = joined(centres, {middle(items[member]), middle(items[member])});
  }
  const std::size_t at = nodes_.size();
  nodes_.push_back({bounds.min, bounds.max, 0, members[0]});
  if (members.size() > 1) {
    const int axis = largest_axis(centres.max - centres.min);
    const std::size_t half = members.size() / 2;
    // Ties go by index, so every standard library makes the same halves.
    std::nth_element(members.begin(), members.begin() + static_cast<std::ptrdiff_t>(half), members.end(),
                     [&](std::uint32_t a, std::uint32_t b) {
                       return std::pair(middle(items[a])[axis], a) < std::pair(middle(items[b])[axis], b);
                     });
    grow(items, members.first(half));
    grow(items, members.subspan(half));
  }
  nodes_[at].end = nodes_.size();
}

}  // namespace scree::geometry
