#pragma once

#include <filesystem>

#include "geometry/triangle_soup.hpp"

namespace scree {

/// Reads an STL (text or binary) or OBJ file, as its extension says. Polygons are split into triangles.
/// Throws InputError, naming the file and the line or triangle, if it is missing, cut short, empty or not
/// finite.
TriangleSoup read_mesh_file(const std::filesystem::path& path);

}  // namespace scree
