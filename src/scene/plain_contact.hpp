#pragma once

#include <optional>
#include <string>

#include "scene/scene.hpp"

namespace scree {

/// The key of something in the scene that makes a step more than free bodies with rigid contacts and one
/// coefficient of friction each.
std::optional<std::string> beyond_plain_contact(const Scene& scene);

}  // namespace scree
