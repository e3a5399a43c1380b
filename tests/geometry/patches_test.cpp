#include <gtest/gtest.h>

#include "geometry/proximity.hpp"
#include "geometry/sample_shapes.hpp"

namespace scree {
namespace {

using namespace samples;
using Points = std::vector<ContactPoint>;

const Shape cube = Box{{1, 1, 1}};
const Shape ball = Sphere{0.5};
const Shape plane = Plane{};
const Shape cylinder = Cylinder{0.5, 1};
const Quaternion lying = rotation_by({std::numbers::pi / 2, 0, 0});

Shape hull_cube() { return make_convex(box_soup({1, 1, 1}).vertices, "cube"); }
Shape mesh_cube() { return make_mesh(box_soup({1, 1, 1}), "cube"); }

void expect_patch(const Points& points, std::size_t count, const Vec3& normal, double gap,
                  double error = 1e-9) {
  ASSERT_EQ(points.size(), count);
  for (const ContactPoint& point : points) {
    ASSERT_LT(norm(point.normal - normal), error);
    ASSERT_NEAR(point.gap, gap, error);
  }
}

Points facing(const Points& points, const Vec3& normal) {
  Points result;
  std::ranges::copy_if(points, std::back_inserter(result),
                       [&](const auto& point) { return dot(point.normal, normal) > 0.999; });
  return result;
}

TEST(Patch, EveryFlatFloorActsAsAPlane) {
  const Shape slab = Box{{8, 8, 2}};
  const Shape disc = Cylinder{6, 2};
  const Shape mesh = make_mesh(untidy_floor(), "floor");
  const Shape plate = Funnel{0, 6, 0};
  const std::vector<std::tuple<Shape, Quaternion, std::size_t>> bodies{
      {ball, {}, 1},     {cube, {}, 4},        {hull_cube(), {}, 4},
      {cylinder, {}, 4}, {cylinder, lying, 2}, {Capsule{0.5, 1}, lying, 2}};
  for (const PlacedShape& floor :
       {PlacedShape{&plane, {}}, {&slab, {-up, {}}}, {&disc, {-up, {}}}, {&mesh, {}}, {&plate, {}}}) {
    for (const auto& [shape, orientation, count] : bodies) {
      for (int step = 0; step <= 48; ++step) {
        const double gap = std::array{0.2, 0.0, -0.002}[step % 3];
        SCOPED_TRACE(testing::Message()
                     << floor.shape->index() << " under " << shape.index() << " at " << step);
        const Pose pose{{-3 + step / 8.0, step % 2 * 0.3, 0.5 + gap},
                        rotation_by((step % 4 * 0.37) * up) * orientation};
        ASSERT_NO_FATAL_FAILURE(
            expect_patch(contacts(floor, {&shape, pose}, step % 5 == 0 ? 0.9 : 0.25), count, up, gap));
      }
    }
  }
}

TEST(Patch, FeaturesSurviveJitterInAStack) {
  Random random{1};
  for (const Shape& shape : {cube, hull_cube(), cylinder}) {
    const auto features = features_of(contacts({&shape, {}}, {&shape, {up, {}}}, 0.1));
    ASSERT_EQ(features.size(), 4U);
    for (int trial = 0; trial < 100; ++trial) {
      const Pose pose{up + 1e-5 * random_direction(random), rotation_by(1e-6 * random_direction(random))};
      ASSERT_EQ(features_of(contacts({&shape, {}}, {&shape, pose}, 0.1)), features) << shape.index();
    }
  }
}

TEST(Patch, ATwistedCubeKeepsFourPointsAroundItsCentre) {
  const Points points = contacts({&cube, {}}, {&cube, {1.1 * up, rotation_by(0.7 * up)}}, 0.2);
  expect_patch(points, 4, up, 0.1);
  EXPECT_LT(norm(0.25 * (points[0].point + points[1].point + points[2].point + points[3].point) - 0.55 * up),
            1e-9);
}

TEST(Patch, ParallelRodsTouchAtTwoPoints) {
  for (const Shape& rod : {cylinder, Shape{Capsule{0.5, 1}}}) {
    expect_patch(contacts({&rod, {}}, {&rod, {{0.6, 0.8, 0.3}, {}}}, 0.1), 2, {0.6, 0.8, 0}, 0, 1e-4);
  }
}

TEST(Patch, ACylinderRollsOnItsTrueRadius) {
  const Shape slab = Box{{8, 8, 2}};
  for (int step = 0; step < 50; ++step) {
    const Points points =
        contacts({&slab, {-up, {}}}, {&cylinder, {0.5 * up, lying * rotation_by(0.13 * step * up)}}, 0.1);
    expect_patch(points, 2, up, 0);
    EXPECT_NEAR(points[0].point.x, 0, 1e-9);
    EXPECT_NEAR(points[0].point.y, -points[1].point.y, 1e-9);
  }
}

TEST(Patch, AppendsAndIgnoresTwoWalls) {
  Points points(1);
  find_contacts({&ball, {0.5 * up, {}}}, {&plane, {}}, 0.1, points);
  find_contacts({&plane, {}}, {&plane, {}}, 0.1, points);
  ASSERT_EQ(points.size(), 2U);
  EXPECT_EQ(points[0], ContactPoint{});
  EXPECT_EQ(points[1].normal, -up);
}

TEST(Passing, ACubeSlidesOntoAFlushNeighbourButNotThroughAStep) {
  const Vec3 travel{0.3, 0, 0};
  for (const Shape& brick : {cube, hull_cube(), mesh_cube()}) {
    for (const double lift : {0.01, 0.0, -5e-4}) {
      const Points points = contacts({&brick, {}}, {&cube, {{-1.1, 0.2, 1 + lift}, {}}}, 0.3, travel);
      ASSERT_FALSE(points.empty());
      EXPECT_GT(least_gap(points, travel), -1e-9);
    }
    EXPECT_NEAR(least_gap(contacts({&brick, {}}, {&cube, {{-1.1, 0.2, 0.95}, {}}}, 0.3, travel), travel),
                -0.2, 1e-9);
  }
}

TEST(Passing, ANearMissIsNotDeflected) {
  const Vec3 travel{6, 0, 0};
  const PlacedShape passer{&ball, {{-3, 1.05, 0.1}, {}}};
  for (const Shape& obstacle : {cube, cylinder, mesh_cube()}) {
    EXPECT_LT(least_gap(contacts({&obstacle, {}}, passer, 6), travel), 0);
    const Points points = contacts({&obstacle, {}}, passer, 6, travel);
    ASSERT_FALSE(points.empty());
    EXPECT_NEAR(least_gap(points, travel), 0.05, 1e-3);
  }
}

TEST(Passing, AFastBodyMeetsAThinWall) {
  const Shape floor = make_mesh(untidy_floor(), "floor");
  const Vec3 travel = 50 * up;
  const Points points = contacts({&floor, {}}, {&cube, {-10.5 * up, {}}}, 50, travel);
  EXPECT_NEAR(least_gap(points), 10, 1e-9);
  EXPECT_NEAR(least_gap(points, travel), -40, 1e-9);
}

TEST(MeshContact, ASphereGetsOneContactOnAFaceAnEdgeAndAVertexFromEitherSide) {
  const Shape floor = make_mesh(untidy_floor(), "floor");
  for (const Vec3& foot : {Vec3{3, 0.2, 0}, {-2, 0.1, 0}, {-2, 0, 0}, {0, 0.25, 0}, {1.000005, 0, 0}}) {
    for (const Vec3& side : {up, -up}) {
      expect_patch(contacts({&floor, {}}, {&ball, {foot + 0.499 * side, {}}}, 2), 1, side, -0.001);
    }
  }
}

TEST(MeshContact, SlidingBodiesKeepTheirFeaturesOnASinglePrecisionSlope) {
  const Pose slope{{1, 2, 3}, rotation_by({0.3, 0.2, 0.4})};
  TriangleSoup soup = untidy_floor();
  for (Vec3& vertex : soup.vertices) {
    vertex = to_world(slope, vertex);
    for (int axis = 0; axis < 3; ++axis) {
      vertex[axis] = std::ldexp(std::round(std::ldexp(vertex[axis], 21)), -21);
    }
  }
  const Shape floor = make_mesh(soup, "slope");
  for (const auto& [shape, count] : {std::pair{ball, 1}, {cube, 4}}) {
    const auto at = [&](double x) {
      return contacts({&floor, {}}, {&shape, compose(slope, {{x, 0.13, 0.4995}, {}})}, 0.3);
    };
    for (int step = 0; step < 200; ++step) {
      SCOPED_TRACE(step);
      const Points points = at(-3 + 0.0301 * step);
      ASSERT_NO_FATAL_FAILURE(expect_patch(points, count, rotate(slope.orientation, up), -0.0005, 1e-3));
      ASSERT_EQ(features_of(points), features_of(at(-3)));
    }
  }
}

TEST(MeshContact, ASunkenCornerLeavesThroughTheFace) {
  const Shape floor = make_mesh(untidy_floor(), "floor");
  Random random{5};
  for (int trial = 0; trial < 300; ++trial) {
    PlacedShape box{&cube, {up, random_rotation(random)}};
    const ContactPoint corner = std::ranges::min(contacts({&plane, {}}, box, 1), {}, &ContactPoint::gap);
    const Vec3 target{std::array{-2.0, 0.0, 1.0}[trial % 3] + random.uniform(-0.002, 0.002), 0, -0.003};
    box.pose.position += target - (corner.point + 0.5 * corner.gap * up);
    const Points points = contacts({&floor, {}}, box, 0.1);
    ASSERT_EQ(facing(points, up).size(), points.size());
    ASSERT_NEAR(least_gap(points), -0.003, 2e-4);
  }
}

TEST(MeshContact, ACornerKeepsOnePatchForEachSide) {
  const Shape room = make_mesh(box_soup({4, 4, 4}), "room");
  for (const auto& [shape, count] : {std::pair{ball, 1}, {cube, 4}, {mesh_cube(), 4}}) {
    const Points points = contacts({&room, {}}, {&shape, {{-1.5, -1.4, -1.501}, {}}}, 0.3);
    EXPECT_EQ(points.size(), 3U * count);
    expect_patch(facing(points, {1, 0, 0}), count, {1, 0, 0}, 0);
    expect_patch(facing(points, {0, 1, 0}), count, {0, 1, 0}, 0.1);
    expect_patch(facing(points, up), count, up, -0.001);
  }
}

TEST(MeshContact, ARampAheadIsMetWithItsOwnNormal) {
  TriangleSoup soup;
  add_quad(soup, {-4, -4, 0}, {0, -4, 0}, {0, 4, 0}, {-4, 4, 0});
  add_quad(soup, {0, -4, 0}, {4, -4, 1}, {4, 4, 1}, {0, 4, 0});
  const Shape ramp = make_mesh(soup, "ramp");
  for (const Shape& shape : {ball, cube}) {
    const Points points = contacts({&ramp, {}}, {&shape, {{-0.7, 0, 0.5}, {}}}, 1);
    const Points ahead = facing(points, direction({-1, 0, 4}));
    EXPECT_FALSE(ahead.empty());
    EXPECT_EQ(facing(points, up).size() + ahead.size(), points.size());
  }
}

TEST(MeshContact, BodiesRestAcrossTwoThinRails) {
  TriangleSoup soup;
  for (const double y : {-0.3, 0.3}) {
    add_quad(soup, {-2, y, -1}, {2, y, -1}, {2, y, 0}, {-2, y, 0});
  }
  const Shape rails = make_mesh(soup, "rails");
  expect_patch(contacts({&rails, {}}, {&cube, {0.499 * up, {}}}, 0.1), 4, up, -0.001);
  expect_patch(contacts({&rails, {}}, {&cylinder, {0.499 * up, lying}}, 0.1), 2, up, -0.001, 1e-4);
}

TEST(MeshContact, AMeshSlidesOnAMeshAsOnAPlane) {
  const Shape floor = make_mesh(untidy_floor(), "floor");
  const Shape body = mesh_cube();
  for (int step = 0; step < 40; ++step) {
    const double gap = step % 2 == 0 ? 0.1 : -0.004;
    const Pose pose{{-3 + 0.15 * step, 0.1, 0.5 + gap}, rotation_by(0.1 * step * up)};
    ASSERT_NO_FATAL_FAILURE(expect_patch(contacts({&floor, {}}, {&body, pose}, 0.2), 4, up, gap));
  }
}

TEST(FunnelContact, ASlowSphereMeetsTheTrueCone) {
  const Shape funnel = Funnel{1, 5, 4};
  const Vec3 normal = rotate(rotation_by(0.4 * up), direction({-1, 0, 1}));
  const Vec3 foot = rotate(rotation_by(0.4 * up), {3, 0, 0});
  expect_patch(contacts({&funnel, {}}, {&ball, {foot + 0.51 * normal, {}}}, 0.02), 1, normal, 0.01);
  const Points faster = contacts({&funnel, {}}, {&ball, {foot + 0.6 * normal, {}}}, 0.2);
  expect_patch({std::ranges::min(faster, {}, &ContactPoint::gap)}, 1, normal, 0.1);
}

TEST(Patch, ATiltedCapHasItsLowestPointAtEveryTurn) {
  const Quaternion tilt = rotation_by({0, 0.3, 0});
  const double height = 0.5 * (std::sin(0.3) + std::cos(0.3));
  const auto on_plane = [&](double degrees) {
    return contacts({&plane, {}},
                    {&cylinder, {height * up, tilt * rotation_by(degrees * std::numbers::pi / 180 * up)}},
                    1e-9);
  };
  for (int degrees = 0; degrees < 360; degrees += 5) {
    ASSERT_NO_FATAL_FAILURE(expect_patch(on_plane(degrees), 1, up, 0));
    EXPECT_EQ(features_of(on_plane(degrees)), features_of(on_plane(0)));
  }
}

}  // namespace
}  // namespace scree
