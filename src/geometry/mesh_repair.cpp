#include "geometry/mesh_repair.hpp"

#include <numeric>
#include <optional>
#include <set>

#include "geometry/bounds_tree.hpp"
#include "geometry/triangle.hpp"

namespace scree::geometry {
namespace {

constexpr std::uint32_t unused = ~0U;

/// For each vertex, the one that stands for all those near it. A sweep along a skew axis finds them.
std::vector<std::uint32_t> representatives(const std::vector<Vec3>& vertices, double tolerance) {
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
    order.emplace_back(dot(vertices[vertex], skew_direction), vertex);
  }
  std::sort(order.begin(), order.end());
  std::vector<std::uint32_t> result(vertices.size());
  std::vector<std::pair<double, std::uint32_t>> kept;
  for (const auto& [height, vertex] : order) {
    result[vertex] = vertex;
    for (auto other = kept.rbegin(); other != kept.rend() && height - other->first <= tolerance; ++other) {
      if (norm(vertices[vertex] - vertices[other->second]) <= tolerance) {
        result[vertex] = other->second;
        break;
      }
    }
    if (result[vertex] == vertex) {
      kept.emplace_back(height, vertex);
    }
  }
  return result;
}

struct Neighbour {
  std::uint32_t triangle;
  bool wound_alike;
};

using Neighbours = std::vector<std::vector<Neighbour>>;

/// Nothing if the surface has a border: an edge with an odd number of triangles.
std::optional<Neighbours> neighbours_if_closed(const std::vector<VertexTriple>& triangles) {
  struct EdgeUse {
    std::pair<std::uint32_t, std::uint32_t> ends;
    std::uint32_t triangle;
    bool rising;
  };
  std::vector<EdgeUse> uses;
  for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint32_t from = triangles[triangle][corner];
      const std::uint32_t to = triangles[triangle][(corner + 1) % 3];
      uses.push_back({std::minmax(from, to), triangle, from < to});
    }
  }
  std::stable_sort(uses.begin(), uses.end(),
                   [](const EdgeUse& a, const EdgeUse& b) { return a.ends < b.ends; });
  Neighbours neighbours(triangles.size());
  for (std::size_t first = 0, end = 0; first < uses.size(); first = end) {
    while (end < uses.size() && uses[end].ends == uses[first].ends) {
      ++end;
    }
    if ((end - first) % 2 != 0) {
      return std::nullopt;
    }
    // Where two solids share an edge, it says nothing about which triangles belong together.
    if (end - first == 2) {
      const EdgeUse& a = uses[first];
      const EdgeUse& b = uses[first + 1];
      neighbours[a.triangle].push_back({b.triangle, a.rising != b.rising});
      neighbours[b.triangle].push_back({a.triangle, a.rising != b.rising});
    }
  }
  return neighbours;
}

/// One connected closed surface.
struct Shell {
  std::vector<std::uint32_t> triangles;
  Region bounds = no_bounds;
};

void flip(VertexTriple& triangle) { std::swap(triangle[1], triangle[2]); }

/// Winds each shell one way throughout. Nothing if a shell has only one side.
std::optional<std::vector<Shell>> wind_shells(TriangleSoup& soup, const Neighbours& neighbours) {
  std::vector<std::optional<bool>> flipped(soup.triangles.size());
  std::vector<Shell> shells;
  for (std::uint32_t seed = 0; seed < soup.triangles.size(); ++seed) {
    if (flipped[seed].has_value()) {
      continue;
    }
    flipped[seed] = false;
    Shell& shell = shells.emplace_back(Shell{{seed}});
    for (std::size_t next = 0; next < shell.triangles.size(); ++next) {
      const std::uint32_t triangle = shell.triangles[next];
      shell.bounds = joined(shell.bounds, bounds_of(corners_of(soup.vertices, soup.triangles[triangle])));
      if (*flipped[triangle]) {
        flip(soup.triangles[triangle]);
      }
      for (const auto [other, wound_alike] : neighbours[triangle]) {
        const bool must_flip = *flipped[triangle] == wound_alike;
        if (!flipped[other].has_value()) {
          flipped[other] = must_flip;
          shell.triangles.push_back(other);
        } else if (*flipped[other] != must_flip) {
          return std::nullopt;
        }
      }
    }
  }
  return shells;
}

bool lies_within(const TriangleSoup& soup, const Shell& inner, const Shell& outer) {
  if (&inner == &outer || joined(inner.bounds, outer.bounds) != outer.bounds) {
    return false;
  }
  constexpr std::size_t samples = 32;
  for (std::size_t at = 0; at < inner.triangles.size(); at += 1 + inner.triangles.size() / samples) {
    const Vec3& point = soup.vertices[soup.triangles[inner.triangles[at]][0]];
    const auto crossings =
        std::count_if(outer.triangles.begin(), outer.triangles.end(), [&](std::uint32_t wall) {
          return skew_ray_crosses(corners_of(soup.vertices, soup.triangles[wall]), point);
        });
    if (crossings % 2 == 0) {
      return false;
    }
  }
  return true;
}

bool faces_outward(const TriangleSoup& soup, const Shell& shell) {
  double volume = 0;
  for (const std::uint32_t triangle : shell.triangles) {
    const Corners corners = corners_of(soup.vertices, soup.triangles[triangle]);
    volume += dot(doubled_area(corners), corners[0] - shell.bounds.min);
  }
  return volume > 0;
}

}  // namespace

TriangleSoup welded(const TriangleSoup& soup, double tolerance) {
  const std::vector<std::uint32_t> representative = representatives(soup.vertices, tolerance);
  std::vector<std::uint32_t> new_index(soup.vertices.size(), unused);
  std::set<VertexTriple> seen;
  TriangleSoup result;
  for (const auto& [a, b, c] : soup.triangles) {
    VertexTriple triangle{representative[a], representative[b], representative[c]};
    VertexTriple sorted = triangle;
    std::sort(sorted.begin(), sorted.end());
    if (sorted[0] == sorted[1] || sorted[1] == sorted[2] || !seen.insert(sorted).second) {
      continue;
    }
    for (std::uint32_t& vertex : triangle) {
      if (new_index[vertex] == unused) {
        new_index[vertex] = result.vertices.size();
        result.vertices.push_back(soup.vertices[vertex]);
      }
      vertex = new_index[vertex];
    }
    result.triangles.push_back(triangle);
  }
  return result;
}

bool wind_outward(TriangleSoup& soup) {
  const auto neighbours = neighbours_if_closed(soup.triangles);
  const auto shells = neighbours ? wind_shells(soup, *neighbours) : std::nullopt;
  if (!shells) {
    return false;
  }
  for (const Shell& shell : *shells) {
    const auto depth = std::count_if(shells->begin(), shells->end(),
                                     [&](const Shell& outer) { return lies_within(soup, shell, outer); });
    const bool is_cavity = depth % 2 != 0;
    if (faces_outward(soup, shell) == is_cavity) {
      for (const std::uint32_t triangle : shell.triangles) {
        flip(soup.triangles[triangle]);
      }
    }
  }
  return true;
}

}  // namespace scree::geometry
