#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "tiles/body.hpp"

namespace scree {

struct Tile;

/// Two bodies of a tile, of which one or both are shaped; or a wall and a home body, unless they are a plain
/// wall and a sphere.
struct ShapePair {
  BodyId wall_id = 0;       ///< 0 if both are bodies.
  std::uint32_t first = 0;  ///< The lower place, or an index into the walls that the pair was found for.
  std::uint32_t second = 0;

  /// Pairs are sorted by this.
  [[nodiscard]] auto key() const { return std::tuple(wall_id, wall_id == 0 ? first : 0, second); }
};

/// The last step's impulse at one point of a pair.
struct FeatureImpulse {
  /// Set in every feature here, which tells these impulses from those of spheres and from memories.
  static constexpr std::uint32_t mark = 1U << 31U;

  ShapePair pair;
  std::uint32_t feature = 0;
  std::array<float, 3> impulse{};  ///< On `second`, in world axes.
};

/// Moves the pairs that have a shaped body from Tile::pairs to Tile::shape_pairs.
void set_shape_pairs_apart(Tile& tile);

/// By pair, and then by feature.
void sort_impulses(std::vector<FeatureImpulse>& impulses);

/// In a form that does not depend on the order of the bodies.
StoredImpulse stored_impulse(const Tile& tile, const FeatureImpulse& point);

}  // namespace scree
