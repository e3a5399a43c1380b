#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/buffer.hpp"
#include "core/vec3.hpp"

namespace scree {

using PairImpulse = std::array<float, 3>;

inline bool is_loaded(const PairImpulse& impulse) {
  const auto bits = [&](int axis) { return std::bit_cast<std::uint32_t>(impulse[axis]); };
  return ((bits(0) | bits(1) | bits(2)) << 1U) != 0;  // The shift drops the sign of a zero.
}

inline Vec3 vector_of(const PairImpulse& impulse) { return {impulse[0], impulse[1], impulse[2]}; }

/// Pairs of bodies whose bounds overlap, sorted by `first` and then by `second`, which is the greater.
struct PairList {
  /// The index arrays run on, with zeros, to a multiple of this.
  static constexpr std::size_t padding = 16;

  Buffer<std::uint32_t> first;
  Buffer<std::uint32_t> second;
  Buffer<PairImpulse> impulses;  ///< On `second`, in the last step.

  [[nodiscard]] std::size_t size() const { return impulses.size(); }

  /// Drops the pairs of bodies that `drops` picks. It is asked, in order, of those with a body before `end`.
  template <class Drops>
  void drop_if(std::uint32_t end, Drops drops) {
    std::size_t kept = 0;
    std::size_t pair = 0;
    for (; pair < size() && first[pair] < end; ++pair) {
      if (!drops(first[pair], second[pair])) {
        first[kept] = first[pair];
        second[kept] = second[pair];
        impulses[kept++] = impulses[pair];
      }
    }
    erase(kept, pair);
  }

 private:
  void erase(std::size_t from, std::size_t to);
};

}  // namespace scree
