#include <gtest/gtest.h>

#include <numeric>

#include "dynamics/probed.hpp"

namespace scree::probe_scenes {
namespace {

const std::array<std::string, 2> shapes{"shape = 'sphere'\nradius = 0.05",
                                        "shape = 'box'\nsize = [0.1, 0.1, 0.1]"};

std::string belt(const std::string& speed) {
  return fmt::format(R"(
[[body]]
name = "belt"
shape = "box"
size = [2, 1, 0.2]
position = [0, 0, -0.1]
fixed = true
surface_velocity = ["{}", 0, 0]
)",
                     speed);
}

/// A body of 1 kg that a joint keeps in place on a probed belt.
std::string on_a_belt(const std::string& shape, const std::string& speed) {
  return belt(speed) + R"(
[[joint]]
type = "prismatic"
bodies = ["world", "grain"]
axis = [0, 0, 1]
[[probe]]
name = "skin"
type = "wall"
body = "belt"
[[body]]
name = "grain"
mass = 1
position = [0, 0.2, 0.05]
)" + shape;
}

TEST(Probes, ABodyThatHangsByCohesionPullsAtItsWallAndWearsIt) {
  for (const std::string& shape : shapes) {
    const Probed found(scene_with("[0, 0, 10]", 0.2, 0.2) + on_a_belt(shape, "1"),
                       {"materials.m.cohesion=25"});
    EXPECT_NEAR(found["skin.normal_force"], -10, 0.01) << shape;
    EXPECT_NEAR(found["skin.wear_volume"], (25 - 10) * 0.2, 0.03) << shape;
  }
}

TEST(Probes, ABristleWearsItsWallOnlyOnceItSlides) {
  for (const std::string& shape : shapes) {
    for (const std::string scheme : {"ccp", "full-rank", "box-friction"}) {
      const auto wear = [&](const std::string& belt_speed) {
        return Probed(scene_with("[0, 0, -10]", 0.5, 0.5) + on_a_belt(shape, belt_speed),
                      {"materials.m.tangential_stiffness=1000", "time.scheme=" + scheme})["skin.wear_volume"];
      };
      EXPECT_NEAR(wear("0.01*sin(40*t)"), 0, 1e-4) << shape << scheme;
      // The belt's first 10 mm only bend a bristle that has all of the load, and its first 2.5 mm one of
      // four.
      const double slid = wear("1") / 10;
      EXPECT_GT(slid, 0.5 - 0.01 - 1e-5) << shape << scheme;
      EXPECT_LT(slid, 0.5 - 0.0025 + 1e-5) << shape << scheme;
    }
  }
}

TEST(Probes, ASlidingBoxPressesAndWearsTheTrianglesUnderIt) {
  const Probed found(scene_with("[0, 0, -10]", 0.2, 0.2) + belt("-1") + R"(
[[body]]
shape = "box"
size = [0.1, 0.1, 0.1]
position = [0, 0.2, 0.05]
velocity = [2, 0, 0]
[[probe]]
name = "skin"
type = "wall"
body = "belt"
resolution = 0.1
wear_coefficient = 1e-6
[[probe]]
name = "block"
region = { min = [-1, -1, 0], max = [1, 1, 0.2] }
)");
  // It slides over the belt at 3 - 2 t, taken at the end of each step, under a weight of 10.
  EXPECT_NEAR(found["skin.normal_force"], 10, 0.01);
  EXPECT_NEAR(found["skin.wear_volume"], 1e-6 * 10 * 0.2 * (3 - 0.205), 1e-8);
  const auto [x, y, z, area, wear, pressure] =
      std::tuple(found.map(0, "x"), found.map(0, "y"), found.map(0, "z"), found.map(0, "area"),
                 found.map(0, "wear"), found.map(0, "mean_pressure"));
  EXPECT_NEAR(std::accumulate(area.begin(), area.end(), 0.0), 5.2, 1e-9);
  EXPECT_NEAR(std::inner_product(area.begin(), area.end(), pressure.begin(), 0.0), 10, 0.01);
  for (std::size_t i = 0; i < wear.size(); ++i) {
    if (wear[i] > 0) {
      EXPECT_TRUE(std::abs(z[i]) < 1e-9 && std::abs(y[i] - 0.2) < 0.12 && x[i] > -0.12 && x[i] < 0.48) << i;
    }
  }
  EXPECT_EQ(found["block.coordination"], 1);
  EXPECT_NEAR(found["block.solid_fraction"], 0.001 / 0.8, 1e-4);
  EXPECT_NEAR(found["block.szz"], 10 * 0.05 / 0.8, 1e-3);
}

}  // namespace
}  // namespace scree::probe_scenes
