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
  /// Everything on rank 0.
  Partition() = default;

  /// Runs of even weight. A tile may be listed on any rank, and more than once. Collective.
  Partition(std::vector<WeightedTile> tiles, const Communicator& ranks);

  [[nodiscard]] int rank_of(std::uint64_t key) const;

  /// The weight that the busiest rank had when the runs were cut.
  [[nodiscard]] std::uint64_t heaviest_run() const { return heaviest_run_; }

 private:
  std::vector<std::uint64_t> first_keys_;  ///< Of ranks 1 and up.
  std::uint64_t heaviest_run_ = 0;
};

}  // namespace scree
