#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dynamics/world_state.hpp"

namespace scree {

/// From outside the scene, for one step. What it leaves out stays as the scene has it.
struct MotorCommand {
  std::string joint;
  std::optional<double> speed;
  std::optional<double> position;
  std::optional<double> max_effort;
};

/// A joint's place in Scene::joints. Throws InputError if none has that name.
std::size_t joint_named(const Scene& scene, const std::string& name);

/// Puts commanded motors in the place of a scene's own, for as long as it lives.
class CommandedMotors {
 public:
  /// Takes the commands of all ranks. Collective. Throws InputError, having changed nothing.
  CommandedMotors(WorldState& state, const std::vector<MotorCommand>& commands);
  ~CommandedMotors();
  CommandedMotors(const CommandedMotors&) = delete;
  CommandedMotors& operator=(const CommandedMotors&) = delete;

 private:
  void swap_motors();

  Scene& scene_;
  std::vector<std::pair<std::size_t, std::optional<MotorSpec>>> others_;  ///< Those that the scene now lacks.
};

}  // namespace scree
