#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "dynamics/world.hpp"
#include "io/checkpoint.hpp"
#include "io/run_folder.hpp"
#include "simulation/console.hpp"

// From files to a world. Everything here is collective, and changes no file.

namespace scree {

/// `text` must be the same on every rank. Only rank 0 opens the meshes that it names.
Scene scene_from_text(const std::string& text, const std::string& file,
                      const std::vector<std::string>& overrides, const Communicator& ranks);

/// Only rank 0 opens the file.
Scene scene_from_file(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                      const Communicator& ranks);

Scene stored_scene(const CheckpointHeader& header, const std::vector<std::string>& overrides,
                   const Communicator& ranks);

/// Step 0 of the scene, with its imports.
World new_world(const Scene& scene, const Communicator& ranks);

/// Calls `read` on the folder's checkpoints, newest first, until one is not damaged. Returns false if there
/// is none at all, and throws InputError if all are damaged.
bool read_newest_checkpoint(const RunFolder& folder, const Communicator& ranks, Console& console,
                            const std::function<void(const std::filesystem::path&)>& read);

}  // namespace scree
