#pragma once

#include <span>

#include "geometry/frame.hpp"
#include "tiles/tile.hpp"

namespace scree {

/// What the full law carries from one step of a contact to the next, besides its impulse. Vectors act on the
/// second body, in world axes.
struct ContactMemory {
  Vec3 couple;             ///< See LawPart::couples.
  Vec3 bristle;            ///< The force of the tangential spring.
  double rebound = 0;      ///< The speed at which the two are to part,
  double credit = 0;       ///< and the energy that the contact took from them as it closed.
  double static_slip = 0;  ///< Friction is static up to this slip, in diameters a step.
};

/// The `static_slip` of a contact whose friction was under its bound in the last step.
inline constexpr double any_slip = 1;

inline bool was_held(const ContactMemory& memory) { return memory.static_slip == any_slip; }

/// A bristle of the last step, across this step's normal. It turns with the mean spin of its bodies.
inline Vec3 carried_bristle(const Vec3& bristle, const Vec3& normal, const Vec3& mean_spin, double step) {
  const Vec3 across = geometry::without(bristle, normal);
  const double angle = step * dot(mean_spin, normal);
  const double square = 0.25 * angle * angle;
  return ((1 - square) * across + angle * cross(normal, across)) / (1 + square);
}

/// Appends a record to Tile::memories for each part that is not zero.
void write_memory(const ShapePair& pair, std::uint32_t feature, const ContactMemory& memory, Tile& tile);

/// Sorts Tile::memories. Of two records for one feature, the first stays.
void sort_memories(Tile& tile);

/// Whether the record is one of that feature's.
bool belongs_to(const FeatureImpulse& record, std::uint32_t feature);

/// Adds `share` of a record to the memory.
void read_memory(const FeatureImpulse& record, double share, ContactMemory& memory);

/// Finds each pair's records, quickly if the pairs come in order.
class MemoryReader {
 public:
  explicit MemoryReader(const Tile& tile) : records_(tile.memories) {}

  std::span<const FeatureImpulse> records_of(const ShapePair& pair);

 private:
  std::span<const FeatureImpulse> records_;
  std::size_t next_ = 0;
};

}  // namespace scree
