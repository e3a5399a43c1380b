#include "dynamics/balance.hpp"

#include <map>

namespace scree {
namespace {

constexpr std::uint64_t steps_between_balances = 20;
constexpr double least_gain = 0.02;

/// A larger region says little about where its bodies will end up.
constexpr std::int64_t most_tiles_of_fill = 4096;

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

bool rebalance(WorldState& state) {
  if (state.ranks.size() == 1 || !state.scene.parallel.balance) {
    return false;
  }
  if (state.steps_until_balance > 0) {
    --state.steps_until_balance;
    return false;
  }
  const auto phase = state.clock.enter(Phase::balance);
  state.steps_until_balance = steps_between_balances;
  std::vector<WeightedTile> tiles;
  std::uint64_t own = 0;
  for (const Tile& tile : state.tiling.tiles) {
    tiles.push_back({tile.key, tile.cost});
    own += tile.cost;
  }
  const double worth_moving = (1 - least_gain) * static_cast<double>(state.ranks.max(own));
  if (static_cast<double>(state.ranks.sum(own)) / state.ranks.size() >= worth_moving) {
    return false;
  }
  Partition better(std::move(tiles), state.ranks);
  if (static_cast<double>(better.heaviest_run()) >= worth_moving) {
    return false;
  }
  state.tiling.partition = std::move(better);
  return true;
}

}  // namespace scree
