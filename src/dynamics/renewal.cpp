#include "dynamics/renewal.hpp"

#include <algorithm>

#include "dynamics/faults.hpp"
#include "tiles/bounds.hpp"
#include "tiles/sorting_kernels.hpp"

namespace scree {
namespace {

/// Sets bounds, and remembers the first body whose bounds cover more tiles than a rank could list.
class Bounder {
 public:
  explicit Bounder(const WorldState& state)
      : state_(state),
        lattice_(state.ledger.lattice),
        step_(state.scene.time.step),
        gravity_kick_(step_ * state.scene.gravity),
        diameter_(state.ledger.typical_diameter),
        longest_reach_(most_tiles *
                       std::min({lattice_.tile_size.x, lattice_.tile_size.y, lattice_.tile_size.z})) {}

  void renew(Body& newcomer) {
    Image unseen{};
    renew_bounds(newcomer, unseen, newcomer.fixed ? Vec3{} : step_ * (newcomer.velocity + gravity_kick_),
                 lattice_, diameter_);
    check(newcomer);
  }

  void renew(Tile& tile, double foresight) {
    if (!kernels_.renew_bounds(tile, lattice_,
                               {step_, gravity_kick_, diameter_, foresight, longest_reach_})) {
      std::ranges::for_each(tile.bodies, [&](Body& body) { check(body); });
    }
  }

  void renew_stale(Tile& tile, std::vector<std::uint32_t>& renewed) {
    for (std::uint32_t place = 0; tile.has_stale_body && place < tile.bodies.size(); ++place) {
      Body& body = tile.bodies[place];
      const Vec3 end = next_position(body.position, body.velocity, state_.scene.gravity, step_);
      if (body.fixed || !outgrows(bounds_of(body), end, body.radius, diameter_)) {
        continue;
      }
      renew_bounds(body, tile.holdings[place].image, step_ * (body.velocity + gravity_kick_), lattice_,
                   diameter_);
      const BoundsWatch alone{true, squared_pace(body.velocity, body.radius, diameter_)};
      const Bounds bounds = extended(bounds_of(body), alone.foresight(step_) * body.velocity);
      body.anchor = bounds.anchor;
      body.reach = bounds.reach;
      check(body);
      renewed.push_back(place);
    }
  }

  void widen(Body& body, const Vec3& end) {
    widen_bounds(body, end, diameter_);
    check(body);
  }

  /// Collective.
  void raise() const { state_.ranks.raise(complaint_); }

 private:
  void check(Body& body) {
    if (!(body.reach < longest_reach_)) {
      // The sorting must still end, so that every rank hears of this.
      body.anchor = lattice_.origin;
      body.reach = diameter_;
      keep_first(complaint_,
                 fault_of(state_, body,
                          "reaches across more than 100 tiles in one step; shorten time.step, or enlarge "
                          "solver.tile_size"));
    }
  }

  static constexpr double most_tiles = 50;

  const WorldState& state_;
  const Lattice lattice_;
  const double step_;
  const Vec3 gravity_kick_;
  const double diameter_;
  const double longest_reach_;
  const SortingKernels kernels_ = sorting_kernels();
  std::optional<Communicator::Complaint> complaint_;
};

}  // namespace

void bound_newcomers(const WorldState& state, std::vector<Body>& newcomers) {
  Bounder bounder(state);
  for (Body& body : newcomers) {
    bounder.renew(body);
  }
  bounder.raise();
}

void renew_tiles(WorldState& state, std::vector<Body> newcomers, double foresight,
                 const std::function<void(Tile&)>& inspect) {
  const auto phase = state.clock.enter(Phase::detect);
  Bounder bounder(state);
  sort_into_tiles(
      state.tiling, state.ranks, std::move(newcomers), {},
      [&](Tile& tile) { bounder.renew(tile, foresight); }, inspect);
  bounder.raise();
}

void renew_stale_bodies(WorldState& state, bool tiles_change_ranks) {
  const auto phase = state.clock.enter(Phase::detect);
  Bounder bounder(state);
  ChangedBodies renewed(state.tiling.tiles.size());
  for (std::size_t index = 0; index < renewed.size(); ++index) {
    bounder.renew_stale(state.tiling.tiles[index], renewed[index]);
  }
  bounder.raise();
  if (tiles_change_ranks) {
    sort_into_tiles(state.tiling, state.ranks);
  } else {
    sort_changed_bodies(state.tiling, state.ranks, renewed);
  }
}

void widen_tiles(WorldState& state, const StepContext& context) {
  const auto phase = state.clock.enter(Phase::detect);
  Bounder bounder(state);
  for (std::size_t index = 0; index < state.tiling.tiles.size(); ++index) {
    const Row<double>* net = state.solver->net_impulses(index);
    for (Body& body : state.tiling.tiles[index].bodies) {
      const Vec3 end = body.position + context.step * context.velocity(body, *net++);
      if (outgrows(bounds_of(body), end, body.radius, context.typical_diameter)) {
        bounder.widen(body, end);
      }
    }
  }
  bounder.raise();
  sort_into_tiles(state.tiling, state.ranks);
}

}  // namespace scree
