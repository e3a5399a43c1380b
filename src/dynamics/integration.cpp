#include "dynamics/integration.hpp"

#include "dynamics/departures.hpp"
#include "dynamics/tile_motion.hpp"

namespace scree {
namespace {

void add(const Tally& tally, Tile& tile, Census& census) {
  tile.has_stale_body = tally.bounds.stale;
  census.bodies_of_stale_tiles += tally.bounds.stale ? tally.bodies : 0;
  census.bodies += tally.bodies;
  census.kinetic_energy.add(0.5 * tally.twice_kinetic_energy);
  census.potential_energy.add(-tally.gravity_work);
  census.bounds.merge(tally.bounds);
}

void integrate_tile(const WorldState& state, const StepContext& context, const Row<double>* net_impulses,
                    Tile& tile, Census& census) {
  const Tally tally = move_tile(tile, net_impulses, context);
  add(tally, tile, census);
  const bool finite = std::isfinite(tally.twice_kinetic_energy + tally.gravity_work);
  tile.has_departure =
      (!finite || (tally.bodies > 0 && may_depart(state.scene, tally.swept))) && has_departure(state, tile);
  census.any_departure |= tile.has_departure;
}

}  // namespace

void Census::merge(const Census& other) {
  bodies += other.bodies;
  kinetic_energy.merge(other.kinetic_energy);
  potential_energy.merge(other.potential_energy);
  bounds.merge(other.bounds);
  bodies_of_stale_tiles += other.bodies_of_stale_tiles;
  burden.merge(other.burden);
  any_departure = any_departure || other.any_departure;
}

Census integrate(WorldState& state, const StepContext& context) {
  const auto phase = state.clock.enter(Phase::integrate);
  Census census{.burden = state.balancing.own};
  // Backward, since the tiles that were checked last are still in the cache.
  for (std::size_t tile = state.tiling.tiles.size(); tile-- > 0;) {
    integrate_tile(state, context, state.solver->net_impulses(tile), state.tiling.tiles[tile], census);
  }
  auto wall = state.walls.begin();
  for (NamedBodyState& named : state.ledger.named_bodies) {
    if (wall != state.walls.end() && wall->id == named.id) {
      named.pose = (wall++)->end;
    }
  }
  ++state.ledger.clock.step;
  const auto inner = state.clock.enter(Phase::exchange);
  return state.ranks.merged(census);
}

void count_in(Census& census, Tile& tile, const WorldState& state) {
  add(tally_tile(tile, state.scene, state.ledger.typical_diameter), tile, census);
}

Census take_census(WorldState& state) {
  Census census{.burden = state.balancing.own};
  for (Tile& tile : state.tiling.tiles) {
    count_in(census, tile, state);
  }
  return state.ranks.merged(census);
}

}  // namespace scree
