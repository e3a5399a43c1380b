#pragma once

#include <span>

#include "geometry/contact.hpp"
#include "solver/block.hpp"
#include "tiles/tile.hpp"

namespace scree {

inline constexpr std::size_t most_patch_points = 4;

template <class Real>
Vec3 lane_of(const VectorLanes<Real>& lanes, std::size_t lane) {
  return {lanes[0][lane], lanes[1][lane], lanes[2][lane]};
}

template <class Real>
void set_lane(VectorLanes<Real>& lanes, std::size_t lane, const Vec3& value) {
  lanes[0][lane] = static_cast<Real>(value.x);
  lanes[1][lane] = static_cast<Real>(value.y);
  lanes[2][lane] = static_cast<Real>(value.z);
}

inline Vec3 components(const std::array<Vec3, 3>& axes, const Vec3& vector) {
  return {dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)};
}

inline Vec3 combination(const std::array<Vec3, 3>& axes, const Vec3& parts) {
  return parts.x * axes[0] + parts.y * axes[1] + parts.z * axes[2];
}

template <class Real>
std::array<Vec3, 3> axes_of(const std::array<VectorLanes<Real>, 3>& lanes, std::size_t lane) {
  return {lane_of(lanes[0], lane), lane_of(lanes[1], lane), lane_of(lanes[2], lane)};
}

/// In contact diameters: the overlap, beyond that foretold, for which a pair gets more points.
inline constexpr double unforeseen_overlap = 0.005;

struct PatchPoint {
  Vec3 first_arm;  ///< From each side's centre to its own surface.
  Vec3 second_arm;
  double gap = 0;
  std::uint32_t feature = 0;
  PairImpulse last_impulse{};
  float bend = 0;  ///< What the curving of the two paths adds to the gap by the end of the step.
  std::array<float, 3> creep{};  ///< And what it adds to the slip.
};

/// Contact points of one pair that share a normal. They are solved in turn, so their two bodies are loaded
/// once and take up one colour.
struct ContactPatch {
  Vec3 normal;             ///< From `first` to `second`.
  double diameter = 0;     ///< What the lengths of contact_rules.hpp are fractions of.
  std::uint32_t pair = 0;  ///< An index into Tile::shape_pairs.
  std::uint32_t first_point = 0;
  std::uint32_t points = 0;
  std::uint32_t slot = 0;
  bool is_flush = false;  ///< See ContactPoint for these two.
  bool is_hidden = false;
};

/// What is known of a pair's path through the step.
struct PairWatch {
  double clearance = 0;  ///< The gap at the start is at least this.
  Vec3 sag;              ///< See Approach.
  double start_overlap = 0;
  double end_overlap = 0;
  Vec3 travel;  ///< The relative motion that was last followed.
  Vec3 turn;
  int corrections = 0;
  NearestCorners guess;
};

struct ShapeContacts {
  std::vector<ContactPatch> patches;
  std::vector<PatchPoint> points;
  std::vector<PairWatch> watches;  ///< For each of Tile::shape_pairs.

  [[nodiscard]] std::span<const PatchPoint> points_of(const ContactPatch& patch) const {
    return std::span(points).subspan(patch.first_point, patch.points);
  }
};

/// Patches that share no moving body. Unused lanes join the idle row to itself.
template <class Real>
struct PatchBatch {
  Lanes<std::uint32_t> first;
  Lanes<std::uint32_t> second;
  std::array<VectorLanes<Real>, 3> directions;  ///< The normal and two tangents.
  Lanes<Real> friction;
  std::uint32_t first_point;  ///< An index into ShapeBlock::points.
  std::uint32_t points;
};

/// One point of each patch in a batch.
template <class Real>
struct PointBatch {
  /// For each body and direction, what the body's spin adds to the relative velocity.
  std::array<std::array<VectorLanes<Real>, 3>, 2> levers;
  VectorLanes<Real> drift;  ///< What a moving wall or a point's creep adds along each direction.
  Lanes<Real> bias;         ///< The speed at which the two may close.
};

/// The part of a block that comes from Tile::shape_pairs. It works on the block's velocity rows, in which a
/// shaped body has its spin (see Gyration) and, in lane 7, 1 / mass again.
template <class Real>
struct ShapeBlock {
  Buffer<PatchBatch<Real>> batches;  ///< Colour by colour.
  Buffer<PointBatch<Real>> points;
  std::array<Buffer<VectorLanes<Real>>, 2> impulses;  ///< For each of `points`, along the three directions.

  ShapeContacts contacts;
  std::size_t packed = 0;  ///< How many of its patches are in batches.

  void clear_batches() {
    batches.clear();
    points.clear();
    impulses[0].clear();
    impulses[1].clear();
    packed = 0;
  }

  [[nodiscard]] std::size_t slot_of(const ContactPatch& patch, std::uint32_t point) const {
    return (batches[patch.slot / batch_size].first_point + point) * batch_size + patch.slot % batch_size;
  }

  /// On `second`, in world axes.
  [[nodiscard]] Vec3 impulse(const ContactPatch& patch, std::uint32_t point, int side) const {
    const PatchBatch<Real>& batch = batches[patch.slot / batch_size];
    const std::size_t lane = patch.slot % batch_size;
    Vec3 sum;
    for (std::size_t k = 0; k < 3; ++k) {
      const VectorLanes<Real>& along = batch.directions[k];
      sum += impulses[side][batch.first_point + point][k][lane] *
             Vec3{along[0][lane], along[1][lane], along[2][lane]};
    }
    return sum;
  }
};

}  // namespace scree
