#pragma once

#include "core/vec3.hpp"

namespace scree {

/// What the full law adds to a contact's impulse and slip, and a probe must tell apart from the rest.
struct HiddenParts {
  double pull = 0;  ///< The impulse of cohesion.
  Vec3 bending;     ///< Across the normal, the velocity that only bends the bristle.
};

}  // namespace scree
