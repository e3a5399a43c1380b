#pragma once

#include "scene/field.hpp"
#include "scene/scene.hpp"

// These need the scene's bodies.

namespace scree {

/// In the order of JointType.
inline const Words joint_type_words{"spherical", "revolute", "prismatic", "cylindrical",
                                    "universal", "fixed",    "distance"};

JointSpec read_joint(const Field& entry, const Scene& scene);
SpringSpec read_spring(const Field& entry, const Scene& scene);
LoadSpec read_load(const Field& entry, const Scene& scene);

}  // namespace scree
