#pragma once

#include <algorithm>
#include <cstdint>

#include "tiles/curve_cuts.hpp"

namespace scree {

/// An amount of which each rank has some.
struct RankAmounts {
  std::uint64_t total = 0;
  std::uint64_t most = 0;

  static RankAmounts of_one(std::uint64_t amount) { return {amount, amount}; }

  void merge(const RankAmounts& other) {
    total += other.total;
    most = std::max(most, other.most);
  }
};

struct RankWork {
  RankAmounts common;
  RankAmounts focused;

  static RankWork of_one(const Work& work) {
    return {RankAmounts::of_one(work.common), RankAmounts::of_one(work.focused)};
  }

  void merge(const RankWork& other) {
    common.merge(other.common);
    focused.merge(other.focused);
  }

  [[nodiscard]] std::uint64_t total() const { return common.total + focused.total; }

  /// Each kind of work takes as long as the rank that has most of it.
  [[nodiscard]] std::uint64_t duration() const { return common.most + focused.most; }
};

/// What lies on the ranks. It never changes a result.
struct Burden {
  RankWork work;      ///< In the last step.
  RankWork forecast;  ///< Of the work in the next.
  RankAmounts bodies;
  RankAmounts tiles;

  void merge(const Burden& other) {
    work.merge(other.work);
    forecast.merge(other.forecast);
    bodies.merge(other.bodies);
    tiles.merge(other.tiles);
  }
};

}  // namespace scree
