#include "dynamics/balance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "parallel/routing.hpp"

namespace scree {
namespace {

/// A move that needs a sorting of its own must pay for that within these steps, before another may.
constexpr std::uint64_t steps_to_pay_for_sorting = 20;

constexpr std::uint64_t most_steps_between_searches = 20;

/// A focus flickers from step to step, so its forecast is a mean over about this many.
constexpr std::uint64_t steps_of_focus_mean = 8;

/// A smaller part of the busiest rank's work is within the error of the costs.
constexpr double least_gain = 0.02;

/// In the unit of TileCost: to send a body with its impulses, and to sort it into its tile.
constexpr double cost_of_moving_body = 100;

/// A larger region says little about where its bodies will end up.
constexpr std::int64_t most_tiles_of_fill = 4096;

/// Every rank cuts the whole curve, which takes longer on more ranks. So searches are spaced to take about a
/// hundredth of the run.
std::uint64_t steps_between_searches(const Burden& burden, std::uint64_t ranks) {
  constexpr std::uint64_t cost_of_stretch = 4;
  constexpr std::uint64_t cost_of_three_hops = 1000;
  const std::uint64_t stretches = std::min(burden.tiles.total, most_stretches_of_rank * ranks);
  const std::uint64_t search = cost_of_stretch * stretches + cost_of_three_hops * std::bit_width(ranks - 1);
  return std::min(1 + 100 * search / (burden.forecast.duration() + 1), most_steps_between_searches);
}

TileHistory history_of(const Tile& tile, const std::vector<TileHistory>& earlier) {
  const auto found = std::ranges::lower_bound(earlier, tile.key, {}, &TileHistory::key);
  return found != earlier.end() && found->key == tile.key ? *found
                                                          : TileHistory{tile.key, tile.cost.of_sweep};
}

/// Contacts often grow steadily, as when a front of compaction runs through a tile.
std::uint64_t next_sweep_cost(const Tile& tile, const TileHistory& before) {
  return std::max(2 * tile.cost.of_sweep, before.sweep_cost) - before.sweep_cost;
}

void adopt(WorldState& state, Partition partition) {
  Mail<TileHistory> mail;
  for (const TileHistory& tile : state.balancing.histories) {
    mail[partition.rank_of(tile.key)].push_back(tile);
  }
  state.balancing.histories = all_items(state.ranks.deliver(std::move(mail)));
  std::ranges::sort(state.balancing.histories, {}, &TileHistory::key);
  state.tiling.partition = std::move(partition);
  ++state.load.rebalances;
}

}  // namespace

void partition_for(WorldState& state, const std::vector<Body>& bodies) {
  const Lattice& lattice = state.ledger.lattice;
  state.tiling.lattice = lattice;
  if (state.ranks.size() == 1) {
    return;
  }
  std::map<TileIndex, std::uint64_t> counts;
  for (const Body& body : bodies) {
    ++counts[lattice.wrap(lattice.index_of(body.anchor)).tile];
  }
  if (state.ranks.sum(bodies.size()) == 0 && state.ranks.is_root()) {
    for (const FillSpec& fill : state.scene.fills) {
      const TileRange range{lattice.index_of(fill.region.min), lattice.index_of(fill.region.max)};
      if (range.count() <= most_tiles_of_fill) {
        range.for_each([&](const TileIndex& tile) { ++counts[lattice.wrap(tile).tile]; });
      }
    }
  }
  std::vector<WeightedTile> tiles;
  tiles.reserve(counts.size());
  for (const auto& [tile, count] : counts) {
    tiles.push_back({hilbert_key(tile), count});
  }
  state.tiling.partition = Partition(std::move(tiles), state.ranks);
}

void send_home(const WorldState& state, std::vector<Body>& newcomers) {
  if (state.ranks.size() <= state.ranks.limits().fan_out) {
    return;
  }
  const Lattice& lattice = state.ledger.lattice;
  Mail<Body> mail;
  for (const Body& body : std::exchange(newcomers, {})) {
    const TileIndex home = lattice.wrap(lattice.index_of(body.anchor)).tile;
    mail[state.tiling.partition.rank_of(hilbert_key(home))].push_back(body);
  }
  newcomers = all_items(route(state.ranks, std::move(mail)));
}

void count_work(WorldState& state, const Solution& solution, int solves) {
  Balancing& balancing = state.balancing;
  const std::vector<TileHistory> earlier = std::exchange(balancing.histories, {});
  balancing.forecast.clear();
  const int common_sweeps = solution.sweeps - solution.focused_sweeps;
  Work work;
  Work forecast;
  std::uint64_t bodies = 0;
  for (const Tile& tile : state.tiling.tiles) {
    const TileHistory before = history_of(tile, earlier);
    const std::uint64_t besides_sweeps = solves * tile.cost.besides_sweeps;
    const std::uint64_t focused =
        std::lround(tile.cost.part_in_focus * solution.focused_sweeps) * tile.cost.of_sweep;
    const std::uint64_t mean_focused =
        ((steps_of_focus_mean - 1) * before.focused_work + focused) / steps_of_focus_mean;
    balancing.histories.push_back({tile.key, tile.cost.of_sweep, mean_focused});
    balancing.forecast.push_back(
        {tile.key, {common_sweeps * next_sweep_cost(tile, before) + besides_sweeps, mean_focused}});
    work += {common_sweeps * tile.cost.of_sweep + besides_sweeps, focused};
    forecast += balancing.forecast.back().work;
    bodies += tile.bodies.size();
  }
  balancing.own = {RankWork::of_one(work), RankWork::of_one(forecast), RankAmounts::of_one(bodies),
                   RankAmounts::of_one(state.tiling.tiles.size())};
  state.load.work = balancing.own.work.total();
}

bool rebalance(WorldState& state, const Burden& burden, bool sorts_anyway) {
  state.load.all_work = burden.work;
  Balancing& balancing = state.balancing;
  const std::uint64_t step = state.ledger.clock.step;
  std::uint64_t& next_search = sorts_anyway ? balancing.next_free_search : balancing.next_paid_search;
  if (state.ranks.size() == 1 || !state.scene.parallel.balance || step < next_search) {
    return false;
  }
  const double busiest = with_borders(burden.forecast.duration(), state.tiling.partition);
  const double sorting = sorts_anyway ? 0 : cost_of_moving_body * static_cast<double>(burden.bodies.most);
  const double worth_moving = busiest - std::max(least_gain * busiest, sorting / steps_to_pay_for_sorting);
  if (static_cast<double>(burden.forecast.total()) / state.ranks.size() >= worth_moving) {
    return false;
  }
  const auto phase = state.clock.enter(Phase::balance);
  next_search = step + steps_between_searches(burden, state.ranks.size());
  Recut better = recut(balancing.forecast, state.tiling.partition, state.ranks);
  if (better.duration >= worth_moving) {
    return false;
  }
  adopt(state, std::move(better.partition));
  if (!sorts_anyway) {
    next_search = step + steps_to_pay_for_sorting;
  }
  return true;
}

}  // namespace scree
