#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace scree {

using TiedNodes = std::array<std::size_t, 2>;

/// Sets of ties, any two of which lie on a common loop, by their rising indices. Ties on no loop are left
/// out.
std::vector<std::vector<std::size_t>> loops_among(std::span<const TiedNodes> ties);

}  // namespace scree
