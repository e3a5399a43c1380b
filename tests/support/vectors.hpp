#pragma once

#include <gtest/gtest.h>

#include <numbers>
#include <ostream>

#include "core/random.hpp"
#include "core/vec3.hpp"

namespace scree {

inline void PrintTo(const Vec3& v, std::ostream* out) {
  *out << '(' << v.x << ", " << v.y << ", " << v.z << ')';
}

inline testing::AssertionResult is_near(const Vec3& found, const Vec3& expected, double tolerance) {
  if (norm(found - expected) <= tolerance) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << testing::PrintToString(found) << " is " << norm(found - expected)
                                     << " from " << testing::PrintToString(expected) << ", over "
                                     << tolerance;
}

inline double radians(double degrees) { return degrees * std::numbers::pi / 180; }

inline Vec3 random_point(Random& random, const Vec3& low, const Vec3& high) {
  return {random.uniform(low.x, high.x), random.uniform(low.y, high.y), random.uniform(low.z, high.z)};
}

/// Each component lies within `size` of zero.
inline Vec3 random_vector(Random& random, double size) {
  return random_point(random, all_axes(-size), all_axes(size));
}

inline Vec3 random_direction(Random& random) {
  return direction({random.normal(), random.normal(), random.normal()});
}

}  // namespace scree
