#include "solver/arcs.hpp"

#include <algorithm>

#include "geometry/frame.hpp"

namespace scree {
namespace {

/// In radians a step.
constexpr double least_turn = 0.002;

constexpr double cosine_of_same_contact = 0.9;

/// Over the smaller body's radius. A point that moves further in a step has jumped.
constexpr double longest_shift = 0.3;

/// Friction should hold the points that touch in the middle of the step. Holding those of its start would do
/// work.
Vec3 creep_of(const Sides& sides, const std::array<Vec3, 2>& last_turns, const PatchPoint& point,
              const ContactPoint& later) {
  const Vec3 half_gap = 0.5 * later.gap * later.normal;
  const Vec3 first_arm = later.point - half_gap - sides.first.centre - sides.first.path;
  const Vec3 second_arm = later.point + half_gap - sides.second.centre - sides.second.path;
  const bool first_is_smaller = sides.first.radius < sides.second.radius;
  if (norm(first_is_smaller ? first_arm - point.first_arm : second_arm - point.second_arm) >
      longest_shift * std::min(sides.first.radius, sides.second.radius)) {
    return {};
  }
  return 0.5 * (cross(last_turns[1], second_arm) - cross(sides.second.turn, point.second_arm) -
                cross(last_turns[0], first_arm) + cross(sides.first.turn, point.first_arm));
}

/// Whether a contact with a mesh has left the face of either side that gave it its normal.
bool changes_facet(const Sides& sides, const Vec3& normal, const Vec3& later_normal) {
  constexpr double same_normal = 1e-3;
  const auto is_mesh = [](const Mover& side) { return std::holds_alternative<Mesh>(*side.placed.shape); };
  const auto carries_normal = [&](const Mover& side) {
    const Quaternion turn =
        side.placed_at(1, true).pose.orientation * conjugate(side.placed.pose.orientation);
    return norm(rotate(turn, normal) - later_normal) < same_normal;
  };
  return (is_mesh(sides.first) || is_mesh(sides.second)) && !carries_normal(sides.first) &&
         !carries_normal(sides.second);
}

}  // namespace

bool has_arcs(const Sides& sides) {
  return sides.follows_arcs &&
         std::max(squared_norm(sides.first.turn), squared_norm(sides.second.turn)) > least_turn * least_turn;
}

void set_arcs(const Sides& sides, std::span<const ContactPoint> later, std::span<const ContactPatch> patches,
              std::span<PatchPoint> all_points) {
  const std::array last_turns{sides.first.turning_at(1, true).angular_velocity,
                              sides.second.turning_at(1, true).angular_velocity};
  for (const ContactPatch& patch : patches) {
    for (PatchPoint& point : all_points.subspan(patch.first_point, patch.points)) {
      const auto same = std::ranges::find(later, point.feature, [](const ContactPoint& contact) {
        return contact.feature | FeatureImpulse::mark;
      });
      if (same == later.end() || dot(same->normal, patch.normal) <= cosine_of_same_contact) {
        continue;
      }
      // Only a contact that has shaped the motion can count on it to go on, and none may sink in for ever.
      const bool has_led = is_loaded(point.last_impulse);
      const double bend = same->gap + same->leeway - point.gap - opening_path(sides, patch.normal, point);
      // A facet that rises ahead has its own contact. Climbing it along this normal would add energy.
      const bool may_tighten = has_led && !changes_facet(sides, patch.normal, same->normal);
      point.bend =
          static_cast<float>(std::clamp(bend, may_tighten ? -HUGE_VAL : 0,
                                        point.gap > -unforeseen_overlap * patch.diameter ? HUGE_VAL : 0));
      if (has_led) {
        point.creep = floats_of(geometry::without(creep_of(sides, last_turns, point, *same), patch.normal));
      }
    }
  }
}

}  // namespace scree
