#pragma once

#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace scree {

/// Reads and validates a scene, and opens no file itself. `file` names the text in errors, and its folder is
/// where relative paths start. Each override is `key=value`, as given to --set. Throws InputError.
Scene parse_scene(const std::string& text, const std::string& file,
                  const std::vector<std::string>& overrides = {}, const MeshSource& meshes = {});

/// One line for each difference that a staged run may make, as in `time.end: 2 -> 5`.
/// Throws InputError, naming the key, for any other difference.
std::vector<std::string> staged_changes(const Scene& stored, const Scene& wanted);

}  // namespace scree
