#pragma once

#include <array>

#include "geometry/contact.hpp"
#include "geometry/separation.hpp"

namespace scree::geometry {

/// The set of all a - b, with a in the first core and b in the second. It holds the origin if they overlap.
struct Difference {
  struct Point {
    Vec3 at;
    Vec3 on_first;
  };

  const Piece& first;
  const Piece& second;

  [[nodiscard]] Point farthest(const Vec3& heading) const {
    const Vec3 on_first = core_support(first, heading);
    return {on_first - core_support(second, -heading), on_first};
  }

  /// The error in a gap at which an iteration stops.
  [[nodiscard]] double precision() const {
    return 1e-10 * std::min(first.reach, second.reach) + 1e-14 * std::max(first.reach, second.reach);
  }
};

struct Simplex {
  std::array<Difference::Point, 4> points;
  int count = 0;
};

/// Weights of a triangle's corners that give the origin's projection. They sum to |normal|^2.
inline Vec3 corner_weights(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& normal) {
  return {dot(cross(b, c - b), normal), dot(cross(c, a - c), normal), dot(cross(a, b - a), normal)};
}

/// The separation of two cores, by the method of Gilbert, Johnson and Keerthi.
Separation separate_cores(const Piece& first, const Piece& second, double limit);

/// The same for two hulls, from a guess. A slight overlap is taken along the guessed face if that is a true
/// one.
Separation separate_hulls(const Piece& first, const Piece& second, double limit, const NearestCorners& guess);

/// The least overlap of two cores, by expanding a simplex that holds or touches the origin.
Separation least_overlap(const Difference& difference, Simplex simplex);

}  // namespace scree::geometry
