#pragma once

#include <array>
#include <cstdint>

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
