#include "geometry/tessellation.hpp"

#include "geometry/hull.hpp"
#include "geometry/triangle_mesh.hpp"

namespace scree {
namespace {

constexpr std::uint32_t body_sides = 16;
constexpr std::uint32_t wall_sides = 64;

std::uint32_t sides_for(double radius, double most_sag) {
  return radius * (1 - std::cos(std::numbers::pi / body_sides)) > most_sag ? wall_sides : body_sides;
}

struct Ring {
  double radius;
  double height;
};

/// The surface swept by a profile that runs from the bottom up. A ring of no radius is a pole.
TriangleSoup revolve(const std::vector<Ring>& profile, std::uint32_t sides) {
  TriangleSoup soup;
  std::uint32_t below = 0;
  for (std::size_t ring = 0; ring < profile.size(); ++ring) {
    const auto [radius, height] = profile[ring];
    const auto start = static_cast<std::uint32_t>(soup.vertices.size());
    const std::uint32_t count = radius > 0 ? sides : 1;
    for (std::uint32_t side = 0; side < count; ++side) {
      const double angle = 2 * std::numbers::pi * side / sides;
      soup.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), height});
    }
    const std::uint32_t count_below = start - below;
    for (std::uint32_t side = 0; ring > 0 && side < sides; ++side) {
      const std::uint32_t low_next = below + (side + 1) % count_below;
      if (count_below > 1) {
        soup.triangles.push_back({below + side, low_next, start + side % count});
      }
      if (count > 1) {
        soup.triangles.push_back({low_next, start + (side + 1) % count, start + side});
      }
    }
    below = start;
  }
  return soup;
}

TriangleSoup triangles_of(const Capsule& capsule, double most_sag) {
  const std::uint32_t sides = sides_for(capsule.radius, most_sag);
  const int rings = static_cast<int>(sides / 4);
  std::vector<Ring> profile;
  for (int ring = 0; ring <= rings; ++ring) {
    const double angle = 0.5 * std::numbers::pi * ring / rings;
    profile.push_back(
        {capsule.radius * std::sin(angle), -capsule.radius * std::cos(angle) - 0.5 * capsule.length});
  }
  for (int ring = capsule.length > 0 ? rings : rings - 1; ring >= 0; --ring) {
    profile.push_back({profile[ring].radius, -profile[ring].height});
  }
  return revolve(profile, sides);
}

TriangleSoup triangles_of(const Sphere& sphere, double most_sag) {
  return triangles_of(Capsule{sphere.radius, 0}, most_sag);
}
TriangleSoup triangles_of(const Plane& /*plane*/, double /*most_sag*/) { return {}; }

TriangleSoup triangles_of(const Funnel& funnel, double /*most_sag*/) {
  return revolve({{funnel.bottom_radius, -0.5 * funnel.length}, {funnel.top_radius, 0.5 * funnel.length}},
                 wall_sides);
}

TriangleSoup triangles_of(const Cylinder& cylinder, double most_sag) {
  const double top = 0.5 * cylinder.length;
  return revolve({{0, -top}, {cylinder.radius, -top}, {cylinder.radius, top}, {0, top}},
                 sides_for(cylinder.radius, most_sag));
}

TriangleSoup triangles_of(const Box& box, double /*most_sag*/) {
  TriangleSoup soup;
  for (std::uint32_t corner = 0; corner < 8; ++corner) {
    Vec3& vertex = soup.vertices.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      vertex[axis] = ((corner >> axis & 1U) - 0.5) * box.size[axis];
    }
  }
  soup.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                    {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
  return soup;
}

TriangleSoup triangles_of(const Convex& convex, double /*most_sag*/) {
  TriangleSoup soup{convex.hull->vertices, {}};
  for (const Hull::Face& face : convex.hull->faces) {
    for (std::size_t corner = 2; corner < face.corners.size(); ++corner) {
      soup.triangles.push_back({face.corners[0], face.corners[corner - 1], face.corners[corner]});
    }
  }
  return soup;
}

TriangleSoup triangles_of(const Compound& compound, double most_sag) {
  TriangleSoup soup;
  for (const Part& part : compound.contents->parts) {
    append(soup, tessellate(part.shape, most_sag), part.pose);
  }
  return soup;
}

TriangleSoup triangles_of(const Mesh& mesh, double /*most_sag*/) {
  return {mesh.surface->vertices, mesh.surface->triangles};
}

}  // namespace

TriangleSoup tessellate(const Shape& shape, double most_sag) {
  return std::visit([&](const auto& held) { return triangles_of(held, most_sag); }, shape);
}

void append(TriangleSoup& whole, const TriangleSoup& part, const Pose& pose, double scale) {
  const auto offset = static_cast<std::uint32_t>(whole.vertices.size());
  for (const Vec3& vertex : part.vertices) {
    whole.vertices.push_back(to_world(pose, scale * vertex));
  }
  for (const auto& [a, b, c] : part.triangles) {
    whole.triangles.push_back({offset + a, offset + b, offset + c});
  }
}

}  // namespace scree
