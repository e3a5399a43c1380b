#pragma once

#include "solver/row_system.hpp"

// What limits, friction, motors and springs ask of their rows over one step.

namespace scree {

/// Where a motor wants its joint to go in a step.
struct MotorGoal {
  double lag = 0;    ///< How far the joint is behind at the start. Only a position motor has any.
  double speed = 0;  ///< Of the goal itself.
};

/// Throws Error if the motor's formula has no value.
MotorGoal motor_goal(const MotorSpec& motor, double position, double time, double step);

/// The speed that it aims for. One of limited effort catches up no faster than it can stop again, given the
/// joint's `mobility`.
double motor_speed(const MotorSpec& motor, const MotorGoal& goal, double mobility, double step);

/// What resists or drives a joint's coordinate.
struct Drive {
  std::array<double, 2> limits{-HUGE_VAL, HUGE_VAL};
  double friction = 0;
  double most_effort = 0;  ///< 0 without a motor, and infinite if it has no limit.
  double motor_speed = 0;

  [[nodiscard]] Staircase law(double position, double step) const;

  /// The motor's part in `total`, the force of all three, at a speed.
  [[nodiscard]] double effort(double total, double speed, double slack) const;
};

/// A row held softly: speed + compliance x impulse = `speed`.
struct SoftLaw {
  double speed = 0;
  double compliance = HUGE_VAL;

  void apply_to(SystemRow& row) const;
};

/// A spring that lengthened at `rate` in the last step, between points of the given mobility.
SoftLaw spring_law(const Spring& spring, double length, double rate, double mobility, double step);

/// A pull swings its ends as a spring of tension / length would, and a step cannot follow a swing that is too
/// quick. This is the inertia that slows it enough.
inline double inertia_for(double stiffness, double step) { return 0.6 * step * step * stiffness; }

/// Gives a row across a taut line whatever it lacks of that inertia, which moves at `rate`.
SoftLaw cross_law(double stiffness, double rate, double mobility, double step);

/// From 0 for a spring and damper that the step resolves well, to 1 for those far too stiff for it.
double stiffness_grade(double stiffness, double damping, double mobility, double step);

}  // namespace scree
