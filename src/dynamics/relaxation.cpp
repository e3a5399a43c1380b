#include "dynamics/relaxation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dynamics/mechanisms.hpp"
#include "dynamics/preparation.hpp"
#include "dynamics/renewal.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

/// Ordinary steps remove an overlap of this many diameters without a speed worth noticing.
constexpr double slight_overlap = 1.5 * allowed_overlap;

/// In diameters. A stiff spring pushes out all of its excess in one step, however short.
constexpr double negligible_excess = 1e-6;

constexpr double longest_turn = 0.2;  ///< Radians in a pass.
constexpr int most_passes = 200;
constexpr int most_passes_without_gain = 10;
constexpr int sweeps_of_pass = 500;
constexpr int sweeps_with_room = 100;  ///< An open bed takes far fewer.

/// All of the overlap at once, but by no more than the bounds usually hold.
constexpr PushOut whole_overlap{1, 0.1};

struct Plan {
  double last_step = 0;
  Restraint restraint = Restraint::motors;
  bool hardens = false;
  std::vector<Wall> moving_walls;
};

StepContext prepare_relaxation(WorldState& state, const Plan& plan) {
  StepContext context = prepare_solve(state, true, plan.restraint);
  context.push_out = whole_overlap;
  context.last_step = plan.last_step;
  context.moving_walls = plan.moving_walls;
  context.hardens = plan.hardens;
  return context;
}

Overlap measure(WorldState& state, const Plan& plan) {
  return state.solver->measure_overlap(state.tiling, prepare_relaxation(state, plan));
}

/// Returns the longest move on this rank.
double move_apart(WorldState& state, const StepContext& context) {
  double longest = 0;
  for (std::size_t index = 0; index < state.tiling.tiles.size(); ++index) {
    const Row<double>* net = state.solver->net_impulses(index);
    for (Body& body : state.tiling.tiles[index].bodies) {
      const Vec3 path = context.step * context.velocity(body, *net);
      // A packing with no room to expand asks for moves without limit.
      const double part = std::min(1.0, 0.5 * body.radius / norm(path));
      body.position += part * path;
      longest = std::max(longest, part * norm(path));
      if (body.shaped) {
        const Vec3 turn = context.step * context.angular_velocity(body, gyration_of(body, state.scene), *net);
        body.orientation = turned(body.orientation, std::min(part, longest_turn / norm(turn)) * turn);
      }
      ++net;
    }
  }
  return longest;
}

/// Undoes a long move that gains little: bodies that have no room are only being squeezed out sideways. The
/// move must keep them within their bounds.
bool try_moving_apart(WorldState& state, const StepContext& context, const Plan& plan,
                      const Overlap& before) {
  constexpr double most_left = 0.9;
  constexpr double overlaps_of_long_move = 3;
  std::vector<Tile>& tiles = state.tiling.tiles;
  std::vector<decltype(Tile::bodies)> unmoved;
  unmoved.reserve(tiles.size());
  for (const Tile& tile : tiles) {
    unmoved.push_back(tile.bodies);
  }
  const double longest = state.ranks.max(move_apart(state, context));
  if (longest < overlaps_of_long_move * before.length ||
      measure(state, plan).relative < most_left * before.relative) {
    return true;
  }
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    tiles[index].bodies = std::move(unmoved[index]);
  }
  return false;
}

/// Takes passes for as long as they gain. Returns what is left of `overlap`.
Overlap reduce(WorldState& state, const Plan& plan, Overlap overlap) {
  const double goal = plan.hardens ? negligible_excess : slight_overlap;
  double least = overlap.relative;
  for (int pass = 0, last_gain = 0;
       overlap.relative > goal && pass < most_passes && pass - last_gain < most_passes_without_gain; ++pass) {
    const StepContext context = prepare_relaxation(state, plan);
    const Solution solution = state.solver->solve(state.tiling, context, sweeps_of_pass);
    // Deep overlap must go even if a pass makes it worse, unless a restraint may be to blame.
    const bool must_move = overlap.relative > missed_overlap && plan.restraint == Restraint::unlimited_motors;
    const bool may_lack_room = solution.sweeps > sweeps_with_room && solution.within_bounds;
    if (!plan.hardens || must_move || !may_lack_room) {
      move_apart(state, context);
    } else if (!try_moving_apart(state, context, plan, overlap)) {
      break;
    }
    close_mechanisms(state, plan.restraint);
    renew_tiles(state);
    overlap = measure(state, plan);
    if (overlap.relative < 0.98 * least) {
      least = overlap.relative;
      last_gain = pass;
    }
  }
  return overlap;
}

bool has_bounded_motors(const Scene& scene) {
  return std::ranges::any_of(scene.joints,
                             [](const JointSpec& joint) { return joint.motor && joint.motor->max_effort; });
}

}  // namespace

Overlap relax_overlaps(WorldState& state) {
  Plan plan{.last_step = state.scene.time.step, .moving_walls = present_walls(state, WallMotion::prescribed)};
  Overlap overlap = measure(state, plan);
  if (overlap.relative <= missed_overlap) {
    return overlap;
  }
  overlap = reduce(state, plan, overlap);
  if (overlap.relative > slight_overlap && has_bounded_motors(state.scene)) {
    plan.restraint = Restraint::unlimited_motors;
    overlap = reduce(state, plan, overlap);
  }
  return overlap;
}

Overlap relax_hardened_contacts(WorldState& state, double last_step) {
  Plan plan{.last_step = last_step,
            .restraint = Restraint::motors_and_springs,
            .hardens = true,
            .moving_walls = present_walls(state, WallMotion::prescribed)};
  const Overlap left = reduce(state, plan, measure(state, plan));
  plan.restraint = Restraint::unlimited_motors;
  return reduce(state, plan, left);
}

void warn_of_no_room(WorldState& state, const Overlap& left) {
  if (left.relative > missed_overlap) {
    state.warnings.push_back(
        fmt::format("bodies still overlap by up to {:.3g} of a diameter: they have no room to move apart, "
                    "and will push hard",
                    left.relative));
  }
}

}  // namespace scree
