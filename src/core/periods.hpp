#pragma once

#include "core/vec3.hpp"

namespace scree {

/// The multiple of each period that is nearest to the offset; 0 along an axis whose period is 0.
inline Vec3 whole_periods_in(const Vec3& offset, const Vec3& period) {
  const auto along = [](double length, double each) {
    return each > 0 ? each * std::round(length / each) : 0;
  };
  return {along(offset.x, period.x), along(offset.y, period.y), along(offset.z, period.z)};
}

}  // namespace scree
