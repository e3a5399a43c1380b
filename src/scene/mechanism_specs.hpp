#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "scene/expression.hpp"

// Joints, springs and loads as the scene gives them. Points and axes are in world coordinates at time 0.

namespace scree {

/// An index into Scene::bodies, or none for the world.
using BodyChoice = std::optional<std::size_t>;

enum class JointType { spherical, revolute, prismatic, cylindrical, universal, fixed, distance };

struct MotorSpec {
  enum class Drives { speed, position };

  Drives drives = Drives::speed;
  Expression target;
  std::optional<double> max_effort;
  std::string where;
};

struct JointSpec {
  std::string name;
  std::string where;  ///< File and line, to start an error with.
  JointType type = JointType::spherical;
  std::array<BodyChoice, 2> bodies;
  std::array<Vec3, 2> anchors;  ///< On each body. They differ only for a distance joint.
  Vec3 axis{0, 0, 1};           ///< Of unit length.
  Vec3 second_axis{1, 0, 0};    ///< Of a universal joint, on the second body.
  bool collide = false;
  std::optional<std::array<double, 2>> limits;
  double friction = 0;  ///< The largest torque or force that it resists.
  std::optional<MotorSpec> motor;

  [[nodiscard]] bool has_axis() const {
    return type != JointType::spherical && type != JointType::fixed && type != JointType::distance;
  }

  [[nodiscard]] bool has_unlimited_motor() const { return motor && !motor->max_effort; }
  [[nodiscard]] bool has_dictated_position() const {
    return has_unlimited_motor() && motor->drives == MotorSpec::Drives::position;
  }
};

struct SpringSpec {
  std::string name;
  std::array<BodyChoice, 2> bodies;
  std::array<Vec3, 2> anchors;
  double rest_length = 0;
  double stiffness = 0;
  double damping = 0;
};

/// Acts at the body's centre of mass, in world axes.
struct LoadSpec {
  std::string name;
  std::size_t body = 0;  ///< An index into Scene::bodies.
  VectorExpression force;
  VectorExpression torque;
};

}  // namespace scree
