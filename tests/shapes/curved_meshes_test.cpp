// The inner edges of a smooth mesh must neither stop nor lift what slides over them.

#include "geometry/tessellation.hpp"
#include "shapes/shape_scenes.hpp"

namespace scree::shape_scenes {
namespace {

using Height = std::function<double(double, double)>;

const std::string made_wall = body("shape = 'mesh'; file = 'made.obj'");
const std::string slab = "shape = 'box'; size = [0.06, 0.04, 0.02]";

/// The surface z = height(x, y), for |x| and |y| up to 0.3.
TriangleSoup terrain(const Height& height, std::uint32_t cells_x, std::uint32_t cells_y) {
  TriangleSoup soup;
  for (std::uint32_t i = 0; i <= cells_x; ++i) {
    for (std::uint32_t j = 0; j <= cells_y; ++j) {
      const double x = 0.6 * i / cells_x - 0.3;
      const double y = 0.6 * j / cells_y - 0.3;
      soup.vertices.push_back({x, y, height(x, y)});
      if (i > 0 && j > 0) {
        const std::uint32_t here = i * (cells_y + 1) + j;
        const std::uint32_t behind = here - cells_y - 1;
        soup.triangles.insert(soup.triangles.end(),
                              {{behind - 1, here - 1, here}, {behind - 1, here, behind}});
      }
    }
  }
  return soup;
}

/// A body 0.02 thick, just above the surface and level with it.
std::string set_down(const std::string& shape, const Height& height, double x, double y, double yaw) {
  constexpr double d = 1e-6;
  const double z = height(x, y);
  const Vec3 normal = direction({z - height(x + d, y), z - height(x, y + d), d});
  const Quaternion turn =
      rotation_by(std::acos(normal.z) * direction(cross({0, 0, 1}, normal))) * rotation_by({0, 0, yaw});
  return body(fmt::format("{}; mass = 1; position = {}; orientation = [{}, {}, {}, {}]", shape,
                          toml(Vec3{x, y, z} + 0.012 * normal), turn.w, turn.x, turn.y, turn.z));
}

double energy_of(const Trial& trial) { return trial.report().kinetic_energy + g * trial.last().position.z; }

TEST(CurvedMeshes, FrictionlessBodiesNeverCatchOnAnInnerEdge) {
  const std::vector<Height> surfaces{
      [](double x, double y) { return x * x + y * y; },
      [](double x, double y) { return x * x - 0.3 * y * y + 8 * std::pow(y, 4); },
      [](double x, double /*y*/) { return x * x + 0.006 * std::exp(-280 * x * x); },
      [](double x, double y) { return 0.8 * (x * x + y * y) + 0.003 * std::sin(25 * x) * std::sin(21 * y); }};
  const std::vector<std::string> shapes{slab, "shape = 'cylinder'; radius = 0.03; length = 0.02",
                                        "shape = 'convex'; points = [[0.03, 0, -0.01], [-0.02, 0.025, "
                                        "-0.01], [-0.02, -0.02, -0.01], [0, 0, 0.01]]"};
  Random random{3};
  for (const Height& height : surfaces) {
    const TriangleSoup mesh = terrain(height, 100, 60);
    for (const std::string& shape : shapes) {
      const double y = random.uniform(-0.06, 0.06);
      const std::string slider = set_down(shape, height, -0.22, y, random.uniform(0, 6));
      SCOPED_TRACE(slider);
      Trial trial(head(0.002, 0).append(made_wall).append(slider), mesh);
      trial.run(0.1);
      const double swing = g * height(-0.22, y);
      const double first = energy_of(trial);
      double last = first;
      trial.run(1,
                [&] { ASSERT_NEAR(std::exchange(last, energy_of(trial)), energy_of(trial), 0.02 * swing); });
      EXPECT_NEAR(last, first, 0.1 * swing);
      EXPECT_LT(trial.worst_overlap(), 3e-4);
    }
  }
}

/// Drops a frictionless ball on humps of this height, whose steepest slope is 25 times that.
void expect_pushes_along_normals(double height, const Vec3& start, const Vec3& velocity, double end,
                                 const Overrides& overrides = {}) {
  Trial trial(
      head(0.002, 0) + made_wall +
          body(fmt::format(
              "shape = 'sphere'; radius = 0.008; name = 'ball'; track = true; position = {}; velocity = {}",
              toml(start), toml(velocity))),
      terrain([&](double x, double y) { return height * std::sin(25 * x) * std::sin(25 * y); }, 75, 75),
      overrides);
  trial.run(end, [&] {
    ASSERT_LE(std::hypot(trial.force().x, trial.force().y), 1.2 * 25 * height * trial.force().z)
        << toml(start);
  });
}

TEST(CurvedMeshes, AFastLandingOnLowHumpsIsPushedAlongTheirNormal) {
  Random random{2};
  for (int attempt = 0; attempt < 20; ++attempt) {
    const Vec3 start{random.uniform(-0.28, -0.22), random.uniform(-0.2, 0.2), random.uniform(0.015, 0.02)};
    expect_pushes_along_normals(0.004, start, {5, 0, random.uniform(-1.5, -0.15)}, 0.08);
  }
}

TEST(CurvedMeshes, AHardLandingOnSteepHumpsIsPushedAlongTheirNormal) {
  Random random{2};
  for (int attempt = 0; attempt < 150; ++attempt) {
    const Vec3 start{random.uniform(-0.27, -0.15), random.uniform(-0.15, 0.15), random.uniform(0.022, 0.042)};
    const Vec3 velocity{random.uniform(6, 12), random.uniform(-1, 1), random.uniform(-8, -1)};
    expect_pushes_along_normals(0.012, start, velocity, 0.02);
  }
}

/// A floor at z = 0 with a slot from x = -0.05 to 0, each of whose sides has this many cells each way.
TriangleSoup slotted_floor(int cells) {
  TriangleSoup soup;
  const auto add_sheet = [&](const Vec3& from, const Vec3& to, int rows) {
    const auto at = [&](int row, int column) {
      return from + (1.0 * row / rows) * (to - from) + Vec3{0, 0.2 * column / cells - 0.1, 0};
    };
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < cells; ++j) {
        append(soup, {{at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)}, {{0, 1, 2}, {0, 2, 3}}}, {});
      }
    }
  };
  add_sheet({-1, 0, 0}, {-0.05, 0, 0}, 1);
  add_sheet({-0.05, 0, 0}, {-0.05, 0, -0.1}, cells);
  add_sheet({0, 0, -0.1}, {0, 0, 0}, cells);
  add_sheet({0, 0, 0}, {1, 0, 0}, 1);
  return soup;
}

TEST(CurvedMeshes, ABodyThatClipsASharpEdgeIsNotStoppedByTheFaceBelowIt) {
  const auto expect_speed_of_short_steps = [](int cells, const std::string& thrown) {
    const auto speed_after = [&](double step) {
      Trial trial(head(step, 0) + made_wall + body(thrown), slotted_floor(cells));
      trial.run(0.02);
      return trial.last().velocity.x;
    };
    const double speed = speed_after(4e-5);
    EXPECT_NEAR(speed_after(0.002), speed, 0.35 * speed) << thrown;
  };
  expect_speed_of_short_steps(
      8,
      "shape = 'box'; size = [0.016, 0.016, 0.016]; position = [-0.0692, 0.0275, 0.017]; velocity = "
      "[11.6384, 0, -2.2595]; orientation = [0.9394, -0.2317, -0.1914, 0.1649]");
  expect_speed_of_short_steps(
      30,
      "shape = 'capsule'; radius = 0.008; length = 0.02; position = [-0.0426, -0.0268, 0.0161]; velocity = "
      "[9.7876, 0, -1.9421]; orientation = [0.7983, 0.403, 0.1053, 0.435]");
}

TEST(CurvedMeshes, ACrestDoesNotPullAtABallThatLeavesItUnderTheTrapezoidalScheme) {
  Random random{11};
  for (int attempt = 0; attempt < 20; ++attempt) {
    const Vec3 start{random.uniform(-0.27, -0.15), random.uniform(-0.15, 0.15), random.uniform(0.018, 0.038)};
    const Vec3 velocity{random.uniform(1.2, 2.4), random.uniform(-0.2, 0.2), random.uniform(-1.6, -0.2)};
    expect_pushes_along_normals(0.008, start, velocity, 0.1, {"time.scheme=trapezoidal"});
  }
}

// Each crease takes the square of its angle from the kinetic energy.
TEST(CurvedMeshes, ASwingInAFineTroughLosesLittleAndGainsNothing) {
  const Height trough = [](double x, double /*y*/) { return 0.5 - std::sqrt(0.25 - x * x); };
  Trial trial(head(0.001, 0) + made_wall + set_down(slab, trough, -0.25, 0, 0), terrain(trough, 200, 1));
  trial.run(0.1);
  const double first = energy_of(trial);
  trial.run(6);
  EXPECT_THAT((energy_of(trial) - first) / (g * trough(0.25, 0)),
              testing::AllOf(testing::Gt(-0.06), testing::Lt(0.005)));
}

TEST(CurvedMeshes, ABallFeelsNoDragFromFacetsFarSmallerThanItself) {
  const Height trough = [](double x, double /*y*/) { return 0.35 - std::sqrt(0.35 * 0.35 - x * x); };
  for (const std::uint32_t facets : {600, 1500}) {
    Trial trial(head(0.002, 0) + made_wall +
                    body("shape = 'sphere'; radius = 0.05; mass = 1; position = [0.18, 0, 0.111]"),
                terrain(trough, facets, 1));
    trial.run(0.1);
    const double first = energy_of(trial);
    trial.run(1.5);
    EXPECT_NEAR(energy_of(trial), first, 0.03 * g * 0.06) << facets;
  }
}

/// A closed can of radius 0.15 and height 0.3, whose rims are rounded by six facets.
TriangleSoup filleted_can() {
  std::vector<Vec3> profile{{0, 0, -0.15}};
  for (const int half : {0, 1}) {
    for (int i = 0; i <= 6; ++i) {
      const double angle = radians(90.0 * half + 15.0 * i);
      profile.push_back({0.12 + 0.03 * std::sin(angle), 0, 0.24 * half - 0.12 - 0.03 * std::cos(angle)});
    }
  }
  profile.push_back({0, 0, 0.15});
  constexpr std::uint32_t sides = 24;
  TriangleSoup soup;
  for (std::uint32_t ring = 0; ring < profile.size(); ++ring) {
    for (std::uint32_t side = 0; side < sides; ++side) {
      soup.vertices.push_back(rotate(rotation_by({0, 0, radians(360.0 * side / sides)}), profile[ring]));
      const std::uint32_t here = ring * sides + side;
      const std::uint32_t next = ring * sides + (side + 1) % sides;
      if (ring > 0) {
        soup.triangles.insert(soup.triangles.end(),
                              {{here - sides, next - sides, next}, {here - sides, next, here}});
      }
    }
  }
  return soup;
}

TEST(CurvedMeshes, AFastPinThatAFilletTurnsStaysInside) {
  const TriangleSoup can = filleted_can();
  Random random{7};
  const auto anywhere = [&] {
    return Vec3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
  };
  for (int attempt = 0; attempt < 300; ++attempt) {
    const Vec3 start = 0.08 * anywhere();
    const Vec3 velocity = 35 * direction(anywhere());
    Trial trial(head(0.002, 0.2) + made_wall +
                    body(fmt::format(
                        "shape = 'capsule'; radius = 0.0015; length = 0.03; position = {}; velocity = {}",
                        toml(start), toml(velocity))),
                can);
    trial.run(0.06);
    EXPECT_TRUE(std::hypot(trial.last().position.x, trial.last().position.y) < 0.15 &&
                std::abs(trial.last().position.z) < 0.15)
        << attempt;
  }
}

TEST(CurvedMeshes, ARampBesideThePathLiftsNothing) {
  TriangleSoup mesh = terrain([](double /*x*/, double /*y*/) { return 0.0; }, 1, 1);
  append(mesh, {{{0, 0.022, 0}, {0.2, 0.022, 0.03}, {0.2, 0.2, 0.03}, {0, 0.2, 0}}, {{0, 1, 2}, {0, 2, 3}}},
         {});
  for (const auto& [start, height] : {std::pair{-0.1, 0.02}, {-0.1013, 0.02}, {-0.1026, 0.002}}) {
    Trial trial(
        head(0.002, 0) + made_wall +
            body(fmt::format("shape = 'box'; size = [0.06, 0.04, {}]; velocity = [2, 0, 0]; position = {}",
                             height, toml({start, 0, height / 2}))),
        mesh);
    trial.run(0.15, [&] { ASSERT_TRUE(is_near(trial.last().velocity, {2, 0, 0}, 1e-4)); });
  }
  for (const std::string shape :
       {"shape = 'sphere'; radius = 0.01", "shape = 'box'; size = [0.03, 0.02, 0.02]"}) {
    for (int start = 0; start < 12; ++start) {
      Trial trial(head(0.002, 0) + made_wall +
                      body(shape + "; velocity = [3, 0, -3]; position = " +
                           toml({-0.002 * start - 0.03, 0.01, 0.0405})),
                  mesh);
      trial.run(0.04);
      EXPECT_NEAR(trial.last().velocity.x, 3, 1e-3) << shape << start;
    }
  }
}

TEST(CurvedMeshes, AGlancingLandingOnSmallTrianglesKeepsItsSpeedAlongTheFloor) {
  const TriangleSoup floor = terrain([](double /*x*/, double /*y*/) { return 0.0; }, 100, 100);
  Random random{5};
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Vec3 start{random.uniform(-0.2, -0.1), random.uniform(-0.1, 0.1), random.uniform(0.012, 0.02)};
    for (const std::string& shape : {slab, std::string("shape = 'sphere'; radius = 0.01")}) {
      Trial trial(
          head(0.002, 0) + made_wall + body(shape + "; velocity = [5, 0, -1]; position = " + toml(start)),
          floor);
      trial.run(0.03);
      EXPECT_TRUE(is_near(trial.last().velocity, {5, 0, 0}, 1e-3)) << shape << toml(start);
    }
  }
}

}  // namespace
}  // namespace scree::shape_scenes
