#include "geometry/piece.hpp"

#include "geometry/hull.hpp"

namespace scree::geometry {

Piece convex_piece(const Shape& shape, const Pose& pose, double scale) {
  Piece piece;
  piece.frame = frame_of(pose);
  piece.centre = pose.position;
  piece.thickness = scale * inner_radius(shape);
  if (const auto* convex = std::get_if<Convex>(&shape)) {
    piece.kind = Piece::Kind::hull;
    piece.hull = convex->hull.get();
    piece.hull_scale = scale;
    piece.centre = piece.frame.point_outward(scale * piece.hull->centroid);
    piece.reach = scale * piece.hull->radius_about_centroid;
    return piece;
  }
  piece.reach = scale * bounding_radius(shape);
  if (const auto* box = std::get_if<Box>(&shape)) {
    piece.kind = Piece::Kind::box;
    piece.half = (0.5 * scale) * box->size;
  } else if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    piece.kind = Piece::Kind::cylinder;
    piece.half = scale * Vec3{cylinder->radius, cylinder->radius, 0.5 * cylinder->length};
  } else if (const auto* capsule = std::get_if<Capsule>(&shape)) {
    piece.kind = Piece::Kind::capsule;
    piece.half.z = 0.5 * scale * capsule->length;
    piece.rounding = scale * capsule->radius;
  } else {
    piece.rounding = scale * std::get<Sphere>(shape).radius;
  }
  return piece;
}

Piece triangle_piece(const Corners& corners, const VertexTriple& corner_names, const Vec3& normal) {
  const Vec3 centre = (1.0 / 3) * (corners[0] + corners[1] + corners[2]);
  const double reach_squared = std::max({squared_norm(corners[0] - centre), squared_norm(corners[1] - centre),
                                         squared_norm(corners[2] - centre)});
  return {.kind = Piece::Kind::triangle,
          .centre = centre,
          .reach = std::sqrt(reach_squared),
          .thickness = infinity,
          .corners = corners,
          .corner_names = corner_names,
          .normal = normal};
}

Piece shifted(Piece piece, const Vec3& by) {
  piece.centre += by;
  piece.frame.origin += by;
  for (Vec3& corner : piece.corners) {
    corner += by;
  }
  return piece;
}

Vec3 core_support(const Piece& piece, const Vec3& heading) {
  if (piece.kind == Piece::Kind::ball || piece.kind == Piece::Kind::half_space) {
    return piece.centre;
  }
  if (piece.kind == Piece::Kind::triangle) {
    const Corners& corners = piece.corners;
    return corners[largest_axis(
        {dot(corners[0], heading), dot(corners[1], heading), dot(corners[2], heading)})];
  }
  const Vec3 local = piece.frame.inward(heading);
  if (piece.kind == Piece::Kind::hull) {
    return piece.frame.point_outward(piece.hull_scale *
                                     piece.hull->vertices[extreme_vertex(*piece.hull, local)]);
  }
  const double end = std::copysign(piece.half.z, local.z);
  if (piece.kind == Piece::Kind::cylinder) {
    const Vec3 rim = piece.half.x * direction({local.x, local.y, 0}, {});
    return piece.frame.point_outward({rim.x, rim.y, end});
  }
  return piece.frame.point_outward(
      {std::copysign(piece.half.x, local.x), std::copysign(piece.half.y, local.y), end});
}

}  // namespace scree::geometry
