#pragma once

#include <cstddef>
#include <vector>

#include "geometry/bounds_tree.hpp"
#include "geometry/moments.hpp"
#include "geometry/region.hpp"
#include "geometry/triangle_soup.hpp"

namespace scree {

/// A welded surface, ready for contact. Made by make_mesh.
struct TriangleMesh {
  std::size_t given_triangle_count = 0;  ///< Before collapsed and repeated triangles were dropped.
  Region bounds;
  bool closed = false;

  std::vector<Vec3> vertices;
  std::vector<VertexTriple> triangles;  ///< If closed, anticlockwise from outside.
  std::vector<Vec3> normals;            ///< Zero for a sliver.
  geometry::BoundsTree tree;
  double bounding_radius = 0;
  double inner_radius = 0;

  /// Against another thin surface, the mesh is the triangles between `core_vertices`, rounded by `skin`.
  /// Without that thickness the least overlap would put a triangle on the wrong side.
  std::vector<Vec3> core_vertices;
  double skin = 0;
};

namespace geometry {

/// Meaningful for a closed mesh.
Moments moments_about(const TriangleMesh& mesh, const Vec3& origin);

}  // namespace geometry
}  // namespace scree
