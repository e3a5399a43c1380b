#include "geometry/passage.hpp"

#include "geometry/outline.hpp"

namespace scree::geometry {
namespace {

bool is_curved(const Piece& piece) { return curve_radius(piece) > 0; }

}  // namespace

// The gap is a convex function of time, so its tangent never overshoots an impact (conservative advancement).
Passage follow_path(const Piece& first, const Piece& second, const Vec3& travel, double clearance) {
  constexpr int most_steps = 48;
  const double precision = 0.01 * tolerance(first, second);
  const auto at = [&](double time) {
    return Passage{time, separation(first, shifted(second, time * travel), infinity)};
  };
  const auto slope = [&](const Passage& moment) { return dot(moment.then.normal, travel); };

  Passage early = at(0);
  Passage late = early;
  for (int step = 0; step < most_steps; ++step) {
    if (late.then.gap <= clearance + precision) {
      late.hits = true;
      // Touching pieces may part in many directions; the plane that led here is the one that matters.
      late.then.normal = early.then.normal;
      return late;
    }
    if (slope(late) >= -precision || late.time == 1) {
      break;
    }
    early = late;
    late = at(std::min(1.0, late.time + (late.then.gap - clearance) / -slope(late)));
  }
  for (int step = 0; step < most_steps && slope(early) < -precision && slope(late) > precision; ++step) {
    if ((late.time - early.time) * std::min(slope(late), -slope(early)) < 1e-3 * precision) {
      break;
    }
    const Passage between = at(0.5 * (early.time + late.time));
    (slope(between) < -precision ? early : late) = between;
  }
  return early.then.gap < late.then.gap - precision ? early : late;
}

bool hinders(const Piece& first, const Piece& second, const Separation& now, const Vec3& travel) {
  const double graze = graze_depth(first, second);
  return now.gap > -graze && now.gap + dot(now.normal, travel) < -graze;
}

Separation allowing_passage(const Piece& first, const Piece& second, const Separation& now,
                            const Vec3& travel) {
  if (!hinders(first, second, now, travel)) {
    return now;
  }
  const Passage passage = follow_path(first, second, travel, -graze_depth(first, second));
  if (passage.hits) {
    return now;
  }
  Separation passing = passage.then;
  // An overlap that is still to come must not be pushed out now.
  passing.gap = std::max(gap_along(first, second, passing.normal), std::min(now.gap, 0.0));
  // On a curved piece the point stays under the centre, or its spin would seem to close the gap.
  const double part_back = is_curved(first) == is_curved(second) ? 0.5 : (is_curved(second) ? 1 : 0);
  passing.on_first -= (part_back * passage.time) * without(travel, passing.normal);
  return passing;
}

}  // namespace scree::geometry
