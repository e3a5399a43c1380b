#pragma once

#include <cstdint>
#include <vector>

#include "parallel/communicator.hpp"

namespace scree {

struct WeightedTile {
  std::uint64_t key = 0;
  std::uint64_t weight = 0;
};

/// Gives each rank one run of the Hilbert curve.
class Partition {
 public:
  /// What of_ordered() lists on every rank is at most this many stretches of the curve for each rank.
  static constexpr std::uint64_t most_stretches_of_rank = 130;

  /// Everything on rank 0.
  Partition() = default;

  /// Runs of even weight. A tile may be listed on any rank, and more than once. Collective.
  Partition(std::vector<WeightedTile> tiles, const Communicator& ranks);

  /// The runs that make the heaviest as light as can be. Joined in rank order, the ranks' `tiles` must be in
  /// the order of their keys. Collective.
  static Partition of_ordered(const std::vector<WeightedTile>& tiles, const Communicator& ranks);

  [[nodiscard]] int rank_of(std::uint64_t key) const;

  /// The weight that the busiest rank had when of_ordered() cut the runs; otherwise 0.
  [[nodiscard]] std::uint64_t heaviest_run() const { return heaviest_run_; }

 private:
  std::vector<std::uint64_t> first_keys_;  ///< Of ranks 1 and up.
  std::uint64_t heaviest_run_ = 0;
};

/// Cuts a row of weights into `runs` runs so that the heaviest is as light as can be, and otherwise evenly.
/// Returns where each run starts, and the end of the last.
std::vector<std::size_t> lightest_cuts(const std::vector<std::uint64_t>& weights, std::size_t runs);

}  // namespace scree
