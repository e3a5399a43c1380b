#include "dynamics/world.hpp"

#include "dynamics/applied_forces.hpp"
#include "dynamics/balance.hpp"
#include "dynamics/exact_step.hpp"
#include "dynamics/motor_commands.hpp"
#include "dynamics/named_bodies.hpp"
#include "dynamics/relaxation.hpp"
#include "dynamics/renewal.hpp"
#include "dynamics/setup.hpp"
#include "dynamics/stage.hpp"
#include "dynamics/step.hpp"
#include "dynamics/tracking.hpp"
#include "mechanics/loop_truing.hpp"

namespace scree {

World::State::State(Scene described, const Communicator& communicator)
    : scene(std::move(described)),
      ranks(communicator),
      solver(make_contact_solver(scene.solver.precision, ranks, clock)),
      warnings(true_up_loops(scene)) {}

World::World(Scene scene, const Communicator& ranks, const PackingLoader& load_packing)
    : state_(std::make_unique<State>(std::move(scene), ranks)) {
  require_first_values(*state_);
  require_motors_in_place(*state_, nullptr);
  open_scene(*state_, open_ledger(*state_, load_packing));
  check_exact_scheme(*state_);
  state_->clock = {};
}

World::World(Scene scene, const Communicator& ranks, Snapshot snapshot)
    : state_(std::make_unique<State>(std::move(scene), ranks)) {
  State& state = *state_;
  state.ledger = std::move(snapshot.ledger);
  state.ledger.clock = state.ledger.clock.going_on_at(state.scene.time.step);
  require_storable_units(state);
  require_no_return(state);
  const Scene& earlier = snapshot.scene != nullptr ? *snapshot.scene : state.scene;
  for (Body& body : snapshot.bodies) {
    body.shaped = state.scene.groups.at(body.group).solid != nullptr;
  }
  partition_for(state, snapshot.bodies);
  sort_into_tiles(state.tiling, ranks, std::move(snapshot.bodies), std::move(snapshot.impulses));
  require_motors_in_place(state, &earlier);
  // A staged run may have moved a body's `until` to before now.
  std::vector<Body> newcomers;
  if (const PresenceChange change = update_presence(state, newcomers); change.vanished || change.appeared) {
    bound_newcomers(state, newcomers);
    send_home(state, newcomers);
    renew_tiles(state, std::move(newcomers));
  }
  if (earlier.lcp && !state.scene.lcp && !state.scene.joints.empty()) {
    take_joints_over(state);
  }
  if (has_hardened(earlier, state.scene)) {
    warn_of_no_room(state, relax_hardened_contacts(state, earlier.time.step));
  }
  check_exact_scheme(state);
  state.clock = {};
}

World::~World() = default;
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;

const StepReport& World::advance(const std::function<void()>& before_migration) {
  take_step(*state_, before_migration);
  state_->applied.reset();
  return state_->ledger.last_step;
}

void World::apply(std::vector<AppliedForce> forces) { accept_forces(*state_, std::move(forces)); }

CommandedMotors World::command(const std::vector<MotorCommand>& commands) { return {*state_, commands}; }

const Scene& World::scene() const { return state_->scene; }
const Communicator& World::ranks() const { return state_->ranks; }
const Ledger& World::ledger() const { return state_->ledger; }
PhaseClock& World::phase_clock() { return state_->clock; }
std::vector<TrackedBody> World::tracked_bodies() const { return scree::tracked_bodies(*state_); }
const std::vector<std::string>& World::warnings() const { return state_->warnings; }
std::size_t World::tile_count() const { return state_->tiling.tiles.size(); }
const Load& World::load() const { return state_->load; }

void World::for_each_body(const std::function<void(const Body&)>& visit) const {
  for_each_home_body(state_->tiling, visit);
}

void World::for_each_impulse(const std::function<void(const StoredImpulse&)>& visit) const {
  for_each_run_of_impulses(
      [&](std::span<const StoredImpulse> run) { std::ranges::for_each(run, std::cref(visit)); });
}

void World::for_each_run_of_impulses(const std::function<void(std::span<const StoredImpulse>)>& visit) const {
  std::vector<StoredImpulse> run;
  for (const Tile& tile : state_->tiling.tiles) {
    list_impulses(tile, run);
    visit(run);
  }
}

RowPlaces World::place_bodies(const std::function<std::uint64_t(const Body&)>& rows_of) const {
  return place_rows(state_->tiling, state_->ranks, [&](std::size_t tile) {
    std::uint64_t rows = 0;
    for_each_home_body(state_->tiling.tiles[tile],
                       [&](const Body& body) { rows += rows_of ? rows_of(body) : 1; });
    return rows;
  });
}

RowPlaces World::place_impulses() const {
  return place_rows(state_->tiling, state_->ranks,
                    [&](std::size_t tile) { return count_impulses(state_->tiling.tiles[tile]); });
}

}  // namespace scree
