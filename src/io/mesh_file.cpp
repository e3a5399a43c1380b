#include "io/mesh_file.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "io/mesh_formats.hpp"
#include "scree/error.hpp"

namespace scree {

TriangleSoup read_mesh_file(const std::filesystem::path& path) {
  const std::string name = path.string();
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".stl" && extension != ".obj") {
    throw InputError(fmt::format("{}: a mesh must be an .stl or .obj file", name));
  }
  std::error_code ignored;
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path, ignored)) {
    throw InputError(fmt::format("{}: cannot open this mesh file", name));
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  TriangleSoup soup = extension == ".stl" ? parse_stl(bytes.view(), name) : parse_obj(bytes.view(), name);
  if (soup.triangles.empty()) {
    throw InputError(
        fmt::format("{}: the mesh is empty: no triangle in its {} bytes", name, bytes.view().size()));
  }
  return soup;
}

}  // namespace scree
