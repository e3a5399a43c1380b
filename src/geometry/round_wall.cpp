#include "geometry/round_wall.hpp"

#include <algorithm>
#include <bitset>

#include "geometry/funnel_facets.hpp"
#include "geometry/hull.hpp"
#include "geometry/outline.hpp"
#include "geometry/patch.hpp"

// The room in an endless cone is convex. So a convex piece is inside it if its corners, the balls of its ends
// or the rims of its caps are, and it touches the wall with nothing else.

namespace scree::geometry {
namespace {

/// Over the guest's thickness. A grain that presses on the lid of a drum reaches beyond the rim.
constexpr double overhang = 0.01;

/// Points whose normals agree so well stand in for each other, as those on a plane do.
constexpr double cosine_of_same_side = 0.9;

/// A contact is left out if no move could take it deeper than this part of the margin.
constexpr double negligible_depth = 0.01;

bool implies(const ContactPoint& nearer, const ContactPoint& other, double margin) {
  return (norm(nearer.normal - other.normal) - negligible_depth) * margin <= other.gap - nearer.gap;
}

Vec3 turned_about_axis(const Vec3& radial, const Vec3& turn) {
  return {turn.x * radial.x - turn.y * radial.y, turn.y * radial.x + turn.x * radial.y, 0};
}

/// A funnel's wall, carried on beyond its rims. A `radial` picks one of its tangent planes.
class Cone {
 public:
  /// A flat one has no inside, and faces the given point.
  Cone(const Funnel& funnel, const Vec3& faced)
      : bottom_{funnel.bottom_radius, 0, -0.5 * funnel.length},
        slant_(norm({funnel.top_radius - funnel.bottom_radius, 0, funnel.length})),
        upward_(Vec3{funnel.top_radius - funnel.bottom_radius, 0, funnel.length} / slant_),
        inward_{-upward_.z, 0, funnel.length > 0 ? upward_.x : std::copysign(1.0, faced.z)} {}

  [[nodiscard]] double steepness() const { return upward_.z; }
  [[nodiscard]] Vec3 normal(const Vec3& radial) const { return inward_.x * radial + Vec3{0, 0, inward_.z}; }
  [[nodiscard]] double gap(const Vec3& point, const Vec3& radial) const {
    return dot(Vec3{dot(point, radial), 0, point.z} - bottom_, inward_);
  }
  [[nodiscard]] double gap(const Vec3& point) const { return dot(in_cut(point), inward_); }
  [[nodiscard]] bool is_between_rims(const Vec3& point, double slack) const {
    const double along = dot(in_cut(point), upward_);
    return along >= -slack && along <= slant_ + slack;
  }

 private:
  [[nodiscard]] Vec3 in_cut(const Vec3& point) const {
    return Vec3{norm({point.x, point.y, 0}), 0, point.z} - bottom_;
  }

  // In the plane through the axis, where x is the distance from it.
  Vec3 bottom_;
  double slant_;
  Vec3 upward_;
  Vec3 inward_;
};

/// The edge of a cylinder's cap. Its points are named by unit vectors in the cylinder's own frame.
struct Rim {
  const Piece& cylinder;
  Vec3 centre;

  [[nodiscard]] Vec3 at(const Vec3& spoke) const {
    return centre + cylinder.half.x * cylinder.frame.outward(spoke);
  }
  [[nodiscard]] Vec3 lowest_over(const Vec3& normal) const {
    return at(radial_toward(-cylinder.frame.inward(normal)));
  }
};

/// Newton's method, from a spoke that is lower than its neighbours.
Vec3 lowest_spoke_near(Vec3 spoke, const Rim& rim, const Cone& cone) {
  constexpr int most_turns = 12;
  constexpr double least_turn = 1e-9;
  double longest_turn = 0.3;
  for (int tried = 0; tried < most_turns; ++tried) {
    const Vec3 point = rim.at(spoke);
    const Vec3 radial = radial_toward(point);
    const Vec3 normal = cone.normal(radial);
    const Vec3 onward = rim.cylinder.half.x * rim.cylinder.frame.outward({-spoke.y, spoke.x, 0});
    const double slope = dot(normal, onward);
    const double curvature = dot(normal, rim.centre - point) -
                             cone.steepness() * square(cross(radial, onward).z) / dot(point, radial);
    const double turn =
        curvature * longest_turn > std::abs(slope) ? -slope / curvature : std::copysign(longest_turn, -slope);
    if (std::abs(turn) < least_turn) {
      break;
    }
    const Vec3 next = direction(turned_about_axis(spoke, {1, turn, 0}));
    if (cone.gap(rim.at(next)) <= cone.gap(point)) {
      spoke = next;
    } else {
      longest_turn = 0.5 * std::abs(turn);
    }
  }
  return spoke;
}

/// Angles between tangent planes are counted in these parts of a half turn, so that they can be labels.
constexpr std::uint32_t half_turn = rim_points / 2 * 64;

struct Spacing {
  std::uint32_t angle = 2 * half_turn / rim_points;
  Vec3 turn = rim_spokes[1];
};

// Two tangents at an angle a meet r a^2 / 8 outside their circle.
Spacing spacing_of_planes(double orbit, double margin) {
  Spacing spacing;
  while (spacing.angle > 1 && orbit * square(spacing.turn.y) / 8 > negligible_depth * margin) {
    spacing = {spacing.angle / 2, direction(spacing.turn + rim_spokes[0])};
  }
  return spacing;
}

bool is_round_about_axis(const Piece& piece) {
  constexpr double cosine_of_same_axis = 0.995;
  const bool is_rod = piece.kind == Piece::Kind::capsule || piece.kind == Piece::Kind::cylinder;
  return piece.kind == Piece::Kind::ball || (is_rod && std::abs(piece.frame.axes[2].z) > cosine_of_same_axis);
}

class WallContact {
 public:
  WallContact(const Cone& cone, double margin, const Vec3& travel, std::vector<ContactPoint>& out)
      : cone_(cone), margin_(margin), travel_(travel), out_(out) {}

  /// Says whether the piece is clear of the rims and the outside.
  bool add(const Piece& guest) {
    guest_ = &guest;
    centre_gap_ = cone_.gap(guest.centre);
    if (!(centre_gap_ > 0)) {
      return false;
    }
    if (guest.kind == Piece::Kind::ball) {
      add_corner(guest.centre, 0);
    } else if (guest.kind == Piece::Kind::hull) {
      for (std::uint32_t vertex = 0; vertex < guest.hull->vertices.size(); ++vertex) {
        add_corner(guest.frame.point_outward(guest.hull_scale * guest.hull->vertices[vertex]), vertex);
      }
    } else {
      add_end(0);
      add_end(1);
    }
    return is_clear_;
  }

  /// Whether all the pieces that touch are round about the funnel's axis, as a piston is.
  [[nodiscard]] bool is_coaxial() const { return is_coaxial_; }

 private:
  void add_end(std::uint32_t end) {
    const auto sign = [](std::uint32_t bit) { return bit != 0 ? 1.0 : -1.0; };
    const Vec3& half = guest_->half;
    const Vec3 centre = guest_->frame.point_outward({0, 0, sign(end) * half.z});
    if (guest_->kind == Piece::Kind::capsule) {
      add_corner(centre, end);
    } else if (guest_->kind == Piece::Kind::cylinder) {
      add_rim({*guest_, centre}, end);
    } else {
      for (std::uint32_t corner = 0; corner < 4; ++corner) {
        add_corner(
            centre + guest_->frame.outward({sign(corner & 1U) * half.x, sign(corner & 2U) * half.y, 0}),
            4 * end + corner);
      }
    }
  }

  void add_corner(const Vec3& corner, std::uint32_t label) {
    if (cone_.gap(corner) - guest_->rounding <= margin_) {
      add_planes(corner, corner, label, [&](const Vec3& /*normal*/) { return corner; });
    }
  }

  /// As on a plane, a cap that faces the wall stands on points that are fixed to it, and a side rolls.
  void add_rim(const Rim& rim, std::uint32_t end) {
    if (cone_.gap(rim.centre) - guest_->half.x > margin_) {
      return;
    }
    const Vec3& axis = guest_->frame.axes[2];
    const bool stands = 2 * square(dot(axis, cone_.normal(radial_toward(rim.centre)))) > 1;
    std::array<double, rim_points> gaps{};
    std::ranges::transform(rim_spokes, gaps.begin(),
                           [&](const Vec3& spoke) { return cone_.gap(rim.at(spoke)); });
    const auto [least, most] = std::ranges::minmax(gaps);
    const bool is_level = most - least <= 1e-6 * tolerance(*guest_, *guest_);
    std::bitset<rim_points> dips;
    for (std::uint32_t i = 0; i < rim_points; ++i) {
      dips[i] = is_level ? i == 0
                         : gaps[i] <= gaps[(i + 1) % rim_points] &&
                               gaps[i] < gaps[(i + rim_points - 1) % rim_points];
    }
    const bool rolls = dips.count() == 1 && (!stands || rolls_on_rim(*guest_, most - least));
    for (std::uint32_t i = 0; i < rim_points; ++i) {
      if (!dips[i] && !stands) {
        continue;
      }
      const Vec3 point =
          rim.at(dips[i] && !is_level ? lowest_spoke_near(rim_spokes[i], rim, cone_) : rim_spokes[i]);
      const std::uint32_t label = 2 * (dips[i] && rolls ? rim_points : i) + end;
      if (stands) {
        add_corner(point, label);
      } else if (cone_.gap(point) <= margin_) {
        add_planes(point, rim.centre, label, [&](const Vec3& normal) { return rim.lowest_over(normal); });
      }
    }
  }

  /// Adds the nearest tangent plane, and for a fast or closely fitting body more on either side. They go
  /// round with the body, which so never runs into one as into a facet. Its `hub` then keeps its distance
  /// from the axis.
  void add_planes(const Vec3& core, const Vec3& hub, std::uint32_t label, const auto& lowest_over) {
    const Vec3 start = radial_toward(core);
    ContactPoint nearest = contact_at(core, start, label);
    if (cone_.steepness() == 0) {
      keep(nearest, core);
      return;
    }
    nearest.orbit = static_cast<float>(norm({hub.x, hub.y, 0}) + nearest.gap / cone_.steepness());
    keep(nearest, core);
    const Spacing spacing = spacing_of_planes(nearest.orbit, margin_);
    for (const bool ahead : {true, false}) {
      Vec3 radial = start;
      for (std::uint32_t angle = spacing.angle; angle < half_turn + (ahead ? 1 : 0); angle += spacing.angle) {
        radial = turned_about_axis(radial, {spacing.turn.x, ahead ? spacing.turn.y : -spacing.turn.y, 0});
        const Vec3 lowest = lowest_over(cone_.normal(radial));
        ContactPoint further = contact_at(lowest, radial, combine_labels(ahead ? angle : -angle, label));
        if (further.gap > margin_ || implies(nearest, further, margin_)) {
          break;
        }
        // The straight path of a corner that turns with its body would graze it.
        further.leeway = static_cast<float>(negligible_depth * margin_);
        keep(further, lowest);
      }
    }
  }

  [[nodiscard]] ContactPoint contact_at(const Vec3& core, const Vec3& radial, std::uint32_t label) const {
    const double gap = cone_.gap(core, radial) - guest_->rounding;
    const Vec3 normal = cone_.normal(radial);
    return {core - (guest_->rounding + 0.5 * gap) * normal, normal, gap,
            combine_labels(guest_->name + 1, label)};
  }

  void keep(const ContactPoint& contact, const Vec3& core) {
    // A corner outside the wall may have come round a rim, without piercing the wall.
    const double depth = std::max(0.0, -contact.gap - guest_->rounding);
    const Vec3 piercing = core + depth / (depth + centre_gap_) * (guest_->centre - core);
    for (const Vec3& point : {core, piercing, core + travel_}) {
      is_clear_ = is_clear_ && cone_.is_between_rims(point, overhang * guest_->thickness);
    }
    is_coaxial_ = is_coaxial_ && is_round_about_axis(*guest_);
    out_.push_back(contact);
  }

  const Cone& cone_;
  double margin_;
  Vec3 travel_;
  std::vector<ContactPoint>& out_;
  const Piece* guest_ = nullptr;
  double centre_gap_ = 0;
  bool is_clear_ = true;
  bool is_coaxial_ = true;
};

/// Keeps four points on each side of the wall against tilting, and those that a shift could bring in. Moves
/// them to the front and returns their number.
std::size_t thin_out(std::span<ContactPoint> points, double margin, double tolerance) {
  std::size_t kept = 0;
  for (auto side = points.begin(); side != points.end();) {
    const Vec3 normal = std::ranges::min_element(side, points.end(), {}, &ContactPoint::gap)->normal;
    const auto end_of_side = std::partition(side, points.end(), [&](const ContactPoint& point) {
      return !(dot(point.normal, normal) < cosine_of_same_side);
    });
    const auto end_of_best = side + static_cast<std::ptrdiff_t>(choose_four({side, end_of_side}, tolerance));
    std::sort(end_of_best, end_of_side, [](const ContactPoint& a, const ContactPoint& b) {
      return std::pair(a.gap, a.feature) < std::pair(b.gap, b.feature);
    });
    for (; side != end_of_side; ++side) {
      if (side < end_of_best || std::ranges::none_of(points.first(kept), [&](const ContactPoint& nearer) {
            return implies(nearer, *side, margin);
          })) {
        points[kept++] = *side;
      }
    }
  }
  return kept;
}

bool face_each_other(std::span<const ContactPoint> points) {
  return std::ranges::any_of(points, [&](const ContactPoint& one) {
    return std::ranges::any_of(points,
                               [&](const ContactPoint& other) { return dot(one.normal, other.normal) < 0; });
  });
}

}  // namespace

bool add_round_wall_contacts(const Funnel& funnel, std::span<const Piece> guests, double margin,
                             const Vec3& travel, std::vector<ContactPoint>& out) {
  if (guests.empty()) {
    return true;
  }
  const std::size_t begin = out.size();
  const Cone cone(funnel, guests.front().centre);
  WallContact contact(cone, margin, travel, out);
  if (std::ranges::all_of(guests, [&](const Piece& guest) { return contact.add(guest); })) {
    out.resize(begin +
               thin_out(std::span(out).subspan(begin), margin, tolerance(guests.front(), guests.front())));
    // A body that turns across the funnel sinks in a little between tangents. Wedged, it could not be pushed
    // out.
    if (contact.is_coaxial() || !face_each_other(std::span(out).subspan(begin))) {
      return true;
    }
  }
  out.resize(begin);
  return false;
}

// Beyond half of the orbit, the next tangent plane takes over.
double gap_lost_to_curve(const ContactPoint& contact, const Vec3& axis, const Vec3& path) {
  const double orbit = contact.orbit;
  const Vec3 around = cross(axis, contact.normal);
  const double steepness = norm(around);
  if (!(orbit > 0 && steepness > 0)) {
    return 0;
  }
  const double way = std::min(std::abs(dot(path, around)) / steepness, 0.5 * orbit);
  return steepness * square(way) / (orbit + std::sqrt(square(orbit) - square(way)));
}

}  // namespace scree::geometry
