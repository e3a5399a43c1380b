#include "geometry/seam.hpp"

#include <algorithm>

#include "geometry/hull.hpp"
#include "geometry/passage.hpp"

namespace scree::geometry {
namespace {

/// A face at a greater angle to a contact's normal is another side of the piece.
constexpr double cosine_of_corner = 0.7;

constexpr double negligible_part = 1e-5;  ///< Of a graze.

/// Calls `visit` with the normal of each flat face whose plane is within `depth` of a point of the piece.
/// Of a triangle's two sides, it takes the one toward `outward`.
template <class Visit>
void for_each_face_at(const Piece& piece, const Vec3& point, const Vec3& outward, double depth, Visit visit) {
  const Vec3 local = piece.frame.point_inward(point);
  if (piece.kind == Piece::Kind::triangle) {
    if (piece.normal != Vec3{} && std::abs(dot(piece.normal, point - piece.centre)) < depth) {
      visit(std::copysign(1.0, dot(piece.normal, outward)) * piece.normal);
    }
  } else if (piece.kind == Piece::Kind::hull) {
    for (const Hull::Face& face : piece.hull->faces) {
      if (dot(face.normal, local) > piece.hull_scale * face.height - depth) {
        visit(piece.frame.outward(face.normal));
      }
    }
  } else if (piece.kind == Piece::Kind::box || piece.kind == Piece::Kind::cylinder) {
    for (int axis = piece.kind == Piece::Kind::box ? 0 : 2; axis < 3; ++axis) {
      if (std::abs(local[axis]) > piece.half[axis] - depth) {
        visit(std::copysign(1.0, local[axis]) * piece.frame.axes[axis]);
      }
    }
  }
}

}  // namespace

void spare_seam(std::span<const Piece* const> hosts, const Piece& guest, const Approach& approach,
                std::span<ContactPoint> patch) {
  if (patch.empty()) {
    return;
  }
  const Vec3& travel = approach.travel;
  const double rigid_graze = graze_depth(*hosts[0], guest);
  const double sag = norm(approach.sag);
  const Vec3 normal = patch[0].normal;
  const double least_gap = std::ranges::min(patch, {}, &ContactPoint::gap).gap;
  const bool stays_open = least_gap + dot(normal, travel) > rigid_graze;
  Vec3 middle;
  double gap = 0;
  for (const ContactPoint& contact : patch) {
    middle += contact.point / static_cast<double>(patch.size());
    gap += contact.gap / static_cast<double>(patch.size());
  }
  double leeway = 0;
  bool is_flush = false;
  const auto try_face = [&](const Vec3& face) {
    const double sunk = std::abs(dot(face, approach.sag));
    const double graze = rigid_graze + (sunk > cosine_of_corner * sag ? sunk : 0);
    const double sinking = std::min(0.0, dot(face, travel));
    const double passing = std::max(0.0, sinking - dot(normal, travel));
    // A ball meets the rim nearly along the face's normal, and must not sink in where it only rests.
    const bool is_corner = dot(face, normal) < cosine_of_corner;
    const bool may_be_flush = is_corner && std::abs(least_gap * dot(face, normal)) < 2 * graze;
    if (!may_be_flush && (stays_open || (!is_corner && passing < negligible_part * graze))) {
      return;
    }
    double height = infinity;
    for (std::size_t i = 0; i < hosts.size() && graze + height + sinking > 0; ++i) {
      height = std::min(height, gap_along(*hosts[i], guest, face));
    }
    const double room = std::min(graze, graze + height + sinking);
    is_flush = is_flush || (may_be_flush && room > 0 && height < graze);
    // It shrinks with the room, so that two corners which lean on each other come to rest.
    if (room > 0) {
      leeway = std::max(leeway, std::min(graze, passing + (is_corner ? room : passing)));
    }
  };
  for (const Piece* host : hosts) {
    for_each_face_at(*host, middle - 0.5 * gap * normal, normal, rigid_graze + sag, try_face);
  }
  for_each_face_at(guest, middle + 0.5 * gap * normal, -normal, rigid_graze + sag,
                   [&](const Vec3& face) { try_face(-face); });
  for (ContactPoint& contact : patch) {
    contact.leeway = static_cast<float>(leeway);
    contact.is_flush = is_flush;
  }
}

}  // namespace scree::geometry
