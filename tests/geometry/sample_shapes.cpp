#include "geometry/sample_shapes.hpp"

#include <limits>

namespace scree::samples {

Vec3 random_direction(Random& random) {
  return direction({random.normal(), random.normal(), random.normal()});
}

Quaternion random_rotation(Random& random) {
  return normalized({random.normal(), random.normal(), random.normal(), random.normal()});
}

Convex stone(Random& random, int vertex_count) {
  std::vector<Vec3> points;
  for (int index = 0; index < vertex_count; ++index) {
    const Vec3 unit = random_direction(random);
    points.push_back({0.7 * unit.x + 0.1, 0.55 * unit.y, 0.45 * unit.z});
  }
  return make_convex(points, "stone");
}

Compound jack() {
  const Capsule arm{0.15, 1.2};
  const double quarter = std::numbers::pi / 2;
  return make_compound(
      {{arm, {}}, {arm, {{}, rotation_by({quarter, 0, 0})}}, {arm, {{}, rotation_by({0, quarter, 0})}}},
      "jack");
}

void add_quad(TriangleSoup& soup, const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
  for (const Vec3& far : {b, d}) {
    const auto first = static_cast<std::uint32_t>(soup.vertices.size());
    soup.vertices.insert(soup.vertices.end(), {a, far, c});
    const std::uint32_t turn = soup.triangles.size() % 3 == 0 ? 1 : 0;
    soup.triangles.push_back({first, first + 1 + turn, first + 2 - turn});
  }
}

TriangleSoup box_soup(const Vec3& size, const Pose& pose) {
  TriangleSoup soup;
  for (int axis = 0; axis < 3; ++axis) {
    for (const double side : {-0.5, 0.5}) {
      const auto corner = [&](double u, double v) {
        Vec3 unit;
        unit[axis] = side;
        unit[(axis + 1) % 3] = u;
        unit[(axis + 2) % 3] = v;
        return to_world(pose, {unit.x * size.x, unit.y * size.y, unit.z * size.z});
      };
      add_quad(soup, corner(-0.5, -0.5), corner(0.5, -0.5), corner(0.5, 0.5), corner(-0.5, 0.5));
    }
  }
  return soup;
}

TriangleSoup untidy_floor() {
  TriangleSoup soup;
  const auto add_grid = [&](const std::vector<double>& xs, int rows) {
    for (std::size_t column = 1; column < xs.size(); ++column) {
      for (int row = 0; row < rows; ++row) {
        const double near = -4 + 8.0 * row / rows;
        const double far = -4 + 8.0 * (row + 1) / rows;
        add_quad(soup, {xs[column - 1], near, 0}, {xs[column], near, 0}, {xs[column], far, 0},
                 {xs[column - 1], far, 0});
      }
    }
  };
  add_grid({-4, -3, -2.5, -2, -1.8, -1.6, -1, 0}, 32);
  add_grid({0, 1, 1.00001, 1.0001, 1.001, 1.01, 4}, 3);
  return soup;
}

std::vector<ContactPoint> contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                                   const Vec3& travel) {
  std::vector<ContactPoint> points;
  find_contacts(first, second, margin, {travel}, points);
  return points;
}

std::vector<std::uint32_t> features_of(const std::vector<ContactPoint>& points) {
  std::vector<std::uint32_t> features;
  features.reserve(points.size());
  for (const ContactPoint& point : points) {
    features.push_back(point.feature);
  }
  return features;
}

double least_gap(const std::vector<ContactPoint>& points, const Vec3& travel) {
  double least = std::numeric_limits<double>::infinity();
  for (const ContactPoint& point : points) {
    least = std::min(least, point.gap + dot(point.normal, travel));
  }
  return least;
}

}  // namespace scree::samples
