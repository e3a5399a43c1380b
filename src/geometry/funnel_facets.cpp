#include "geometry/funnel_facets.hpp"

namespace scree::geometry {
namespace {

Vec3 bottom_at(const Funnel& funnel, const Vec3& radial) {
  return funnel.bottom_radius * radial - Vec3{0, 0, 0.5 * funnel.length};
}

Vec3 top_at(const Funnel& funnel, const Vec3& radial) {
  return funnel.top_radius * radial + Vec3{0, 0, 0.5 * funnel.length};
}

double distance_to_line(const Funnel& funnel, const Vec3& radial, const Vec3& point) {
  return norm(point - nearest_on_segment(bottom_at(funnel, radial), top_at(funnel, radial), point));
}

/// Halves arcs until they are flat enough, which needs no trigonometry and skips those out of reach.
struct ArcSplitter {
  const Funnel& funnel;
  Vec3 point;
  Vec3 radial;
  double reach;
  int levels;
  std::vector<Piece>& out;

  void split(const Vec3& from, const Vec3& to, std::uint32_t arc, int level) const {
    const bool spans_point = cross(from, radial).z >= 0 && cross(radial, to).z >= 0;
    const Vec3& nearest = spans_point ? radial : (dot(from, radial) > dot(to, radial) ? from : to);
    if (distance_to_line(funnel, nearest, point) > reach) {
      return;
    }
    if (level < levels) {
      const Vec3 halfway = direction(from + to);
      split(from, halfway, 2 * arc, level + 1);
      split(halfway, to, 2 * arc + 1, level + 1);
      return;
    }
    const std::uint32_t next = (arc + 1) % (4U << levels);
    const Corners lower{bottom_at(funnel, from), bottom_at(funnel, to), top_at(funnel, to)};
    const Corners upper{bottom_at(funnel, from), top_at(funnel, to), top_at(funnel, from)};
    const Vec3 normal = direction(doubled_area(lower) + doubled_area(upper), {});
    if (funnel.bottom_radius > 0) {
      out.push_back(triangle_piece(lower, {2 * arc, 2 * next, 2 * next + 1}, normal));
    }
    if (funnel.top_radius > 0) {
      out.push_back(triangle_piece(upper, {2 * arc, 2 * next + 1, 2 * arc + 1}, normal));
    }
  }
};

}  // namespace

double distance_to_funnel(const Funnel& funnel, const Vec3& point) {
  return distance_to_line(funnel, radial_toward(point), point);
}

void add_wall_lines(const Funnel& funnel, const Vec3& point, std::vector<Piece>& out) {
  for (const Vec3& radial : {radial_toward(point), -radial_toward(point)}) {
    out.push_back(
        triangle_piece({bottom_at(funnel, radial), top_at(funnel, radial), top_at(funnel, radial)}, {}, {}));
  }
}

void add_wall_facets(const Funnel& funnel, const Vec3& point, double reach, double error,
                     std::vector<Piece>& out) {
  constexpr int most_levels = 20;
  // A chord over the angle a lies at most r a^2 / 8 inside its arc.
  double sagitta = std::max(funnel.bottom_radius, funnel.top_radius) * square(std::numbers::pi / 2) / 8;
  int levels = 0;
  for (; sagitta > error && levels < most_levels; ++levels) {
    sagitta /= 4;
  }
  const ArcSplitter splitter{funnel, point, radial_toward(point), reach + sagitta, levels, out};
  Vec3 from{1, 0, 0};
  for (std::uint32_t quarter = 0; quarter < 4; ++quarter) {
    const Vec3 to{-from.y, from.x, 0};
    splitter.split(from, to, quarter, 0);
    from = to;
  }
}

}  // namespace scree::geometry
