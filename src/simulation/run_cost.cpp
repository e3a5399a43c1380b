#include "simulation/run_cost.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace scree {
namespace {

std::uint64_t peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

void widen(PhaseSpread& spread, const PhaseSpread& other) {
  spread = {std::min(spread.min, other.min), spread.mean + other.mean, std::max(spread.max, other.max)};
}

struct MergedCost {
  RunCost cost;

  void merge(const MergedCost& merged) {
    const RunCost& other = merged.cost;
    cost.wall_seconds = std::max(cost.wall_seconds, other.wall_seconds);
    cost.step_seconds = std::max(cost.step_seconds, other.step_seconds);
    cost.peak_memory_bytes += other.peak_memory_bytes;
    cost.tiles += other.tiles;
    for (std::size_t i = 0; i < cost.phases.size(); ++i) {
      widen(cost.phases[i], other.phases[i]);
    }
    widen(cost.memory_bytes, other.memory_bytes);
    widen(cost.messages, other.messages);
    widen(cost.message_bytes, other.message_bytes);
    cost.root_memory_bytes += other.root_memory_bytes;
  }
};

}  // namespace

RunCost measure_cost(World& world, const Communicator& ranks, double wall_seconds, double step_seconds) {
  RunCost own{wall_seconds, step_seconds, peak_memory_bytes(), world.tile_count()};
  const auto share = [&](auto own_value) {
    const auto value = static_cast<double>(own_value);
    return PhaseSpread{value, value / ranks.size(), value};
  };
  for (std::size_t i = 0; i < own.phases.size(); ++i) {
    own.phases[i] = share(world.phase_clock().seconds(static_cast<Phase>(i)));
  }
  own.memory_bytes = share(own.peak_memory_bytes);
  own.root_memory_bytes = world.ranks().is_root() ? own.peak_memory_bytes : 0;
  own.messages = share(world.ranks().traffic().messages);
  own.message_bytes = share(world.ranks().traffic().bytes);
  own.rebalances = world.load().rebalances;
  return ranks.merged(MergedCost{own}).cost;
}

std::vector<double> seconds_by_rank(World& world, const Communicator& ranks) {
  std::vector<double> own(phase_names.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    own[i] = world.phase_clock().seconds(static_cast<Phase>(i));
  }
  return ranks.gather_all(own);
}

}  // namespace scree
