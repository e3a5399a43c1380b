#pragma once

#include "dynamics/world_state.hpp"

namespace scree {

/// From which a body is heavy. Infinite unless a named one is.
double heavy_mass(const WorldState& state);

enum class WallMotion { prescribed, frozen };

/// The walls that are present now.
std::vector<Wall> present_walls(const WorldState& state, WallMotion motion);

/// Sets up the walls and their pairs, and returns what a solve needs. It lasts until the next call.
/// Collective.
StepContext prepare_solve(WorldState& state, bool relaxing, Restraint restraint = Restraint::motors);

}  // namespace scree
