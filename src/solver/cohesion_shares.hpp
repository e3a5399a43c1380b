#pragma once

#include <span>
#include <vector>

#include "solver/shape_block.hpp"

namespace scree {

/// Shares a pair's cohesion among its points, so that it pulls at the middle of the area in which the two
/// touch, however the points lie. Keeps its memory from pair to pair.
class CohesionShares {
 public:
  /// For each point of the patches of one pair. They last until the next call.
  std::span<const double> of_pair(std::span<const ContactPatch> patches, const ShapeContacts& contacts);

 private:
  struct Corner {
    std::size_t face = 0;
    std::size_t point = 0;
    Vec3 place;  ///< In the plane of its face.
  };

  /// Points that face about the same way.
  struct Face {
    Vec3 normal;
    double area = 0;
  };

  std::size_t face_with(const Vec3& normal);
  void trace_outline(std::span<const Corner> corners);
  double weigh_outline(double rim);

  std::vector<Face> faces_;
  std::vector<Corner> corners_;
  std::vector<Corner> outline_;
  std::vector<double> shares_;
};

}  // namespace scree
