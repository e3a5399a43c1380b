#pragma once

#include <array>
#include <cstdint>

#include "core/ids.hpp"
#include "core/quaternion.hpp"
#include "tiles/lattice.hpp"

namespace scree {

/// A body that lives in tiles. All of it is state: a checkpoint holds every field but `shaped`.
struct Body {
  Vec3 position;  ///< May lie a little outside a periodic box; Lattice::wrap brings it back.
  double radius = 0;
  Vec3 velocity;
  double mass = 0;
  Vec3 angular_velocity;  ///< World axes.
  double inertia = 0;
  /// The bounds: a ball about `anchor` that the body stays inside until the tiles are next sorted.
  Vec3 anchor;
  double reach = 0;
  Quaternion orientation;
  BodyId id = 0;
  GroupId group = 0;
  bool fixed = false;  ///< Part of a rough base: it never moves.
  /// Whether its group has a Solid. Then `position` is the centre of mass, `radius` bounds the shape about
  /// that, and `inertia` is the mean of the principal moments.
  bool shaped = false;
};

/// Starts loading a body that a loop will soon reach. Bodies are too large for the processor to keep ahead
/// alone.
inline void prefetch(const Body* body) {
  for (std::size_t offset = 0; offset < sizeof(Body); offset += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(body) + offset);
  }
}

/// How many bodies ahead to prefetch.
inline constexpr std::size_t lookahead = 12;

/// A contact's impulse, kept for the next step's warm start.
struct StoredImpulse {
  BodyId first = 0;  ///< A wall if `second_touches_wall`; otherwise the lower id.
  BodyId second = 0;
  std::array<float, 3> impulse{};  ///< On `second`, in world axes.
  TileIndex tile{};                ///< The contact's owner.
  std::uint32_t feature = 0;       ///< 0 between spheres and plain walls. Else see FeatureImpulse::mark.
  Image first_image{};             ///< As the owner sees them.
  Image second_image{};
  bool second_touches_wall = false;
};

}  // namespace scree
