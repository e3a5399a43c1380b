#pragma once

#include <cstdint>
#include <vector>

#include "parallel/communicator.hpp"

namespace scree {

struct WeightedTile {
  std::uint64_t key = 0;
  std::uint64_t weight = 0;
};

/// Gives the ranks runs of the Hilbert curve: one each and in their order, unless it is *dealt*.
class Partition {
 public:
  /// Everything on rank 0.
  Partition() = default;

  /// Runs of even weight. A tile may be listed on any rank, and more than once. Collective.
  Partition(std::vector<WeightedTile> tiles, const Communicator& ranks);

  /// Gives `rank` the rest of the curve from `key`, which must not lie before the last run.
  void hand_over(std::uint64_t key, int rank);

  [[nodiscard]] std::size_t runs() const { return ranks_.size(); }
  [[nodiscard]] std::size_t run_of(std::uint64_t key) const;
  [[nodiscard]] int rank_of(std::uint64_t key) const { return ranks_[run_of(key)]; }
  [[nodiscard]] bool is_dealt() const;

 private:
  std::vector<std::uint64_t> first_keys_;  ///< Of the runs after the first.
  std::vector<int> ranks_{0};
};

}  // namespace scree
