#pragma once

#include "core/vec3.hpp"

namespace scree {

/// A [[joint]] after a step. Forces are means over that step.
struct JointState {
  double position = 0;  ///< Its coordinate, with whole turns counted. 0 for a joint that has none.
  double speed = 0;
  double effort = 0;    ///< Of its motor.
  double drive = 0;     ///< All that acts along the coordinate: motor, friction and limit.
  double error = 0;     ///< See opening_of().
  Vec3 force;           ///< On the second body, in world axes, with the drive.
  Vec3 torque;          ///< Likewise, about the second body's anchor.
  bool present = true;  ///< Whether both bodies are. If not, the rest means nothing.
};

}  // namespace scree
