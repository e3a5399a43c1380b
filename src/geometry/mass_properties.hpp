#pragma once

#include "geometry/shape.hpp"

namespace scree {

/// How a uniform solid's mass is spread, in the shape's own coordinates.
struct MassProperties {
  double volume = 0;
  Vec3 centre;
  Vec3 moments;     ///< Principal moments of inertia for a mass of 1.
  Quaternion axes;  ///< From principal axes to the shape's. No rotation where the shape's are principal.
};

/// A plane, a funnel and an open mesh have no volume and no moments; an open mesh's centre is that of its
/// area. Integrating a compound's overlap takes milliseconds, so call this once for a shape and scale the
/// result.
MassProperties mass_properties(const Shape& shape);

inline MassProperties scaled(const MassProperties& unit, double scale) {
  return {scale * scale * scale * unit.volume, scale * unit.centre, (scale * scale) * unit.moments,
          unit.axes};
}

}  // namespace scree
