#include "geometry/surface_contact.hpp"

#include <tuple>
#include <utility>

#include "geometry/outline.hpp"
#include "geometry/passage.hpp"
#include "geometry/patch.hpp"
#include "geometry/seam.hpp"

namespace scree::geometry {
namespace {

constexpr std::size_t no_barrier = ~std::size_t{0};

/// A triangle near the guest.
struct Candidate {
  const Piece* triangle = nullptr;
  const Piece* guest = nullptr;
  Separation face;     ///< Of the guest from the triangle's endless plane. No normal for a sliver.
  Separation nearest;  ///< From the triangle itself. The gap is infinite until it has been needed.
  std::size_t barrier = no_barrier;
};

/// A plane that the guest must not cross. It becomes one patch, and protects every triangle behind it.
struct Barrier {
  Separation nearest;
  const Piece* guest = nullptr;
  double height = 0;
  bool extended = false;  ///< The plane of a triangle that the guest is not yet over.
  bool on_face = false;   ///< The plane of a triangle, rather than one that only touches its edge.
};

struct Workspace {
  std::vector<Candidate> candidates;
  std::vector<Candidate*> queue;
  std::vector<Barrier> barriers;
  std::vector<const Piece*> sheltered;
};

Separation separation_from_plane(const Piece& triangle, const Piece& guest) {
  if (triangle.normal == Vec3{}) {
    return {{}, -infinity, {}};
  }
  const Vec3 normal =
      dot(guest.centre - triangle.centre, triangle.normal) < 0 ? -triangle.normal : triangle.normal;
  const Vec3 lowest = support(guest, -normal);
  const double gap = dot(lowest - triangle.centre, normal);
  return {normal, gap, lowest - gap * normal};
}

bool along_face(const Candidate& candidate, const Separation& separation) {
  return dot(separation.normal, candidate.face.normal) > 1 - 1e-12;
}

/// Stays the same as a guest crosses the triangles of a flat or gently curved wall.
std::uint32_t label_of(const Vec3& normal) {
  const auto cell = [](double component) { return static_cast<std::uint32_t>(4 * component + 4.5); };
  return combine_labels(0, 81 * cell(normal.x) + 9 * cell(normal.y) + cell(normal.z));
}

class SurfaceContact {
 public:
  SurfaceContact(const Piece& any_guest, double margin, const Approach& approach, Workspace& workspace)
      : margin_(margin),
        approach_(approach),
        tolerance_(tolerance(any_guest, any_guest)),
        candidates_(workspace.candidates),
        queue_(workspace.queue),
        barriers_(workspace.barriers),
        sheltered_(workspace.sheltered) {
    candidates_.clear();
    barriers_.clear();
  }

  void consider(const Piece& triangle, const Piece& guest) {
    if (const Separation face = separation_from_plane(triangle, guest); face.gap <= margin_) {
      candidates_.push_back({&triangle, &guest, face});
    }
  }

  /// Triangles right under the guest's lowest point come first: they are cheap, and hide most of the others.
  void raise_barriers() {
    queue_.clear();
    for (Candidate& candidate : candidates_) {
      if (is_under_lowest_point(candidate)) {
        candidate.nearest = candidate.face;
        queue_.push_back(&candidate);
      }
    }
    settle_queue();
    queue_.clear();
    for (Candidate& candidate : candidates_) {
      if (candidate.barrier == no_barrier && !shelter(candidate)) {
        measure(candidate);
        if (candidate.nearest.gap <= margin_) {
          queue_.push_back(&candidate);
        }
      }
    }
    settle_queue();
  }

  void add_patches(std::vector<ContactPoint>& out) const {
    for (std::size_t index = 0; index < barriers_.size(); ++index) {
      const Barrier& barrier = barriers_[index];
      const std::size_t begin = out.size();
      Patch patch(barrier.nearest, margin_, tolerance_, out);
      if (barrier.extended) {
        add_extended_points(index, patch);
      } else if (barrier.guest->kind != Piece::Kind::ball) {
        add_facing_points(index, patch);
      }
      patch.ensure_nearest();
      patch.finish(label_of(barrier.nearest.normal));
      // A moving mesh has a rounded skin, which rides over a seam.
      if (barrier.guest->kind != Piece::Kind::triangle) {
        spare_seam(triangles_behind(index), *barrier.guest, approach_, std::span(out).subspan(begin));
      }
    }
  }

  [[nodiscard]] bool has_several_patches() const { return barriers_.size() > 1; }

 private:
  [[nodiscard]] std::span<const Piece* const> triangles_behind(std::size_t barrier) const {
    sheltered_.clear();
    for (const Candidate& candidate : candidates_) {
      if (candidate.barrier == barrier) {
        sheltered_.push_back(candidate.triangle);
      }
    }
    return sheltered_;
  }

  void add_extended_points(std::size_t barrier, Patch& patch) const {
    const Piece* last_guest = nullptr;
    for (const Candidate& candidate : candidates_) {
      if (candidate.barrier == barrier && std::exchange(last_guest, candidate.guest) != candidate.guest) {
        patch.add_over_plane(*candidate.guest, barriers_[barrier].height);
      }
    }
  }

  void add_facing_points(std::size_t barrier, Patch& patch) const {
    const Piece* last_guest = nullptr;
    Outline outline;
    for (const Candidate& candidate : candidates_) {
      if (candidate.barrier != barrier) {
        continue;
      }
      if (std::exchange(last_guest, candidate.guest) != candidate.guest) {
        outline = outline_toward(*candidate.guest, -barriers_[barrier].nearest.normal);
      }
      patch.add_facing(*candidate.triangle, *candidate.guest, outline);
    }
  }

  /// A corner that has sunk in near an inner edge must leave through the face, though the edge is nearer.
  [[nodiscard]] bool is_under_lowest_point(const Candidate& candidate) const {
    const Piece& guest = *candidate.guest;
    const Separation& face = candidate.face;
    const double core_depth = std::max(0.0, -face.gap - guest.rounding);
    const Piece& triangle = *candidate.triangle;
    const auto is_over = [&](const Vec3& point, double slack) {
      return squared_norm(point - triangle.centre) <= square(triangle.reach + slack) &&
             squared_norm(nearest_on_triangle(triangle.corners, point) - point) <= square(slack);
    };
    if (core_depth > 0.2 * guest.thickness || !is_over(face.on_first, tolerance_ + core_depth)) {
      return false;
    }
    if (core_depth <= tolerance_) {
      return true;
    }
    // The corner may instead have come round a free edge, and hang below the plane without piercing it.
    const Vec3 corner = face.on_first - core_depth * face.normal;
    const Vec3 inward = guest.centre - corner;
    const Vec3 piercing = corner + (core_depth / dot(inward, face.normal)) * inward;
    constexpr double most_exaggeration = 5;
    return (is_over(face.on_first, tolerance_) && is_over(piercing, tolerance_)) ||
           most_exaggeration * separation(triangle, guest, 0).gap <= face.gap;
  }

  void measure(Candidate& candidate) const {
    Separation& nearest = candidate.nearest;
    nearest = separation(*candidate.triangle, *candidate.guest, margin_);
    // Cores that just touch part equally well in many directions; the face's is the one that means something.
    if (nearest.gap + candidate.guest->rounding <= tolerance_ &&
        candidate.face.gap >= nearest.gap - tolerance_) {
      nearest.normal = candidate.face.normal;
    }
  }

  /// Gives the candidate to the first barrier that lies between its triangle and its guest.
  bool shelter(Candidate& candidate) const {
    for (std::size_t index = 0; index < barriers_.size(); ++index) {
      const Barrier& barrier = barriers_[index];
      const Vec3& normal = barrier.nearest.normal;
      if (extent(*candidate.triangle, normal) <= barrier.height + tolerance_ &&
          (candidate.guest == barrier.guest ||
           -extent(*candidate.guest, -normal) >= barrier.height + barrier.nearest.gap - tolerance_)) {
        candidate.barrier = index;
        return true;
      }
    }
    return false;
  }

  /// Whether the triangle's nearest point is only the crease at which it rises from another barrier. The
  /// guest will meet its face, and the normal from the crease would be a bump.
  [[nodiscard]] bool rises_from_crease(const Candidate& candidate) const {
    constexpr double gentle_cosine = 0.85;
    constexpr double fine_bend = 0.2;
    constexpr double sliding_gap = 0.04;
    const Separation& nearest = candidate.nearest;
    if (candidate.face.gap < least_gap_ - tolerance_ || along_face(candidate, nearest)) {
      return false;
    }
    return std::any_of(barriers_.begin(), barriers_.end(), [&](const Barrier& barrier) {
      const Vec3& normal = barrier.nearest.normal;
      // In a finely faceted bowl, the facets in between have risen a little too.
      const double bend = norm(normal - candidate.face.normal);
      const bool slides_there =
          bend < fine_bend && barrier.nearest.gap < sliding_gap * candidate.guest->thickness;
      const double rise = slides_there ? bend * norm(nearest.on_first - barrier.nearest.on_first) : 0;
      if (!barrier.on_face || dot(nearest.on_first, normal) > barrier.height + rise + tolerance_) {
        return false;
      }
      const double bend_cosine = dot(normal, candidate.face.normal);
      const Vec3 crease = direction(cross(normal, candidate.face.normal));
      return bend_cosine > gentle_cosine ||
             (bend_cosine > 0.1 && std::abs(dot(crease, nearest.normal)) < 0.02);
    });
  }

  void raise_barrier(Candidate& candidate) {
    constexpr double same_normal = 2e-3;
    const bool extended = rises_from_crease(candidate);
    const Separation nearest = extended ? candidate.face
                                        : allowing_passage(*candidate.triangle, *candidate.guest,
                                                           candidate.nearest, approach_.travel);
    // Rounding in a file leaves the triangles of a flat wall not quite in one plane.
    const auto twin = std::find_if(barriers_.begin(), barriers_.end(), [&](const Barrier& barrier) {
      return !barrier.extended && barrier.nearest.gap <= nearest.gap + tolerance_ &&
             squared_norm(barrier.nearest.normal - nearest.normal) < square(same_normal);
    });
    candidate.barrier = twin - barriers_.begin();
    if (twin == barriers_.end()) {
      barriers_.push_back({nearest, candidate.guest, dot(nearest.on_first, nearest.normal), extended,
                           along_face(candidate, nearest)});
    }
  }

  void settle_queue() {
    // Candidates lie in one array, so the order of their addresses is that of their indices.
    std::sort(queue_.begin(), queue_.end(), [](const Candidate* a, const Candidate* b) {
      return std::pair(a->nearest.gap, a) < std::pair(b->nearest.gap, b);
    });
    for (Candidate* candidate : queue_) {
      least_gap_ = std::min(least_gap_, candidate->nearest.gap);
      if (!shelter(*candidate)) {
        raise_barrier(*candidate);
      }
    }
  }

  double margin_;
  Approach approach_;
  double tolerance_;
  double least_gap_ = infinity;
  std::vector<Candidate>& candidates_;
  std::vector<Candidate*>& queue_;
  std::vector<Barrier>& barriers_;
  std::vector<const Piece*>& sheltered_;
};

/// On a finely faceted bowl, one point of the guest faces many facets. Drops those that it could not sink
/// into noticeably, within the margin, while a nearer one holds. Returns the number kept, which are moved to
/// the front.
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

}  // namespace

void add_surface_contacts(const PiecePairs& nearby, std::span<const PiecePairs::Pair> pairs, double margin,
                          const Approach& approach, std::vector<ContactPoint>& out) {
  thread_local Workspace workspace;
  const Piece& guest = nearby.guests[pairs.front().guest];
  SurfaceContact contact(guest, margin, approach, workspace);
  for (const PiecePairs::Pair& pair : pairs) {
    contact.consider(nearby.hosts[pair.host], nearby.guests[pair.guest]);
  }
  contact.raise_barriers();
  const std::size_t begin = out.size();
  contact.add_patches(out);
  if (contact.has_several_patches()) {
    out.resize(begin + drop_implied(std::span(out).subspan(begin), guest, margin));
  }
  for (ContactPoint& point : std::span(out).subspan(begin)) {
    point.feature += combine_labels(guest.name, 0);
  }
}

}  // namespace scree::geometry
