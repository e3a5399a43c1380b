#pragma once

#include "geometry/mass_properties.hpp"

namespace scree {

/// The form of moving bodies that are more than a uniform sphere. Lengths are those that the scene gave; a
/// body of another size is enlarged by its own radius over `radius`.
struct Solid {
  Shape shape;
  MassProperties properties;  ///< With the scene's own moments, where it gives any.
  double radius = 0;          ///< Bounding, about the centre of mass.
  double inner_radius = 0;
  double rolling_radius = 0;
};

inline Solid make_solid(const Shape& shape, const MassProperties& properties) {
  return {shape, properties, bounding_radius(shape, properties.centre), inner_radius(shape),
          rolling_radius(shape)};
}

}  // namespace scree
