#include "tiles/wall_pairs.hpp"

#include <utility>

namespace scree {
namespace {

/// The walls' gaps are distances, so a ball that clears a wall clears it for every body inside.
bool can_meet(const Wall& wall, const Vec3& centre, double reach, double step) {
  const double travel =
      wall.moves ? step * (norm(wall.velocity_at(centre)) + reach * norm(wall.angular_velocity)) : 0;
  return is_within(wall, centre, reach, travel);
}

/// A ball about the bounds of a run of consecutive bodies, which the sorting has left close together.
struct Cluster {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Vec3 centre;
  double reach = 0;
};

std::vector<Cluster> clusters_of(const Tile& tile) {
  constexpr std::uint32_t most_bodies = 16;
  std::vector<Cluster> clusters;
  const auto count = static_cast<std::uint32_t>(tile.bodies.size());
  for (std::uint32_t begin = 0; begin < count;) {
    Vec3 low = tile.bodies[begin].anchor;
    Vec3 high = low;
    double reach = 0;
    std::uint32_t end = begin;
    for (; end < std::min(count, begin + most_bodies); ++end) {
      low = min(low, tile.bodies[end].anchor);
      high = max(high, tile.bodies[end].anchor);
      reach = std::max(reach, tile.bodies[end].reach);
    }
    clusters.push_back({begin, end, 0.5 * (low + high), 1.001 * (0.5 * norm(high - low) + reach)});
    begin = end;
  }
  return clusters;
}

void keep_impulses(const std::vector<WallPair>& old_pairs, std::vector<WallPair>& pairs) {
  const auto key = [](const WallPair& pair) { return std::pair(pair.wall_id, pair.body); };
  auto old = old_pairs.begin();
  for (WallPair& pair : pairs) {
    while (old != old_pairs.end() && key(*old) < key(pair)) {
      ++old;
    }
    if (old != old_pairs.end() && key(*old) == key(pair)) {
      pair.impulse = old->impulse;
    }
  }
}

}  // namespace

void find_wall_pairs(Tile& tile, std::span<const Wall> walls, double step) {
  std::vector<WallPair> pairs;
  std::erase_if(tile.shape_pairs, [](const ShapePair& pair) { return pair.wall_id != 0; });
  pairs.reserve(tile.wall_pairs.size());
  const std::vector<Cluster> clusters = walls.empty() ? std::vector<Cluster>() : clusters_of(tile);
  for (std::uint32_t index = 0; index < walls.size(); ++index) {
    const Wall& wall = walls[index];
    const bool plain = is_plain(wall.shape);
    // A cluster's ball would hold more triangles than its bodies' balls together.
    const bool by_clusters = !std::holds_alternative<Mesh>(wall.shape);
    for (const Cluster& cluster : clusters) {
      if (by_clusters && !can_meet(wall, cluster.centre, cluster.reach, step)) {
        continue;
      }
      for (std::uint32_t i = cluster.begin; i < cluster.end; ++i) {
        const Body& body = tile.bodies[i];
        if (!tile.holdings[i].home || body.fixed || !can_meet(wall, body.anchor, body.reach, step)) {
          continue;
        }
        if (plain && !body.shaped) {
          pairs.push_back({i, index, wall.id, {}});
        } else {
          tile.shape_pairs.push_back({wall.id, index, i});
        }
      }
    }
  }
  keep_impulses(tile.wall_pairs, pairs);
  tile.wall_pairs = std::move(pairs);
}

}  // namespace scree
