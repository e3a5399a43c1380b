#pragma once

#include "exact/impulse_problem.hpp"

// How each kind of constraint becomes rows of a problem.

namespace scree::exact {

/// The stretch of time that a problem covers.
struct Span {
  double from = 0;
  double duration = 0;
  /// The part of each impulse that the constrained velocity has: all for the new one, half for the mean. The
  /// unknowns are that part.
  double share = 1;
  /// The part of the span's last velocity in the velocity that moves the bodies.
  double implicitness = 1;
};

ImpulseProblem empty_problem(const Cluster& cluster, const State& state);

/// Gives the row of a motor, a brake or a spring its law. The row's constraint must have the value that it
/// has at the start of the span, where its speed is `start_rate`.
void shape_drive(const Cluster& cluster, const Constraint& constraint, const Span& span, double start_rate,
                 ImpulseRow& row);

/// Adds the rows and cones of sliding, rolling and spinning friction to the contact whose row is `normal`, as
/// polygons whose first corner is near `across`.
void add_friction_polygons(const Cluster& cluster, const State& state, std::size_t normal, const Vec3& across,
                           ImpulseProblem& problem);

/// What a contact is expected to do in the step: at first, what it did in the last.
struct Expectation {
  Vec3 impulse;
  bool held = false;             ///< See ContactImpulse.
  const State* state = nullptr;  ///< For its velocities; null at first.
};

/// The same for `full-rank` and `box-friction`, which go by that.
void add_remembering_friction(const Cluster& cluster, const State& state, std::size_t normal,
                              const Expectation& expected, ImpulseProblem& problem);

/// What the contact did in the last step; nothing if it had no load.
ContactImpulse last_step_of(const Cluster& cluster, const Constraint& contact);

}  // namespace scree::exact
