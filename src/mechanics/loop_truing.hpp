#pragma once

#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace scree {

/// A loop with redundant rows, such as a shaft in two bearings, binds unless its joints agree to more digits
/// than anyone writes. This moves their anchors and axes until it runs free, if a slight change does that.
/// Returns warnings of what it has moved, and of what still binds.
std::vector<std::string> true_up_loops(Scene& scene);

}  // namespace scree
