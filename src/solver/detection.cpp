#include "solver/detection.hpp"

#include <algorithm>

namespace scree {
namespace {

/// Two planes against one wall count as the same contact above this cosine.
constexpr double same_normal = 0.9995;

Vec3 contact_point(const Body& body, const Separation& plane) {
  return body.position - (body.radius + plane.gap) * plane.normal;
}

Vec3 relative_path(const Wall& wall, const Body& body, const Separation& plane, const Vec3& path,
                   double step) {
  return wall.moves ? path - step * wall.velocity_at(contact_point(body, plane)) : path;
}

bool is_long(const Vec3& path, const Body& body) {
  const double limit = long_path * 2 * body.radius;
  return squared_norm(path) > limit * limit;
}

void set_surface_velocity(WallContact& contact, const Wall& wall, const Body& body) {
  const Vec3& normal = contact.separation.normal;
  contact.velocity = wall.velocity_at(contact_point(body, contact.separation)) + wall.surface_velocity -
                     dot(wall.surface_velocity, normal) * normal;
}

/// Whoever asks for a close solve wants small overlaps, and those of missed pairs would then be the deepest.
double most_missed_overlap(const StepContext& context) {
  constexpr double close_tolerance = 0.005;
  const double tolerance = context.scene->solver.tolerance;
  return tolerance > 0 && !context.relaxing
             ? missed_overlap * std::clamp(tolerance / close_tolerance, 0.5, 1.0)
             : missed_overlap;
}

}  // namespace

template <class Real>
void Detector<Real>::detect(const Tile& tile, const StepContext& context, Block<Real>& block) {
  const std::size_t bodies = tile.bodies.size();
  const PairList& pairs = tile.pairs;
  clear(block, tile.bodies.size(), pairs.size(), tile.shared.size());
  motions_.resize(bodies + 1);
  kernels_.load_rows(tile, context, nullptr, motions_.data(), block.velocities[0].data());

  clearances_.resize(pairs.first.size());
  agitation_.assign(bodies, 0);
  const bool agitated = kernels_.screen(pairs, motions_.data(), clearances_.data(), agitation_.data());
  select_walls(tile, context);

  // A body that strikes another may be stopped by it, or pass on its speed, so all its pairs get that margin.
  const bool any_margin =
      agitated || std::any_of(found_.walls.begin(), found_.walls.end(), [&](const auto& contact) {
        return agitation_[tile.wall_pairs[contact.pair].body] > 0;
      });
  kernels_.select(pairs, clearances_.data(), any_margin ? agitation_.data() : nullptr, found_.pairs);
}

template <class Real>
void Detector<Real>::select_walls(const Tile& tile, const StepContext& context) {
  found_.walls.clear();
  for (std::uint32_t pair = 0; pair < tile.wall_pairs.size(); ++pair) {
    const std::uint32_t index = tile.wall_pairs[pair].body;
    const Body& body = tile.bodies[index];
    const Wall& wall = context.walls[tile.wall_pairs[pair].wall];
    const Vec3 path = motions_[index].back();
    const double margin = envelope * 2 * body.radius;
    WallContact contact{pair, separation_at_start(wall, body.position, body.radius)};
    const Vec3 relative = relative_path(wall, body, contact.separation, path, context.step);
    const double length = norm(relative);
    const double clearance = contact.separation.gap - margin;
    if (clearance >= std::max<double>(length, agitation_[index])) {
      continue;
    }
    if (length > std::max(clearance, margin)) {
      agitation_[index] = std::max(agitation_[index], static_cast<Real>(length));
    }
    if (clearance > 0 && is_long(relative, body)) {
      contact.separation =
          encounter(wall, body.position, path, body.radius, allowed_overlap * body.radius).from_start;
    } else {
      contact.sag = sag(wall, body.position, body.radius, contact.separation, path, context.step);
    }
    set_surface_velocity(contact, wall, body);
    found_.walls.push_back(contact);
  }
}

template <class Real>
typename Detector<Real>::Verdict Detector<Real>::check(const Tile& tile, const StepContext& context,
                                                       const Block<Real>& block, Upcoming upcoming) {
  motions_.resize(tile.bodies.size() + 1);
  found_.pairs.clear();
  found_.walls.clear();
  Verdict verdict;
  verdict.within_bounds =
      kernels_.load_rows(tile, context, block.net_impulses.data(), motions_.data(), nullptr);
  verdict.overlap = kernels_.check_paths(tile.pairs, motions_.data(), block.slot_of_pair.data(),
                                         most_missed_overlap(context), found_.pairs, upcoming);
  check_walls(tile, context, block, verdict.overlap);
  return verdict;
}

template <class Real>
void Detector<Real>::check_walls(const Tile& tile, const StepContext& context, const Block<Real>& block,
                                 Overlap& overlap) {
  const double most_overlap = most_missed_overlap(context);
  for (std::uint32_t pair = 0; pair < tile.wall_pairs.size(); ++pair) {
    const std::uint32_t index = tile.wall_pairs[pair].body;
    const Body& body = tile.bodies[index];
    const Wall& wall = context.walls[tile.wall_pairs[pair].wall];
    const Vec3 path = motions_[index].back();
    const double diameter = 2 * body.radius;
    const double sunk = -gap_at_end(wall, body.position + path, body.radius);
    overlap.merge({sunk, sunk / diameter});
    const Vec3 relative = wall.moves ? path - context.step * wall.velocity_at(body.position) : path;
    if (!(sunk > most_overlap * diameter) && !is_long(relative, body)) {
      continue;
    }
    const double depth =
        most_overlap * diameter + std::max(0.0, -gap_at_start(wall, body.position, body.radius));
    const Encounter met = encounter(wall, body.position, path, body.radius, 1.5 * depth);
    const bool known =
        std::any_of(block.wall_contacts.begin(), block.wall_contacts.end(), [&](const auto& contact) {
          return contact.pair == pair && dot(contact.separation.normal, met.from_start.normal) > same_normal;
        });
    if (met.least_gap < -depth && !known) {
      WallContact contact{pair, met.from_start};
      set_surface_velocity(contact, wall, body);
      found_.walls.push_back(contact);
    }
  }
}

template <class Real>
Overlap Detector<Real>::measure(const Tile& tile, const StepContext& context) {
  motions_.resize(tile.bodies.size() + 1);
  kernels_.load_rows(tile, context, nullptr, motions_.data(), nullptr);
  Overlap overlap =
      kernels_.check_paths(tile.pairs, motions_.data(), nullptr, missed_overlap, found_.pairs, {});
  for (const WallPair& pair : tile.wall_pairs) {
    const Body& body = tile.bodies[pair.body];
    const double sunk = -gap_at_start(context.walls[pair.wall], body.position, body.radius);
    overlap.merge({sunk, sunk / (2 * body.radius)});
  }
  return overlap;
}

template class Detector<float>;
template class Detector<double>;

}  // namespace scree
