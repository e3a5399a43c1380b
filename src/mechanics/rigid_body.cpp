#include "mechanics/rigid_body.hpp"

namespace scree {
namespace {

/// Each iteration for the midpoint gains about this factor, which is the most radians in a substep.
constexpr double longest_turn = 0.25;
constexpr double most_substeps = 1024;
constexpr int most_iterations = 24;

Vec3 divided(const Vec3& a, const Vec3& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

/// The implicit midpoint rule for Euler's equations, which keeps both invariants (Simo and Wong 1991).
Quaternion midpoint_turn(const Vec3& momentum, const Vec3& moments, double time) {
  Vec3 rate = divided(momentum, moments);
  // Cayley's rotation lags the true one. Lengthening the time by tan(x) / x makes up for that.
  const double squared_turn = time * time * squared_norm(rate);
  const double half_time = 0.5 * time * (1 + squared_turn * (1.0 / 12 + squared_turn / 120));
  Vec3 middle = momentum;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    middle = momentum + half_time * cross(middle, rate);
    const Vec3 change = divided(middle, moments) - rate;
    rate += change;
    if (squared_norm(change) <= 1e-22 * squared_norm(rate)) {
      break;
    }
  }
  return normalized({1, half_time * rate.x, half_time * rate.y, half_time * rate.z});
}

}  // namespace

Rotation turn_freely(const Rotation& start, const Quaternion& principal_axes, const Vec3& moments,
                     double time) {
  Quaternion frame = start.orientation * principal_axes;
  const Vec3 rate = rotate(conjugate(frame), start.angular_velocity);
  Vec3 momentum{moments.x * rate.x, moments.y * rate.y, moments.z * rate.z};
  const double substeps = std::min(most_substeps, std::ceil(time * norm(rate) / longest_turn));
  if (!(substeps > 0) || !is_finite(rate)) {
    return start;
  }
  for (int done = 0; done < static_cast<int>(substeps); ++done) {
    const Quaternion turn = midpoint_turn(momentum, moments, time / substeps);
    frame = frame * turn;
    momentum = rotate(conjugate(turn), momentum);
  }
  frame = normalized(frame);
  return {frame * conjugate(principal_axes), rotate(frame, divided(momentum, moments))};
}

}  // namespace scree
