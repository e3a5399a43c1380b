#include "geometry/mass_properties.hpp"

#include <gmock/gmock.h>

#include "geometry/hull.hpp"
#include "geometry/proximity.hpp"
#include "geometry/sample_shapes.hpp"
#include "geometry/triangle_mesh.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

using namespace samples;
using std::numbers::pi;

const Pose askew{{30, -20, 10}, rotation_by({0.3, -0.8, 0.5})};

double moment_about(const MassProperties& properties, const Vec3& axis) {
  const Vec3 u = rotate(conjugate(properties.axes), axis);
  return dot(properties.moments, {u.x * u.x, u.y * u.y, u.z * u.z});
}

void expect_same_solid(const Shape& shape, const Shape& simple, const Pose& pose, double error) {
  const MassProperties actual = mass_properties(shape);
  const MassProperties expected = mass_properties(simple);
  EXPECT_NEAR(actual.volume / expected.volume, 1, error);
  EXPECT_LT(norm(actual.centre - pose.position), error);
  for (int index = 0; index < 3; ++index) {
    Vec3 axis;
    axis[index] = 1;
    EXPECT_NEAR(moment_about(actual, rotate(pose.orientation, axis)) / expected.moments[index], 1, error);
  }
}

TEST(MassProperties, MatchClosedForms) {
  const MassProperties box = scaled(mass_properties(Box{{1, 2, 3}}), 2);
  EXPECT_DOUBLE_EQ(box.volume, 48);
  EXPECT_LT(norm(box.moments - Vec3{52, 40, 20} / 12), 1e-14);
  const MassProperties cylinder = mass_properties(Cylinder{2, 6});
  EXPECT_DOUBLE_EQ(cylinder.volume, 24 * pi);
  EXPECT_LT(norm(cylinder.moments - Vec3{4, 4, 2}), 1e-14);
  const MassProperties capsule = mass_properties(Capsule{1, 2});
  EXPECT_DOUBLE_EQ(capsule.volume, 10 * pi / 3);
  EXPECT_LT(norm(capsule.moments - Vec3{1.21, 1.21, 0.46}), 1e-14);
  expect_same_solid(Capsule{0.7, 0}, Sphere{0.7}, {}, 1e-14);
}

TEST(MassProperties, OfATetrahedron) {
  const MassProperties corner = mass_properties(make_convex({{}, {1, 0, 0}, {0, 1, 0}, up}, "corner"));
  EXPECT_NEAR(corner.volume, 1.0 / 6, 1e-15);
  EXPECT_LT(norm(corner.centre - all_axes(0.25)), 1e-15);
  EXPECT_NEAR(moment_about(corner, direction({1, 1, 1})), 0.1, 1e-14);
  EXPECT_NEAR(moment_about(corner, direction({1, -1, 0})), 0.0625, 1e-14);
}

TEST(ConvexHull, MergesCoplanarFacetsAndDropsInnerPoints) {
  std::vector<Vec3> points = box_soup({1, 2, 3}, askew).vertices;
  points.push_back(askew.position);
  points.push_back(to_world(askew, {0.5 + 1e-8, 0.2, 0.1}));
  const Convex convex = make_convex(points, "box");
  EXPECT_EQ(convex.hull->vertices.size(), 8U);
  EXPECT_EQ(convex.hull->faces.size(), 6U);
  EXPECT_NEAR(inner_radius(convex), 0.5, 1e-12);
  EXPECT_NEAR(bounding_radius(convex, askew.position), bounding_radius(Box{{1, 2, 3}}), 1e-12);
  expect_same_solid(convex, Box{{1, 2, 3}}, askew, 1e-12);
}

TEST(ConvexHull, RefusesFlatAndNonFinitePoints) {
  const auto refused = [](const char* text) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
  };
  EXPECT_THAT(
      [] {
        make_convex(box_soup({1, 2, 0}, askew).vertices, "a.obj");
      },
      refused("a.obj: the hull of these 36 points is flat"));
  EXPECT_THAT([] { make_convex({}, "a.toml:3"); }, refused("a.toml:3: the hull"));
  EXPECT_THAT([] { make_convex({{}, {std::nan(""), 0, 0}}, "a"); }, refused("a: point 2"));
}

TEST(Compound, CountsOverlapOnce) {
  const Part left{Box{{2, 1, 1}}, compose(askew, {{-0.5, 0, 0}, {}})};
  const Part right{make_convex(box_soup({2, 1, 1}).vertices, "right"), compose(askew, {{0.5, 0, 0}, {}})};
  expect_same_solid(make_compound({left, right, left}, "bar"), Box{{3, 1, 1}}, askew, 2e-4);

  const Compound caps = make_compound({{Sphere{1}, {up, {}}}, {Sphere{1}, {-up, {}}}}, "caps");
  expect_same_solid(make_compound({{caps, askew}, {Cylinder{1, 2}, askew}}, "pill"), Capsule{1, 2}, askew,
                    2e-4);
  expect_same_solid(make_compound({{Capsule{0.1, 3}, {up, {}}}, {Capsule{0.1, 3}, {-up, {}}}}, "rod"),
                    Capsule{0.1, 5}, {}, 2e-4);
}

TEST(Compound, JackHasTheVolumeOfThreeCrossedRods) {
  const double cubed = 0.15 * 0.15 * 0.15;
  const double in_two = 16 * cubed / 3;
  const double in_three = 8 * (2 - std::numbers::sqrt2) * cubed;
  const double expected = 3 * mass_properties(Capsule{0.15, 1.2}).volume - 3 * in_two + in_three;
  EXPECT_NEAR(mass_properties(jack()).volume / expected, 1, 2e-4);
  EXPECT_DOUBLE_EQ(bounding_radius(jack()), 0.75);
}

TEST(Compound, RefusesWallsAndNoParts) {
  EXPECT_THROW(make_compound({}, "a"), InputError);
  EXPECT_THROW(make_compound({{Plane{}, {}}}, "a"), InputError);
}

TEST(MeshSolid, ClosesDespiteCracksAndMixedWinding) {
  TriangleSoup soup = box_soup({1, 2, 3}, askew);
  soup.vertices[4].x += 1e-7;
  soup.triangles.push_back(soup.triangles[0]);
  const Mesh mesh = make_mesh(soup, "box");
  EXPECT_TRUE(mesh.surface->closed);
  EXPECT_EQ(mesh.surface->vertices.size(), 8U);
  EXPECT_EQ(mesh.surface->given_triangle_count, 13U);
  expect_same_solid(mesh, Box{{1, 2, 3}}, askew, 1e-6);
}

TEST(MeshSolid, AnInnerShellIsACavity) {
  TriangleSoup soup = box_soup({3, 3, 3});
  const TriangleSoup cavity = box_soup({1, 1, 1});
  soup.vertices.insert(soup.vertices.end(), cavity.vertices.begin(), cavity.vertices.end());
  for (const auto& [a, b, c] : cavity.triangles) {
    soup.triangles.push_back({a + 36, b + 36, c + 36});
  }
  const Shape hollow = make_mesh(soup, "hollow");
  EXPECT_NEAR(mass_properties(hollow).volume, 26, 1e-12);
  const PlacedShape placed{&hollow, askew, 2};
  EXPECT_TRUE(encloses(placed, to_world(askew, {-2, -2, -2})));
  EXPECT_FALSE(encloses(placed, askew.position));
  EXPECT_FALSE(encloses(placed, to_world(askew, {-4, -3, -2})));
}

TEST(MeshSolid, AnOpenMeshHasNoVolume) {
  const Mesh floor = make_mesh(untidy_floor(), "floor");
  EXPECT_FALSE(floor.surface->closed);
  EXPECT_EQ(floor.surface->bounds, (Region{{-4, -4, 0}, {4, 4, 0}}));
  EXPECT_EQ(mass_properties(floor).volume, 0);
  EXPECT_THROW(make_mesh({{{}, up, 2 * up}, {{0, 1, 2}}}, "line"), InputError);
  EXPECT_THROW(make_mesh({}, "nothing"), InputError);
}

}  // namespace
}  // namespace scree
