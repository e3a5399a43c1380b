#pragma once

#include <memory>
#include <numbers>
#include <string_view>
#include <variant>
#include <vector>

#include "core/quaternion.hpp"
#include "core/vec3.hpp"

namespace scree {

struct Hull;
struct CompoundParts;
struct TriangleMesh;
struct TriangleSoup;

struct Sphere {
  double radius = 0;
};

/// A solid half-space through the local origin.
struct Plane {
  Vec3 normal{0, 0, 1};  ///< Unit, in local axes; points out of the solid.
};

/// A thin open cone about local z, centred on the origin. A tube is a funnel with equal radii.
struct Funnel {
  double bottom_radius = 0;
  double top_radius = 0;
  double length = 0;
};

struct Box {
  Vec3 size;  ///< Full edge lengths.
};

/// Along local z. The length excludes the caps.
struct Capsule {
  double radius = 0;
  double length = 0;
};

/// Along local z.
struct Cylinder {
  double radius = 0;
  double length = 0;
};

struct Convex {
  std::shared_ptr<const Hull> hull;
};

struct Compound {
  std::shared_ptr<const CompoundParts> contents;
};

/// A two-sided surface of triangles.
struct Mesh {
  std::shared_ptr<const TriangleMesh> surface;
};

/// Shapes keep the coordinates that they were given in: the origin need not be the centre of mass.
using Shape = std::variant<Sphere, Plane, Funnel, Box, Capsule, Cylinder, Convex, Compound, Mesh>;

struct Part {
  Shape shape;
  Pose pose;
};

struct CompoundParts {
  std::vector<Part> parts;  ///< All convex.
  double bounding_radius = 0;
  double inner_radius = 0;
};

/// A shape in the world, enlarged about its own origin by `scale`.
struct PlacedShape {
  const Shape* shape = nullptr;
  Pose pose;
  double scale = 1;
};

// These three throw an InputError that starts with `source`: a file, or a place in one.

/// The hull of the points. Refuses a flat one.
Convex make_convex(const std::vector<Vec3>& points, std::string_view source);

/// Flattens compounds among the parts. Refuses planes, funnels and meshes.
Compound make_compound(const std::vector<Part>& parts, std::string_view source);

/// Welds the triangles and builds their tree. Refuses a mesh that has no area.
Mesh make_mesh(const TriangleSoup& soup, std::string_view source);

/// The radius of the smallest ball about the local origin that holds the shape. Infinite for a plane.
double bounding_radius(const Shape& shape);

/// The same about another local point, such as the centre of mass. Visits every vertex and part.
double bounding_radius(const Shape& shape, const Vec3& centre);

/// About half the shape's least thickness: the length that tolerances scale with. Infinite for a plane or a
/// funnel, so that the smaller of a pair's is always the body's.
double inner_radius(const Shape& shape);

/// The arm of rolling and spinning friction. It is the inner radius, but a compound rolls on its thickest
/// part.
double rolling_radius(const Shape& shape);

/// The pose in the world of something whose pose within `outer` is `inner`.
inline Pose compose(const Pose& outer, const Pose& inner) {
  return {to_world(outer, inner.position), outer.orientation * inner.orientation};
}

inline double sphere_volume(double radius) { return 4.0 / 3.0 * std::numbers::pi * radius * radius * radius; }
inline double solid_sphere_inertia(double mass, double radius) { return 0.4 * mass * radius * radius; }

}  // namespace scree
