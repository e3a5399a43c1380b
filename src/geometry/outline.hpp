#pragma once

#include <array>
#include <cstdint>
#include <numbers>

#include "core/random.hpp"
#include "geometry/piece.hpp"

namespace scree::geometry {

/// The face, edge or point that a piece turns toward some direction.
struct Outline {
  static constexpr int capacity = 16;

  int count = 0;
  std::array<Vec3, capacity> points;           ///< A face's are anticlockwise from outside.
  std::array<std::uint32_t, capacity> labels;  ///< Each stays with its point as the piece moves.
  Vec3 normal;                                 ///< Of a face.

  void add(const Vec3& point, std::uint32_t label) {
    points[count] = point;
    labels[count++] = label;
  }
};

/// Unit vectors, evenly spaced round the z axis.
inline constexpr std::uint32_t rim_points = 12;
inline constexpr std::array<Vec3, rim_points> rim_spokes = [] {
  constexpr double c = std::numbers::sqrt3 / 2;
  constexpr std::array<double, rim_points> cosines{1, c, 0.5, 0, -0.5, -c, -1, -c, -0.5, 0, 0.5, c};
  std::array<Vec3, rim_points> spokes;
  for (std::uint32_t index = 0; index < rim_points; ++index) {
    spokes[index] = {cosines[index], cosines[(index + 9) % rim_points], 0};
  }
  return spokes;
}();

/// Whether a cap whose rim rises by so much stands on one point. That then goes round the rim, and needs a
/// label of its own.
inline bool rolls_on_rim(const Piece& cylinder, double rise) { return rise > 0.1 * cylinder.thickness; }

/// Hashes two numbers into a feature id.
inline std::uint32_t combine_labels(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>(scramble((std::uint64_t{a} << 32U) | b));
}

/// The radius with which a piece curves away beside a point or a line of its surface.
inline double curve_radius(const Piece& piece) {
  return piece.kind == Piece::Kind::cylinder ? piece.half.x : piece.rounding;
}

Outline outline_toward(const Piece& piece, const Vec3& unit);

}  // namespace scree::geometry
