#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/phase_clock.hpp"
#include "dynamics/ledger.hpp"

namespace scree {

/// Over ranks.
struct PhaseSpread {
  double min = 0;
  double mean = 0;
  double max = 0;
};

/// What a run has cost since its process started.
struct RunCost {
  double wall_seconds = 0;
  double step_seconds = 0;
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t tiles = 0;
  std::array<PhaseSpread, phase_names.size()> phases{};
  PhaseSpread memory_bytes;
  std::uint64_t root_memory_bytes = 0;
  PhaseSpread messages;
  PhaseSpread message_bytes;
  std::uint64_t rebalances = 0;
};

/// The busiest rank's counted work against the mean, step by step.
struct Imbalance {
  double busiest_work = 0;  ///< Summed over steps.
  double mean_work = 0;
  double worst = 1;

  void add_step(double busiest, double mean) {
    busiest_work += busiest;
    mean_work += mean;
    worst = mean > 0 ? std::max(worst, busiest / mean) : worst;
  }
  [[nodiscard]] double overall() const { return mean_work > 0 ? busiest_work / mean_work : 1; }
};

struct Summary {
  std::string status;
  std::optional<std::string> error;
  std::optional<std::uint64_t> state_hash;
  Ledger ledger;
  std::uint64_t steps_this_run = 0;
  std::uint64_t sweeps_this_run = 0;
  std::uint64_t contact_updates_this_run = 0;
  int ranks = 1;
  RunCost cost;
  std::vector<double> rank_seconds;  ///< Each rank's time in each phase, rank by rank.
  Imbalance imbalance;
  std::string simd;
  std::string version;
  std::string commit;
  std::string command_line;

  [[nodiscard]] double mean_sweeps() const;
};

/// On one rank.
void write_summary(const std::filesystem::path& file, const Summary& summary);

/// Whether the file is the summary of a run that finished or stopped, and so ended with a checkpoint.
bool tells_of_checkpoint(const std::filesystem::path& file);

}  // namespace scree
