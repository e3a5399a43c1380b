#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/vec3.hpp"

namespace scree {

using VertexTriple = std::array<std::uint32_t, 3>;

/// Triangles as a file gives them: perhaps unwelded, and wound either way.
struct TriangleSoup {
  std::vector<Vec3> vertices;
  std::vector<VertexTriple> triangles;
};

}  // namespace scree
