#pragma once

#include <algorithm>

// Lengths here are fractions of a contact's diameter: the harmonic mean of the two, or against a wall the
// body's own.

namespace scree {

/// Pairs this close are always contacts.
inline constexpr double envelope = 0.02;

/// Overlap up to this is left alone. Pushing out all of it makes a warm-started bed ring.
inline constexpr double allowed_overlap = 5e-4;

/// So is a gap up to this between two bodies that already press on each other, for the same reason.
inline constexpr double allowed_gap = 3e-4;

/// A pair that was left out joins the solve if it would overlap by more than this, or less in a close solve.
inline constexpr double missed_overlap = 0.002;

/// Past this relative move in a step, today's normal would deflect near misses.
inline constexpr double long_path = 0.25;

/// How overlap beyond the allowed amount is pushed out in one step.
struct PushOut {
  double part = 0.5;
  double most = 0.005;
};

/// How far a pair may close in the step; negative if it must open.
template <class Real>
inline Real allowed_approach(Real gap, Real diameter, Real part, Real most) {
  const Real push = std::max(part * (gap + static_cast<Real>(allowed_overlap) * diameter), -most * diameter);
  return gap > 0 ? gap : std::min(push, Real{0});
}

/// The same for two bodies, which `pressed` on each other in the last step or did not.
template <class Real>
inline Real allowed_approach(Real gap, Real diameter, Real part, Real most, bool pressed) {
  const Real approach = allowed_approach(gap, diameter, part, most);
  const Real kept_open = pressed ? static_cast<Real>(allowed_gap) * diameter : 0;
  return approach - std::min(std::max(approach, Real{0}), kept_open);
}

}  // namespace scree
