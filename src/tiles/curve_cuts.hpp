#pragma once

#include <cstdint>
#include <span>
#include <vector>

// How a row of tiles, or of stretches of them, is shared among ranks.

namespace scree {

/// In contact updates or their equal. Ranks wait for each other in every sweep, so one that has less to do in
/// the sweeps of a focus cannot make up for that in the others.
struct Work {
  std::uint64_t common = 0;
  std::uint64_t focused = 0;

  Work& operator+=(const Work& other) {
    common += other.common;
    focused += other.focused;
    return *this;
  }
};

/// Cuts a row of weights into a run for each of `loads`, so that the heaviest with its load is as light as
/// can be, and otherwise evenly. Returns the run of each weight.
std::vector<int> lightest_runs(std::span<const std::uint64_t> weights, std::span<const std::uint64_t> loads);

/// The owners if each rank gets one run.
std::vector<int> cut_row(std::span<const Work> row, int ranks);

/// The owners if each rank gets one run of the items that a focus stirs, and one of the rest.
std::vector<int> deal_row(std::span<const Work> row, int ranks);

/// The greatest common work of a rank plus the greatest focused work of one.
std::uint64_t duration_of(std::span<const Work> row, std::span<const int> owners, int ranks);

}  // namespace scree
