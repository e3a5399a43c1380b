#include "tiles/curve_cuts.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/random.hpp"

namespace scree {
namespace {

std::uint64_t lightest_by_search(std::span<const std::uint64_t> weights,
                                 std::span<const std::uint64_t> loads) {
  if (loads.size() == 1) {
    return std::accumulate(weights.begin(), weights.end(), loads[0]);
  }
  std::uint64_t best = UINT64_MAX;
  for (std::size_t cut = 0; cut <= weights.size(); ++cut) {
    best = std::min(best, std::max(lightest_by_search(weights.first(cut), loads.first(1)),
                                   lightest_by_search(weights.subspan(cut), loads.subspan(1))));
  }
  return best;
}

TEST(CurveCuts, MakeTheHeaviestRunAsLightAsASearchDoes) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random{seed, 1};
    std::vector<std::uint64_t> weights(random.bits() % 12);
    std::vector<std::uint64_t> loads(1 + random.bits() % 5);
    std::ranges::generate(weights, [&] { return random.bits() % 100; });
    std::ranges::generate(loads, [&] { return seed % 3 * (random.bits() % 150); });
    const std::vector<int> runs = lightest_runs(weights, loads);
    ASSERT_EQ(runs.size(), weights.size());
    ASSERT_TRUE(std::ranges::is_sorted(runs));
    std::vector<std::uint64_t> sums = loads;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      sums.at(runs[i]) += weights[i];
    }
    ASSERT_EQ(std::ranges::max(sums), lightest_by_search(weights, loads)) << seed;
  }
}

TEST(CurveCuts, DealingEvensOutBothKindsOfWork) {
  std::vector<Work> row(40, {.common = 10});
  std::fill_n(row.begin() + 3, 8, Work{10, 50});
  EXPECT_EQ(duration_of(row, deal_row(row, 4), 4), (40 * 10 + 8 * 50) / 4);
  EXPECT_EQ(duration_of(row, cut_row(row, 4), 4), 200 + 150);
}

TEST(CurveCuts, RanksThatGetAStirredTileGetFewerOthers) {
  std::vector<Work> row(24, {.common = 10});
  row[5].focused = row[6].focused = row[20].focused = 70;
  EXPECT_EQ(duration_of(row, deal_row(row, 8), 8), 3 * 10 + 70);
}

}  // namespace
}  // namespace scree
