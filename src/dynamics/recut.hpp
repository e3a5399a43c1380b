#pragma once

#include <vector>

#include "tiles/curve_cuts.hpp"
#include "tiles/partition.hpp"

namespace scree {

struct TileWork {
  std::uint64_t key = 0;
  Work work;
};

/// A partition, and what a step would take with it.
struct Recut {
  Partition partition;
  double duration = 0;
};

/// Without a focus, recut() lists on every rank at most this many stretches of the curve for each rank. A
/// focus can add as many again, and a dealt partition half as many.
constexpr std::uint64_t most_stretches_of_rank = 130;

/// Adds to the counted work of a step what the longer borders of a dealt partition cost.
double with_borders(std::uint64_t duration, const Partition& partition);

/// The partition with which steps take the least time. `tiles` are this rank's under the `present` one, in
/// the order of their keys. Collective.
Recut recut(const std::vector<TileWork>& tiles, const Partition& present, const Communicator& ranks);

}  // namespace scree
