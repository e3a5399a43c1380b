#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry/frame.hpp"
#include "geometry/region.hpp"

namespace scree::geometry {

inline constexpr Region no_bounds{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};

inline Region joined(const Region& a, const Region& b) { return {min(a.min, b.min), max(a.max, b.max)}; }
inline Region widened(const Region& box, double by) {
  return {box.min - all_axes(by), box.max + all_axes(by)};
}
inline Vec3 middle(const Region& box) { return 0.5 * (box.min + box.max); }

inline bool boxes_meet(const Region& a, const Region& b) {
  return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
         a.min.z <= b.max.z && b.min.z <= a.max.z;
}

Region bounds_of(std::span<const Vec3> points);

/// A binary tree of axis-aligned boxes with one item in each leaf.
class BoundsTree {
 public:
  BoundsTree() = default;
  explicit BoundsTree(const std::vector<Region>& items);

  /// Calls `found(item)` for each item whose box, and every box around it, passes `wanted(box)`.
  template <class Wanted, class Found>
  void search(const Wanted& wanted, const Found& found) const {
    for (std::uint32_t at = 0; at < nodes_.size();) {
      const Node& node = nodes_[at];
      if (!wanted(Region{node.min, node.max})) {
        at = node.end;
      } else if (++at == node.end) {
        found(node.item);
      }
    }
  }

 private:
  /// Nodes are stored depth first, so a search needs no stack.
  struct Node {
    Vec3 min;
    Vec3 max;
    std::uint32_t end = 0;  ///< One past the last node below this one.
    std::uint32_t item = 0;
  };

  void grow(const std::vector<Region>& items, std::span<std::uint32_t> members);

  std::vector<Node> nodes_;
};

}  // namespace scree::geometry
