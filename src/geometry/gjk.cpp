#include "geometry/gjk.hpp"

#include "geometry/hull.hpp"

namespace scree::geometry {
namespace {

/// The point of a simplex that is nearest the origin, as a mix of up to three of its corners.
struct Nearest {
  Vec3 at;
  double squared_distance = infinity;
  int count = 0;
  std::array<int, 3> corners{};
  Vec3 weights;
};

void keep_nearer(Nearest& best, const Nearest& candidate) {
  if (candidate.squared_distance < best.squared_distance) {
    best = candidate;
  }
}

Nearest on_edge(const Simplex& simplex, int older, int newest) {
  const Vec3& a = simplex.points[older].at;
  const Vec3& b = simplex.points[newest].at;
  const Vec3 edge = b - a;
  const double fraction = nearest_fraction(a, b, {});
  if (fraction == 0 || fraction == 1) {
    const Vec3& end = fraction == 0 ? a : b;
    return {end, squared_norm(end), 1, {fraction == 0 ? older : newest}, {1, 0, 0}};
  }
  // Cross products keep the direction square to the edge, however near the origin is.
  const Vec3 at = (1 / squared_norm(edge)) * cross(edge, cross(a, edge));
  return {at, squared_norm(at), 2, {older, newest}, {1 - fraction, fraction, 0}};
}

/// The newest corner is always part of the answer, so the edge opposite it is not tried.
Nearest on_face(const Simplex& simplex, int i, int j, int newest) {
  const Vec3& a = simplex.points[i].at;
  const Vec3& b = simplex.points[j].at;
  const Vec3& c = simplex.points[newest].at;
  const Vec3 normal = cross(b - a, c - a);
  const Vec3 weights = corner_weights(a, b, c, normal);
  if (smallest(weights) > 0) {
    const Vec3 at = (dot(normal, c) / squared_norm(normal)) * normal;
    return {at, squared_norm(at), 3, {i, j, newest}, (1 / (weights.x + weights.y + weights.z)) * weights};
  }
  Nearest best;
  if (weights.x <= 0 || weights.z <= 0) {
    best = on_edge(simplex, j, newest);
  }
  if (weights.y <= 0 || weights.z <= 0) {
    keep_nearer(best, on_edge(simplex, i, newest));
  }
  return best;
}

/// Has no corners if the origin is inside.
Nearest on_tetrahedron(const Simplex& simplex) {
  const Vec3& apex = simplex.points[3].at;
  const Corners edges{simplex.points[0].at - apex, simplex.points[1].at - apex, simplex.points[2].at - apex};
  const double volume = dot(edges[0], cross(edges[1], edges[2]));
  const bool flat =
      square(volume) <= 1e-28 * squared_norm(edges[0]) * squared_norm(edges[1]) * squared_norm(edges[2]);
  Nearest best;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if (flat || volume * dot(apex, cross(edges[i], edges[j])) >= 0) {
      keep_nearer(best, on_face(simplex, i, j, 3));
    }
  }
  return best;
}

/// Goes on from a simplex that holds only the corners of `nearest`.
Separation iterate(const Difference& difference, Simplex simplex, Nearest nearest, double limit) {
  constexpr int most_steps = 64;
  const double precision = difference.precision();
  for (int step = 0; step < most_steps; ++step) {
    const double distance = std::sqrt(nearest.squared_distance);
    if (distance <= 10 * precision) {
      return least_overlap(difference, simplex);
    }
    const Difference::Point next = difference.farthest(-nearest.at);
    const double lower_bound = dot(next.at, nearest.at) / distance;
    if (lower_bound > limit) {
      return {-nearest.at / distance, lower_bound, next.on_first};
    }
    if (distance - lower_bound <= precision) {
      break;
    }
    simplex.points[simplex.count] = next;
    const Nearest nearer = simplex.count == 1   ? on_edge(simplex, 0, 1)
                           : simplex.count == 2 ? on_face(simplex, 0, 1, 2)
                                                : on_tetrahedron(simplex);
    if (nearer.count == 0) {
      ++simplex.count;
      return least_overlap(difference, simplex);
    }
    if (nearer.squared_distance >= nearest.squared_distance) {
      break;
    }
    nearest = nearer;
    const auto [i, j, k] = nearest.corners;
    simplex = {{simplex.points[i], simplex.points[j], simplex.points[k]}, nearest.count};
  }
  const double distance = std::sqrt(nearest.squared_distance);
  const Vec3 on_first = nearest.weights.x * simplex.points[0].on_first +
                        nearest.weights.y * simplex.points[1].on_first +
                        nearest.weights.z * simplex.points[2].on_first;
  return {-nearest.at / distance, distance, on_first};
}

}  // namespace

Separation separate_cores(const Piece& first, const Piece& second, double limit) {
  const Difference difference{first, second};
  const Vec3 between_centres = direction(second.centre - first.centre);
  const Difference::Point start = difference.farthest(between_centres);
  if (const double room = -dot(start.at, between_centres); room > limit) {
    return {between_centres, room, start.on_first};
  }
  return iterate(difference, {{start}, 1}, {start.at, squared_norm(start.at), 1, {}, {1, 0, 0}}, limit);
}

Separation separate_hulls(const Piece& first, const Piece& second, double limit,
                          const NearestCorners& guess) {
  const auto corner = [&](std::size_t i) -> Difference::Point {
    const Vec3 on_first = first.frame.point_outward(first.hull_scale * first.hull->vertices[guess.first[i]]);
    return {on_first - second.frame.point_outward(second.hull_scale * second.hull->vertices[guess.second[i]]),
            on_first};
  };
  const Difference difference{first, second};
  Simplex simplex{{corner(0), corner(1), corner(2)}, 3};
  const auto& [a, b, c, unused] = simplex.points;
  const Vec3 area = cross(b.at - a.at, c.at - a.at);
  const Vec3 weights = corner_weights(a.at, b.at, c.at, area);
  if (guess.count == 3 && smallest(weights) > 0) {
    const Vec3 normal = std::copysign(1 / norm(area), dot(area, second.centre - first.centre)) * area;
    const double gap = -dot(difference.farthest(normal).at, normal);
    const double least_difference = tolerance(first, second);
    if (-dot(a.at, normal) - gap < 0.01 * least_difference && gap > -100 * least_difference) {
      return {normal, gap,
              (weights.x * a.on_first + weights.y * b.on_first + weights.z * c.on_first) /
                  (weights.x + weights.y + weights.z)};
    }
  }
  Nearest nearest = on_edge(simplex, 0, 1);
  if (guess.count == 3) {
    keep_nearer(nearest, on_face(simplex, 0, 1, 2));
  }
  const auto [i, j, k] = nearest.corners;
  return iterate(difference, {{simplex.points[i], simplex.points[j], simplex.points[k]}, nearest.count},
                 nearest, limit);
}

}  // namespace scree::geometry
