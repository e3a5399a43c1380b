#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "geometry/contact.hpp"
#include "geometry/outline.hpp"
#include "geometry/separation.hpp"

namespace scree::geometry {

/// Moves the best of some points with much the same normal to the front, and returns their number. After the
/// deepest, each is the one that the least tilt would bring into contact: far outside those before it, and
/// with little more gap.
std::size_t choose_four(std::span<ContactPoint> points, double tolerance);

/// On a finely faceted bowl, one point of the guest faces many facets. Drops those that it could not sink
/// into noticeably, within the margin, while a nearer one holds. Returns the number kept, which are moved to
/// the front.
std::size_t drop_implied(std::span<ContactPoint> contacts, const Piece& guest, double margin);

/// Collects contact points that share one normal at the end of a list, then keeps the best four.
class Patch {
 public:
  /// No point gets a gap below that of `nearest`.
  Patch(const Separation& nearest, double margin, double tolerance, std::vector<ContactPoint>& out)
      : nearest_(nearest), margin_(margin), tolerance_(tolerance), out_(out), begin_(out.size()) {}

  /// Adds the corners of the area in which the pieces face each other along the normal.
  void add_facing(const Piece& first, const Piece& second);

  /// The same for a second piece that is not a ball, and whose outline toward the first is at hand.
  void add_facing(const Piece& first, const Piece& second, const Outline& second_outline);

  /// Adds the low points of a piece over the endless plane at `height` along the normal.
  void add_over_plane(const Piece& second, double height);

  /// Adds the nearest point itself, unless another is as near.
  void ensure_nearest();

  [[nodiscard]] bool reaches_nearest() const { return least_gap_ <= nearest_.gap + tolerance_; }

  void discard() { out_.resize(begin_); }

  /// Keeps at most four points, and mixes `label` into their features.
  void finish(std::uint32_t label);

 private:
  void add(const Vec3& on_first, double gap, std::uint32_t feature);

  Separation nearest_;
  double margin_;
  double tolerance_;
  std::vector<ContactPoint>& out_;
  std::size_t begin_;
  double least_gap_ = infinity;
  int face_pairs_ = 0;
};

}  // namespace scree::geometry
