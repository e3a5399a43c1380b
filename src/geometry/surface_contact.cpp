#include "geometry/surface_contact.hpp"

#include <utility>

#include "geometry/outline.hpp"
#include "geometry/passage.hpp"
#include "geometry/patch.hpp"
#include "geometry/seam.hpp"

namespace scree::geometry {
namespace {

constexpr std::size_t no_barrier = ~std::size_t{0};

// Of the angle by which a surface bends.
constexpr double gentle_cosine = 0.85;
constexpr double steepest_cosine = 0.1;

/// A triangle near the guest.
struct Candidate {
  const Piece* triangle = nullptr;
  const Piece* guest = nullptr;
  Separation face;     ///< Of the guest from the triangle's endless plane. No normal for a sliver.
  Separation nearest;  ///< From the triangle itself. The gap is infinite until it has been needed.
  std::size_t barrier = no_barrier;
  std::size_t left_to = no_barrier;  ///< If it is left out, the barrier that it continues.
};

/// A plane that the guest must not cross. It becomes one patch, and protects every triangle behind it.
struct Barrier {
  Separation nearest;
  const Piece* guest = nullptr;
  double height = 0;
  bool extended = false;  ///< The plane of a triangle that the guest is not yet over.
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

bool is_near(const Piece& triangle, const Vec3& point, double slack) {
  return squared_norm(point - triangle.centre) <= square(triangle.reach + slack) &&
         squared_norm(nearest_on_triangle(triangle.corners, point) - point) <= square(slack);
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
    if (core_depth > 0.2 * guest.thickness || !is_near(triangle, face.on_first, tolerance_ + core_depth)) {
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
    return (is_near(triangle, face.on_first, tolerance_) && is_near(triangle, piercing, tolerance_)) ||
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

  [[nodiscard]] std::span<const Candidate> with_same_guest(const Candidate& candidate) const {
    return std::ranges::equal_range(candidates_, candidate.guest, {}, &Candidate::guest);
  }

  /// Whether the triangle runs from the nearest point of another toward the guest, which therefore cannot
  /// touch that point with that normal.
  [[nodiscard]] bool leads_to(const Piece& triangle, const Separation& nearest) const {
    constexpr double least_tilt = 0.02;
    const Vec3& point = nearest.on_first;
    const double slack = 10 * tolerance_;
    if (std::abs(dot(point - triangle.centre, triangle.normal)) > slack) {
      return false;
    }
    // How far it runs must count, and not how high it gets, which is little on a fine mesh.
    const Vec3 toward = without(nearest.normal, triangle.normal);
    const double rise = extent(triangle, toward) - dot(point, toward);
    return rise > slack * std::max(norm(toward), least_tilt) && is_near(triangle, point, slack);
  }

  /// If the nearest point is on an inner edge, the barrier from which the surface bends least on its way
  /// there.
  [[nodiscard]] std::size_t barrier_before(const Candidate& candidate) const {
    std::size_t best = no_barrier;
    double best_cosine = steepest_cosine;
    for (const Candidate& other : with_same_guest(candidate)) {
      const std::size_t barrier = other.barrier != no_barrier ? other.barrier : other.left_to;
      if (barrier == no_barrier) {
        continue;
      }
      const double cosine = dot(barriers_[barrier].nearest.normal, candidate.face.normal);
      if (cosine > best_cosine && leads_to(*other.triangle, candidate.nearest)) {
        best = barrier;
        best_cosine = cosine;
      }
    }
    return best;
  }

  /// Whether the surface near the guest curves without a sharp edge. On a flat one, only its rim can tilt a
  /// barrier, and a guest that clips a true edge is turned away from the face behind it.
  [[nodiscard]] bool is_on_humps(const Candidate& candidate) const {
    constexpr double sharp_cosine = 0.5;
    constexpr double flat_cosine = 1 - 1e-6;
    double least_cosine = 1;
    for (const Candidate& other : with_same_guest(candidate)) {
      if (other.face.normal != Vec3{}) {
        least_cosine = std::min(least_cosine, dot(other.face.normal, candidate.face.normal));
      }
    }
    return least_cosine > sharp_cosine && least_cosine < flat_cosine;
  }

  /// Whether the nearest point is on an edge at which the surface bends gently. The barrier before it cannot
  /// tell if that is itself an edge's.
  [[nodiscard]] bool continues_gently(const Candidate& candidate) const {
    return std::ranges::any_of(with_same_guest(candidate), [&](const Candidate& other) {
      return &other != &candidate && dot(other.face.normal, candidate.face.normal) > gentle_cosine &&
             leads_to(*other.triangle, candidate.nearest);
    });
  }

  /// Where the guest ends if it slides along each barrier that it meets.
  [[nodiscard]] Vec3 deflected_travel() const {
    Vec3 travel = approach_.travel;
    for (const Barrier& barrier : barriers_) {
      const Separation& plane = barrier.nearest;
      travel -= std::min(std::max(plane.gap, 0.0) + dot(plane.normal, travel), 0.0) * plane.normal;
    }
    return travel;
  }

  /// Whether the triangle's endless plane would neither cut the guest nor lift one that passes beside it.
  [[nodiscard]] bool may_extend(const Candidate& candidate) const {
    const Piece& triangle = *candidate.triangle;
    const Piece& guest = *candidate.guest;
    if (candidate.face.gap < least_gap_ - tolerance_) {
      return false;
    }
    const Vec3& free = approach_.travel;
    if (!hinders(triangle, guest, candidate.face, free) || follow_path(triangle, guest, free, 0).hits) {
      return true;
    }
    const Vec3 deflected = deflected_travel();
    // A hard blow off its centre also spins it, and throws its ends wide of that path.
    const double spread =
        guest.kind == Piece::Kind::ball ? 0 : std::max(0.0, 2 * norm(deflected - free) - guest.reach);
    return deflected != free && follow_path(triangle, guest, deflected, spread).hits;
  }

  /// Whether the guest's lowest point lands on the surface, even if it has left this triangle by then.
  [[nodiscard]] bool lands(const Candidate& candidate) const {
    const Separation& face = candidate.face;
    if (!hinders(*candidate.triangle, *candidate.guest, face, approach_.travel)) {
      return false;
    }
    const double time =
        (face.gap + graze_depth(*candidate.triangle, *candidate.guest)) / -dot(face.normal, approach_.travel);
    const Vec3 path = time * without(approach_.travel, face.normal);
    return std::ranges::any_of(with_same_guest(candidate), [&](const Candidate& other) {
      const double bend = norm(other.face.normal - face.normal);
      return dot(other.face.normal, face.normal) > gentle_cosine &&
             is_near(*other.triangle, face.on_first + path, 10 * tolerance_ + bend * norm(path));
    });
  }

  [[nodiscard]] bool slides(const Piece& guest) const {
    constexpr double sliding_gap = 0.1;
    return least_gap_ < sliding_gap * guest.thickness;
  }

  [[nodiscard]] bool flies_onto_hump(const Candidate& candidate) const {
    return !slides(*candidate.guest) && is_on_humps(candidate) && continues_gently(candidate);
  }

  /// For a gentle triangle whose plane is nearer than the surface, as on a saddle. A guest that slides sinks
  /// in a little without it, and is over it next. One that comes from afar may strike it at any angle.
  /// Returns whether the triangle is dealt with.
  bool smooth_over(Candidate& candidate, std::size_t before) {
    const Vec3& travel = approach_.travel;
    if (slides(*candidate.guest) ||
        (travel != Vec3{} && !follow_path(*candidate.triangle, *candidate.guest, travel, 0).hits)) {
      candidate.left_to = before;
      return true;
    }
    if (travel == Vec3{} || candidate.face.gap < 0) {
      return false;
    }
    add_barrier(candidate, candidate.face, true);
    return true;
  }

  /// The normal from an inner edge would be a bump or a wall, so the triangle is met with its own plane.
  void raise_barrier(Candidate& candidate) {
    const bool on_face = along_face(candidate, candidate.nearest);
    if (const std::size_t before = on_face ? no_barrier : barrier_before(candidate); before != no_barrier) {
      const Vec3& normal = barriers_[before].nearest.normal;
      const bool is_gentle = dot(normal, candidate.face.normal) > gentle_cosine;
      const Vec3 crease = direction(cross(normal, candidate.face.normal));
      if ((is_gentle || std::abs(dot(crease, candidate.nearest.normal)) < 0.02) && may_extend(candidate)) {
        // The nearest contact stays a real one.
        const Separation& face = candidate.face;
        add_barrier(candidate, {face.normal, std::max(face.gap, least_gap_ + tolerance_), face.on_first},
                    true);
        return;
      }
      if ((is_gentle || flies_onto_hump(candidate)) && smooth_over(candidate, before)) {
        return;
      }
    }
    add_barrier(candidate,
                on_face && lands(candidate) ? candidate.nearest
                                            : allowing_passage(*candidate.triangle, *candidate.guest,
                                                               candidate.nearest, approach_.travel),
                false);
  }

  void add_barrier(Candidate& candidate, const Separation& nearest, bool extended) {
    constexpr double same_normal = 2e-3;
    // Rounding in a file leaves the triangles of a flat wall not quite in one plane.
    const auto twin = std::find_if(barriers_.begin(), barriers_.end(), [&](const Barrier& barrier) {
      return !barrier.extended && barrier.nearest.gap <= nearest.gap + tolerance_ &&
             squared_norm(barrier.nearest.normal - nearest.normal) < square(same_normal);
    });
    candidate.barrier = twin - barriers_.begin();
    if (twin == barriers_.end()) {
      barriers_.push_back({nearest, candidate.guest, dot(nearest.on_first, nearest.normal), extended});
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
