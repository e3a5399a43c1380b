#pragma once

#include <cstdint>
#include <filesystem>

#include "dynamics/world.hpp"
#include "io/frame_surfaces.hpp"

namespace scree {

struct ContactNetwork;

/// What the index needs to know of a frame.
struct FrameEntry {
  std::uint64_t step = 0;
  double time = 0;
  std::uint64_t bodies = 0;
  SurfaceSize shapes;
  SurfaceSize walls;
  std::uint64_t contacts = 0;
};

/// Collective. `network` is this rank's part, and is written if the scene asks for it.
FrameEntry write_frame(const std::filesystem::path& file, const World& world, const ContactNetwork& network);

/// On one rank. Throws Hdf5Error.
FrameEntry read_frame_entry(const std::filesystem::path& file);

}  // namespace scree
