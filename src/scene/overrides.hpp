#pragma once

#include <string>
#include <vector>

#include "scene/document.hpp"

namespace scree {

/// Applies each `key=value` of --set in turn. Whether a key is known is left to those who read it.
void apply_overrides(Node& document, const std::vector<std::string>& overrides);

/// Whether --set made the node.
bool from_override(const Node& node);

}  // namespace scree
