#pragma once

#include <vector>

#include "core/random.hpp"
#include "geometry/contact.hpp"
#include "geometry/triangle_soup.hpp"

namespace scree::samples {

inline constexpr Vec3 up{0, 0, 1};

Vec3 random_direction(Random& random);
Quaternion random_rotation(Random& random);

Convex stone(Random& random, int vertex_count);

/// Three crossed capsules.
Compound jack();

/// Unwelded, with every third triangle wound the other way.
TriangleSoup box_soup(const Vec3& size, const Pose& pose = {});

/// The square from -4 to 4 in the plane z = 0. It has a six-triangle vertex at (-2, 0), T-junctions along x =
/// 0, slivers along x = 1, and mixed winding.
TriangleSoup untidy_floor();

void add_quad(TriangleSoup& soup, const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d);

std::vector<ContactPoint> contacts(const PlacedShape& first, const PlacedShape& second, double margin,
                                   const Vec3& travel = {});

std::vector<std::uint32_t> features_of(const std::vector<ContactPoint>& points);

/// The least gap that the contacts are left with after the second shape's travel.
double least_gap(const std::vector<ContactPoint>& points, const Vec3& travel = {});

}  // namespace scree::samples
