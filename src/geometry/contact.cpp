#include "geometry/contact.hpp"

#include <span>
#include <tuple>

#include "geometry/outline.hpp"
#include "geometry/passage.hpp"
#include "geometry/patch.hpp"
#include "geometry/piece_pairs.hpp"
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

void add_convex_contacts(const Piece& host, const Piece& guest, double margin, const Vec3& travel,
                         std::vector<ContactPoint>& out) {
  if (host.kind == Kind::box && guest.kind == Kind::box &&
      add_box_contacts(host, guest, margin, travel, out)) {
    return;
  }
  const Separation nearest = separation(host, guest, margin);
  if (nearest.gap <= margin) {
    Patch patch(allowing_passage(host, guest, nearest, travel), margin, tolerance(host, guest), out);
    patch.add_facing(host, guest);
    patch.ensure_nearest();
    patch.finish(combine_labels(host.name, guest.name));
  }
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

void add_triangle_contacts(const PiecePairs& nearby, double margin, const Vec3& travel,
                           std::vector<ContactPoint>& out) {
  const bool guest_is_mesh = nearby.guests.front().kind == Kind::triangle;
  for (std::span<const PiecePairs::Pair> rest = nearby.pairs; !rest.empty();) {
    std::size_t count = 1;
    while (count < rest.size() && (guest_is_mesh || rest[count].guest == rest[0].guest)) {
      ++count;
    }
    add_surface_contacts(nearby, rest.first(count), margin, nearby.exact_funnel ? Vec3{} : travel, out);
    rest = rest.subspan(count);
  }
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

}  // namespace

void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                   std::vector<ContactPoint>& out) {
  find_contacts(first, second, margin, {}, out);
}

void find_contacts(const PlacedShape& first, const PlacedShape& second, double margin, const Vec3& travel,
                   std::vector<ContactPoint>& out) {
  const PiecePairs& nearby = nearby_pieces(first, second, margin, Purpose::contact);
  if (nearby.pairs.empty()) {
    return;
  }
  const std::size_t begin = out.size();
  const Vec3 guest_travel = nearby.guest_travel(travel);
  if (nearby.hosts.front().kind == Kind::half_space) {
    add_plane_contacts(nearby, margin, out);
  } else if (nearby.hosts.front().kind == Kind::triangle) {
    add_triangle_contacts(nearby, margin, guest_travel, out);
  } else {
    for (const auto [host, guest] : nearby.pairs) {
      add_convex_contacts(nearby.hosts[host], nearby.guests[guest], margin, guest_travel, out);
    }
  }
  const std::span<ContactPoint> found = std::span(out).subspan(begin);
  make_features_unique(found);
  for (ContactPoint& contact : found) {
    contact.point = nearby.host_frame.point_outward(contact.point);
    contact.normal = nearby.world_normal(contact.normal);
  }
}

}  // namespace scree
