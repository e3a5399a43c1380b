#include <fmt/format.h>

#include "command/command_test.hpp"

namespace scree::testing {
namespace {

using ExactSchemes = CommandTest;

TEST_F(ExactSchemes, KeepTheBitsOnSeveralRanksAndAcrossARestart) {
  // These two carry different state: the last impulses, and the joints' alone.
  for (const std::string scheme : {"full-rank", "trapezoidal"}) {
    const std::string scene = "flail.toml --overwrite --set time.scheme=" + scheme;
    run(scene + " --out whole");
    const Outcome first = run(scene + " --out parts --set time.end=0.19", 3);
    EXPECT_EQ(occurrences(first.out + first.err, "uses 1 rank"), 1);
    run("flail.toml --resume --out parts --set time.scheme=" + scheme, 2);
    expect_same_results("whole", "parts");

    const Columns series = columns("whole/series.csv");
    EXPECT_GT(std::stoi(summary("whole", "tiles")), 3);
    EXPECT_GT(std::stoi(series.at("drain.count").back()), 0);
    EXPECT_GT(std::stod(series.at("bed.coordination").back()), 0);
    EXPECT_LT(std::stod(series.at("hinge.error").back()), 1e-8);
    EXPECT_LT(std::stod(summary("whole", "max_penetration")), 1e-6);
  }
}

TEST_F(ExactSchemes, RememberWhichContactsHeld) {
  const std::string bristles = " --set materials.wood.tangential_stiffness=1e4";
  for (const std::string& choice :
       {std::string("full-rank"), "full-rank" + bristles, "box-friction" + bristles}) {
    const std::string scene =
        "flail.toml --set materials.wood.static_friction=0.9 --set time.scheme=" + choice;
    run(scene + " --overwrite --out whole");
    run(scene + " --overwrite --out parts --set time.end=0.19", 3);
    run(scene + " --resume --out parts", 2);
    expect_same_results("whole", "parts");
  }
}

TEST_F(ExactSchemes, TradeBristlesWithCcpWithoutAJolt) {
  write("block.toml", R"(
gravity = [2, 0, -10]
time = { step = 0.001, end = 0.12 }
[materials.m]
density = 10000
friction = 0.3
static_friction = 0.5
stiffness = 1e6
damping = 1000
tangential_stiffness = 200
tangential_damping = 40
[[body]]
name = "belt"
shape = "plane"
[[body]]
name = "block"
shape = "box"
size = [0.1, 0.1, 0.01]
position = [0, 0, 0.005]
track = true
[[body]]
name = "upper"
shape = "box"
size = [0.1, 0.1, 0.01]
position = [0, 0.2, 0.015]
track = true
[[body]]
name = "middle"
shape = "box"
size = [0.12, 0.12, 0.005]
position = [0, 0.2, 0.0075]
[[body]]
name = "lower"
shape = "box"
size = [0.14, 0.14, 0.005]
position = [0, 0.2, 0.0025]
)");
  // On the still belt the damper carries most of the force. On the fast one the block slides.
  for (const std::string belt : {"0", "-2"}) {
    for (const auto& [first, second] :
         {std::pair("full-rank", "ccp"), {"box-friction", "ccp"}, {"ccp", "full-rank"}}) {
      const std::string scene =
          fmt::format("block.toml --set 'body.belt.surface_velocity=[{},0,0]' --set time.scheme=", belt);
      run(scene + first + " --overwrite --out whole");
      run(scene + first + " --overwrite --out parts --set time.end=0.04");
      run(scene + second + " --resume --out parts", 2);
      for (const std::string force : {"block.fx", "upper.fx"}) {
        const std::vector<std::string> whole = columns("whole/series.csv").at(force);
        const std::vector<std::string> parts = columns("parts/series.csv").at(force);
        ASSERT_EQ(parts.size(), 121);
        for (std::size_t row = 41; row < parts.size(); ++row) {
          ASSERT_NEAR(std::stod(parts[row]), std::stod(whole[row]), 0.01)
              << force << ' ' << belt << ' ' << first << ' ' << row;
        }
      }
    }
  }
}

TEST_F(ExactSchemes, HandAnOpenJointAndAFlowCountToCcpWithTheSameBitsOnAnyRanks) {
  // The post appears inside the bob, whose motor must then yield.
  write("swing.toml", R"(
time = { step = 0.01, end = 0.4 }
solver = { tile_size = 0.15 }
[[body]]
name = "bob"
shape = "sphere"
radius = 0.05
mass = 1
position = [0.3, 0, 0]
[[body]]
shape = "sphere"
radius = 0.05
position = [0.1, 0, -0.28]
fixed = true
from = 0.31
[[joint]]
name = "pivot"
type = "revolute"
bodies = ["world", "bob"]
anchor = [0, 0, 0]
axis = [0, 1, 0]
motor = { speed = 0, max_effort = 0.001 }
[[probe]]
name = "down"
type = "flow"
position = [0, 0, -0.1]
normal = [0, 0, -1]
)");
  for (const int ranks : {1, 3}) {
    const std::string scene = fmt::format("swing.toml --out {}", ranks);
    run(scene + " --set time.scheme=trapezoidal --set lcp.variant=1 --set time.end=0.3", ranks);
    run(scene + " --resume --set time.step=0.001", ranks);
  }
  expect_same_results("1", "3");
  const Columns series = columns("1/series.csv");
  EXPECT_EQ(series.at("down.count").back(), "1");
  for (const std::string& energy : series.at("kinetic_energy")) {
    EXPECT_LT(std::stod(energy), 9.81 * 0.3);
  }
}

TEST_F(ExactSchemes, TakeOverFromCcpOnResuming) {
  run("drop.toml --out staged --set time.end=0.1");
  const Outcome outcome = run("drop.toml --out staged --resume --set time.scheme=stewart-trinkle");
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr(R"(time.scheme: "ccp" -> "stewart-trinkle")"));
  EXPECT_EQ(summary("staged", "status"), "finished");
}

}  // namespace
}  // namespace scree::testing
