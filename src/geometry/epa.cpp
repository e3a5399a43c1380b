#include "geometry/gjk.hpp"

namespace scree::geometry {
namespace {

/// A convex polytope inside the difference, which grows toward the boundary nearest the origin.
class Polytope {
 public:
  struct Face {
    Vec3 normal;
    double distance = 0;
    std::array<int, 3> corners{};
  };

  void start(const Simplex& tetrahedron) {
    std::copy(tetrahedron.points.begin(), tetrahedron.points.end(), points_.begin());
    if (dot(doubled_area({points_[0].at, points_[1].at, points_[2].at}), points_[3].at - points_[0].at) > 0) {
      std::swap(points_[0], points_[1]);
    }
    point_count_ = 4;
    face_count_ = 0;
    add_face(0, 1, 2);
    add_face(1, 0, 3);
    add_face(2, 1, 3);
    add_face(0, 2, 3);
  }

  [[nodiscard]] Face nearest_face() const {
    return *std::min_element(faces_.begin(), faces_.begin() + face_count_,
                             [](const Face& a, const Face& b) { return a.distance < b.distance; });
  }

  /// Replaces the faces that `point` sees. Changes nothing and returns false when out of room.
  bool expand(const Difference::Point& point, double precision) {
    const auto sees = [&](const Face& face) {
      return dot(face.normal, point.at) - face.distance > 0.01 * precision;
    };
    std::array<int, most_faces> seen;
    int seen_count = 0;
    for (int index = 0; index < face_count_; ++index) {
      seen[seen_count] = index;
      seen_count += sees(faces_[index]) ? 1 : 0;
    }
    // Bit b of edges_from[a] is the edge from a to b. Those whose reverse is absent form the horizon.
    std::array<std::uint64_t, most_points> edges_from;
    std::fill_n(edges_from.begin(), point_count_, 0);
    for (int index = 0; index < seen_count; ++index) {
      const auto [a, b, c] = faces_[seen[index]].corners;
      edges_from[a] |= std::uint64_t{1} << b;
      edges_from[b] |= std::uint64_t{1} << c;
      edges_from[c] |= std::uint64_t{1} << a;
    }
    std::array<std::array<int, 2>, 3 * most_faces> horizon;
    int horizon_count = 0;
    for (int index = 0; index < seen_count; ++index) {
      const auto [a, b, c] = faces_[seen[index]].corners;
      for (const auto& edge : {std::array{a, b}, std::array{b, c}, std::array{c, a}}) {
        horizon[horizon_count] = edge;
        horizon_count += static_cast<int>(~(edges_from[edge[1]] >> edge[0]) & 1U);
      }
    }
    if (point_count_ == most_points || horizon_count < 3 ||
        face_count_ - seen_count + horizon_count > most_faces) {
      return false;
    }
    for (int index = seen_count - 1; index >= 0; --index) {
      faces_[seen[index]] = faces_[--face_count_];
    }
    points_[point_count_] = point;
    for (int index = 0; index < horizon_count; ++index) {
      add_face(horizon[index][0], horizon[index][1], point_count_);
    }
    ++point_count_;
    return true;
  }

  /// The point of the first core under `nearest`. Of several faces in its plane, one holds the origin's
  /// image.
  [[nodiscard]] Vec3 deepest_point(const Face& nearest, double precision) const {
    Vec3 deepest = points_[nearest.corners[0]].on_first;
    double best = -infinity;
    // It may have left the polytope since it was found.
    for (int index = 0; index <= face_count_; ++index) {
      const Face& face = index < face_count_ ? faces_[index] : nearest;
      if (face.distance > nearest.distance + precision || dot(face.normal, nearest.normal) < 1 - 1e-9) {
        continue;
      }
      const auto [a, b, c] = face.corners;
      Vec3 weights = corner_weights(points_[a].at, points_[b].at, points_[c].at, face.normal);
      weights = weights / (weights.x + weights.y + weights.z);
      if (smallest(weights) > best) {
        best = smallest(weights);
        deepest = weights.x * points_[a].on_first + weights.y * points_[b].on_first +
                  weights.z * points_[c].on_first;
      }
    }
    return deepest;
  }

 private:
  static constexpr int most_points = 64;
  static constexpr int most_faces = 2 * most_points;

  void add_face(int a, int b, int c) {
    const Vec3 area = doubled_area({points_[a].at, points_[b].at, points_[c].at});
    const double size = norm(area);
    const Vec3 normal = size > 0 ? (1 / size) * area : Vec3{};
    faces_[face_count_++] = {normal, size > 0 ? dot(normal, points_[a].at) : infinity, {a, b, c}};
  }

  std::array<Difference::Point, most_points> points_;
  std::array<Face, most_faces> faces_;
  int point_count_ = 0;
  int face_count_ = 0;
};

/// A unit vector square to a simplex of up to three points.
Vec3 direction_off(const Simplex& simplex) {
  if (simplex.count == 1) {
    return skew_direction / norm(skew_direction);
  }
  const Vec3 edge = simplex.points[1].at - simplex.points[0].at;
  return simplex.count == 2
             ? perpendicular(edge)
             : direction(cross(edge, simplex.points[2].at - simplex.points[0].at), perpendicular(edge));
}

/// The point of the first core at which a simplex of up to three points touches the origin.
Vec3 touching_point(const Simplex& simplex) {
  const auto& [a, b, c, unused] = simplex.points;
  if (simplex.count == 3) {
    const Vec3 weights = corner_weights(a.at, b.at, c.at, direction_off(simplex));
    if (const double sum = weights.x + weights.y + weights.z; sum > 0) {
      return (weights.x * a.on_first + weights.y * b.on_first + weights.z * c.on_first) / sum;
    }
  }
  return simplex.count == 1 ? a.on_first
                            : a.on_first + nearest_fraction(a.at, b.at, {}) * (b.on_first - a.on_first);
}

}  // namespace

Separation least_overlap(const Difference& difference, Simplex simplex) {
  const double precision = difference.precision();
  while (simplex.count < 4) {
    const Vec3 heading = direction_off(simplex);
    const Difference::Point ahead = difference.farthest(heading);
    // The origin is on the simplex, so a side with nothing beyond it is where the cores just touch.
    if (dot(ahead.at, heading) <= 20 * precision) {
      return {heading, 0, touching_point(simplex)};
    }
    if (dot(difference.farthest(-heading).at, heading) >= -20 * precision) {
      return {-heading, 0, touching_point(simplex)};
    }
    simplex.points[simplex.count++] = ahead;
  }
  // Kept between calls only to spare clearing it: start() overwrites all that is read.
  thread_local Polytope polytope;
  polytope.start(simplex);
  // Rounding can turn a sliver inside out, so the last face tried need not be the best.
  Polytope::Face best;
  double least_depth = infinity;
  while (true) {
    const Polytope::Face face = polytope.nearest_face();
    const Difference::Point beyond = difference.farthest(face.normal);
    const double depth = dot(beyond.at, face.normal);
    if (!(depth > least_depth + precision)) {
      best = face;
      least_depth = depth;
    }
    if (depth - face.distance <= precision || !polytope.expand(beyond, precision)) {
      return {best.normal, -least_depth, polytope.deepest_point(best, precision)};
    }
  }
}

}  // namespace scree::geometry
