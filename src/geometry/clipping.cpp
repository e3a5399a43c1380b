#include "geometry/clipping.hpp"

namespace scree::geometry {
namespace {

/// A corner of the polygon that is being cut, and the edge that leaves it.
struct Corner {
  double x;
  double y;
  double z;
  std::uint32_t label;
  std::uint32_t edge_label;
  int window_edge;  ///< Which of the window's edges it runs along, or `own_edge`.
};

constexpr int own_edge = -1;

struct Ring {
  int count = 0;
  std::array<Corner, FacingPoints::capacity> corners;

  void add(const Corner& corner) {
    if (count < FacingPoints::capacity) {
      corners[count++] = corner;
    }
  }
  [[nodiscard]] int after(int index) const { return index + 1 == count ? 0 : index + 1; }
};

/// An edge's label is the sum of its ends', and a crossing's the sum of its edges'. `factor` tells the two
/// outlines' labels apart.
void project(const Outline& outline, const Frame& view, std::uint32_t factor, Ring& ring) {
  ring.count = outline.count;
  for (int index = 0; index < outline.count; ++index) {
    const Vec3 point = view.inward(outline.points[index]);
    const std::uint32_t label = factor * outline.labels[index];
    ring.corners[index] = {
        point.x, point.y, point.z, label, label + factor * outline.labels[ring.after(index)], own_edge};
  }
}

Corner between(const Corner& from, const Corner& to, double fraction) {
  Corner corner = from;
  corner.x += fraction * (to.x - from.x);
  corner.y += fraction * (to.y - from.y);
  corner.z += fraction * (to.z - from.z);
  return corner;
}

/// One step of Sutherland and Hodgman's method. Returns false, and leaves `kept` alone, if nothing is cut.
bool cut(const Ring& subject, const Ring& window, int edge, double winding, double slack, Ring& kept) {
  const Corner& start = window.corners[edge];
  const Corner& end = window.corners[window.after(edge)];
  const double inward_x = winding * (start.y - end.y);
  const double inward_y = winding * (end.x - start.x);
  const double outside = -slack * std::max(std::abs(inward_x), std::abs(inward_y));
  std::array<double, FacingPoints::capacity> depths;
  double least = 0;
  for (int index = 0; index < subject.count; ++index) {
    const Corner& corner = subject.corners[index];
    depths[index] = (corner.x - start.x) * inward_x + (corner.y - start.y) * inward_y;
    least = std::min(least, depths[index]);
  }
  if (least >= outside) {
    return false;
  }
  kept.count = 0;
  for (int index = 0; index < subject.count; ++index) {
    const int next = subject.after(index);
    const Corner& from = subject.corners[index];
    const bool inside = depths[index] >= outside;
    if (inside) {
      kept.add(from);
    }
    if (inside == (depths[next] >= outside)) {
      continue;
    }
    // A corner within the slack is its own crossing.
    if (depths[inside ? index : next] > 0) {
      Corner crossing = between(from, subject.corners[next], depths[index] / (depths[index] - depths[next]));
      crossing.label = from.window_edge == own_edge             ? from.edge_label + start.edge_label
                       : window.after(from.window_edge) == edge ? start.label
                                                                : end.label;
      kept.add(crossing);
    }
    if (inside) {
      kept.corners[kept.count - 1].window_edge = edge;
    }
  }
  return true;
}

/// Moving a thin triangle's edges out by the slack would move its tip much further.
double safe_slack(const Ring& window, double slack) {
  if (window.count > 3) {
    return slack;
  }
  const Vec3 u{window.corners[1].x - window.corners[0].x, window.corners[1].y - window.corners[0].y, 0};
  const Vec3 v{window.corners[2].x - window.corners[0].x, window.corners[2].y - window.corners[0].y, 0};
  return slack * std::abs(cross(u, v).z) / std::max({squared_norm(u), squared_norm(v), squared_norm(u - v)});
}

/// `side` is 1 if the window is the first outline, and -1 if it is the second.
void clip_to_face(Ring& subject, const Ring& window, const Vec3& window_normal, double side, double slack,
                  FacingPoints& out) {
  Ring spare;
  Ring* current = &subject;
  Ring* other = &spare;
  for (int edge = 0; edge < window.count; ++edge) {
    if (cut(*current, window, edge, side, slack, *other)) {
      std::swap(current, other);
    }
  }
  const Corner& anchor = window.corners[0];
  const double rise_x = -window_normal.x / window_normal.z;
  const double rise_y = -window_normal.y / window_normal.z;
  for (int index = 0; index < current->count; ++index) {
    const Corner& corner = current->corners[index];
    const double window_z = anchor.z + rise_x * (corner.x - anchor.x) + rise_y * (corner.y - anchor.y);
    out.points[out.count++] = {corner.x, corner.y, side > 0 ? window_z : corner.z,
                               side * (corner.z - window_z), corner.label};
  }
}

/// The crossing of two edges, and the ends of the stretch along which they lie side by side.
void pair_edges(const Ring& first, const Ring& second, double slack, double curve_radius, FacingPoints& out) {
  const Corner& start = first.corners[0];
  const Corner& end = first.corners[1];
  const Vec3 edge{end.x - start.x, end.y - start.y, 0};
  const double length = norm(edge);
  if (length <= slack) {
    return;
  }
  // Now x runs along the first edge and y across it.
  std::array ends{second.corners[0], second.corners[1]};
  for (Corner& corner : ends) {
    const Vec3 offset{corner.x - start.x, corner.y - start.y, 0};
    corner.x = dot(offset, edge) / length;
    corner.y = cross(edge, offset).z / length;
  }
  if (ends[0].x > ends[1].x) {
    std::swap(ends[0], ends[1]);
  }
  if (ends[1].x < 0 || ends[0].x > length) {
    return;
  }
  if (ends[0].x < -slack) {
    ends[0] = between(ends[0], ends[1], ends[0].x / (ends[0].x - ends[1].x));
    ends[0].label = start.label;
  }
  if (ends[1].x > length + slack) {
    ends[1] = between(ends[1], ends[0], (ends[1].x - length) / (ends[1].x - ends[0].x));
    ends[1].label = end.label;
  }
  const auto add = [&](const Corner& corner, std::uint32_t label) {
    const Corner below = between(start, end, corner.x / length);
    const double curving_away = curve_radius > 0 ? square(corner.y) / (2 * curve_radius) : 0;
    out.points[out.count++] = {below.x, below.y, below.z, corner.z - below.z + curving_away, label};
  };
  for (const Corner& corner : ends) {
    if (std::abs(corner.y) <= slack + 0.1 * curve_radius) {
      add(corner, corner.label);
    }
  }
  if (ends[0].y * ends[1].y < 0 && std::abs(ends[0].y - ends[1].y) > slack) {
    add(between(ends[0], ends[1], ends[0].y / (ends[0].y - ends[1].y)),
        start.edge_label + ends[0].edge_label);
  }
}

}  // namespace

FacingPoints facing_points(const Outline& first, const Outline& second, const Frame& view, double slack,
                           double curve_radius) {
  Ring lower;
  Ring upper;
  project(first, view, 0x9e3779b1U, lower);
  project(second, view, 1, upper);
  FacingPoints facing;
  if (first.count > 2) {
    clip_to_face(upper, lower, view.inward(first.normal), 1, safe_slack(lower, slack), facing);
  } else if (second.count > 2) {
    clip_to_face(lower, upper, view.inward(second.normal), -1, safe_slack(upper, slack), facing);
  } else {
    pair_edges(lower, upper, slack, curve_radius, facing);
  }
  return facing;
}

}  // namespace scree::geometry
