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

/// Reads `ignores` from the entries of all bodies, and lists Scene::ignored_pairs. Needs the joints too.
void read_ignored_pairs(const std::vector<Field>& bodies, Scene& scene);

}  // namespace scree
