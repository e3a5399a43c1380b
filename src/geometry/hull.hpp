#pragma once

#include <cstdint>
#include <vector>

#include "core/vec3.hpp"
#include "geometry/moments.hpp"

namespace scree {

/// A convex polyhedron with polygon faces.
struct Hull {
  struct Face {
    Vec3 normal;                         ///< Unit, outward.
    std::vector<std::uint32_t> corners;  ///< Anticlockwise from outside.
    double height = 0;                   ///< Of its plane, along the normal.
  };

  /// An edge, as seen from one of its ends.
  struct Spoke {
    std::uint32_t to = 0;
    std::uint32_t left_face = 0;
    std::uint32_t right_face = 0;
    Vec3 heading;  ///< Unit.
  };

  std::vector<Vec3> vertices;
  std::vector<Face> faces;
  std::vector<std::vector<Spoke>> spokes;  ///< For each vertex.
  Vec3 centroid;
  double bounding_radius = 0;  ///< About the origin.
  double radius_about_centroid = 0;
  double inner_radius = 0;  ///< From the centroid to the nearest face.
};

namespace geometry {

/// The index of a vertex that lies farthest along `heading`.
std::uint32_t extreme_vertex(const Hull& hull, const Vec3& heading);

Moments moments_about(const Hull& hull, const Vec3& origin);

}  // namespace geometry
}  // namespace scree
