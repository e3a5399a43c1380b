#include "geometry/patch.hpp"

#include <tuple>

#include "geometry/clipping.hpp"
#include "geometry/hull.hpp"

namespace scree::geometry {
namespace {

/// The squared distance, seen along the normal, from a point to the hull of one, two or three others.
double squared_distance_from(std::span<const ContactPoint> chosen, const ContactPoint& candidate) {
  const auto offset = [&](int index) {
    return without(chosen[index].point - candidate.point, candidate.normal);
  };
  if (chosen.size() == 1) {
    return squared_norm(offset(0));
  }
  return squared_norm(chosen.size() == 2 ? nearest_on_segment(offset(0), offset(1), {})
                                         : nearest_on_triangle({offset(0), offset(1), offset(2)}, {}));
}

/// Moves distinct points to the front and returns their number.
std::size_t drop_repeats(std::span<ContactPoint> points, double tolerance) {
  std::size_t count = 0;
  for (const ContactPoint& point : points) {
    const auto repeats = [&](const ContactPoint& kept) {
      return squared_norm(kept.point - point.point) <= square(tolerance);
    };
    if (std::ranges::none_of(points.first(count), repeats)) {
      points[count++] = point;
    }
  }
  return count;
}

}  // namespace

std::size_t choose_four(std::span<ContactPoint> points, double tolerance) {
  // A slight slope settles ties between level points the same way at every step.
  const auto depth_rank = [](const ContactPoint& contact) {
    return contact.gap + 1e-4 * dot(contact.point, skew_direction);
  };
  std::swap(points[0], *std::min_element(points.begin(), points.end(), [&](const auto& a, const auto& b) {
              return depth_rank(a) < depth_rank(b);
            }));
  const double level_enough = 100 * tolerance;
  const double least_spacing = 20 * tolerance;
  std::size_t count = 1;
  for (; count < std::min<std::size_t>(4, points.size()); ++count) {
    std::size_t best = 0;
    double best_score = 0;
    for (std::size_t index = count; index < points.size(); ++index) {
      const double spread = squared_distance_from(points.first(count), points[index]);
      const double score = spread / square(std::max(0.0, points[index].gap - points[0].gap) + level_enough);
      if (spread > square(least_spacing) && score > best_score) {
        best = index;
        best_score = score;
      }
    }
    if (best == 0) {
      break;
    }
    std::swap(points[count], points[best]);
  }
  return count;
}

std::size_t drop_implied(std::span<ContactPoint> contacts, const Piece& guest, double margin) {
  constexpr double widest_turn = 0.3;
  constexpr double negligible_turn = 0.02;
  const double slack = 10 * tolerance(guest, guest);
  const double reach = std::max(margin, slack);
  std::sort(contacts.begin(), contacts.end(), [](const ContactPoint& a, const ContactPoint& b) {
    return std::tie(a.gap, a.feature, a.normal.x, a.normal.y, a.normal.z) <
           std::tie(b.gap, b.feature, b.normal.x, b.normal.y, b.normal.z);
  });
  const auto on_guest = [](const ContactPoint& contact) {
    return contact.point + (0.5 * contact.gap) * contact.normal;
  };
  std::size_t kept = 0;
  for (const ContactPoint& contact : contacts) {
    const auto implies = [&](const ContactPoint& nearer) {
      const double turn = norm(nearer.normal - contact.normal);
      return turn < widest_turn && (turn - negligible_turn) * reach <= contact.gap - nearer.gap &&
             norm(on_guest(nearer) - on_guest(contact)) <= curve_radius(guest) * turn + slack;
    };
    if (std::ranges::none_of(contacts.first(kept), implies)) {
      contacts[kept++] = contact;
    }
  }
  return kept;
}

void Patch::add(const Vec3& on_first, double gap, std::uint32_t feature) {
  gap = std::max(gap, nearest_.gap);
  if (gap <= margin_) {
    least_gap_ = std::min(least_gap_, gap);
    out_.push_back({on_first + (0.5 * gap) * nearest_.normal, nearest_.normal, gap, feature});
  }
}

void Patch::add_facing(const Piece& first, const Piece& second) {
  if (first.kind == Piece::Kind::ball || second.kind == Piece::Kind::ball) {
    return;
  }
  add_facing(first, second, outline_toward(second, -nearest_.normal));
}

void Patch::add_facing(const Piece& first, const Piece& second, const Outline& second_outline) {
  ++face_pairs_;
  const Frame view = frame_around(nearest_.normal);
  const FacingPoints facing = facing_points(outline_toward(first, nearest_.normal), second_outline, view,
                                            10 * tolerance_, curve_radius(first) + curve_radius(second));
  for (int index = 0; index < facing.count; ++index) {
    const FacingPoint& point = facing.points[index];
    add(view.outward({point.x, point.y, point.height}), point.gap, point.label);
  }
}

void Patch::add_over_plane(const Piece& second, double height) {
  const Vec3& normal = nearest_.normal;
  const auto add_point = [&](const Vec3& point, std::uint32_t label) {
    const double gap = dot(point, normal) - height;
    add(point - gap * normal, gap, label);
  };
  if (second.kind == Piece::Kind::hull) {
    // Every vertex, so that a rocking stone meets the plane with the next face too.
    for (std::uint32_t vertex = 0; vertex < second.hull->vertices.size(); ++vertex) {
      add_point(second.frame.point_outward(second.hull_scale * second.hull->vertices[vertex]),
                combine_labels(second.name + 1, vertex));
    }
    return;
  }
  const Outline outline = outline_toward(second, -normal);
  for (int index = 0; index < outline.count; ++index) {
    add_point(outline.points[index], outline.labels[index]);
  }
}

void Patch::ensure_nearest() {
  if (!reaches_nearest()) {
    add(nearest_.on_first, nearest_.gap, combine_labels(1, 0));
  }
}

void Patch::finish(std::uint32_t label) {
  const std::span<ContactPoint> points = std::span(out_).subspan(begin_);
  // One pair of faces gives only corners; several give points in between too.
  const bool all_needed = points.size() <= (face_pairs_ <= 1 ? 4 : 1);
  out_.resize(begin_ + (all_needed ? drop_repeats(points, tolerance_) : choose_four(points, tolerance_)));
  for (ContactPoint& contact : std::span(out_).subspan(begin_)) {
    contact.feature += label;
  }
}

}  // namespace scree::geometry
