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
  const auto& [a, b, c] = other.axes;
  const std::array<Vec3, 3> spans{absolute(a), absolute(b), absolute(c)};
  const Vec3& half = first.half;
  const Vec3& other_half = second.half;
  const Vec3 own_gaps =
      absolute(offset) - half - (other_half.x * spans[0] + other_half.y * spans[1] + other_half.z * spans[2]);
  const Vec3 other_gaps = absolute(other.inward(offset)) - Frame{{}, spans}.inward(half) - other_half;

  // Which axis wins is too random for branches, so only its number is carried along.
  const std::array faces{own_gaps.x, own_gaps.y, own_gaps.z, other_gaps.x, other_gaps.y, other_gaps.z};
  double gap = faces[0];
  std::size_t best = 0;
  for (std::size_t axis = 1; axis < faces.size(); ++axis) {
    best += static_cast<std::size_t>(faces[axis] > gap) * (axis - best);
    gap = std::max(gap, faces[axis]);
  }
  if (gap > limit) {
    return {{}, gap, {}};
  }
  // An edge axis must beat a face by more than rounding.
  double to_beat = gap + 1e-4 * tolerance(first, second);
  const std::array<double, 3> other_halves{other_half.x, other_half.y, other_half.z};
  for (std::size_t j = 0; j < 3; ++j) {
    const Vec3& edge = other.axes[j];
    const Vec3& span = spans[j];
    const std::size_t next = (j + 1) % 3;
    const std::size_t last = (j + 2) % 3;
    const Vec3 own_reach{half.y * span.z + half.z * span.y, half.x * span.z + half.z * span.x,
                         half.x * span.y + half.y * span.x};
    const Vec3 scaled = absolute(cross(edge, offset)) - own_reach -
                        (other_halves[next] * spans[last] + other_halves[last] * spans[next]);
    const std::array<double, 3> gaps{scaled.x, scaled.y, scaled.z};
    const std::array<double, 3> squares{square(edge.y) + square(edge.z), square(edge.x) + square(edge.z),
                                        square(edge.x) + square(edge.y)};
    for (std::size_t i = 0; i < 3; ++i) {
      const double candidate = squares[i] > 1e-12 ? gaps[i] / std::sqrt(squares[i]) : -infinity;
      best += static_cast<std::size_t>(candidate > to_beat) * (faces.size() + 3 * j + i - best);
      to_beat = std::max(to_beat, candidate);
    }
  }
  constexpr Frame own;
  const Vec3 axis = best < 3              ? own.axes[best]
                    : best < faces.size() ? other.axes[best - 3]
                                          : direction(cross(own.axes[best % 3], other.axes[best / 3 - 2]));
  return {first.frame.outward(std::copysign(1.0, dot(axis, offset)) * axis),
          best < faces.size() ? gap : to_beat,
          {}};
}

}  // namespace scree::geometry
