#include "geometry/separation.hpp"

#include "geometry/gjk.hpp"
#include "geometry/outline.hpp"

namespace scree::geometry {
namespace {

using Kind = Piece::Kind;

/// `fallback` is the normal where the points coincide to within rounding.
Separation between_points(const Vec3& first, const Vec3& second, const Vec3& fallback, double size) {
  const double distance = norm(second - first);
  return {distance > 1e-12 * size ? (second - first) / distance : fallback, distance, first};
}

Separation box_to_point(const Piece& box, const Vec3& point) {
  const Vec3 local = box.frame.point_inward(point);
  const Vec3 beyond = absolute(local) - box.half;
  const int axis = largest_axis(beyond);
  const Vec3 normal = std::copysign(1.0, local[axis]) * box.frame.axes[axis];
  if (beyond[axis] > 0) {
    return between_points(box.frame.point_outward(min(max(local, -box.half), box.half)), point, normal,
                          box.reach);
  }
  return {normal, beyond[axis], point - beyond[axis] * normal};
}

Separation cylinder_to_point(const Piece& cylinder, const Vec3& point) {
  const Vec3 local = cylinder.frame.point_inward(point);
  const Vec3 radial = cylinder.frame.outward(direction({local.x, local.y, 0}, {1, 0, 0}));
  const Vec3 axial = std::copysign(1.0, local.z) * cylinder.frame.axes[2];
  const double beyond_side = norm({local.x, local.y, 0}) - cylinder.half.x;
  const double beyond_cap = std::abs(local.z) - cylinder.half.z;
  if (beyond_side > 0 && beyond_cap > 0) {
    return between_points(point - beyond_side * radial - beyond_cap * axial, point, axial, cylinder.reach);
  }
  const Vec3 normal = beyond_side > beyond_cap ? radial : axial;
  const double gap = std::max(beyond_side, beyond_cap);
  return {normal, gap, point - gap * normal};
}

Separation triangle_to_point(const Piece& triangle, const Vec3& point) {
  const Vec3 fallback = triangle.normal == Vec3{} ? Vec3{0, 0, 1} : triangle.normal;
  return between_points(nearest_on_triangle(triangle.corners, point), point, fallback, triangle.reach);
}

/// A ball's core is a segment of no length.
Separation between_segments(const Piece& first, const Piece& second) {
  const Vec3& u = first.frame.axes[2];
  const Vec3& v = second.frame.axes[2];
  const Vec3 offset = second.centre - first.centre;
  const Vec3 across = cross(u, v);
  const bool parallel = squared_norm(across) < 1e-20;
  const auto on_first = [&](double s) { return std::clamp(s, -first.half.z, first.half.z); };
  const double guess = parallel ? 0 : on_first(dot(cross(offset, v), across) / squared_norm(across));
  const Vec3 end = std::clamp(dot(guess * u - offset, v), -second.half.z, second.half.z) * v + offset;
  return between_points(first.centre + on_first(dot(end, u)) * u, first.centre + end,
                        parallel ? first.frame.axes[0] : direction(across), first.reach);
}

/// An iteration only approaches the normal of a face that a curved piece rests on, and the rest would steer
/// it.
void snap_to_face(const Piece& first, const Piece& second, Separation& found) {
  const double cores_apart = first.rounding + second.rounding;
  for (const Vec3& normal :
       {outline_toward(first, found.normal).normal, -outline_toward(second, -found.normal).normal}) {
    if (dot(normal, found.normal) > 0.9999 &&
        gap_along(first, second, normal) + cores_apart > found.gap - 1e-4 * tolerance(first, second)) {
      found.normal = normal;
      return;
    }
  }
}

Separation between_cores(const Piece& first, const Piece& second, double limit) {
  const auto has_segment_core = [](const Piece& piece) {
    return piece.kind == Kind::ball || piece.kind == Kind::capsule;
  };
  if (first.kind == Kind::half_space) {
    const Vec3 lowest = core_support(second, -first.normal);
    const double gap = dot(lowest - first.centre, first.normal);
    return {first.normal, gap, lowest - gap * first.normal};
  }
  if (has_segment_core(first) && has_segment_core(second)) {
    return between_segments(first, second);
  }
  if (first.kind == Kind::ball) {
    const Separation reverse = between_cores(second, first, limit);
    return {-reverse.normal, reverse.gap, first.centre};
  }
  if (second.kind == Kind::ball && first.kind != Kind::hull) {
    return first.kind == Kind::box        ? box_to_point(first, second.centre)
           : first.kind == Kind::cylinder ? cylinder_to_point(first, second.centre)
                                          : triangle_to_point(first, second.centre);
  }
  Separation found = separate_cores(first, second, limit);
  if (found.gap <= limit && (first.kind == Kind::cylinder || second.kind == Kind::cylinder)) {
    snap_to_face(first, second, found);
  }
  return found;
}

}  // namespace

Separation separation(const Piece& first, const Piece& second, double limit) {
  const double rounding = first.rounding + second.rounding;
  const Separation cores = between_cores(first, second, limit + rounding);
  return {cores.normal, cores.gap - rounding, cores.on_first + first.rounding * cores.normal};
}

Separation best_box_axis(const Piece& first, const Piece& second, double limit) {
  // In the first box's axes.
  const Vec3 offset = first.frame.point_inward(second.centre);
  const Frame other{{},
                    {first.frame.inward(second.frame.axes[0]), first.frame.inward(second.frame.axes[1]),
                     first.frame.inward(second.frame.axes[2])}};
  const auto scaled_gap = [&](const Vec3& axis) {
    return std::abs(dot(offset, axis)) - dot(first.half, absolute(axis)) -
           dot(second.half, absolute(other.inward(axis)));
  };
  constexpr Frame own;
  Vec3 best;
  double gap = -infinity;
  for (const Frame* box : {&own, &other}) {
    for (const Vec3& axis : box->axes) {
      if (const double candidate = scaled_gap(axis); candidate > gap) {
        gap = candidate;
        best = axis;
      }
    }
    if (gap > limit) {
      return {{}, gap, {}};
    }
  }
  // An edge axis must beat a face by more than rounding.
  const double advantage = 1e-4 * tolerance(first, second);
  for (const Vec3& edge : other.axes) {
    for (const Vec3& axis : {Vec3{0, -edge.z, edge.y}, Vec3{edge.z, 0, -edge.x}, Vec3{-edge.y, edge.x, 0}}) {
      const double length = norm(axis);
      if (length > 1e-6 && scaled_gap(axis) > (gap + advantage) * length) {
        gap = scaled_gap(axis) / length;
        best = axis / length;
      }
    }
  }
  return {first.frame.outward(dot(best, offset) < 0 ? -best : best), gap, {}};
}

}  // namespace scree::geometry
