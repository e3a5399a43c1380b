#pragma once

#include "geometry/separation.hpp"

namespace scree::geometry {

/// Overlap that counts as passing by. Bodies at rest sink about this far, and must still slide over a flush
/// joint.
inline double graze_depth(const Piece& first, const Piece& second) { return 40 * tolerance(first, second); }

/// A moment on the second piece's straight path, and the separation then.
struct Passage {
  double time = 0;  ///< As a fraction of the path.
  Separation then;
  bool hits = false;
};

/// The first time that the gap falls to `clearance` or, if it never does, the time at which it is least.
Passage follow_path(const Piece& first, const Piece& second, const Vec3& travel, double clearance);

/// Whether a contact with this separation would noticeably hinder the travel.
bool hinders(const Piece& first, const Piece& second, const Separation& now, const Vec3& travel);

/// Where `now` would stop a piece that in truth passes by, the plane that parts the two along the whole path.
/// Otherwise `now`.
Separation allowing_passage(const Piece& first, const Piece& second, const Separation& now,
                            const Vec3& travel);

}  // namespace scree::geometry
