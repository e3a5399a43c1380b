#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "tiles/body.hpp"

namespace scree {

/// Bit `group` modulo 64 for each of some groups, so a set may seem to hold more than it does.
using GroupBits = std::uint64_t;

inline GroupBits bit_of(GroupId group) { return GroupBits{1} << (group % 64); }

/// Lets a search for a few bodies pass over most tiles, and end early in the rest, as a tile's largest bodies
/// come first. An end is the place after the last body of its kind, or 0.
class Contents {
 public:
  /// Takes a tile's bodies in their order.
  void add(const Body& body, std::uint32_t place) {
    group_ends_[body.group % group_ends_.size()] = place + 1;
    end_of_shapes_ = body.shaped ? place + 1 : end_of_shapes_;
    greatest_mass_ = std::max(greatest_mass_, body.mass);
  }

  [[nodiscard]] std::uint32_t end_of(GroupBits groups) const {
    std::uint32_t end = 0;
    for (; groups != 0; groups &= groups - 1) {
      end = std::max(end, group_ends_[std::countr_zero(groups)]);
    }
    return end;
  }

  [[nodiscard]] std::uint32_t end_of_shapes() const { return end_of_shapes_; }
  [[nodiscard]] double greatest_mass() const { return greatest_mass_; }

 private:
  std::array<std::uint32_t, 64> group_ends_{};
  std::uint32_t end_of_shapes_ = 0;
  double greatest_mass_ = 0;
};

}  // namespace scree
