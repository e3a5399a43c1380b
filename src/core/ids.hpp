#pragma once

#include <cstdint>

namespace scree {

/// Starts at 1 and is never reused.
using BodyId = std::uint64_t;

/// The scene entry that a body came from: an index into Scene::groups.
using GroupId = std::uint32_t;

}  // namespace scree
