#include "geometry/outline.hpp"

#include "geometry/hull.hpp"

namespace scree::geometry {
namespace {

/// A face that leans further from the direction than this cosine is seen as its leading edge.
constexpr double steepest_face = 0.2;

void add_box_face(const Piece& box, const Vec3& unit, Outline& outline) {
  const Vec3 local = box.frame.inward(unit);
  const int axis = largest_axis(absolute(local));
  const bool positive = local[axis] > 0;
  const int u = (axis + (positive ? 1 : 2)) % 3;
  const int v = (axis + (positive ? 2 : 1)) % 3;
  outline.normal = (positive ? 1.0 : -1.0) * box.frame.axes[axis];
  const Vec3 centre = box.centre + box.half[axis] * outline.normal;
  const Vec3 along_u = box.half[u] * box.frame.axes[u];
  const Vec3 along_v = box.half[v] * box.frame.axes[v];
  const std::uint32_t face_bit = positive ? 1U << axis : 0;
  outline.add(centre - along_u - along_v, face_bit);
  outline.add(centre + along_u - along_v, face_bit | 1U << u);
  outline.add(centre + along_u + along_v, face_bit | 1U << u | 1U << v);
  outline.add(centre - along_u + along_v, face_bit | 1U << v);
}

/// Takes a face beside the most level edge at the extreme vertex: the best-aligned face of all may not touch
/// it.
void add_hull_face(const Piece& piece, const Vec3& unit, Outline& outline) {
  const Hull& hull = *piece.hull;
  const Vec3 local = piece.frame.inward(unit);
  const std::uint32_t tip = extreme_vertex(hull, local);
  const Hull::Spoke* level = hull.spokes[tip].data();
  double least_drop = infinity;
  for (const Hull::Spoke& spoke : hull.spokes[tip]) {
    const double drop = -dot(spoke.heading, local);
    level = drop < least_drop ? &spoke : level;
    least_drop = std::min(least_drop, drop);
  }
  const Hull::Face& left = hull.faces[level->left_face];
  const Hull::Face& right = hull.faces[level->right_face];
  const Hull::Face& face = dot(left.normal, local) > dot(right.normal, local) ? left : right;
  const auto add = [&](std::uint32_t vertex) {
    outline.add(piece.frame.point_outward(piece.hull_scale * hull.vertices[vertex]), vertex);
  };
  if (dot(face.normal, local) < steepest_face) {
    add(tip);
    add(level->to);
    return;
  }
  outline.normal = piece.frame.outward(face.normal);
  const std::size_t count = face.corners.size();
  for (std::size_t index = 0; index < std::min<std::size_t>(count, Outline::capacity); ++index) {
    add(face.corners[count <= Outline::capacity ? index : index * count / Outline::capacity]);
  }
}

/// A cap is twelve points of its rim. They stay fixed to it, but for one that moves to the true extreme.
void add_cylinder_cap_or_side(const Piece& cylinder, const Vec3& unit, Outline& outline) {
  const Vec3 local = cylinder.frame.inward(unit);
  const double tilt = norm({local.x, local.y, 0});
  const Vec3 leading = direction({local.x, local.y, 0}, {1, 0, 0});
  const auto add = [&](const Vec3& radial, double side, std::uint32_t label) {
    outline.add(cylinder.frame.point_outward(cylinder.half.x * radial + Vec3{0, 0, side * cylinder.half.z}),
                label);
  };
  if (tilt > std::abs(local.z)) {
    add(leading, -1, 2 * rim_points);
    add(leading, 1, 2 * rim_points + 1);
    return;
  }
  const bool tilted = tilt * cylinder.half.x > tolerance(cylinder, cylinder);
  const bool rolls = rolls_on_rim(cylinder, 2 * tilt * cylinder.half.x);
  const double side = std::copysign(1.0, local.z);
  outline.normal = side * cylinder.frame.axes[2];
  const auto radial_of = [&](const Vec3& spoke) { return Vec3{spoke.x, side * spoke.y, 0}; };
  const Vec3* nearest = std::ranges::max_element(
      rim_spokes, {}, [&](const Vec3& spoke) { return dot(radial_of(spoke), leading); });
  for (std::uint32_t index = 0; index < rim_points; ++index) {
    const bool leads = tilted && &rim_spokes[index] == nearest;
    const std::uint32_t label =
        leads && rolls ? 2 * rim_points + (side > 0 ? 1 : 0) : index + (side > 0 ? 0 : rim_points);
    add(leads ? leading : radial_of(rim_spokes[index]), side, label);
  }
}

void add_triangle_or_edge(const Piece& triangle, const Vec3& unit, Outline& outline) {
  const Corners& corners = triangle.corners;
  const auto add = [&](int corner) { outline.add(corners[corner], triangle.corner_names[corner]); };
  const double facing = dot(triangle.normal, unit);
  if (std::abs(facing) < steepest_face) {
    // The edge from the leading corner that drops least for its length.
    const int tip = largest_axis({dot(corners[0], unit), dot(corners[1], unit), dot(corners[2], unit)});
    const auto score = [&](int corner) {
      const Vec3 edge = corners[corner] - corners[tip];
      return norm(edge) / (1e-6 * triangle.reach - dot(edge, unit));
    };
    add(tip);
    add(score((tip + 1) % 3) > score((tip + 2) % 3) ? (tip + 1) % 3 : (tip + 2) % 3);
    return;
  }
  outline.normal = std::copysign(1.0, facing) * triangle.normal;
  add(0);
  add(facing > 0 ? 1 : 2);
  add(facing > 0 ? 2 : 1);
}

}  // namespace

Outline outline_toward(const Piece& piece, const Vec3& unit) {
  Outline outline;
  switch (piece.kind) {
    case Piece::Kind::box:
      add_box_face(piece, unit, outline);
      break;
    case Piece::Kind::hull:
      add_hull_face(piece, unit, outline);
      break;
    case Piece::Kind::cylinder:
      add_cylinder_cap_or_side(piece, unit, outline);
      break;
    case Piece::Kind::triangle:
      add_triangle_or_edge(piece, unit, outline);
      break;
    case Piece::Kind::capsule:
      outline.add(piece.centre - piece.half.z * piece.frame.axes[2], 0);
      outline.add(piece.centre + piece.half.z * piece.frame.axes[2], 1);
      break;
    default:
      outline.add(piece.centre, 0);
  }
  for (int index = 0; index < outline.count; ++index) {
    outline.points[index] += piece.rounding * unit;
    outline.labels[index] = combine_labels(piece.name + 1, outline.labels[index]);
  }
  return outline;
}

}  // namespace scree::geometry
