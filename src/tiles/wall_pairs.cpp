#include "tiles/wall_pairs.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "tiles/sorting_kernels.hpp"

namespace scree {
namespace {

double travel_near(const Wall& wall, const Vec3& centre, double reach, double step) {
  return wall.moves ? step * (norm(wall.velocity_at(centre)) + reach * norm(wall.angular_velocity)) : 0;
}

/// The walls' gaps are distances, so a ball that clears a wall clears it for every body inside.
bool can_meet(const Wall& wall, const Vec3& centre, double reach, double step) {
  return may_be_within(wall, centre, reach, travel_near(wall, centre, reach, step));
}

/// A home body's anchor lies in the tile, or in its image just across a periodic face.
bool can_meet_tile(const Wall& wall, const Tile& tile, const Lattice& lattice, double step) {
  const Region box = lattice.box_of(tile.index);
  const double radius = 0.5 * norm(box.max - box.min) + tile.largest_reach;
  if (!std::isfinite(radius)) {
    return true;
  }
  bool meets = false;
  TileRange images{};
  for (int axis = 0; axis < 3; ++axis) {
    const double period = lattice.period[axis];
    images.high[axis] =
        tile.has_images && period > 0 ? static_cast<std::int32_t>(1 + tile.largest_reach / period) : 0;
    images.low[axis] = -images.high[axis];
  }
  images.for_each([&](const TileIndex& image) {
    const Vec3 shift{image[0] * lattice.period.x, image[1] * lattice.period.y, image[2] * lattice.period.z};
    meets = meets || can_meet(wall, 0.5 * (box.min + box.max) + shift, radius, step);
  });
  return meets;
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
  clusters.reserve(count / most_bodies + 1);
  for (std::uint32_t begin = 0; begin < count;) {
    Vec3 low = tile.bodies[begin].anchor;
    Vec3 high = low;
    double reach = 0;
    std::uint32_t end = begin;
    for (; end < std::min(count, begin + most_bodies); ++end) {
      prefetch(&tile.bodies[std::min(end + 3 * most_bodies, count - 1)]);
      low = min(low, tile.bodies[end].anchor);
      high = max(high, tile.bodies[end].anchor);
      reach = std::max(reach, tile.bodies[end].reach);
    }
    clusters.push_back({begin, end, 0.5 * (low + high), 1.001 * (0.5 * norm(high - low) + reach)});
    begin = end;
  }
  return clusters;
}

/// A bit for each of the cluster's bodies that may meet the wall.
std::uint32_t candidates_in(const Cluster& cluster, const Tile& tile, const Wall& wall, double step) {
  if (!can_meet(wall, cluster.centre, cluster.reach, step)) {
    return 0;
  }
  const auto bodies = std::span(tile.bodies).subspan(cluster.begin, cluster.end - cluster.begin);
  const std::uint32_t all = (1U << bodies.size()) - 1;
  const auto* funnel = std::get_if<Funnel>(&wall.shape);
  if (funnel == nullptr || wall.period != Vec3{}) {
    return all;
  }
  const double travel = travel_near(wall, cluster.centre, cluster.reach, step);
  return all & sorting_kernels().near_funnel(bodies, *funnel, wall.start, travel);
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

void find_wall_pairs(Tile& tile, const Lattice& lattice, std::span<const Wall> walls, double step) {
  std::vector<WallPair> pairs;
  std::erase_if(tile.shape_pairs, [](const ShapePair& pair) { return pair.wall_id != 0; });
  pairs.reserve(tile.wall_pairs.size() + tile.wall_pairs.size() / 2);
  std::vector<Cluster> clusters;
  for (std::uint32_t index = 0; index < walls.size(); ++index) {
    const Wall& wall = walls[index];
    if (!can_meet_tile(wall, tile, lattice, step)) {
      continue;
    }
    if (clusters.empty()) {
      clusters = clusters_of(tile);
    }
    for (const Cluster& cluster : clusters) {
      for (std::uint32_t left = candidates_in(cluster, tile, wall, step); left != 0; left &= left - 1) {
        const std::uint32_t i = cluster.begin + std::countr_zero(left);
        const Body& body = tile.bodies[i];
        if (!tile.holdings[i].home || (tile.holdings[i].claims & Holding::movable) == 0 ||
            !is_within(wall, body.anchor, body.reach, travel_near(wall, body.anchor, body.reach, step))) {
          continue;
        }
        if (is_plain(wall.shape) && !(i < tile.contents.end_of_shapes() && body.shaped)) {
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

bool update_wall_pairs(Tiling& tiling, std::span<const Wall> walls, double step) {
  const bool walls_move = std::ranges::any_of(walls, &Wall::moves);
  if (tiling.wall_pairs_are_current && !walls_move) {
    return false;
  }
  for (Tile& tile : tiling.tiles) {
    if (walls_move || !tile.wall_pairs_are_current) {
      find_wall_pairs(tile, tiling.lattice, walls, step);
    }
    tile.wall_pairs_are_current = !walls_move;
  }
  tiling.wall_pairs_are_current = !walls_move;
  return true;
}

}  // namespace scree
