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

struct MergedCost {
  RunCost cost;

  void merge(const MergedCost& merged) {
    const RunCost& other = merged.cost;
    cost.wall_seconds = std::max(cost.wall_seconds, other.wall_seconds);
    cost.step_seconds = std::max(cost.step_seconds, other.step_seconds);
    cost.peak_memory_bytes += other.peak_memory_bytes;
    cost.tiles += other.tiles;
    for (std::size_t i = 0; i < cost.phases.size(); ++i) {
      PhaseSpread& phase = cost.phases[i];
      phase = {std::min(phase.min, other.phases[i].min), phase.mean + other.phases[i].mean,
               std::max(phase.max, other.phases[i].max)};
    }
  }
};

}  // namespace

RunCost measure_cost(World& world, const Communicator& ranks, double wall_seconds, double step_seconds) {
  RunCost own{wall_seconds, step_seconds, peak_memory_bytes(), world.tile_count()};
  for (std::size_t i = 0; i < own.phases.size(); ++i) {
    const double seconds = world.phase_clock().seconds(static_cast<Phase>(i));
    own.phases[i] = {seconds, seconds / ranks.size(), seconds};
  }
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
