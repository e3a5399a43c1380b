#include "tiles/curve_cuts.hpp"

#include <algorithm>
#include <numeric>

namespace scree {
namespace {

/// An item is stirred if a focus multiplies its work by this part of what is usual in the focus.
constexpr double least_stirring = 0.25;

double stirring_of(const Work& work) {
  return static_cast<double>(work.focused) / static_cast<double>(work.common + 1);
}

double usual_stirring(std::span<const Work> row) {
  double weighted = 0;
  double focused = 0;
  for (const Work& work : row) {
    weighted += static_cast<double>(work.focused) * stirring_of(work);
    focused += static_cast<double>(work.focused);
  }
  return focused > 0 ? weighted / focused : 0;
}

}  // namespace

std::vector<int> lightest_runs(std::span<const std::uint64_t> weights, std::span<const std::uint64_t> loads) {
  const std::size_t runs = loads.size();
  std::vector<std::uint64_t> before{0};
  std::uint64_t heaviest_weight = 0;
  for (const std::uint64_t weight : weights) {
    before.push_back(before.back() + weight);
    heaviest_weight = std::max(heaviest_weight, weight);
  }
  // The earliest that each run can start if neither it nor any later one exceeds the limit.
  std::vector<std::size_t> cuts(runs + 1, weights.size());
  const auto fits = [&](std::uint64_t limit) {
    std::size_t start = weights.size();
    for (std::size_t run = runs; run-- > 0;) {
      while (start > 0 && loads[run] + before[cuts[run + 1]] - before[start - 1] <= limit) {
        --start;
      }
      cuts[run] = start;
    }
    return start == 0;
  };
  const std::uint64_t total = std::accumulate(loads.begin(), loads.end(), before.back());
  std::uint64_t limit = std::max(total / runs, std::ranges::max(loads));
  for (std::uint64_t enough = limit + heaviest_weight + 1; limit < enough;) {
    const std::uint64_t middle = limit + (enough - limit) / 2;
    if (fits(middle)) {
      enough = middle;
    } else {
      limit = middle + 1;
    }
  }
  fits(limit);
  std::vector<int> owners;
  owners.reserve(weights.size());
  double even = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    even += static_cast<double>(total) / static_cast<double>(runs) - static_cast<double>(loads[run]);
    const std::size_t start = owners.size();
    std::size_t end = std::max(cuts[run + 1], start);
    while (end < weights.size() && loads[run] + before[end + 1] - before[start] <= limit &&
           0.5 * static_cast<double>(before[end] + before[end + 1]) < even) {
      ++end;
    }
    owners.resize(end, static_cast<int>(run));
  }
  return owners;
}

std::vector<int> cut_row(std::span<const Work> row, int ranks) {
  std::vector<std::uint64_t> weights(row.size());
  std::ranges::transform(row, weights.begin(), [](const Work& work) { return work.common + work.focused; });
  return lightest_runs(weights, std::vector<std::uint64_t>(ranks));
}

std::vector<int> deal_row(std::span<const Work> row, int ranks) {
  const double threshold = least_stirring * usual_stirring(row);
  std::vector<std::size_t> stirred;
  std::vector<std::size_t> rest;
  for (std::size_t item = 0; item < row.size(); ++item) {
    (stirring_of(row[item]) > threshold ? stirred : rest).push_back(item);
  }
  std::vector<int> owners(row.size());
  std::vector<std::uint64_t> loads(ranks);
  const auto deal = [&](const std::vector<std::size_t>& items, std::uint64_t Work::*kind) {
    std::vector<std::uint64_t> weights(items.size());
    std::ranges::transform(items, weights.begin(), [&](std::size_t item) { return row[item].*kind; });
    const std::vector<int> runs = lightest_runs(weights, loads);
    for (std::size_t i = 0; i < items.size(); ++i) {
      owners[items[i]] = runs[i];
      loads[runs[i]] += row[items[i]].common;
    }
  };
  deal(stirred, &Work::focused);
  deal(rest, &Work::common);
  return owners;
}

std::uint64_t duration_of(std::span<const Work> row, std::span<const int> owners, int ranks) {
  std::vector<Work> of_rank(ranks);
  for (std::size_t item = 0; item < row.size(); ++item) {
    of_rank[owners[item]] += row[item];
  }
  return std::ranges::max(of_rank, {}, &Work::common).common +
         std::ranges::max(of_rank, {}, &Work::focused).focused;
}

}  // namespace scree
