#include "dynamics/preparation.hpp"

#include <cmath>

#include "dynamics/applied_forces.hpp"
#include "dynamics/mechanisms.hpp"
#include "tiles/ignored_pairs.hpp"
#include "tiles/wall_pairs.hpp"

namespace scree {

double heavy_mass(const WorldState& state) {
  constexpr double typical_masses = 100;
  const double least = typical_masses * state.ledger.typical_mass;
  for (std::size_t i = 0; i < state.scene.bodies.size(); ++i) {
    if (state.scene.bodies[i].mass >= least && state.ledger.named_bodies[i].presence == Presence::present) {
      return least;
    }
  }
  return HUGE_VAL;
}

std::vector<Wall> present_walls(const WorldState& state, WallMotion motion) {
  std::vector<Wall> walls;
  for (std::size_t i = 0; i < state.scene.bodies.size(); ++i) {
    const BodySpec& spec = state.scene.bodies[i];
    const NamedBodyState& named = state.ledger.named_bodies[i];
    if (spec.fixed && named.presence == Presence::present) {
      walls.push_back(
          motion == WallMotion::frozen
              ? wall_at_rest(spec, named.id, named.pose)
              : wall_in_motion(spec, named.id, named.pose, state.ledger.clock.time(), state.scene.time.step));
      if (repeats_along_periods(spec.shape)) {
        walls.back().period = state.ledger.lattice.period;
      }
    }
  }
  return walls;
}

StepContext prepare_solve(WorldState& state, bool relaxing, Restraint restraint) {
  const auto phase = state.clock.enter(Phase::detect);
  const double step = state.scene.time.step;
  state.walls = present_walls(state, relaxing ? WallMotion::frozen : WallMotion::prescribed);
  if (update_wall_pairs(state.tiling, state.walls, step)) {
    drop_ignored_pairs(state.tiling, state.walls, state.scene);
    find_mechanisms(state);
  }

  StepContext context;
  context.scene = &state.scene;
  context.lattice = state.ledger.lattice;
  context.walls = state.walls;
  context.step = step;
  context.typical_diameter = state.ledger.typical_diameter;
  context.typical_mass = state.ledger.typical_mass;
  context.heavy_mass = relaxing ? HUGE_VAL : heavy_mass(state);
  context.last_sweeps = static_cast<int>(state.ledger.last_step.sweeps);
  context.last_energy = state.ledger.last_step.kinetic_energy;
  context.mass_unit = std::ldexp(1.0, std::ilogb(state.ledger.typical_mass));
  context.gravity_kick = step * state.scene.gravity;
  context.relaxing = relaxing;
  context.restraint = restraint;
  context.pushes = relaxing ? nullptr : push_bodies(state);
  begin_mechanisms(state, context);
  return context;
}

}  // namespace scree
