#pragma once

#include <map>

#include "scene/field.hpp"
#include "scene/scene.hpp"

namespace scree {

/// What a table that names a shape stands for.
enum class ShapeUse { body, fill, part };

/// Reads shapes, and builds each only once however many entries describe it.
class ShapeReader {
 public:
  /// Notes in the scene every file that it uses.
  ShapeReader(Scene& scene, const MeshSource& meshes) : scene_(scene), meshes_(meshes) {}

  /// The name of the table's shape. Also checks its keys: `other_keys` and those of that shape.
  static std::string_view check_keys(const Field& table, ShapeUse use, Words other_keys);

  struct Built {
    Shape shape;
    MassProperties properties;
    std::shared_ptr<const Solid> solid;  ///< For all bodies that take these properties; none for a surface.
  };

  /// A fill's `scale` is left to the caller, since it differs from body to body.
  const Built& read(const Field& table, std::string_view name, ShapeUse use);

 private:
  Shape build(const Field& table, std::string_view name, double scale);
  Shape read_convex(const Field& table, double scale);
  Shape read_compound(const Field& table);
  TriangleSoup read_file(const Field& file, double scale);

  Scene& scene_;
  const MeshSource& meshes_;
  std::map<std::string, Built> built_;
};

Quaternion read_orientation(const Field& field);

/// The table's `position` and `orientation`.
Pose read_pose(const Field& table);

}  // namespace scree
