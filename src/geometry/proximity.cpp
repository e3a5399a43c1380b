#include "geometry/proximity.hpp"

#include "geometry/passage.hpp"
#include "geometry/piece_pairs.hpp"
#include "geometry/triangle_mesh.hpp"

namespace scree {

using namespace geometry;

namespace {

bool skew_ray_meets(const Region& box, const Vec3& start) {
  double enter = 0;
  double leave = infinity;
  for (int axis = 0; axis < 3; ++axis) {
    enter = std::max(enter, (box.min[axis] - start[axis]) / skew_direction[axis]);
    leave = std::min(leave, (box.max[axis] - start[axis]) / skew_direction[axis]);
  }
  return enter <= leave;
}

bool comes_before(const Passage& passage, const Approach& best) {
  if (passage.hits != best.hits) {
    return passage.hits;
  }
  return passage.hits ? std::pair(passage.time, passage.then.gap) < std::pair(best.time, best.gap)
                      : passage.then.gap < best.gap;
}

}  // namespace

double distance(const PlacedShape& first, const PlacedShape& second, double limit) {
  const PiecePairs& nearby = nearby_pieces(first, second, std::max(limit, 0.0), Purpose::distance);
  double least = limit;
  for (const auto [host, guest] : nearby.pairs) {
    least = std::min(least, separation(nearby.hosts[host], nearby.guests[guest], std::max(least, 0.0)).gap);
  }
  return least;
}

bool overlaps(const PlacedShape& first, const PlacedShape& second, double clearance) {
  return distance(first, second, clearance) < clearance;
}

bool encloses(const PlacedShape& placed, const Vec3& point) {
  const auto* mesh = std::get_if<Mesh>(placed.shape);
  if (mesh == nullptr || !mesh->surface->closed) {
    return false;
  }
  const TriangleMesh& surface = *mesh->surface;
  const Vec3 start = to_local(placed.pose, point) / placed.scale;
  bool inside = false;
  surface.tree.search(
      [&](const Region& box) { return skew_ray_meets(box, start); },
      [&](std::uint32_t triangle) {
        inside = inside != skew_ray_crosses(corners_of(surface.vertices, surface.triangles[triangle]), start);
      });
  return inside;
}

std::optional<Approach> closest_approach(const PlacedShape& first, const PlacedShape& second,
                                         const Vec3& travel, double limit) {
  // One search from the middle of the path covers all of it.
  PlacedShape halfway = second;
  halfway.pose.position += 0.5 * travel;
  const PiecePairs& nearby = nearby_pieces(first, halfway, limit + 0.5 * norm(travel), Purpose::path);
  std::optional<Approach> best;
  for (const auto [host, guest] : nearby.pairs) {
    const Vec3 path = nearby.guest_travel(travel);
    const Passage passage =
        follow_path(nearby.hosts[host], shifted(nearby.guests[guest], -0.5 * path), path, 0);
    if ((passage.hits || passage.then.gap <= limit) && (!best || comes_before(passage, *best))) {
      best = {passage.time, passage.then.gap, nearby.world_normal(passage.then.normal), passage.hits};
    }
  }
  return best;
}

}  // namespace scree
