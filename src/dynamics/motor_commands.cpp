#include "dynamics/motor_commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/runs.hpp"
#include "dynamics/named_bodies.hpp"
#include "scene/spelling.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

enum Key { speed, position, max_effort, keys };

/// A command as it goes between ranks.
struct Order {
  std::size_t joint = 0;
  std::array<std::optional<double>, keys> values;
};

[[noreturn]] void refuse(const JointSpec& joint, std::string_view cause) {
  throw InputError(fmt::format("{}: the command for joint \"{}\" {}", joint.where, joint.name, cause));
}

Order checked(const MotorCommand& command, const Scene& scene) {
  const std::size_t place = joint_named(scene, command.joint);
  const JointSpec& joint = scene.joints[place];
  if (!joint.motor) {
    refuse(joint, "needs a motor; give it one in the scene");
  }
  if (joint.has_dictated_position()) {
    refuse(joint,
           "would leave its position motor to jump back; give that a max_effort, or make it a speed motor");
  }
  if (!std::isfinite(command.speed.value_or(0)) || !std::isfinite(command.position.value_or(0))) {
    refuse(joint, "is not finite");
  }
  if (!(command.max_effort.value_or(0) >= 0)) {
    refuse(joint, "needs a max_effort of 0 or more");
  }
  return {place, {command.speed, command.position, command.max_effort}};
}

/// Collective.
void require_bodies(std::size_t place, const WorldState& state) {
  const JointSpec& joint = state.scene.joints[place];
  const auto is_waiting = [&](const BodyChoice& body) {
    return body && state.ledger.named_bodies[*body].presence == Presence::waiting;
  };
  // A controller that has just read the joint cannot know that a body has gone since.
  if (!state.ledger.joints[place].present &&
      (std::ranges::any_of(joint.bodies, is_waiting) || has_lost_a_body(joint, state))) {
    refuse(joint, "finds one of its bodies gone or yet to come");
  }
}

Order merged(std::span<const Order> orders, const JointSpec& joint) {
  Order all{orders.front().joint};
  for (const Order& order : orders) {
    for (int key = 0; key < keys; ++key) {
      if (const std::optional<double>& value = order.values[key]) {
        if (all.values[key].value_or(*value) != *value) {
          refuse(joint, "differs from another for the same step; give one");
        }
        all.values[key] = *value + 0.0;  // Turns -0 into 0, which another rank may have given.
      }
    }
  }
  return all;
}

MotorSpec obeying(MotorSpec motor, const Order& order, const Ledger& ledger) {
  const auto& [pace, goal, effort] = order.values;
  if (effort) {
    motor.max_effort = std::isinf(*effort) ? std::nullopt : effort;
  }
  if (goal) {
    // A servo means to stop at a goal that has no speed. Without a limit, the joint just passes it on time.
    const double step = ledger.clock.step_length;
    const double steady = motor.max_effort ? 0 : (*goal - ledger.joints[order.joint].position) / step;
    motor.drives = MotorSpec::Drives::position;
    motor.target = Expression::line(ledger.clock.time() + step, *goal, pace.value_or(steady));
  } else if (pace) {
    motor.drives = MotorSpec::Drives::speed;
    motor.target = Expression(*pace);
  }
  return motor;
}

}  // namespace

std::size_t joint_named(const Scene& scene, const std::string& name) {
  const auto found = std::ranges::find(scene.joints, name, &JointSpec::name);
  if (found == scene.joints.end()) {
    Words names;
    for (const JointSpec& joint : scene.joints) {
      names.push_back(joint.name);
    }
    throw InputError(
        fmt::format("{}: no [[joint]] is named \"{}\"; {}", scene.file, name, suggest(name, names)));
  }
  return found - scene.joints.begin();
}

CommandedMotors::CommandedMotors(WorldState& state, const std::vector<MotorCommand>& commands)
    : scene_(state.scene) {
  const Communicator& ranks = state.ranks;
  if (!ranks.any(!commands.empty())) {
    return;
  }
  std::vector<Order> orders;
  ranks.together([&] {
    for (const MotorCommand& command : commands) {
      orders.push_back(checked(command, scene_));
    }
  });
  orders = ranks.gather_all(orders);
  std::ranges::sort(orders, {}, &Order::joint);
  for_each_run(std::span<const Order>(orders), &Order::joint, [&](std::span<const Order> run) {
    const JointSpec& joint = scene_.joints[run.front().joint];
    require_bodies(run.front().joint, state);
    others_.emplace_back(run.front().joint,
                         obeying(joint.motor.value_or(MotorSpec{}), merged(run, joint), state.ledger));
  });
  swap_motors();
}

CommandedMotors::~CommandedMotors() { swap_motors(); }

void CommandedMotors::swap_motors() {
  for (auto& [joint, motor] : others_) {
    scene_.joints[joint].motor.swap(motor);
  }
}

}  // namespace scree
