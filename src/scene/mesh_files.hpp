#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "geometry/triangle_soup.hpp"

namespace scree {

/// The triangles of the files that a scene names, by the name as written.
using MeshFiles = std::map<std::string, std::shared_ptr<const TriangleSoup>>;

/// Gives the triangles of a file that is not at hand. Throws InputError.
using MeshLoader = std::function<TriangleSoup(const std::filesystem::path&)>;

/// Where a scene's meshes come from: those at hand first.
struct MeshSource {
  MeshFiles at_hand;
  MeshLoader load;
};

}  // namespace scree
