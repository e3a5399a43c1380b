#include "geometry/hull.hpp"

#include <fmt/format.h>
#include <libqhull_r/libqhull_r.h>

extern "C" {
#include <libqhull_r/poly_r.h>
}

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "geometry/bounds_tree.hpp"
#include "geometry/shape.hpp"
#include "scree/error.hpp"

namespace scree {

using namespace geometry;

namespace {

using Polygon = std::vector<std::uint32_t>;

/// One run of Qhull, whose messages are kept off the terminal.
class QhullRun {
 public:
  explicit QhullRun(const std::vector<Vec3>& points) : messages_(open_memstream(&text_, &text_size_)) {
    const Region bounds = bounds_of(points);
    for (const Vec3& point : points) {
      const Vec3 unit = (point - middle(bounds)) / norm(bounds.max - bounds.min);
      coordinates_.insert(coordinates_.end(), {unit.x, unit.y, unit.z});
    }
    // Facets that are coplanar to the precision of an STL file become one face.
    std::string options = "qhull C-3e-7";
    qh_zero(&state_, messages_);
    failed_ = qh_new_qhull(&state_, 3, static_cast<int>(points.size()), coordinates_.data(), False,
                           options.data(), nullptr, messages_) != 0;
  }

  ~QhullRun() {
    int blocks_left = 0;
    int bytes_left = 0;
    qh_freeqhull(&state_, False);
    qh_memfreeshort(&state_, &blocks_left, &bytes_left);
    if (messages_ != nullptr) {
      std::fclose(messages_);
    }
    std::free(text_);
  }

  QhullRun(const QhullRun&) = delete;
  QhullRun& operator=(const QhullRun&) = delete;

  /// Rings of indices into the points, wound either way. None if Qhull failed.
  std::vector<Polygon> polygons() {
    std::vector<Polygon> result;
    for (facetT* facet = state_.facet_list; !failed_ && facet->next != nullptr; facet = facet->next) {
      setT* ring = qh_facet3vertex(&state_, facet);
      Polygon& polygon = result.emplace_back();
      for (int corner = 0; corner < qh_setsize(&state_, ring); ++corner) {
        polygon.push_back(qh_pointid(&state_, SETelemt_(ring, corner, vertexT)->point));
      }
      qh_settempfree(&state_, &ring);
    }
    return result;
  }

 private:
  char* text_ = nullptr;
  std::size_t text_size_ = 0;
  std::FILE* messages_;
  std::vector<double> coordinates_;
  qhT state_{};
  bool failed_ = false;
};

Vec3 area_vector(const std::vector<Vec3>& vertices, const Polygon& ring) {
  Vec3 sum;
  for (std::size_t corner = 2; corner < ring.size(); ++corner) {
    sum += cross(vertices[ring[corner - 1]] - vertices[ring[0]], vertices[ring[corner]] - vertices[ring[0]]);
  }
  return sum;
}

/// Orders vertices and faces by the input alone, so that nothing but the topology comes from Qhull.
Hull assemble(const std::vector<Vec3>& points, std::vector<Polygon> polygons) {
  std::map<std::uint32_t, std::uint32_t> vertex_of_point;
  for (const Polygon& polygon : polygons) {
    for (const std::uint32_t point : polygon) {
      vertex_of_point.emplace(point, 0);
    }
  }
  Hull hull;
  Vec3 inside;
  for (auto& [point, vertex] : vertex_of_point) {
    vertex = hull.vertices.size();
    hull.vertices.push_back(points[point]);
    inside += points[point] / static_cast<double>(vertex_of_point.size());
  }
  for (Polygon& polygon : polygons) {
    for (std::uint32_t& corner : polygon) {
      corner = vertex_of_point[corner];
    }
    if (dot(area_vector(hull.vertices, polygon), hull.vertices[polygon[0]] - inside) < 0) {
      std::reverse(polygon.begin(), polygon.end());
    }
    std::rotate(polygon.begin(), std::min_element(polygon.begin(), polygon.end()), polygon.end());
  }
  std::sort(polygons.begin(), polygons.end());
  for (const Polygon& polygon : polygons) {
    const Vec3 normal = direction(area_vector(hull.vertices, polygon));
    hull.faces.push_back({normal, polygon, dot(normal, hull.vertices[polygon[0]])});
  }
  const Moments moments = moments_about(hull, inside);
  hull.centroid = inside + moments.first / moments.volume;
  return hull;
}

void link_edges(Hull& hull) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> face_on_left;
  for (std::uint32_t face = 0; face < hull.faces.size(); ++face) {
    const Polygon& ring = hull.faces[face].corners;
    for (std::size_t corner = 0; corner < ring.size(); ++corner) {
      face_on_left[{ring[corner], ring[(corner + 1) % ring.size()]}] = face;
    }
  }
  hull.spokes.resize(hull.vertices.size());
  for (const auto& [edge, face] : face_on_left) {
    const auto [from, to] = edge;
    const auto twin = face_on_left.find({to, from});
    hull.spokes[from].push_back({to, face, twin == face_on_left.end() ? face : twin->second,
                                 direction(hull.vertices[to] - hull.vertices[from])});
  }
}

void measure(Hull& hull) {
  for (const Vec3& vertex : hull.vertices) {
    hull.bounding_radius = std::max(hull.bounding_radius, norm(vertex));
    hull.radius_about_centroid = std::max(hull.radius_about_centroid, norm(vertex - hull.centroid));
  }
  hull.inner_radius = infinity;
  for (const Hull::Face& face : hull.faces) {
    const double distance = dot(face.normal, hull.vertices[face.corners[0]] - hull.centroid);
    hull.inner_radius = std::min(hull.inner_radius, distance);
  }
}

}  // namespace

Convex make_convex(const std::vector<Vec3>& points, std::string_view source) {
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (!is_finite(points[index])) {
      throw InputError(fmt::format("{}: point {} of the hull is not finite", source, index + 1));
    }
  }
  const Region bounds = bounds_of(points);
  if (points.size() >= 4 && smallest(bounds.max - bounds.min) > 0) {
    if (std::vector<Polygon> polygons = QhullRun(points).polygons(); !polygons.empty()) {
      Hull hull = assemble(points, std::move(polygons));
      link_edges(hull);
      measure(hull);
      if (is_finite(hull.centroid) && hull.inner_radius > 1e-6 * hull.radius_about_centroid) {
        return {std::make_shared<const Hull>(std::move(hull))};
      }
    }
  }
  throw InputError(
      fmt::format("{}: the hull of these {} points is flat; give at least four that are not in one plane",
                  source, points.size()));
}

std::uint32_t geometry::extreme_vertex(const Hull& hull, const Vec3& heading) {
  // A scan beats walking the edges up to about this many vertices.
  constexpr std::size_t scan_limit = 40;
  std::uint32_t best = 0;
  double height = dot(hull.vertices[0], heading);
  const auto consider = [&](std::uint32_t vertex) {
    const double candidate = dot(hull.vertices[vertex], heading);
    // A branch here would be a guess.
    best += static_cast<std::uint32_t>(candidate > height) * (vertex - best);
    height = std::max(height, candidate);
  };
  if (hull.vertices.size() <= scan_limit) {
    for (std::uint32_t vertex = 1; vertex < hull.vertices.size(); ++vertex) {
      consider(vertex);
    }
    return best;
  }
  std::uint32_t from = 0;
  do {
    from = best;
    for (const Hull::Spoke& spoke : hull.spokes[from]) {
      consider(spoke.to);
    }
  } while (best != from);
  return best;
}

Moments geometry::moments_about(const Hull& hull, const Vec3& origin) {
  Moments moments;
  for (const Hull::Face& face : hull.faces) {
    const auto corner = [&](std::size_t index) { return hull.vertices[face.corners[index]] - origin; };
    for (std::size_t index = 2; index < face.corners.size(); ++index) {
      moments.add_tetrahedron(corner(0), corner(index - 1), corner(index));
    }
  }
  return moments;
}

}  // namespace scree
