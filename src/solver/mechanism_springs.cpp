#include <algorithm>

#include "solver/mechanism.hpp"

// The rows of a mechanism's springs. Those across a spring with a rest length only calm its swing.

namespace scree {
namespace {

/// A spring that is not even this stiff for its bare bodies is spared the solve for what they carry along.
constexpr double negligible_grade = 1e-6;

/// A spring with more leverage on the mechanism's mass counts as locked.
constexpr double greatest_leverage = 1000;

JointRow elastic_row(const Spring& spring, const PosePair& poses, const Vec3& along) {
  return spring.rest_length == 0 ? offset_row(spring.anchors, poses, along)
                                 : length_row(spring.anchors, poses);
}

/// That of the swing of a taut line.
double stiffness_across(const Vec3& force, const JointRow& line, double least_length) {
  return -dot(force, line.linear) / std::max(line.value, least_length);
}

}  // namespace

void Mechanism::set_spring_rows() {
  if (plan_.springs.empty()) {
    return;
  }
  for (const SpringTie& tie : plan_.springs) {
    if (is_present(tie.ends)) {
      system_.rows()[tie.first_row].gradient =
          length_row(tie.spring.anchors, pair_of(start_poses_, tie.ends));
      aim_cross_rows(tie.first_row + 1, tie.spring.anchors);
    }
  }
  if (std::ranges::any_of(plan_.springs, &SpringTie::is_jointed)) {
    system_.assemble(mobilities_);
  }
  // No spring may hold its rows before all have been measured.
  spring_loads_.clear();
  for (const SpringTie& tie : plan_.springs) {
    spring_loads_.push_back(is_present(tie.ends) ? load_of(tie) : SpringLoad{});
  }
  const std::vector<Pose> last_poses = poses_after(start_velocities_, -step_);
  for (std::size_t index = 0; index < plan_.springs.size(); ++index) {
    const SpringTie& tie = plan_.springs[index];
    Spring spring = tie.spring;
    for (std::size_t i = 0; i < spring.directions() && is_present(tie.ends); ++i) {
      SystemRow& row = system_.rows()[tie.first_row + i];
      if (relaxing_) {
        const bool holds =
            is_stiff(index, i) || (restraint_ == Restraint::motors_and_springs && spring.stiffness > 0);
        (holds ? SoftLaw{0, 0} : SoftLaw{}).apply_to(row);
        continue;
      }
      const double before = elastic_row(spring, pair_of(last_poses, tie.ends), row.gradient.linear).value;
      spring_law(spring, row.gradient.value, (row.gradient.value - before) / step_,
                 spring_loads_[index].mobilities[i], step_)
          .apply_to(row);
      spring.damping = 0;  // It acts only along the line.
    }
  }
}

// A stiff spring that joints lock is not soft for that: it would strain against them with huge forces.
double Mechanism::jointed_mobility(std::size_t row) {
  const double mobility = system_.mobility_of(row);
  return mobility * mass_ * greatest_leverage * greatest_leverage > 1 ? mobility : 1 / mass_;
}

Mechanism::SpringLoad Mechanism::load_of(const SpringTie& tie) {
  const Spring& spring = tie.spring;
  const JointRow& line = system_.rows()[tie.first_row].gradient;
  SpringLoad load;
  // A very stiff spring would turn an error within the tolerance into a huge force.
  if (std::abs(line.value - spring.rest_length) > tolerance_) {
    load.force = spring.force(line.value, 0) * line.linear;
  }
  for (std::size_t i = 0; i < 3; ++i) {
    const double stiffness =
        i < spring.directions() ? spring.stiffness : stiffness_across(load.force, line, tolerance_);
    const double bare = system_.rows()[tie.first_row + i].own_mobility(mobilities_);
    const bool matters =
        stiffness_grade(stiffness, i == 0 ? spring.damping : 0, bare, step_) > negligible_grade;
    load.mobilities[i] = tie.is_jointed && matters ? jointed_mobility(tie.first_row + i) : bare;
  }
  return load;
}

bool Mechanism::is_stiff(std::size_t spring, std::size_t direction) const {
  return stiffness_grade(plan_.springs[spring].spring.stiffness, 0,
                         spring_loads_[spring].mobilities[direction], step_) > 0.5;
}

void Mechanism::calm_springs() {
  for (std::size_t index = 0; index < plan_.springs.size(); ++index) {
    const SpringTie& tie = plan_.springs[index];
    const SpringLoad& load = spring_loads_[index];
    const double across = stiffness_across(load.force, system_.rows()[tie.first_row].gradient, tolerance_);
    for (std::size_t i = tie.spring.directions(); i < 3 && is_present(tie.ends); ++i) {
      set_cross_law(tie.first_row + i, across, 1 - stiffness_grade(across, 0, load.mobilities[i], step_), {});
    }
  }
}

bool Mechanism::reload_springs() {
  bool lacking = false;
  for (std::size_t index = 0; index < plan_.springs.size(); ++index) {
    const SpringTie& tie = plan_.springs[index];
    Vec3 solved;
    for (const SystemRow& row : system_.rows().subspan(tie.first_row, tie.spring.directions())) {
      solved += (row.impulse / step_) * row.gradient.linear;
    }
    Vec3& force = spring_loads_[index].force;
    force = squared_norm(solved) > squared_norm(force) ? solved : force;
    if (const JointRow& line = system_.rows()[tie.first_row].gradient;
        tie.spring.rest_length > 0 && is_present(tie.ends)) {
      lacking = lacking || lacks_inertia_across(tie.first_row + 1, -dot(force, line.linear), line.value);
    }
  }
  return lacking;
}

void Mechanism::measure_springs(std::span<const Pose> poses) {
  for (const SpringTie& tie : plan_.springs) {
    for (std::size_t i = tie.first_row; i < tie.first_row + tie.spring.directions(); ++i) {
      const JointRow& start = system_.rows()[i].gradient;
      rates_[i] =
          (elastic_row(tie.spring, pair_of(poses, tie.ends), start.linear).value - start.value) / step_;
    }
  }
}

std::vector<Mechanism::SpringGoal> Mechanism::goals_of_stiff_springs() const {
  std::vector<SpringGoal> goals;
  for (std::size_t index = 0; index < plan_.springs.size() && !relaxing_; ++index) {
    const SpringTie& tie = plan_.springs[index];
    for (std::size_t i = 0; i < tie.spring.directions() && is_present(tie.ends); ++i) {
      const SystemRow& row = system_.rows()[tie.first_row + i];
      if (is_stiff(index, i)) {
        const double speed = row.law.risers[0].speed - row.compliance * row.impulse;
        goals.push_back({&tie, tie.first_row + i, row.gradient.linear, row.gradient.value + step_ * speed});
      }
    }
  }
  return goals;
}

JointRow Mechanism::SpringGoal::miss(std::span<const Pose> poses) const {
  JointRow gradient = elastic_row(tie->spring, pair_of(poses, tie->ends), along);
  gradient.value -= length;
  return gradient;
}

}  // namespace scree
