#include "geometry/sphere_contact.hpp"

#include "geometry/funnel_cut.hpp"

namespace scree {
namespace {

Separation from_funnel(const Funnel& funnel, const Vec3& centre, double radius) {
  const auto [from_axis, side, away] = cut_through(funnel, centre);
  const double distance = norm(away);
  const Vec3 normal = distance > 0 ? away / distance : direction({-side.z, 0, side.x});
  const Vec3 outward = from_axis > 0 ? Vec3{centre.x, centre.y, 0} / from_axis : Vec3{1, 0, 0};
  return {normal.x * outward + Vec3{0, 0, normal.z}, distance - radius};
}

Encounter encounter_at(const Shape& shape, const Vec3& start, const Vec3& travelled, double radius) {
  const Separation there = separation(shape, start + travelled, radius);
  return {{there.normal, there.gap - dot(there.normal, travelled)}, there.gap};
}

/// The fraction of the path at which the centres first come within `reach`, or else come nearest.
double fraction_to_sphere(const Vec3& start, const Vec3& path, double reach) {
  const double length_squared = squared_norm(path);
  const double nearest = -dot(start, path) / length_squared;
  const double inside = reach * reach - squared_norm(start + nearest * path);
  return std::clamp(nearest - (inside > 0 ? std::sqrt(inside / length_squared) : 0), 0.0, 1.0);
}

/// The same for any shape. No stride is long enough to carry the centre through a thin wall.
double fraction_by_marching(const Shape& shape, const Vec3& start, const Vec3& path, double radius,
                            double depth) {
  const double length = norm(path);
  const auto gap_at = [&](double fraction) { return gap_between(shape, start + fraction * path, radius); };
  constexpr double most_strides = 4096;
  const double shortest_stride = std::max(0.05 * radius, std::min(length / most_strides, 0.5 * radius));
  double nearest = 0;
  double least_gap = gap_at(0);
  double gap = least_gap;
  for (double fraction = 0; fraction < 1 && gap > -depth;) {
    fraction = std::min(1.0, fraction + std::max(gap + depth, shortest_stride) / length);
    gap = gap_at(fraction);
    if (gap < least_gap) {
      least_gap = gap;
      nearest = fraction;
    }
  }
  if (least_gap <= -depth) {
    return nearest;
  }
  // At the nearest point the normal is square to the path. Short of it, the plane would deflect a near miss.
  const double stride = 2 * std::max(least_gap + depth, shortest_stride) / length;
  double low = std::max(0.0, nearest - stride);
  double high = std::min(1.0, nearest + stride);
  for (int halving = 0; halving < 24; ++halving) {
    const double middle = 0.5 * (low + high);
    (dot(separation(shape, start + middle * path, radius).normal, path) < 0 ? low : high) = middle;
  }
  return high;
}

}  // namespace

Separation separation(const Shape& shape, const Vec3& centre, double radius) {
  if (const auto* plane = std::get_if<Plane>(&shape)) {
    return {plane->normal, dot(plane->normal, centre) - radius};
  }
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    return {direction(centre), norm(centre) - sphere->radius - radius};
  }
  return from_funnel(std::get<Funnel>(shape), centre, radius);
}

double gap_between(const Shape& shape, const Vec3& centre, double radius) {
  const auto* funnel = std::get_if<Funnel>(&shape);
  return funnel != nullptr ? norm(cut_through(*funnel, centre).away) - radius
                           : separation(shape, centre, radius).gap;
}

Encounter encounter(const Shape& shape, const Vec3& start, const Vec3& path, double radius, double depth) {
  if (!(squared_norm(path) > 0) || !is_finite(path)) {
    return encounter_at(shape, start, {}, radius);
  }
  double fraction = 0;
  if (const auto* plane = std::get_if<Plane>(&shape)) {
    fraction = dot(plane->normal, path) < 0 ? 1 : 0;
  } else if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    fraction = fraction_to_sphere(start, path, sphere->radius + radius - depth);
  } else {
    fraction = fraction_by_marching(shape, start, path, radius, depth);
  }
  return encounter_at(shape, start, fraction * path, radius);
}

}  // namespace scree
