#include "solver/mechanism_laws.hpp"

#include <algorithm>

namespace scree {

MotorGoal motor_goal(const MotorSpec& motor, double position, double time, double step) {
  if (motor.drives == MotorSpec::Drives::speed) {
    return {0, motor.target.at(time + 0.5 * step)};
  }
  const double now = motor.target.at(time);
  return {now - position, (motor.target.at(time + step) - now) / step};
}

double motor_speed(const MotorSpec& motor, const MotorGoal& goal, double mobility, double step) {
  double catching_up = std::abs(goal.lag) / step;
  if (motor.max_effort && *motor.max_effort > 0) {
    // Half of the effort brakes it, and half is spare for whatever else acts on the joint.
    catching_up = std::min(catching_up, std::sqrt(*motor.max_effort * mobility * std::abs(goal.lag)));
  }
  return goal.speed + std::copysign(catching_up, goal.lag);
}

Staircase Drive::law(double position, double step) const {
  const double lowest = (limits[0] - position) / step;
  const double highest = (limits[1] - position) / step;
  if (std::isinf(most_effort)) {
    return Staircase::held_at(std::clamp(motor_speed, lowest, highest));
  }
  Staircase law;
  double level = step * (friction + most_effort);
  const auto add = [&](double speed, double most, double least) {
    if (most == least || std::isinf(speed)) {
      return;
    }
    if (law.count > 0 && law.risers[law.count - 1].speed == speed) {
      law.risers[law.count - 1].least = least;
    } else {
      law.risers[law.count++] = {speed, most, least};
    }
  };
  add(lowest, HUGE_VAL, level);
  std::array<std::array<double, 2>, 2> sources{{{0, friction}, {motor_speed, most_effort}}};
  std::ranges::sort(sources);
  for (const auto& [speed, force] : sources) {
    add(std::clamp(speed, lowest, highest), level, level - 2 * step * force);
    level -= 2 * step * force;
  }
  add(highest, level, -HUGE_VAL);
  return law;
}

double Drive::effort(double total, double speed, double slack) const {
  if (most_effort == 0) {
    return 0;
  }
  if (std::isfinite(most_effort) && std::abs(motor_speed - speed) > slack) {
    return std::copysign(most_effort, motor_speed - speed);
  }
  const double lost = std::abs(speed) > slack ? std::copysign(friction, speed) : 0;
  return std::clamp(total + lost, -most_effort, most_effort);
}

void SoftLaw::apply_to(SystemRow& row) const {
  const bool acts = std::isfinite(compliance);
  row.law = acts ? Staircase::held_at(speed) : Staircase{};
  row.compliance = acts ? compliance : 0;
  row.start_at(0);
}

double stiffness_grade(double stiffness, double damping, double mobility, double step) {
  const double ratio = mobility * step * (step * stiffness + damping);
  return 1 - 1 / (1 + ratio * ratio);
}

// At grade 0 this is Newmark's average acceleration, which loses no energy. At grade 1 it is the implicit
// Euler rule, which settles in a step where the other would ring for ever.
SoftLaw spring_law(const Spring& spring, double length, double rate, double mobility, double step) {
  const double old_part = 1 - stiffness_grade(spring.stiffness, spring.damping, mobility, step);
  const double resistance =
      spring.stiffness * step * (1 - 0.75 * old_part) + spring.damping * (1 - 0.5 * old_part);
  const double force = spring.force(length - 0.25 * old_part * step * rate, 0.5 * old_part * rate);
  return resistance > 0 ? SoftLaw{force / resistance, 1 / (step * resistance)} : SoftLaw{};
}

SoftLaw cross_law(double stiffness, double rate, double mobility, double step) {
  const double lacking = inertia_for(stiffness, step) - 0.5 / mobility;
  return lacking > 0 ? SoftLaw{rate, 1 / lacking} : SoftLaw{};
}

}  // namespace scree
