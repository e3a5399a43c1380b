#include "geometry/sphere_contact.hpp"

#include "support/vectors.hpp"

namespace scree {
namespace {

/// A tube, a funnel each way up, a closed cone, a plate with a hole, and a ring.
const std::vector<Funnel> funnels{{1, 1, 2}, {0.4, 1.5, 1}, {1.5, 0.4, 2},
                                  {0, 1, 1}, {0.5, 1.5, 0}, {1, 1, 0}};

std::vector<Shape> all_shapes() {
  std::vector<Shape> shapes(funnels.begin(), funnels.end());
  shapes.emplace_back(Sphere{0.8});
  shapes.emplace_back(Plane{direction({1, -2, 2})});
  return shapes;
}

/// By trying a net of points on its surface, about 0.01 apart.
double distance_to(const Funnel& funnel, const Vec3& point) {
  double least = HUGE_VAL;
  for (int turn = 0; turn < 900; ++turn) {
    const Vec3 outward{std::cos(radians(0.4 * turn)), std::sin(radians(0.4 * turn)), 0};
    for (int row = 0; row <= 200; ++row) {
      const double up = row / 200.0;
      const Vec3 on_surface = std::lerp(funnel.bottom_radius, funnel.top_radius, up) * outward +
                              Vec3{0, 0, (up - 0.5) * funnel.length};
      least = std::min(least, squared_norm(point - on_surface));
    }
  }
  return std::sqrt(least);
}

TEST(Separation, FromAFunnelIsTheDistanceToItsNearestPoint) {
  Random random{1};
  for (const Funnel& funnel : funnels) {
    for (int trial = 0; trial < 30; ++trial) {
      const Vec3 centre = trial < 3 ? Vec3{0, 0, trial - 1.0} : random_vector(random, 2);
      const Separation found = separation(funnel, centre, 0.3);
      const double distance = found.gap + 0.3;
      const double sampled = distance_to(funnel, centre);
      ASSERT_LE(distance, sampled + 1e-12);
      ASSERT_LE(sampled, distance + 0.01);
      ASSERT_LT(distance_to(funnel, centre - distance * found.normal), 0.01);
    }
  }
}

TEST(Separation, FromASphereOrAPlaneIsNegativeInside) {
  EXPECT_DOUBLE_EQ(separation(Sphere{2}, {3, 0, 4}, 1).gap, 2);
  EXPECT_DOUBLE_EQ(separation(Sphere{2}, {0, 0.5, 0}, 1).gap, -2.5);
  EXPECT_DOUBLE_EQ(separation(Plane{{0.6, 0, 0.8}}, {5, 9, 5}, 1).gap, 6);
  EXPECT_DOUBLE_EQ(separation(Plane{{0.6, 0, 0.8}}, {-5, 9, 0}, 1).gap, -4);
}

TEST(Separation, HasTheGapsGradientAsItsNormal) {
  Random random{2};
  for (const Shape& shape : all_shapes()) {
    for (int trial = 0; trial < 200; ++trial) {
      const Vec3 centre = random_vector(random, 2);
      const Vec3 nudge = 1e-7 * random_direction(random);
      const Separation found = separation(shape, centre, 0.3);
      ASSERT_NEAR(separation(shape, centre + nudge, 0.3).gap - found.gap, dot(found.normal, nudge), 1e-11);
      ASSERT_EQ(gap_between(shape, centre, 0.3), found.gap);
    }
  }
}

TEST(Separation, HasAUnitNormalOnAxesAndSurfaces) {
  for (const Shape& shape : all_shapes()) {
    for (const Vec3& centre : {Vec3{}, Vec3{1, 0, 0}, Vec3{0, 0, -0.5}, Vec3{0, 1, 1}}) {
      EXPECT_NEAR(norm(separation(shape, centre, 0.3).normal), 1, 1e-15);
    }
  }
}

constexpr int samples = 4000;

/// The least gap along the first `fraction` of the path.
double least_gap_by_sampling(const Shape& shape, const Vec3& start, const Vec3& path, double radius,
                             double fraction = 1) {
  double least = HUGE_VAL;
  for (int sample = 0; sample <= samples; ++sample) {
    least = std::min(least, separation(shape, start + (fraction * sample / samples) * path, radius).gap);
  }
  return least;
}

TEST(Encounter, StopsAHitAndLetsAMissPass) {
  Random random{3};
  for (const Shape& shape : all_shapes()) {
    int hits = 0;
    int misses = 0;
    for (int trial = 0; trial < 400; ++trial) {
      SCOPED_TRACE(testing::Message() << "shape " << shape.index() << ", trial " << trial);
      const double radius = random.uniform(0.05, 0.3);
      const Vec3 start = random_vector(random, 2);
      const Vec3 path = random_vector(random, 2) - start;
      if (separation(shape, start, radius).gap < 0) {
        continue;
      }
      const Encounter found = encounter(shape, start, path, radius, 0.001 * radius);
      const Separation& plane = found.from_start;
      const double gap_at_end = plane.gap + dot(plane.normal, path);
      const double least_gap = least_gap_by_sampling(shape, start, path, radius);
      if (least_gap > 0) {
        ++misses;
        ASSERT_GT(std::min(plane.gap, gap_at_end), -1e-6 * radius);
        ASSERT_NEAR(found.least_gap, least_gap, 0.05 * radius + 0.2 * least_gap);
      } else if (least_gap < -0.01 * radius) {
        ++hits;
        ASSERT_LT(found.least_gap, 0);
        ASSERT_LT(gap_at_end, 0);
        // Where the plane stops the sphere, it touches the shape and has not passed through any of it.
        const double fraction = plane.gap / (plane.gap - gap_at_end);
        ASSERT_NEAR(least_gap_by_sampling(shape, start, path, radius, fraction), 0, 0.004 * radius);
      }
    }
    EXPECT_GT(hits, 10);
    EXPECT_GT(misses, 10);
  }
}

TEST(Encounter, OfASphereAtRestIsItsSeparation) {
  for (const Shape& shape : all_shapes()) {
    const Separation expected = separation(shape, {0.3, 2, 1}, 0.2);
    const Encounter found = encounter(shape, {0.3, 2, 1}, {}, 0.2, 0.001);
    EXPECT_EQ(found.from_start.normal, expected.normal);
    EXPECT_EQ(found.from_start.gap, expected.gap);
    EXPECT_EQ(found.least_gap, expected.gap);
  }
}

}  // namespace
}  // namespace scree
