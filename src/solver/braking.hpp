#pragma once

#include "solver/row_system.hpp"

// How much a servo has to brake, under any scheme.

namespace scree {

/// A mechanism as it stands at the start of a step.
struct Linkage {
  struct Part {
    Pose pose;
    Mobility mobility;  ///< Zero if no force moves it.
    double radius = 0;
  };
  struct JointTie {
    const JointSpec* spec = nullptr;
    Joint joint;
    RowEnds ends{};
    JointState state;
  };
  struct SpringTie {
    Spring spring;
    RowEnds ends{};
  };

  std::vector<Part> parts;
  std::vector<JointTie> joints;
  std::vector<SpringTie> springs;
};

inline bool is_servo(const JointSpec& joint) {
  return joint.motor && joint.motor->drives == MotorSpec::Drives::position && joint.motor->max_effort;
}

/// For each joint that lags behind its servo's goal, one over the inertia that moves with it; infinite where
/// the lag is 0. Other motors, friction, limits and springs take parts along, as far as they are strong
/// enough.
std::vector<double> braking_mobilities(const Linkage& linkage, std::span<const double> lags, double step);

}  // namespace scree
