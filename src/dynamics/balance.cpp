#include "dynamics/balance.hpp"

#include <map>

#include "parallel/routing.hpp"

namespace scree {
namespace {

constexpr std::uint64_t steps_between_looks = 5;

/// After a search for better cuts, whatever it found. A move must pay for itself within these steps.
constexpr std::uint64_t steps_between_searches = 20;

/// A smaller part of the busiest rank's work is within the error of the costs.
constexpr double least_gain = 0.02;

/// In the unit of Tile::cost: to send a body with its impulses, and to sort it into its tile.
constexpr double cost_of_moving_body = 100;

/// A larger region says little about where its bodies will end up.
constexpr std::int64_t most_tiles_of_fill = 4096;

struct Burden {
  std::uint64_t total_work = 0;
  std::uint64_t most_work = 0;
  std::uint64_t most_bodies = 0;

  void merge(const Burden& other) {
    total_work += other.total_work;
    most_work = std::max(most_work, other.most_work);
    most_bodies = std::max(most_bodies, other.most_bodies);
  }
};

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

bool rebalance(WorldState& state) {
  std::uint64_t bodies = 0;
  state.load.work = 0;
  for (const Tile& tile : state.tiling.tiles) {
    state.load.work += tile.cost;
    bodies += tile.bodies.size();
  }
  if (state.ranks.size() == 1 || !state.scene.parallel.balance) {
    return false;
  }
  if (state.steps_until_balance > 0) {
    --state.steps_until_balance;
    return false;
  }
  const auto phase = state.clock.enter(Phase::balance);
  state.steps_until_balance = steps_between_looks - 1;
  const Burden burden = state.ranks.merged(Burden{state.load.work, state.load.work, bodies});
  const auto busiest = static_cast<double>(burden.most_work);
  const double move = cost_of_moving_body * static_cast<double>(burden.most_bodies);
  const double worth_moving = busiest - std::max(least_gain * busiest, move / steps_between_searches);
  if (static_cast<double>(burden.total_work) / state.ranks.size() >= worth_moving) {
    return false;
  }
  state.steps_until_balance = steps_between_searches - 1;
  std::vector<WeightedTile> tiles;
  tiles.reserve(state.tiling.tiles.size());
  for (const Tile& tile : state.tiling.tiles) {
    tiles.push_back({tile.key, tile.cost});
  }
  Partition better = Partition::of_ordered(tiles, state.ranks);
  if (static_cast<double>(better.heaviest_run()) >= worth_moving) {
    return false;
  }
  state.tiling.partition = std::move(better);
  ++state.load.rebalances;
  return true;
}

}  // namespace scree
