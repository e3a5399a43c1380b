#pragma once

#include <array>
#include <string_view>

#include "scene/scene.hpp"

namespace scree {

/// A key that both a material and a [[pair]] take.
struct CoefficientKey {
  std::string_view name;
  double ContactProperties::*value;
};

inline constexpr std::array<CoefficientKey, 10> contact_keys{{
    {"friction", &ContactProperties::friction},
    {"static_friction", &ContactProperties::static_friction},
    {"restitution", &ContactProperties::restitution},
    {"rolling_friction", &ContactProperties::rolling_friction},
    {"spinning_friction", &ContactProperties::spinning_friction},
    {"cohesion", &ContactProperties::cohesion},
    {"stiffness", &ContactProperties::stiffness},
    {"damping", &ContactProperties::damping},
    {"tangential_stiffness", &ContactProperties::tangential_stiffness},
    {"tangential_damping", &ContactProperties::tangential_damping},
}};

}  // namespace scree
