#pragma once

#include "dynamics/integration.hpp"

// Joints, springs and loads in the step. Each call returns at once if the scene has none, and is collective.

namespace scree {

/// Finds their bodies in freshly sorted tiles.
void find_mechanisms(WorldState& state);

/// Makes them part of the solve that `context` is for.
void begin_mechanisms(WorldState& state, StepContext& context);

/// Records their state after integration. Returns false if closing joints has moved a touching body far.
/// Throws Error if a joint cannot be satisfied.
[[nodiscard]] bool finish_mechanisms(WorldState& state, Census& census);

/// Moves bodies back together that something other than a step has moved, and records their state.
void close_mechanisms(WorldState& state, Restraint restraint = Restraint::motors);

/// In all springs, as last recorded. Not collective.
double spring_energy(const WorldState& state);

}  // namespace scree
