#include "geometry/piece_pairs.hpp"

#include "geometry/funnel_facets.hpp"
#include "geometry/triangle_mesh.hpp"

namespace scree::geometry {
namespace {

/// How far a funnel's facets may stray from it, over the guest's thickness.
constexpr double facet_error = 1e-3;

enum class Rank { solid, mesh, wall };

Rank rank_of(const Shape& shape) {
  if (std::holds_alternative<Plane>(shape) || std::holds_alternative<Funnel>(shape)) {
    return Rank::wall;
  }
  return std::holds_alternative<Mesh>(shape) ? Rank::mesh : Rank::solid;
}

/// For a mesh, wherever its origin is.
double mesh_size(const PlacedShape& placed) {
  const Region& bounds = std::get<Mesh>(*placed.shape).surface->bounds;
  return placed.scale * norm(bounds.max - bounds.min);
}

bool first_hosts(const PlacedShape& first, const PlacedShape& second) {
  const Rank rank = rank_of(*first.shape);
  if (rank != rank_of(*second.shape)) {
    return rank > rank_of(*second.shape);
  }
  return rank != Rank::mesh || mesh_size(first) >= mesh_size(second);
}

struct Ball {
  Vec3 centre;
  double radius;
};

bool within(const Ball& a, const Ball& b, double margin) {
  return squared_norm(a.centre - b.centre) <= square(a.radius + b.radius + margin);
}

Ball ball_around(const Region& box, const Frame& frame, double scale) {
  return {frame.point_outward(scale * middle(box)), 0.5 * scale * norm(box.max - box.min)};
}

Ball ball_around(const PlacedShape& placed) {
  if (const auto* mesh = std::get_if<Mesh>(placed.shape)) {
    return ball_around(mesh->surface->bounds, frame_of(placed.pose), placed.scale);
  }
  return {placed.pose.position, placed.scale * bounding_radius(*placed.shape)};
}

Region bounds_of(const Piece& piece) {
  constexpr Frame frame;
  Region bounds;
  for (int axis = 0; axis < 3; ++axis) {
    bounds.min[axis] = -extent(piece, -frame.axes[axis]);
    bounds.max[axis] = extent(piece, frame.axes[axis]);
  }
  return bounds;
}

/// Fills a PiecePairs. The guest's pose is relative to the host's.
class Gatherer {
 public:
  Gatherer(const PlacedShape& host, const PlacedShape& guest, double margin, Purpose purpose, PiecePairs& out)
      : host_(host),
        guest_(guest),
        guest_ball_(ball_around(guest)),
        margin_(margin),
        purpose_(purpose),
        out_(out) {}

  void gather() {
    if (const auto* funnel = std::get_if<Funnel>(host_.shape)) {
      out_.funnel = {host_.scale * funnel->bottom_radius, host_.scale * funnel->top_radius,
                     host_.scale * funnel->length};
    }
    if (const auto* mesh = std::get_if<Mesh>(guest_.shape)) {
      add_guest_triangles(*mesh->surface);
    } else {
      add_solid_pieces(
          guest_, [&](const Ball& ball) { return near_host(ball); }, out_.guests);
    }
    if (out_.guests.empty() || purpose_ == Purpose::round_wall) {
      return;
    }
    if (const auto* mesh = std::get_if<Mesh>(host_.shape)) {
      pair_with_triangles(*mesh->surface);
      return;
    }
    add_hosts();
    for (std::uint32_t guest = 0; guest < out_.guests.size(); ++guest) {
      const Ball ball{out_.guests[guest].centre, out_.guests[guest].reach};
      for (std::uint32_t host = 0; host < out_.hosts.size(); ++host) {
        if (within({out_.hosts[host].centre, out_.hosts[host].reach}, ball, margin_)) {
          out_.pairs.push_back({host, guest});
        }
      }
    }
  }

 private:
  [[nodiscard]] bool near_host(const Ball& ball) const {
    const double reach = ball.radius + margin_;
    if (const auto* plane = std::get_if<Plane>(host_.shape)) {
      return dot(plane->normal, ball.centre) <= reach;
    }
    if (std::holds_alternative<Funnel>(*host_.shape)) {
      return distance_to_funnel(out_.funnel, ball.centre) <= reach;
    }
    if (const auto* mesh = std::get_if<Mesh>(host_.shape)) {
      return boxes_meet(mesh->surface->bounds, unscaled(widened({ball.centre, ball.centre}, reach)));
    }
    return squared_norm(ball.centre) <= square(host_.scale * bounding_radius(*host_.shape) + reach);
  }

  [[nodiscard]] Region unscaled(const Region& box) const {
    return {box.min / host_.scale, box.max / host_.scale};
  }

  template <class Wanted>
  static void add_solid_pieces(const PlacedShape& placed, const Wanted& wanted, std::vector<Piece>& pieces) {
    const auto* compound = std::get_if<Compound>(placed.shape);
    if (compound == nullptr) {
      if (rank_of(*placed.shape) == Rank::solid && wanted(ball_around(placed))) {
        pieces.push_back(convex_piece(*placed.shape, placed.pose, placed.scale));
      }
      return;
    }
    const std::vector<Part>& parts = compound->contents->parts;
    for (std::uint32_t index = 0; index < parts.size(); ++index) {
      const Part& part = parts[index];
      const Pose pose = compose(placed.pose, {placed.scale * part.pose.position, part.pose.orientation});
      if (wanted(ball_around({&part.shape, pose, placed.scale}))) {
        pieces.emplace_back(convex_piece(part.shape, pose, placed.scale)).name = index;
      }
    }
  }

  void add_guest_triangles(const TriangleMesh& mesh) {
    const bool skinned = purpose_ == Purpose::contact && !std::holds_alternative<Plane>(*host_.shape);
    const double skin = skinned ? guest_.scale * mesh.skin : 0;
    const Frame frame = frame_of(guest_.pose);
    guest_ball_.radius += skin;
    mesh.tree.search(
        [&](const Region& box) {
          const Ball ball = ball_around(box, frame, guest_.scale);
          return near_host({ball.centre, ball.radius + skin});
        },
        [&](std::uint32_t triangle) {
          Corners corners =
              corners_of(skinned ? mesh.core_vertices : mesh.vertices, mesh.triangles[triangle]);
          for (Vec3& corner : corners) {
            corner = frame.point_outward(guest_.scale * corner);
          }
          Piece& piece = out_.guests.emplace_back(
              triangle_piece(corners, mesh.triangles[triangle], trusted_normal(corners)));
          piece.rounding = skin;
          piece.reach += skin;
          piece.thickness = guest_.scale * mesh.inner_radius;
        });
  }

  void add_hosts() {
    if (const auto* plane = std::get_if<Plane>(host_.shape)) {
      out_.hosts.push_back({.kind = Piece::Kind::half_space,
                            .reach = infinity,
                            .thickness = infinity,
                            .normal = plane->normal});
    } else if (std::holds_alternative<Funnel>(*host_.shape)) {
      // A fast ball also needs the wall that curves round ahead of it.
      out_.exact_funnel = std::holds_alternative<Sphere>(*guest_.shape) &&
                          (purpose_ == Purpose::distance || margin_ <= guest_ball_.radius);
      if (out_.exact_funnel) {
        add_wall_lines(out_.funnel, guest_ball_.centre, out_.hosts);
      } else {
        add_wall_facets(out_.funnel, guest_ball_.centre, guest_ball_.radius + margin_,
                        facet_error * guest_.scale * inner_radius(*guest_.shape), out_.hosts);
      }
    } else {
      add_solid_pieces(
          {host_.shape, {}, host_.scale},
          [&](const Ball& ball) { return within(ball, guest_ball_, margin_); }, out_.hosts);
    }
  }

  void pair_with_triangles(const TriangleMesh& mesh) {
    for (std::uint32_t guest = 0; guest < out_.guests.size(); ++guest) {
      const Region reach = unscaled(widened(bounds_of(out_.guests[guest]), margin_));
      mesh.tree.search([&](const Region& box) { return boxes_meet(box, reach); },
                       [&](std::uint32_t triangle) {
                         out_.pairs.push_back({triangle, guest});
                       });
    }
    // Each triangle is placed once, however many guests are near it.
    thread_local std::vector<std::uint32_t> triangles;
    triangles.clear();
    for (const PiecePairs::Pair& pair : out_.pairs) {
      triangles.push_back(pair.host);
    }
    std::sort(triangles.begin(), triangles.end());
    triangles.erase(std::unique(triangles.begin(), triangles.end()), triangles.end());
    for (PiecePairs::Pair& pair : out_.pairs) {
      pair.host = std::lower_bound(triangles.begin(), triangles.end(), pair.host) - triangles.begin();
    }
    for (const std::uint32_t triangle : triangles) {
      const auto [a, b, c] = corners_of(mesh.vertices, mesh.triangles[triangle]);
      out_.hosts.push_back(triangle_piece({host_.scale * a, host_.scale * b, host_.scale * c},
                                          mesh.triangles[triangle], mesh.normals[triangle]));
    }
  }

  const PlacedShape& host_;
  const PlacedShape& guest_;
  Ball guest_ball_;
  double margin_;
  Purpose purpose_;
  PiecePairs& out_;
};

}  // namespace

const PiecePairs& nearby_pieces(const PlacedShape& first, const PlacedShape& second, double margin,
                                Purpose purpose) {
  thread_local PiecePairs workspace;
  PiecePairs& result = workspace;
  result.hosts.clear();
  result.guests.clear();
  result.pairs.clear();
  result.exact_funnel = false;
  if (rank_of(*first.shape) == Rank::solid && rank_of(*second.shape) == Rank::solid &&
      !within(ball_around(first), ball_around(second), margin)) {
    return result;
  }
  result.host_is_first = first_hosts(first, second);
  const PlacedShape& host = result.host_is_first ? first : second;
  PlacedShape guest = result.host_is_first ? second : first;
  result.host_frame = frame_of(host.pose);
  guest.pose = {result.host_frame.point_inward(guest.pose.position),
                conjugate(host.pose.orientation) * guest.pose.orientation};
  Gatherer(host, guest, margin, purpose, result).gather();
  return result;
}

}  // namespace scree::geometry
