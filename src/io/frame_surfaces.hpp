#pragma once

#include "dynamics/world.hpp"
#include "io/shared_file.hpp"

// The triangles that a frame holds for drawing, in world coordinates.

namespace scree {

struct SurfaceSize {
  std::uint64_t vertices = 0;
  std::uint64_t triangles = 0;
};

/// Writes the group `shapes`, if the scene has shaped bodies. Collective.
SurfaceSize write_body_surfaces(SharedFile& file, const World& world);

/// Writes the group `wall_surfaces`. A plane is drawn as far as the bodies spread. Collective.
SurfaceSize write_wall_surfaces(SharedFile& file, const World& world);

}  // namespace scree
