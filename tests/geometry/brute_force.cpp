#include "geometry/brute_force.hpp"

#include "geometry/hull.hpp"
#include "geometry/overloaded.hpp"
#include "geometry/sample_shapes.hpp"
#include "geometry/triangle_mesh.hpp"

namespace scree::brute_force {
namespace {

using geometry::infinity;
using geometry::Overloaded;
using Points = std::vector<Vec3>;

double to_segment(const Vec3& point, const Vec3& a, const Vec3& b) {
  return norm(a + std::clamp(dot(point - a, b - a) / squared_norm(b - a), 0.0, 1.0) * (b - a) - point);
}

double to_triangles(const Vec3& point, const Points& vertices, const std::vector<VertexTriple>& triangles) {
  double least = infinity;
  for (const auto& [i, j, k] : triangles) {
    const Vec3& a = vertices[i];
    const Vec3 u = vertices[j] - a;
    const Vec3 v = vertices[k] - a;
    const double determinant = dot(u, u) * dot(v, v) - dot(u, v) * dot(u, v);
    const double s = (dot(point - a, u) * dot(v, v) - dot(point - a, v) * dot(u, v)) / determinant;
    const double t = (dot(point - a, v) * dot(u, u) - dot(point - a, u) * dot(u, v)) / determinant;
    least =
        std::min({least, s >= 0 && t >= 0 && s + t <= 1 ? norm(a + s * u + t * v - point) : infinity,
                  to_segment(point, a, a + u), to_segment(point, a, a + v), to_segment(point, a + u, a + v)});
  }
  return least;
}

std::vector<VertexTriple> triangles_of(const Hull& hull) {
  std::vector<VertexTriple> triangles;
  for (const Hull::Face& face : hull.faces) {
    for (std::size_t corner = 2; corner < face.corners.size(); ++corner) {
      triangles.push_back({face.corners[0], face.corners[corner - 1], face.corners[corner]});
    }
  }
  return triangles;
}

double to_hull(const Vec3& point, const Hull& hull) {
  const bool inside = std::ranges::all_of(hull.faces, [&](const Hull::Face& face) {
    return dot(face.normal, point - hull.vertices[face.corners[0]]) < 0;
  });
  return (inside ? -1 : 1) * to_triangles(point, hull.vertices, triangles_of(hull));
}

/// `beyond` is how far a point lies outside each of three slabs.
double to_slabs(const Vec3& beyond) {
  return norm(max(beyond, {})) + std::min(0.0, std::max({beyond.x, beyond.y, beyond.z}));
}

Points on_triangles(const Points& vertices, const std::vector<VertexTriple>& triangles) {
  constexpr int steps = 4;
  Points points;
  for (const auto& [a, b, c] : triangles) {
    for (int i = 0; i <= steps; ++i) {
      for (int j = 0; i + j <= steps; ++j) {
        points.push_back((i * vertices[a] + j * vertices[b] + (steps - i - j) * vertices[c]) / steps);
      }
    }
  }
  return points;
}

/// Turns points of the x-z plane about z.
Points revolved(const Points& profile) {
  constexpr int steps = 40;
  Points points;
  for (int step = 0; step < steps; ++step) {
    for (const Vec3& point : profile) {
      points.push_back(rotate(rotation_by({0, 0, 2 * std::numbers::pi * step / steps}), point));
    }
  }
  return points;
}

Points on_capsule(double radius, double length) {
  Points profile{{radius, 0, 0}};
  for (const double angle : {0.0, 0.4, 0.8, 1.2, 1.5}) {
    for (const double side : {-1, 1}) {
      profile.push_back({radius * std::cos(angle), 0, side * (0.5 * length + radius * std::sin(angle))});
    }
  }
  return revolved(profile);
}

Points on_funnel(const Funnel& funnel) {
  Points profile;
  for (const double t : {0.0, 0.2, 0.4, 0.6, 0.8, 1.0}) {
    profile.push_back({std::lerp(funnel.bottom_radius, funnel.top_radius, t), 0, (t - 0.5) * funnel.length});
  }
  return revolved(profile);
}

}  // namespace

double signed_distance(const PlacedShape& placed, const Vec3& point) {
  const Vec3 p = to_local(placed.pose, point) / placed.scale;
  const Vec3 profile{std::hypot(p.x, p.y), 0, p.z};
  const Overloaded local_distance{
      [&](const Sphere& sphere) { return norm(p) - sphere.radius; },
      [&](const Plane& plane) { return dot(plane.normal, p); },
      [&](const Funnel& f) {
        return to_segment(profile, {f.bottom_radius, 0, -f.length / 2}, {f.top_radius, 0, f.length / 2});
      },
      [&](const Box& box) { return to_slabs(max(p, -p) - 0.5 * box.size); },
      [&](const Capsule& c) {
        return to_segment(p, {0, 0, -c.length / 2}, {0, 0, c.length / 2}) - c.radius;
      },
      [&](const Cylinder& c) {
        return to_slabs({profile.x - c.radius, -infinity, std::abs(p.z) - c.length / 2});
      },
      [&](const Convex& convex) { return to_hull(p, *convex.hull); },
      [&](const Mesh& mesh) { return to_triangles(p, mesh.surface->vertices, mesh.surface->triangles); },
      [&](const Compound& compound) {
        double least = infinity;
        for (const Part& part : compound.contents->parts) {
          least = std::min(least, signed_distance({&part.shape, part.pose}, p));
        }
        return least;
      }};
  return placed.scale * std::visit(local_distance, *placed.shape);
}

std::vector<Vec3> surface_points(const PlacedShape& placed) {
  const Overloaded local_points{
      [](const Sphere& sphere) { return on_capsule(sphere.radius, 0); },
      [](const Plane&) { return Points{}; },
      [](const Funnel& funnel) { return on_funnel(funnel); },
      [](const Box& box) {
        const TriangleSoup soup = samples::box_soup(box.size);
        return on_triangles(soup.vertices, soup.triangles);
      },
      [](const Capsule& capsule) { return on_capsule(capsule.radius, capsule.length); },
      [](const Cylinder& rod) {
        return on_funnel({rod.radius, rod.radius, rod.length});
      },
      [](const Convex& convex) { return on_triangles(convex.hull->vertices, triangles_of(*convex.hull)); },
      [](const Mesh& mesh) { return on_triangles(mesh.surface->vertices, mesh.surface->triangles); },
      [](const Compound& compound) {
        Points all;
        for (const Part& part : compound.contents->parts) {
          const Points own = surface_points({&part.shape, part.pose});
          all.insert(all.end(), own.begin(), own.end());
        }
        return all;
      }};
  Points points = std::visit(local_points, *placed.shape);
  for (Vec3& point : points) {
    point = to_world(placed.pose, placed.scale * point);
  }
  return points;
}

}  // namespace scree::brute_force
