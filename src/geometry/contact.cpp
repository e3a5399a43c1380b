#include "geometry/contact.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "core/runs.hpp"
#include "geometry/gjk.hpp"
#include "geometry/outline.hpp"
#include "geometry/passage.hpp"
#include "geometry/patch.hpp"
#include "geometry/piece_pairs.hpp"
#include "geometry/round_wall.hpp"
#include "geometry/seam.hpp"
#include "geometry/surface_contact.hpp"

namespace scree {

using namespace geometry;

namespace {

using Kind = Piece::Kind;

/// Returns false, having added nothing, if no separating axis gives the boxes' true gap.
bool add_box_contacts(const Piece& host, const Piece& guest, double margin, const Vec3& travel,
                      std::vector<ContactPoint>& out) {
  const Separation axis = best_box_axis(host, guest, margin);
  if (axis.gap > margin) {
    return true;
  }
  if (hinders(host, guest, axis, travel)) {
    return false;
  }
  Patch patch(axis, margin, tolerance(host, guest), out);
  patch.add_facing(host, guest);
  if (!patch.reaches_nearest()) {
    patch.discard();
    return false;
  }
  patch.finish(combine_labels(host.name, guest.name));
  return true;
}

Separation separation_from(const NearestCorners& guess, const Piece& host, const Piece& guest, double limit) {
  return guess.count > 0 ? separate_hulls(host, guest, limit, guess) : separation(host, guest, limit);
}

void add_nearest_contacts(const Piece& host, const Piece& guest, double margin, const Vec3& travel,
                          const NearestCorners& guess, std::vector<ContactPoint>& out) {
  const Separation nearest = separation_from(guess, host, guest, margin);
  if (nearest.gap <= margin) {
    Patch patch(allowing_passage(host, guest, nearest, travel), margin, tolerance(host, guest), out);
    patch.add_facing(host, guest);
    patch.ensure_nearest();
    patch.finish(combine_labels(host.name, guest.name));
  }
}

void add_convex_contacts(const Piece& host, const Piece& guest, double margin, const Approach& approach,
                         const NearestCorners& guess, std::vector<ContactPoint>& out) {
  const std::size_t begin = out.size();
  const bool boxes = host.kind == Kind::box && guest.kind == Kind::box;
  if (!boxes || !add_box_contacts(host, guest, margin, approach.travel, out)) {
    add_nearest_contacts(host, guest, margin, approach.travel, guess, out);
  }
  spare_seam(std::array{&host}, guest, approach, std::span(out).subspan(begin));
}

/// A contact keeps a ball beyond a plane, and so off every piece behind that. Such a piece's own contact
/// could only throw the ball askew, as at the seam between flush parts.
void add_ball_contacts(const PiecePairs& nearby, bool ball_is_guest, double margin, const Approach& approach,
                       std::vector<ContactPoint>& out) {
  const Piece& ball = (ball_is_guest ? nearby.guests : nearby.hosts).front();
  const std::size_t begin = out.size();
  thread_local std::vector<const Piece*> touched;
  touched.clear();
  for (const auto [host, guest] : nearby.pairs) {
    add_convex_contacts(nearby.hosts[host], nearby.guests[guest], margin, approach, {}, out);
    touched.resize(out.size() - begin, ball_is_guest ? &nearby.hosts[host] : &nearby.guests[guest]);
  }
  const auto is_hidden = [&](std::size_t back) {
    for (std::size_t front = 0; front < touched.size(); ++front) {
      const Vec3 outward = ball_is_guest ? out[begin + front].normal : -out[begin + front].normal;
      if (front != back && extent(*touched[back], outward) <
                               extent(*touched[front], outward) + tolerance(*touched[back], ball)) {
        return true;
      }
    }
    return false;
  };
  for (std::size_t back = touched.size(); back-- > 0;) {
    if (is_hidden(back)) {
      touched.erase(touched.begin() + static_cast<std::ptrdiff_t>(back));
      out.erase(out.begin() + static_cast<std::ptrdiff_t>(begin + back));
    }
  }
}

/// Marks each contact whose two parts are kept apart by the plane of a neighbouring one that faces another
/// way.
void mark_hidden(const PiecePairs& nearby, std::span<const PiecePairs::Pair> pairs,
                 std::span<ContactPoint> contacts) {
  constexpr double cosine_of_same_way = 1 - 5e-6;
  for (std::size_t back = 0; back < contacts.size(); ++back) {
    const Piece& host = nearby.hosts[pairs[back].host];
    const Piece& guest = nearby.guests[pairs[back].guest];
    const double level = tolerance(host, guest);
    for (std::size_t front = 0; front < contacts.size() && !contacts[back].is_hidden; ++front) {
      const Vec3& normal = contacts[front].normal;
      if ((pairs[front].host == pairs[back].host) != (pairs[front].guest == pairs[back].guest) &&
          dot(normal, contacts[back].normal) < cosine_of_same_way && !contacts[front].is_hidden &&
          contacts[front].gap < contacts[back].gap + graze_depth(host, guest)) {
        contacts[back].is_hidden = gap_along(host, guest, normal) > contacts[front].gap - level;
      }
    }
  }
}

void add_part_contacts(const PiecePairs& nearby, double margin, const Approach& approach,
                       std::vector<ContactPoint>& out) {
  const std::size_t begin = out.size();
  thread_local std::vector<PiecePairs::Pair> pair_of_contact;
  pair_of_contact.clear();
  for (const PiecePairs::Pair pair : nearby.pairs) {
    add_convex_contacts(nearby.hosts[pair.host], nearby.guests[pair.guest], margin, approach, {}, out);
    pair_of_contact.resize(out.size() - begin, pair);
  }
  if (approach.asks_for_hidden) {
    mark_hidden(nearby, pair_of_contact, std::span(out).subspan(begin));
  }
}

bool is_lone_ball(const std::vector<Piece>& pieces) {
  return pieces.size() == 1 && pieces[0].kind == Kind::ball;
}

/// All of a shape's pieces share one patch on a plane.
void add_plane_contacts(const PiecePairs& nearby, double margin, std::vector<ContactPoint>& out) {
  const Piece& plane = nearby.hosts.front();
  Patch patch({plane.normal, -infinity, {}}, margin, tolerance(plane, nearby.guests.front()), out);
  for (const Piece& guest : nearby.guests) {
    patch.add_over_plane(guest, 0);
  }
  patch.finish(0);
}

void add_triangle_contacts(const PiecePairs& nearby, double margin, const Approach& approach,
                           std::vector<ContactPoint>& out) {
  const bool guest_is_mesh = nearby.guests.front().kind == Kind::triangle;
  for_each_run(
      std::span(nearby.pairs), [&](const PiecePairs::Pair& pair) { return guest_is_mesh ? 0 : pair.guest; },
      [&](std::span<const PiecePairs::Pair> pairs) {
        add_surface_contacts(nearby, pairs, margin, nearby.exact_funnel ? Approach{} : approach, out);
      });
}

/// Features are hashes. Where two agree, the nearer contact keeps its own.
void make_features_unique(std::span<ContactPoint> contacts) {
  for (ContactPoint& contact : contacts) {
    // Leaves room to count up without wrapping round.
    contact.feature &= 0x7fffffffU;
  }
  std::sort(contacts.begin(), contacts.end(), [](const ContactPoint& a, const ContactPoint& b) {
    return std::tie(a.feature, a.gap, a.point.x, a.point.y, a.point.z) <
           std::tie(b.feature, b.gap, b.point.x, b.point.y, b.point.z);
  });
  for (std::size_t index = 1; index < contacts.size(); ++index) {
    contacts[index].feature = std::max(contacts[index].feature, contacts[index - 1].feature + 1);
  }
}

void to_world_axes(const Frame& host, bool host_is_first, std::span<ContactPoint> found) {
  make_features_unique(found);
  for (ContactPoint& contact : found) {
    contact.point = host.point_outward(contact.point);
    contact.normal = host.outward(host_is_first ? contact.normal : -contact.normal);
  }
}

bool is_one_piece(const Shape& shape) {
  return !std::holds_alternative<Plane>(shape) && !std::holds_alternative<Funnel>(shape) &&
         !std::holds_alternative<Compound>(shape) && !std::holds_alternative<Mesh>(shape);
}

bool is_solid_in_funnel(const Shape& wall, const Shape& other) {
  return std::holds_alternative<Funnel>(wall) &&
         (is_one_piece(other) || std::holds_alternative<Compound>(other));
}

Piece guest_piece(const Frame& host, const PlacedShape& first, const PlacedShape& second) {
  return convex_piece(
      *second.shape,
      {host.point_inward(second.pose.position), conjugate(first.pose.orientation) * second.pose.orientation},
      second.scale);
}

}  // namespace

void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                   std::vector<ContactPoint>& out) {
  find_contacts(first, second, margin, {}, out);
}

void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                   const Approach& approach, std::vector<ContactPoint>& out, const NearestCorners& guess) {
  const std::size_t begin = out.size();
  if (is_one_piece(*first.shape) && is_one_piece(*second.shape)) {
    const Frame host = frame_of(first.pose);

    add_convex_contacts(convex_piece(*first.shape, {}, first.scale), guest_piece(host, first, second), margin,
                        {host.inward(approach.travel), host.inward(approach.sag)}, guess, out);
    to_world_axes(host, true, std::span(out).subspan(begin));
    return;
  }
  if (is_solid_in_funnel(*first.shape, *second.shape) || is_solid_in_funnel(*second.shape, *first.shape)) {
    const PiecePairs& inside = nearby_pieces(first, second, margin, Purpose::round_wall);
    if (add_round_wall_contacts(inside.funnel, inside.guests, margin, inside.guest_travel(approach.travel),
                                out)) {
      to_world_axes(inside.host_frame, inside.host_is_first, std::span(out).subspan(begin));
      return;
    }
  }
  const PiecePairs& nearby = nearby_pieces(first, second, margin, Purpose::contact);
  if (nearby.pairs.empty()) {
    return;
  }
  const Approach of_guest{nearby.guest_travel(approach.travel), nearby.guest_travel(approach.sag),
                          approach.asks_for_hidden};
  if (nearby.hosts.front().kind == Kind::half_space) {
    add_plane_contacts(nearby, margin, out);
  } else if (nearby.hosts.front().kind == Kind::triangle) {
    add_triangle_contacts(nearby, margin, of_guest, out);
  } else if (is_lone_ball(nearby.guests) || is_lone_ball(nearby.hosts)) {
    add_ball_contacts(nearby, is_lone_ball(nearby.guests), margin, of_guest, out);
  } else {
    add_part_contacts(nearby, margin, of_guest, out);
  }
  to_world_axes(nearby.host_frame, nearby.host_is_first, std::span(out).subspan(begin));
}

double deepest_overlap(const PlacedShape& first, const PlacedShape& second, const NearestCorners& guess,
                       std::vector<ContactPoint>& scratch) {
  if (is_one_piece(*first.shape) && is_one_piece(*second.shape)) {
    const Piece host = convex_piece(*first.shape, {}, first.scale);
    const Piece guest = guest_piece(frame_of(first.pose), first, second);
    const bool boxes = host.kind == Kind::box && guest.kind == Kind::box;
    return std::max(0.0,
                    -(boxes ? best_box_axis(host, guest, 0) : separation_from(guess, host, guest, 0)).gap);
  }
  scratch.clear();
  find_contacts(first, second, 0, scratch);
  double deepest = 0;
  for (const ContactPoint& contact : scratch) {
    deepest = std::max(deepest, -contact.gap);
  }
  return deepest;
}

}  // namespace scree
