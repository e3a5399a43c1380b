#include "geometry/mass_properties.hpp"

#include "geometry/compound_overlap.hpp"
#include "geometry/hull.hpp"
#include "geometry/overloaded.hpp"
#include "geometry/triangle.hpp"
#include "geometry/triangle_mesh.hpp"

namespace scree {

using namespace geometry;

namespace {

using Matrix = std::array<Vec3, 3>;

/// The moments of inertia from the mean squares of x, y and z.
Vec3 inertia_from_spread(const Vec3& spread) {
  return {spread.y + spread.z, spread.z + spread.x, spread.x + spread.y};
}

Vec3 spread_from_inertia(const Vec3& moments) {
  return all_axes(0.5 * (moments.x + moments.y + moments.z)) - moments;
}

double entry(const Matrix& matrix, const Vec3& left, const Vec3& right) {
  return dot(left, {dot(matrix[0], right), dot(matrix[1], right), dot(matrix[2], right)});
}

/// Jacobi's method, with square roots only. It leaves axes alone that are already principal.
Quaternion principal_axes(const Matrix& symmetric) {
  constexpr int rotations = 36;
  const double negligible = 1e-14 * (symmetric[0].x + symmetric[1].y + symmetric[2].z);
  Quaternion result;
  for (int rotation = 0; rotation < rotations; ++rotation) {
    const Frame frame = frame_of({{}, result});
    const Vec3& u = frame.axes[(rotation + 1) % 3];
    const Vec3& v = frame.axes[(rotation + 2) % 3];
    const double coupling = entry(symmetric, u, v);
    if (std::abs(coupling) > negligible) {
      const double cotangent = (entry(symmetric, u, u) - entry(symmetric, v, v)) / (2 * coupling);
      const double tangent = 1 / (cotangent + std::copysign(std::sqrt(1 + square(cotangent)), cotangent));
      Vec3 axis;
      axis[rotation % 3] = tangent / (1 + std::sqrt(1 + square(tangent)));
      result = normalized(result * Quaternion{1, axis.x, axis.y, axis.z});
    }
  }
  return result;
}

MassProperties from_moments(Moments moments, const Vec3& origin) {
  const Vec3 centre = moments.first / moments.volume;
  moments.add_product(-moments.volume, centre, centre);
  const Quaternion axes = principal_axes(moments.second);
  const Frame frame = frame_of({{}, axes});
  Vec3 spread;
  for (int axis = 0; axis < 3; ++axis) {
    spread[axis] = entry(moments.second, frame.axes[axis], frame.axes[axis]) / moments.volume;
  }
  return {moments.volume, origin + centre, inertia_from_spread(spread), axes};
}

MassProperties of_symmetric(double volume, const Vec3& spread) {
  return {volume, {}, inertia_from_spread(spread), {}};
}

double cylinder_volume(double radius, double length) { return std::numbers::pi * square(radius) * length; }

MassProperties of(const Sphere& sphere) {
  return {sphere_volume(sphere.radius), {}, all_axes(solid_sphere_inertia(1, sphere.radius)), {}};
}

MassProperties of(const Box& box) {
  const auto [x, y, z] = box.size;
  return of_symmetric(x * y * z, Vec3{x * x, y * y, z * z} / 12);
}

MassProperties of(const Cylinder& cylinder) {
  const auto [radius, length] = cylinder;
  return of_symmetric(cylinder_volume(radius, length),
                      {square(radius) / 4, square(radius) / 4, square(length) / 12});
}

MassProperties of(const Capsule& capsule) {
  const auto [radius, length] = capsule;
  const double shaft = cylinder_volume(radius, length);
  const double caps = sphere_volume(radius);
  const double across = square(radius) * (shaft / 4 + caps / 5);
  const double along = shaft * square(length) / 12 +
                       caps * (square(radius) / 5 + 3 * radius * length / 8 + square(length) / 4);
  return of_symmetric(shaft + caps, Vec3{across, across, along} / (shaft + caps));
}

MassProperties of(const Convex& convex) {
  return from_moments(moments_about(*convex.hull, convex.hull->centroid), convex.hull->centroid);
}

MassProperties of(const Compound& compound) {
  const std::vector<Part>& parts = compound.contents->parts;
  const Vec3 origin = parts[0].pose.position;
  Moments moments;
  for (const Part& part : parts) {
    const MassProperties own = mass_properties(part.shape);
    const Frame frame = frame_of(compose(part.pose, {own.centre, own.axes}));
    const Vec3 spread = spread_from_inertia(own.moments);
    moments.add_point(own.volume, frame.origin - origin);
    for (int axis = 0; axis < 3; ++axis) {
      moments.add_product(own.volume * spread[axis], frame.axes[axis], frame.axes[axis]);
    }
  }
  subtract_overlap(parts, origin, moments);
  return from_moments(moments, origin);
}

MassProperties of(const Mesh& mesh) {
  const TriangleMesh& surface = *mesh.surface;
  if (surface.closed) {
    return from_moments(moments_about(surface, middle(surface.bounds)), middle(surface.bounds));
  }
  Moments sheet;
  for (const VertexTriple& triangle : surface.triangles) {
    const Corners corners = corners_of(surface.vertices, triangle);
    sheet.add_point(norm(doubled_area(corners)), (corners[0] + corners[1] + corners[2]) / 3);
  }
  return {0, sheet.first / sheet.volume, {}, {}};
}

}  // namespace

MassProperties mass_properties(const Shape& shape) {
  return std::visit(
      Overloaded{[](const Plane&) { return MassProperties{}; },
                 [](const Funnel&) { return MassProperties{}; }, [](const auto& solid) { return of(solid); }},
      shape);
}

}  // namespace scree
