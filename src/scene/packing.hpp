#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "core/ids.hpp"
#include "core/quaternion.hpp"
#include "scene/scene.hpp"

namespace scree {

/// One sphere as an imported file gives it, before any scaling.
struct PackedSphere {
  BodyId id = 0;  ///< The file's, or the row number from 1 where it has none.
  int type = 1;
  bool fixed = false;  ///< Only a checkpoint says so itself.
  double radius = 0;
  std::optional<double> mass;  ///< Where the file gives a mass or a density.
  Pose pose;
  Vec3 velocity;
  Vec3 angular_velocity;
};

/// Collective. Gives this rank its share of an import's spheres; ids are unique over all ranks.
using PackingLoader = std::function<std::vector<PackedSphere>(const ImportSpec&)>;

}  // namespace scree
