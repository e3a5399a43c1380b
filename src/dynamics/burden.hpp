#pragma once

#include <algorithm>
#include <cstdint>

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

/// What lies on the ranks. Work is in contact updates or their equal. It never changes a result.
struct Burden {
  RankAmounts work;      ///< In the last step.
  RankAmounts forecast;  ///< Of the work in the next.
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
