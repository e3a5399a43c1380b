#include "dynamics/stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dynamics/mechanisms.hpp"
#include "dynamics/named_bodies.hpp"
#include "dynamics/renewal.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

// A motor may start so many steps' travel from its joint. The exact schemes can let the joint lag by a step.
constexpr double steps_of_slack = 0.1;
constexpr double steps_of_exact_slack = 2;

double within_limits(const JointSpec& joint, double position) {
  return joint.limits ? std::clamp(position, (*joint.limits)[0], (*joint.limits)[1]) : position;
}

/// Where a joint is when its motor takes over.
struct Handover {
  double time = 0;
  double position = 0;
  double slack = 0;
};

Handover at_start(const JointSpec& joint, const WorldState& state) {
  const double position = norm(joint.anchors[1] - joint.anchors[0]);
  Handover start{state.ledger.clock.time(), position, 1e-9 + 1e-6 * position};
  for (const BodyChoice& body : joint.bodies) {
    start.time = std::max(start.time, body ? state.scene.bodies[*body].from : 0);
  }
  return start;
}

Handover on_the_way(const JointState& now, const WorldState& state, const Scene& earlier) {
  const double travel = earlier.time.step * std::abs(now.speed);
  return {state.ledger.clock.time(), now.position,
          1e-6 * (1 + std::abs(now.position)) + now.error +
              (earlier.lcp ? steps_of_exact_slack : steps_of_slack) * travel};
}

double first_value(const Expression& formula, double time) {
  try {
    return formula.at(time);
  } catch (const Error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

void require_first_values(const WorldState& state) {
  const Scene& scene = state.scene;
  const auto is_there = [&](const BodyChoice& body) {
    const Clock& clock = state.ledger.clock;
    return !body ||
           (clock.has_reached(scene.bodies[*body].from) && !clock.has_reached(scene.bodies[*body].until));
  };
  const auto require = [&](const Expression& formula, bool at_ends) {
    for (const double part : at_ends ? std::vector{0.0, 1.0} : std::vector{0.5}) {
      first_value(formula, part * scene.time.step);
    }
  };
  const auto require_of = [&](std::size_t body, const VectorExpression& vector, bool at_ends) {
    for (std::size_t axis = 0; axis < 3 && is_there(body); ++axis) {
      require(vector.components[axis], at_ends);
    }
  };
  for (std::size_t body = 0; body < scene.bodies.size(); ++body) {
    const BodySpec& spec = scene.bodies[body];
    require_of(body, spec.velocity, scene.time.scheme == Scheme::trapezoidal);
    require_of(body, spec.angular_velocity, scene.time.scheme == Scheme::trapezoidal);
    require_of(body, spec.surface_velocity, false);
  }
  for (const LoadSpec& load : scene.loads) {
    require_of(load.body, load.force, scene.lcp != nullptr);
    require_of(load.body, load.torque, scene.lcp != nullptr);
  }
  for (const JointSpec& joint : scene.joints) {
    if (joint.motor && std::ranges::all_of(joint.bodies, is_there)) {
      require(joint.motor->target, joint.motor->drives == MotorSpec::Drives::position);
    }
  }
}

void require_motors_in_place(const WorldState& state, const Scene* earlier) {
  for (std::size_t index = 0; index < state.scene.joints.size(); ++index) {
    const JointSpec& joint = state.scene.joints[index];
    if (!joint.has_dictated_position()) {
      continue;
    }
    Handover handover = at_start(joint, state);
    if (earlier != nullptr) {
      const JointSpec& before = earlier->joints[index];
      if ((before.has_dictated_position() && before.motor->target.text() == joint.motor->target.text()) ||
          has_lost_a_body(joint, state)) {
        continue;
      }
      if (const JointState& now = state.ledger.joints[index]; now.present) {
        handover = on_the_way(now, state, *earlier);
      }
    }
    const double target = first_value(joint.motor->target, handover.time);
    if (std::abs(within_limits(joint, target) - handover.position) > handover.slack) {
      throw InputError(fmt::format(
          "{}: joint.{}.motor.position is {:.9g} at t = {:.9g}, where the joint stands at {:.9g}; start from "
          "there, or give max_effort so that the motor gets there in its own time",
          joint.motor->where, joint.name, target, handover.time, handover.position));
    }
  }
}

void take_joints_over(WorldState& state) {
  for (std::size_t index = 0; index < state.scene.joints.size(); ++index) {
    const JointSpec& joint = state.scene.joints[index];
    if (JointState& now = state.ledger.joints[index]; now.present && joint.has_dictated_position()) {
      now.position = within_limits(joint, joint.motor->target.at(state.ledger.clock.time()));
    }
  }
  // Redundant motors that all held an open loop would contradict each other.
  close_mechanisms(state, Restraint::unlimited_motors);
  renew_tiles(state);
}

bool has_hardened(const Scene& earlier, const Scene& scene) {
  return !std::ranges::equal(earlier.contacts, scene.contacts, [](const auto& before, const auto& now) {
    return now.stiffness <= before.stiffness;
  });
}

}  // namespace scree
