#include "dynamics/relaxation.hpp"

#include "dynamics/mechanisms.hpp"
#include "dynamics/preparation.hpp"
#include "dynamics/renewal.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

/// Ordinary steps remove an overlap of this many diameters without a speed worth noticing.
constexpr double slight_overlap = 1.5 * allowed_overlap;

constexpr double longest_turn = 0.2;  ///< Radians in a pass.
constexpr int most_passes = 200;
constexpr int most_passes_without_gain = 10;
constexpr int sweeps_of_pass = 500;

/// All of the overlap at once, but by no more than the bounds usually hold.
constexpr PushOut whole_overlap{1, 0.1};

StepContext prepare_relaxation(WorldState& state, double last_step) {
  StepContext context = prepare_solve(state, true);
  context.push_out = whole_overlap;
  context.last_step = last_step;
  return context;
}

void move_apart(WorldState& state, const StepContext& context) {
  for (std::size_t index = 0; index < state.tiling.tiles.size(); ++index) {
    const Row<double>* net = state.solver->net_impulses(index);
    for (Body& body : state.tiling.tiles[index].bodies) {
      const Vec3 path = context.step * context.velocity(body, *net);
      // A packing with no room to expand asks for moves without limit.
      const double part = std::min(1.0, 0.5 * body.radius / norm(path));
      body.position += part * path;
      if (body.shaped) {
        const Vec3 turn = context.step * context.angular_velocity(body, gyration_of(body, state.scene), *net);
        body.orientation = turned(body.orientation, std::min(part, longest_turn / norm(turn)) * turn);
      }
      ++net;
    }
  }
}

}  // namespace

Overlap relax_overlaps(WorldState& state, double last_step) {
  Overlap overlap = state.solver->measure_overlap(state.tiling, prepare_relaxation(state, last_step));
  if (overlap.relative <= missed_overlap) {
    return overlap;
  }
  double least = overlap.relative;
  for (int pass = 0, last_gain = 0;
       overlap.relative > slight_overlap && pass < most_passes && pass - last_gain < most_passes_without_gain;
       ++pass) {
    const StepContext context = prepare_relaxation(state, last_step);
    state.solver->solve(state.tiling, context, sweeps_of_pass);
    move_apart(state, context);
    close_mechanisms(state);
    renew_tiles(state);
    overlap = state.solver->measure_overlap(state.tiling, prepare_relaxation(state, last_step));
    if (overlap.relative < 0.98 * least) {
      least = overlap.relative;
      last_gain = pass;
    }
  }
  return overlap;
}

}  // namespace scree
