#pragma once

#include <cstdint>

#include "dynamics/world.hpp"

namespace scree {

/// Covers every body, wall and stored impulse, and depends on no order. Collective.
std::uint64_t state_hash(const World& world);

}  // namespace scree
