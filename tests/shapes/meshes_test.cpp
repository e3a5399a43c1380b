// Bodies on triangle meshes, still and moving.

#include <map>
#include <set>

#include "geometry/bounds_tree.hpp"
#include "geometry/tessellation.hpp"
#include "geometry/triangle_mesh.hpp"
#include "shapes/shape_scenes.hpp"
#include "support/source_text.hpp"

namespace scree::shape_scenes {
namespace {

const std::string made_wall = "shape = 'mesh'; file = 'made.obj'; name = 'wall'; track = true";

/// Unwelded strips across x, some very thin. Each is cut at its own y, which makes T-junctions.
TriangleSoup ragged_floor() {
  TriangleSoup soup;
  Random random{7};
  for (double x = -0.5; x < 3;) {
    const double next = x + (random.uniform() < 0.3 ? 1e-5 : random.uniform(0.02, 0.2));
    const double cut = random.uniform(-0.06, 0.06);
    for (const double side : {-1.0, 1.0}) {
      append(soup, {{{x, cut, 0}, {next, cut, 0}, {next, side, 0}, {x, side, 0}}, {{0, 1, 2}, {0, 2, 3}}},
             {});
    }
    x = next;
  }
  return soup;
}

TEST(Meshes, ARaggedFloorActsAsAPlane) {
  for (const std::string shape :
       {"shape = 'sphere'; radius = 0.05", "shape = 'box'; size = [0.1, 0.1, 0.1]"}) {
    SCOPED_TRACE(shape);
    const std::string slider = body(shape + "; position = [0, 0, 0.05]; velocity = [3, 0, 0]");
    Trial on_mesh(head(0.005, 0.3) + body(made_wall) + slider, ragged_floor());
    Trial on_plane(head(0.005, 0.3).append(ground).append(slider));
    on_mesh.run(1.1, [&] {
      on_plane.world.advance();
      ASSERT_TRUE(is_near(on_mesh.last().velocity, on_plane.last().velocity, 1e-3));
      ASSERT_NEAR(on_mesh.last().position.z, 0.05, 1e-5);
    });
    EXPECT_GT(on_mesh.last().position.x, 1.5);
  }
}

TEST(Meshes, AFaceAnEdgeAndAVertexEachCarryTheWeightOnce) {
  TriangleSoup fan{{{0, 0, 0}}, {}};
  for (std::uint32_t i = 0; i < 6; ++i) {
    fan.vertices.push_back({std::cos(radians(60 * i)), std::sin(radians(60 * i)), 0});
    fan.triangles.push_back({0, 1 + i, 1 + (i + 1) % 6});
  }
  for (const Vec3& place : {Vec3{0.5, 0.3, 0.05}, Vec3{0.5, 0, 0.05}, Vec3{0, 0, 0.05}}) {
    Trial trial(head(0.005, 0.5) + body(made_wall) +
                    body("shape = 'sphere'; radius = 0.05; mass = 2; position = " + toml(place)),
                fan);
    EXPECT_LT(trial.shift_until(0.2), 1e-6);
    EXPECT_TRUE(is_near(trial.force(), {0, 0, -2 * g}, 1e-4));
    EXPECT_EQ(trial.report().contacts, 1);
  }
}

TEST(Meshes, ATurntableABeltAndALiftCarryABox) {
  const auto velocity_on = [](const std::string& motion) {
    Trial trial(head(0.002, 0.8) + body(made_wall + "; position = [0, 0, -0.05]; " + motion) +
                    body("shape = 'box'; size = [0.1, 0.1, 0.1]; position = [0.3, 0, 0.05]"),
                tessellate(Box{{2, 2, 0.1}}));
    trial.run(0.5);
    return trial.last();
  };
  const Body turned = velocity_on("angular_velocity = [0, 0, 1]");
  EXPECT_TRUE(is_near(turned.velocity, cross({0, 0, 1}, turned.position), 1e-3));
  EXPECT_TRUE(is_near(turned.angular_velocity, {0, 0, 1}, 1e-3));
  EXPECT_TRUE(is_near(velocity_on("surface_velocity = [0, 0.5, 9]").velocity, {0, 0.5, 0}, 1e-4));
  EXPECT_TRUE(is_near(velocity_on("velocity = [0, 0, '2*t']").position, {0.3, 0, 0.3}, 1e-4));
}

TEST(Meshes, AFrictionlessDrumOfFineFacetsDoesNotCarryStonesUp) {
  constexpr std::uint32_t facets = 256;
  constexpr double radius = 0.25;
  TriangleSoup drum;
  for (std::uint32_t i = 0; i < facets; ++i) {
    const Vec3 spoke = rotate(rotation_by({0, radians(360.0 * i / facets), 0}), {radius, 0, 0});
    const std::uint32_t next = (i + 1) % facets;
    drum.vertices.insert(drum.vertices.end(), {spoke - Vec3{0, 0.2, 0}, spoke + Vec3{0, 0.2, 0}});
    drum.triangles.insert(drum.triangles.end(),
                          {{2 * i, 2 * next, 2 * next + 1}, {2 * i, 2 * next + 1, 2 * i + 1}});
  }
  Trial trial(head(0.002, 0) +
                  body("name = 'drum'; shape = 'mesh'; file = 'made.obj'; angular_velocity = [0, 2, 0]; "
                       "track = true") +
                  body("shape = 'plane'; position = [0, -0.15, 0]; normal = [0, 1, 0]") +
                  body("shape = 'plane'; position = [0, 0.15, 0]; normal = [0, -1, 0]") +
                  entry("fill",
                        "shape = 'convex'; scale = [0.0015, 0.002]; count = 150; rate = 1200;"
                        "points = [[10, 2, 1], [-9, 4, 3], [1, 10, -2], [-2, -9, 2], [2, 1, 9], [-1, 2, -8], "
                        "[6, -6, -4], [-6, -4, -5], [5, 6, 6]];"
                        "region = { min = [-0.175, -0.15, -0.175], max = [0.175, 0.15, 0.175] }"),
              drum);
  trial.run(0.75);
  double torque = 0;
  double weight = 0;
  trial.run(1.5, [&] {
    torque += trial.world.tracked_bodies().at(0).torque.y;
    weight += trial.force().z;
  });
  // The facets' own slope gives 0.01. Edges that catch the stones' corners give 0.3.
  EXPECT_LT(std::abs(torque / weight), 0.02 * radius);
}

TEST(Meshes, AMovingMeshRestsOnAnother) {
  Trial trial(head(0.002, 0.5) + body(made_wall + "; scale = 10; position = [0, 0, -0.5]") +
                  body("shape = 'mesh'; file = 'made.obj'; fixed = false; position = [0.1, 0, 0.15]; "
                       "orientation = [9, 1, 2, 0]"),
              tessellate(Box{all_axes(0.1)}));
  trial.run(1.5);
  EXPECT_NEAR(trial.last().position.z, 0.05, 2e-4);
  EXPECT_TRUE(is_near(trial.force(), {0, 0, -g}, 0.01));
}

TEST(Meshes, AFillKeepsOutOfASolidAndInsideAContainer) {
  for (const double size : {0.6, 0.9}) {
    const Trial trial(head(0.005, 0.5) + body(made_wall) +
                          entry("fill",
                                "shape = 'box'; size = [0.02, 0.03, 0.04]; count = 200; region = { min = "
                                "[-0.5, -0.5, -0.5], max = [0.5, 0.5, 0.5] }"),
                      tessellate(Box{all_axes(size)}));
    Vec3 mean_axis;
    for (const Body& one : trial.bodies()) {
      EXPECT_EQ(contains({all_axes(-size / 2), all_axes(size / 2)}, one.position), size > 0.8);
      EXPECT_DOUBLE_EQ(one.mass, 0.024);
      mean_axis += rotate(one.orientation, {0, 0, 1}) / 200;
    }
    EXPECT_LT(norm(mean_axis), 0.15);
    EXPECT_EQ(trial.worst_overlap(), 0);
  }
}

TEST(Meshes, EachOfTwoFillsTakesItsOwnSideOfAContainer) {
  const auto fill_within = [](const std::string& name, double half) {
    return entry("fill",
                 fmt::format("name = '{}'; radius = 0.02; count = 100; region = {{ min = {}, max = {} }}",
                             name, toml(all_axes(-half)), toml(all_axes(half))));
  };
  const Trial trial(head(0.005, 0.5) + body(made_wall) + fill_within("inner", 0.33) + fill_within("outer", 1),
                    tessellate(Box{all_axes(0.6)}));
  for (const std::string name : {"inner", "outer"}) {
    EXPECT_EQ(bodies_of(trial.world, name).size(), 100);
    for (const Body& one : bodies_of(trial.world, name)) {
      EXPECT_EQ(contains({all_axes(-0.3), all_axes(0.3)}, one.position), name == "inner");
    }
  }
}

TEST(Meshes, TheExampleDrumKeepsItsTabletsAndGravelApartAndInside) {
  Trial trial(source_text("examples/drum.toml"), read_mesh_file(SCREE_SOURCE_DIR "/examples/meshes/drum.obj"),
              {"body.drum.file=made.obj"});
  trial.run(1.2);
  EXPECT_LT(trial.worst_overlap(), 0.0015);
  for (const Body& one : trial.bodies()) {
    EXPECT_LT(norm(one.position), 0.26);
  }
}

bool crosses(const TriangleMesh& mesh, const Vec3& start, const Vec3& end) {
  bool found = false;
  const auto below = [](const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
    return dot(cross(b - a, c - a), d - a) < 0;
  };
  mesh.tree.search(
      [&](const Region& box) {
        return geometry::boxes_meet(box, {min(start, end), max(start, end)});
      },
      [&](std::uint32_t triangle) {
        const Vec3& a = mesh.vertices[mesh.triangles[triangle][0]];
        const Vec3& b = mesh.vertices[mesh.triangles[triangle][1]];
        const Vec3& c = mesh.vertices[mesh.triangles[triangle][2]];
        const bool side = below(start, end, a, b);
        found |= below(a, b, c, start) != below(a, b, c, end) && side == below(start, end, b, c) &&
                 side == below(start, end, c, a);
      });
  return found;
}

struct Equipment {
  const char* file;
  const char* keys;
  double diameter;
  double step;
  double end;
  Region inlet;
  Vec3 pull{0, 0, -g};
};

void PrintTo(const Equipment& kit, std::ostream* out) { *out << kit.file; }

/// Returns the number of unconverged steps.
std::uint64_t expect_pour_to_cross_nothing(const Equipment& kit, const std::string& file, int seed) {
  SCOPED_TRACE(seed);
  const std::string where = fmt::format("; count = 100; region = {{ min = {}, max = {} }}",
                                        toml(kit.inlet.min), toml(kit.inlet.max));
  Trial trial(
      fmt::format("seed = {}\n", seed) + head(kit.step, 0.3, kit.pull) +
      body(fmt::format("shape = 'mesh'; name = 'wall'; track = true; file = '{}'; {}", file, kit.keys)) +
      entry("fill", fmt::format("radius = {}", kit.diameter / 2) + where) +
      entry("fill", "shape = 'box'; size = " + toml(kit.diameter * Vec3{1, 0.8, 0.6}) + where));
  const TriangleMesh& mesh = *std::get<Mesh>(trial.world.scene().bodies[0].shape).surface;
  std::map<BodyId, Vec3> places;
  std::set<BodyId> touched;
  trial.run(kit.end, [&] {
    const Pose wall = trial.world.ledger().named_bodies[0].pose;
    trial.world.for_each_body([&](const Body& one) {
      const Vec3 now = to_local(wall, one.position);
      Vec3& before = places.try_emplace(one.id, now).first->second;
      ASSERT_FALSE(crosses(mesh, before, now)) << "body " << one.id;
      before = now;
    });
    trial.world.for_each_impulse([&](const StoredImpulse& impulse) {
      if (impulse.first == 1) {
        touched.insert(impulse.second);
      }
    });
  });
  EXPECT_GT(touched.size(), 50);
  EXPECT_LT(trial.worst_overlap(), 0.25 * kit.diameter);
  return trial.world.ledger().totals.unconverged_steps;
}

class RealMeshes : public testing::TestWithParam<Equipment> {};

TEST_P(RealMeshes, PouredSpheresAndBoxesNeverCrossATriangle) {
  const std::string file = std::string(SCREE_SOURCE_DIR "/../shared/data/meshes/") + GetParam().file;
  if (!std::filesystem::exists(file)) {
    GTEST_SKIP() << file << " is absent";
  }
  std::uint64_t unconverged = 0;
  for (const int seed : {1, 2, 3}) {
    unconverged += expect_pour_to_cross_nothing(GetParam(), file, seed);
  }
  // By chance, a corner wedges between the screw and its tube, where no solution exists.
  EXPECT_LT(unconverged, 20);
}

INSTANTIATE_TEST_SUITE_P(
    Shared, RealMeshes,
    testing::Values(
        Equipment{"deme_silo.obj",
                  "scale = 0.01",
                  0.012,
                  0.002,
                  0.7,
                  {{-0.06, -0.06, 0.1}, {0.06, 0.06, 0.25}},
                  {6, 0, -8}},
        Equipment{
            "deme_funnel.obj", "scale = 0.003", 0.015, 0.002, 1.0, {{-0.2, -0.2, 0.5}, {0.2, 0.2, 0.6}}},
        Equipment{
            "liggghts_simple_chute.stl", "", 0.012, 0.002, 0.8, {{-0.15, -0.07, 0.03}, {0, 0.07, 0.15}}},
        Equipment{"phasicflow_screw.stl",
                  "angular_velocity = [0, 0, 12]; [[body]]; shape = 'tube'; radius = 0.102; length = 3",
                  0.016,
                  0.002,
                  0.6,
                  {{-0.07, -0.07, 0.5}, {0.07, 0.07, 1}}}));

}  // namespace
}  // namespace scree::shape_scenes
