#include <algorithm>

#include "solver/mechanism.hpp"

// The inertia that light links get under heavy loads.

namespace scree {
namespace {

/// A part that has this much of the inertia that its load asks for is still stable.
constexpr double enough_inertia = 2.0 / 3;

/// The part of its lag that a flywheel still has after a step.
constexpr double flywheel_slip = 0.5;

/// The work that flywheels may do in a step, as a part of the mechanism's energy.
constexpr double greatest_gift = 0.05;

/// A bound, about each of a body's axes, on how fast the torque of a load changes as the body turns.
Vec3 turning_stiffness(const Mobility& body, const Vec3& arm, const Vec3& force, const Vec3& torque) {
  Vec3 stiffness;
  for (int k = 0; k < 3; ++k) {
    const Vec3& axis = body.axes[k];
    stiffness[k] = std::sqrt(squared_norm(cross(axis, force)) * squared_norm(cross(axis, arm))) +
                   norm(cross(axis, torque));
  }
  return stiffness;
}

}  // namespace

// An anchor may lie anywhere on a hinge's axis, and anywhere at all if nothing turns. From afar, a force and
// a torque that cancel would each ask for inertia. So they are taken as near as can be to the lighter body.
Vec3 Mechanism::load_point(const JointTie& tie, const Vec3& anchor) const {
  const auto [first, second] = tie.ends;
  const Vec3& centre =
      start_poses_[mobilities_[first].linear > mobilities_[second].linear ? first : second].position;
  const JointType type = tie.joint.type;
  if (type == JointType::revolute || type == JointType::cylindrical) {
    const Vec3 axis = rotate(start_poses_[second].orientation, tie.joint.axes[1]);
    return anchor + dot(centre - anchor, axis) * axis;
  }
  return tie.joint.has_hinge() ? anchor : centre;
}

std::vector<Vec3> Mechanism::inertias_needed(std::span<const JointState> reactions) const {
  std::vector<Vec3> needed(parts_.size());
  const auto add = [&](std::uint32_t part, const Vec3& point, const Vec3& force, const Vec3& torque) {
    const Vec3 stiffness =
        turning_stiffness(mobilities_[part], point - start_poses_[part].position, force, torque);
    needed[part] += inertia_for(1, step_) * stiffness;
  };
  for (std::size_t joint = 0; joint < reactions.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    for (std::size_t end = 0; end < 2 && is_present(tie.ends); ++end) {
      const std::size_t holder = tie.joint.type == JointType::distance ? end : 1;
      const Vec3 anchor = to_world(start_poses_[tie.ends[holder]], tie.joint.anchors[holder]);
      const Vec3 point = load_point(tie, anchor);
      const JointState& load = reactions[joint];
      add(tie.ends[end], point, load.force, load.torque + cross(anchor - point, load.force));
    }
  }
  for (std::size_t spring = 0; spring < plan_.springs.size(); ++spring) {
    const SpringTie& tie = plan_.springs[spring];
    for (std::size_t end = 0; end < 2 && is_present(tie.ends); ++end) {
      add(tie.ends[end], to_world(start_poses_[tie.ends[end]], tie.spring.anchors[end]),
          spring_loads_[spring].force, {});
    }
  }
  return needed;
}

void Mechanism::add_inertia(std::span<const JointState> reactions, std::span<const Vec3> needed) {
  for (std::size_t part = 0; part < plan_.moving; ++part) {
    Vec3& angular = mobilities_[part].angular;
    angular = min(angular, {1 / needed[part].x, 1 / needed[part].y, 1 / needed[part].z});
  }
  for (std::size_t joint = 0; joint < reactions.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    if (tie.joint.type == JointType::distance && is_present(tie.ends)) {
      const JointRow line = length_row(tie.joint.anchors, pair_of(start_poses_, tie.ends));
      const double tension = -dot(reactions[joint].force, line.linear);
      aim_cross_rows(tie.cross_row(), tie.joint.anchors);
      for (std::size_t row = tie.cross_row(); row < tie.end_row(); ++row) {
        set_cross_law(row, tension / std::max(line.value, tolerance_), 1, joint_flutters_[joint]);
      }
    }
  }
  calm_springs();
  system_.assemble(mobilities_);
}

bool Mechanism::lacks_inertia_across(std::size_t cross_row, double tension, double length) const {
  const SystemRow& across = system_.rows()[cross_row];
  const double inertia = 0.5 / (mobilities_[across.ends[0]].linear + mobilities_[across.ends[1]].linear) +
                         (across.held ? 1 / across.compliance : 0);
  return enough_inertia * inertia_for(tension, step_) > inertia * length;
}

/// Adds inertia if the loads have outgrown those of the last step, and says whether it did.
bool Mechanism::stiffen() {
  std::vector<JointState> reactions;
  bool lacking = reload_springs();
  for (const JointTie& tie : plan_.joints) {
    reactions.push_back(loaded_state(reactions.size()));
    if (tie.joint.type == JointType::distance && is_present(tie.ends)) {
      const JointRow line = length_row(tie.joint.anchors, pair_of(start_poses_, tie.ends));
      const double tension = -dot(reactions.back().force, line.linear);
      lacking = lacking || lacks_inertia_across(tie.cross_row(), tension, line.value);
    }
  }
  const std::vector<Vec3> needed = inertias_needed(reactions);
  for (std::size_t part = 0; part < plan_.moving; ++part) {
    for (int k = 0; k < 3; ++k) {
      lacking = lacking || enough_inertia * needed[part][k] * mobilities_[part].angular[k] > 1;
    }
  }
  if (lacking) {
    add_inertia(reactions, needed);
  }
  return lacking;
}

std::vector<Vec3> Mechanism::next_flutters() const {
  std::vector<Vec3> flutters;
  const auto add = [&](const Vec3& flutter, const Vec3& change) {
    flutters.push_back(relaxing_ ? flutter : flywheel_slip * (flutter + change));
  };
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    add(parts_[i].flutter, velocities_[i].angular - start_velocities_[i].angular);
  }
  for (std::size_t joint = 0; joint < plan_.joints.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    const auto [first, second] = tie.ends;
    Vec3 change;
    for (std::size_t i = tie.cross_row(); i < tie.end_row(); ++i) {
      const JointRow& across = system_.rows()[i].gradient;
      change += (across.rate(velocities_[first], velocities_[second]) -
                 across.rate(start_velocities_[first], start_velocities_[second])) *
                across.linear;
    }
    add(joint_flutters_[joint], change);
  }
  return flutters;
}

// A flywheel comes into being already spinning. Where loads soar, as at a toggle, its energy would be a gift.
bool Mechanism::flywheels_drive() const {
  double twice_work = 0;
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    const Vec3& before = start_velocities_[i].angular;
    const Vec3& after = velocities_[i].angular;
    for (int k = 0; k < 3 && parts_[i].present; ++k) {
      const Vec3& axis = mobilities_[i].axes[k];
      const double flywheel = 1 / mobilities_[i].angular[k] - inertias_[i][k];
      twice_work += flywheel * dot(axis, before - parts_[i].flutter - after) * dot(axis, before + after);
    }
  }
  // Work that a motor takes up does no harm.
  const double before = twice_energy(start_velocities_);
  return !is_slight(std::min(twice_work, twice_energy(velocities_) - before), greatest_gift, before);
}

void Mechanism::brake_flywheels(double part) {
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    parts_[i].flutter += part * (start_velocities_[i].angular - parts_[i].flutter);
  }
}

}  // namespace scree
