#include "dynamics/step.hpp"

#include "dynamics/balance.hpp"
#include "dynamics/departures.hpp"
#include "dynamics/exact_step.hpp"
#include "dynamics/fills.hpp"
#include "dynamics/integration.hpp"
#include "dynamics/mechanisms.hpp"
#include "dynamics/named_bodies.hpp"
#include "dynamics/preparation.hpp"
#include "dynamics/relaxation.hpp"
#include "dynamics/renewal.hpp"
#include "dynamics/tracking.hpp"

namespace scree {
namespace {

constexpr int most_widenings = 8;

/// Solves again, from the impulses found so far, for as long as impacts throw bodies out of their bounds, and
/// without pushing out overlap if that may be what drives a machine.
Solution solve_contacts(WorldState& state, StepContext& context) {
  const int max_sweeps = state.scene.solver.max_sweeps;
  Solution solution = state.solver->solve(state.tiling, context, max_sweeps);
  int solves = 1;
  for (; solves <= most_widenings && (!solution.within_bounds || solution.levers_a_machine) &&
         solution.sweeps < max_sweeps;
       ++solves) {
    if (!solution.within_bounds) {
      widen_tiles(state, context);
    }
    const PushOut push_out = solution.levers_a_machine ? PushOut{0, 0} : context.push_out;
    context = prepare_solve(state, false);
    context.push_out = push_out;
    const Solution earlier = solution;
    solution = state.solver->solve(state.tiling, context, max_sweeps - earlier.sweeps);
    solution.sweeps += earlier.sweeps;
    solution.focused_sweeps += earlier.focused_sweeps;
    solution.contact_updates += earlier.contact_updates;
  }
  count_work(state, solution, solves);
  return solution;
}

/// As a heavy body does, in a bed that lies still elsewhere.
bool stirs_one_place(const WorldState& state, const Census& census) {
  return 2 * census.bodies_of_stale_tiles <= census.bodies && heavy_mass(state) < HUGE_VAL;
}

/// Lets bodies leave and enter, and moves the rest to the tiles and ranks where they now belong.
void migrate(WorldState& state, Census& census) {
  if (census.any_departure) {
    remove_departures(state);
  }
  std::vector<Body> newcomers;
  const PresenceChange change = update_presence(state, newcomers);
  const bool entered = pour_fills(state, newcomers) > 0 || change.appeared;
  const bool changed = entered || change.vanished || census.any_departure;
  const bool renews_all = changed || (census.bounds.stale && !stirs_one_place(state, census));
  const bool rebalanced = rebalance(state, census.burden, renews_all);
  if (entered) {
    bound_newcomers(state, newcomers);
    send_home(state, newcomers);
  }
  if (changed) {
    Census own;
    renew_tiles(state, std::move(newcomers), 0, [&](Tile& tile) { count_in(own, tile, state); });
    const auto phase = state.clock.enter(Phase::exchange);
    census = state.ranks.merged(own);
  } else if (renews_all) {
    renew_tiles(state, {}, census.bounds.foresight(state.scene.time.step));
  } else if (census.bounds.stale) {
    renew_stale_bodies(state, rebalanced);
  } else if (rebalanced) {
    // The bounds must stay as they are, or the result would depend on the rank count.
    const auto phase = state.clock.enter(Phase::balance);
    sort_into_tiles(state.tiling, state.ranks);
  }
  if (change.appeared) {
    relax_overlaps(state);
    const auto phase = state.clock.enter(Phase::integrate);
    census = take_census(state);
  }
}

void report(Ledger& ledger, const Solution& solution, const Census& census) {
  ledger.last_step = {census.bodies,
                      solution.contacts,
                      static_cast<std::uint64_t>(solution.sweeps),
                      solution.residual,
                      solution.converged && solution.within_bounds,
                      solution.overlap.length,
                      census.kinetic_energy.value(),
                      census.potential_energy.value()};
  RunTotals& totals = ledger.totals;
  totals.sweeps += ledger.last_step.sweeps;
  totals.unconverged_steps += ledger.last_step.converged ? 0 : 1;
  totals.contact_updates += solution.contact_updates;
  totals.max_penetration = std::max(totals.max_penetration, solution.overlap.length);
}

void take_exact_step(WorldState& state, const std::function<void()>& before_migration) {
  ExactStep taken = move_exactly(state);
  if (before_migration) {
    before_migration();
  }
  migrate(state, taken.census);
  taken.census.potential_energy.add(taken.spring_energy);
  report(state.ledger, taken.solution, taken.census);
}

}  // namespace

void take_step(WorldState& state, const std::function<void()>& before_migration) {
  state.ledger.contact_wrenches.clear();
  state.bent_paths.clear();
  if (state.scene.lcp) {
    take_exact_step(state, before_migration);
    return;
  }
  StepContext context = prepare_solve(state, false);
  Solution solution = solve_contacts(state, context);
  state.solver->remember(state.tiling, context);
  record_contact_wrenches(state);
  Census census = integrate(state, context);
  solution.converged = finish_mechanisms(state, census) && solution.converged;
  if (before_migration) {
    before_migration();
  }
  migrate(state, census);
  census.potential_energy.add(spring_energy(state));
  report(state.ledger, solution, census);
}

void open_scene(WorldState& state, std::vector<Body> newcomers) {
  update_presence(state, newcomers);
  require_inside_domain(state, newcomers);
  require_sites_for_pours(state);
  pour_fills(state, newcomers);
  bound_newcomers(state, newcomers);
  partition_for(state, newcomers);
  send_home(state, newcomers);
  renew_tiles(state, std::move(newcomers));
  Solution solution;
  solution.overlap = relax_overlaps(state);
  warn_of_no_room(state, solution.overlap);
  close_mechanisms(state);
  Census census = take_census(state);
  census.potential_energy.add(spring_energy(state));
  report(state.ledger, solution, census);
}

}  // namespace scree
