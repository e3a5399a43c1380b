#include "dynamics/motor_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "scene/spelling.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

/// A command as it goes between ranks.
struct Order {
  std::size_t joint = 0;
  std::optional<double> speed;
  std::optional<double> position;
  std::optional<double> max_effort;

  friend bool operator==(const Order&, const Order&) = default;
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
  if (command.speed && command.position) {
    refuse(joint, "has both a speed and a position; give one");
  }
  if (!std::isfinite(command.speed.value_or(command.position.value_or(0)))) {
    refuse(joint, "is not finite");
  }
  if (const double effort = command.max_effort.value_or(0); !(effort >= 0 && std::isfinite(effort))) {
    refuse(joint, "needs a max_effort that is finite, and 0 or more");
  }
  // Adding zero turns -0 into 0, which another rank may have given.
  const auto plain = [](const std::optional<double>& value) {
    return value ? std::optional(*value + 0.0) : value;
  };
  return {place, plain(command.speed), plain(command.position), plain(command.max_effort)};
}

MotorSpec obeying(MotorSpec motor, const Order& order) {
  if (order.speed || order.position) {
    motor.drives = order.speed ? MotorSpec::Drives::speed : MotorSpec::Drives::position;
    motor.target = Expression(order.speed.value_or(order.position.value_or(0)));
  }
  motor.max_effort = order.max_effort ? order.max_effort : motor.max_effort;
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

CommandedMotors::CommandedMotors(Scene& scene, const std::vector<MotorCommand>& commands,
                                 const Communicator& ranks)
    : scene_(scene) {
  if (!ranks.any(!commands.empty())) {
    return;
  }
  std::vector<Order> orders;
  ranks.together([&] {
    for (const MotorCommand& command : commands) {
      orders.push_back(checked(command, scene));
    }
  });
  orders = ranks.gather_all(orders);
  std::ranges::sort(orders, {}, &Order::joint);
  orders.erase(std::ranges::unique(orders).begin(), orders.end());
  if (const auto twice = std::ranges::adjacent_find(orders, {}, &Order::joint); twice != orders.end()) {
    refuse(scene.joints[twice->joint], "differs from another for the same step; give one");
  }
  for (const Order& order : orders) {
    if (std::optional<MotorSpec>& motor = scene.joints[order.joint].motor) {
      replaced_.emplace_back(order.joint, std::exchange(*motor, obeying(*motor, order)));
    }
  }
}

CommandedMotors::~CommandedMotors() {
  for (auto& [joint, motor] : replaced_) {
    scene_.joints[joint].motor = std::move(motor);
  }
}

}  // namespace scree
