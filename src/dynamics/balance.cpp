#include "dynamics/balance.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "parallel/routing.hpp"

namespace scree {
namespace {

/// A move that needs a sorting of its own must pay for that within these steps, before another may.
constexpr std::uint64_t steps_to_pay_for_sorting = 20;

constexpr std::uint64_t most_steps_between_searches = 20;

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
  const std::uint64_t stretches = std::min(burden.tiles.total, Partition::most_stretches_of_rank * ranks);
  const std::uint64_t search = cost_of_stretch * stretches + cost_of_three_hops * std::bit_width(ranks - 1);
  return std::min(1 + 100 * search / (burden.forecast.most + 1), most_steps_between_searches);
}

/// Contacts often grow steadily, as when a front of compaction runs through a tile.
std::uint64_t next_sweep_cost(const Tile& tile, const std::vector<WeightedTile>& earlier) {
  const auto before = std::ranges::lower_bound(earlier, tile.key, {}, &WeightedTile::key);
  if (before == earlier.end() || before->key != tile.key) {
    return tile.cost.of_sweep;
  }
  return std::max(2 * tile.cost.of_sweep, before->weight) - before->weight;
}

void adopt(WorldState& state, Partition partition) {
  Mail<WeightedTile> mail;
  for (const WeightedTile& tile : state.balancing.sweep_costs) {
    mail[partition.rank_of(tile.key)].push_back(tile);
  }
  state.balancing.sweep_costs = all_items(state.ranks.deliver(std::move(mail)));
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

void count_work(WorldState& state, int sweeps, int solves) {
  Balancing& balancing = state.balancing;
  const std::vector<WeightedTile> earlier = std::exchange(balancing.sweep_costs, {});
  balancing.forecast.clear();
  std::uint64_t work = 0;
  std::uint64_t forecast = 0;
  std::uint64_t bodies = 0;
  for (const Tile& tile : state.tiling.tiles) {
    const std::uint64_t besides_sweeps = solves * tile.cost.besides_sweeps;
    balancing.sweep_costs.push_back({tile.key, tile.cost.of_sweep});
    balancing.forecast.push_back({tile.key, sweeps * next_sweep_cost(tile, earlier) + besides_sweeps});
    work += sweeps * tile.cost.of_sweep + besides_sweeps;
    forecast += balancing.forecast.back().weight;
    bodies += tile.bodies.size();
  }
  balancing.own = {RankAmounts::of_one(work), RankAmounts::of_one(forecast), RankAmounts::of_one(bodies),
                   RankAmounts::of_one(state.tiling.tiles.size())};
  state.load.work = work;
}

bool rebalance(WorldState& state, const Burden& burden, bool sorts_anyway) {
  state.load.all_work = burden.work;
  Balancing& balancing = state.balancing;
  const std::uint64_t step = state.ledger.clock.step;
  std::uint64_t& next_search = sorts_anyway ? balancing.next_free_search : balancing.next_paid_search;
  if (state.ranks.size() == 1 || !state.scene.parallel.balance || step < next_search) {
    return false;
  }
  const auto busiest = static_cast<double>(burden.forecast.most);
  const double sorting = sorts_anyway ? 0 : cost_of_moving_body * static_cast<double>(burden.bodies.most);
  const double worth_moving = busiest - std::max(least_gain * busiest, sorting / steps_to_pay_for_sorting);
  if (static_cast<double>(burden.forecast.total) / state.ranks.size() >= worth_moving) {
    return false;
  }
  const auto phase = state.clock.enter(Phase::balance);
  next_search = step + steps_between_searches(burden, state.ranks.size());
  Partition better = Partition::of_ordered(balancing.forecast, state.ranks);
  if (static_cast<double>(better.heaviest_run()) >= worth_moving) {
    return false;
  }
  adopt(state, std::move(better));
  if (!sorts_anyway) {
    next_search = step + steps_to_pay_for_sorting;
  }
  return true;
}

}  // namespace scree
