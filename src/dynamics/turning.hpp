#pragma once

#include "solver/step_context.hpp"

// Turns one body at a time. The vector code calls these and must not inline them: on a target with fused
// operations, GCC 12 uses those in a product of quaternions even when told not to.

namespace scree {

void turn_sphere(Body& body, double step);

/// Sets both the orientation and the angular velocity at the end of the step.
void turn_shaped_body(Body& body, const Row<double>& net, const StepContext& context);

double twice_spin_energy_of_shape(const Body& body, const Scene& scene);

}  // namespace scree
