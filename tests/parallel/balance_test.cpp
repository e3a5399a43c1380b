#include "dynamics/balance.hpp"

#include "core/random.hpp"
#include "parallel/many_ranks.hpp"

namespace scree {
namespace {

// The test of curve_cuts holds cut_row() against a search.
TEST_F(ManyRanks, RebalancingFindsTheLightestHeaviestRun) {
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    Random random{seed, 1};
    std::vector<Work> row(seed);
    std::vector<TileWork> own;
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].common = 10 + random.bits() % 100;
      if (static_cast<int>(i * i * ranks.size() / (seed * seed)) == ranks.rank()) {
        own.push_back({3 * i, row[i]});
      }
    }
    EXPECT_EQ(recut(own, {}, ranks).duration, duration_of(row, cut_row(row, ranks.size()), ranks.size()));
  }
}

TEST_F(ManyRanks, ARecutFromAnyOwnersTakesAsLongAsItSays) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random{seed, 1};
    std::vector<Work> row(seed * seed);
    Partition present;
    std::vector<TileWork> own;
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = {10 + random.bits() % 100, seed % 2 * (i % 100 < 20 ? random.bits() % 900 : 0)};
      if (random.bits() % 8 == 0) {
        present.hand_over(3 * i, static_cast<int>(random.bits() % ranks.size()));
      }
      if (present.rank_of(3 * i) == ranks.rank()) {
        own.push_back({3 * i, row[i]});
      }
    }
    const auto [partition, duration] = recut(own, present, ranks);
    std::vector<int> owners(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      owners[i] = partition.rank_of(3 * i);
    }
    EXPECT_EQ(duration, with_borders(duration_of(row, owners, ranks.size()), partition)) << seed;
    EXPECT_LE(duration,
              1.02 * static_cast<double>(duration_of(row, cut_row(row, ranks.size()), ranks.size())));
    EXPECT_TRUE(seed % 2 == 1 || !partition.is_dealt()) << seed;
  }
}

/// A step of 10 sweeps over a row of tiles with these costs, and 50 more over the `stirred` ones. Returns
/// whether it moved any.
bool step_with_costs(WorldState& state, const std::vector<std::uint64_t>& costs, bool sorts_anyway,
                     RowRange stirred = {}) {
  state.tiling.tiles.clear();
  for (std::uint64_t key = 0; key < costs.size(); ++key) {
    if (state.tiling.partition.rank_of(key) == state.ranks.rank()) {
      Tile& tile = state.tiling.tiles.emplace_back();
      tile.key = key;
      tile.cost.of_sweep = costs[key];
      tile.cost.part_in_focus = key - stirred.first < stirred.count ? 1 : 0;
      tile.bodies.resize(100);
    }
  }
  const int focused = stirred.count > 0 ? 50 : 0;
  count_work(state, {.sweeps = 10 + focused, .focused_sweeps = focused}, 1);
  ++state.ledger.clock.step;
  return rebalance(state, state.ranks.merged(state.balancing.own), sorts_anyway);
}

TEST_F(ManyRanks, BalancingKeepsUpWithCostsThatGrowSteadily) {
  WorldState state(pour_scene(), ranks);
  std::vector<std::uint64_t> costs(16, 100'000);
  for (int step = 0; step < 8; ++step) {
    step_with_costs(state, costs, true);
    std::vector<Work> row(costs.size());
    std::ranges::transform(costs, row.begin(), [](std::uint64_t cost) { return Work{10 * cost}; });
    const auto lightest = static_cast<double>(duration_of(row, cut_row(row, ranks.size()), ranks.size()));
    if (step >= 2) {
      EXPECT_LE(static_cast<double>(state.load.all_work.duration()), lightest / 0.98) << step;
    }
    for (std::size_t key = 0; key < 6; ++key) {
      costs[key] += 20'000 * (key + 1);
    }
  }
  EXPECT_GT(state.load.rebalances, 2);
}

TEST_F(ManyRanks, ASmallGainPaysForAMoveButNotForASorting) {
  for (const bool sorts_anyway : {false, true}) {
    WorldState state(pour_scene(), ranks);
    const std::size_t each = 40;
    std::vector<std::uint64_t> costs(each * ranks.size(), 500);
    std::vector<TileWork> even;
    for (std::size_t i = 0; i < each; ++i) {
      even.push_back({each * ranks.rank() + i, {1}});
      costs[i] = 550;
    }
    state.tiling.partition = recut(even, {}, ranks).partition;
    EXPECT_EQ(step_with_costs(state, costs, sorts_anyway), sorts_anyway);
  }
}

TEST_F(ManyRanks, ASortingForBalanceHoldsUpTheNextButNoFreeMove) {
  WorldState state(pour_scene(), ranks);
  std::vector<std::uint64_t> costs(16, 100'000);
  EXPECT_TRUE(step_with_costs(state, costs, false));
  std::fill_n(costs.begin(), 4, 500'000);
  EXPECT_FALSE(step_with_costs(state, costs, false));
  EXPECT_TRUE(step_with_costs(state, costs, true));
}

TEST_F(ManyRanks, BalancingDealsOutAFocusFollowsItAndLinesUpAgain) {
  WorldState state(pour_scene(), ranks);
  const std::uint64_t tiles = 20 * static_cast<std::uint64_t>(ranks.size());
  const std::vector<std::uint64_t> costs(tiles, 100'000);
  for (const RowRange stirred : {RowRange{3, tiles / 5}, RowRange{tiles / 2, tiles / 5}, RowRange{}}) {
    for (int step = 0; step < 100; ++step) {
      step_with_costs(state, costs, false, stirred);
    }
    const RankWork& work = state.load.all_work;
    EXPECT_EQ(work.total(), (10 * tiles + 50 * stirred.count) * costs[0]);
    EXPECT_EQ(work.duration(), work.total() / ranks.size());
    EXPECT_EQ(state.tiling.partition.is_dealt(), stirred.count > 0);
  }
}

}  // namespace
}  // namespace scree
