#include <fmt/format.h>

#include <array>
#include <cmath>
#include <set>

#include "command/command_test.hpp"
#include "core/simd.hpp"

namespace scree::testing {
namespace {

using SameBits = CommandTest;

std::size_t cubes_with_a_centre(const Columns& bodies, double edge) {
  std::set<std::array<double, 3>> cubes;
  for (std::size_t row = 0; row < bodies.at("id").size(); ++row) {
    const auto index = [&](const char* axis) { return std::floor(std::stod(bodies.at(axis)[row]) / edge); };
    cubes.insert({index("x"), index("y"), index("z")});
  }
  return cubes.size();
}

TEST_F(SameBits, ThePouringSceneUsesWhatItClaimsTo) {
  run("pour.toml");
  ASSERT_EQ(scree("export pour.out end.csv").status, 0);
  const Columns bodies = columns("end.csv");
  EXPECT_GE(cubes_with_a_centre(bodies, 0.2), 27);
  EXPECT_GE(std::stoi(summary("pour.out", "tiles")), 27);
  EXPECT_GT(std::stoi(bodies.at("id").back()), 904) << "nothing was recycled";

  const Columns series = columns("pour.out/series.csv");
  EXPECT_GT(std::stoi(series.at("contacts")[59]), 500);
  EXPECT_GT(std::stoi(series.at("outlet.count").back()), 20);
  EXPECT_LT(std::stod(series.at("paddle.y")[59]), 0.58);
  EXPECT_LT(std::stod(series.at("lid.fz")[59]), 0);
  EXPECT_EQ(series.at("lid.fz").back(), "");
  EXPECT_LT(std::stod(series.at("ball.x")[30]), 0.4) << "the ball did not cross the periodic face";
}

TEST_F(SameBits, OnAnyRankCount) {
  run("pour.toml --out 1");
  for (const int ranks : {2, 3, 7}) {
    run("pour.toml --out " + std::to_string(ranks), ranks);
    EXPECT_EQ(summary(std::to_string(ranks), "ranks"), std::to_string(ranks));
    expect_same_results("1", std::to_string(ranks));
  }
}

TEST_F(SameBits, WhereTwoFillsQueueForOneInlet) {
  const std::string fill =
      "[[fill]]\nradius = [0.008, 0.01]\ncount = 500\nregion = { min = [0, 0, 1], max = [0.1, 0.1, 1.05] }\n";
  for (const std::string packing : {"packing = 'random'\n", "packing = 'cubic'\n"}) {
    write("two.toml", fmt::format("time = {{ step = 0.005, end = 0.5 }}\nmaterials.m.density = 1000\n"
                                  "{0}{1}rate = 2000\n{0}{1}mass_rate = 3\n",
                                  fill, packing));
    run("two.toml --overwrite --out whole");
    run("two.toml --overwrite --out parts --set time.end=0.235", 3);
    run("two.toml --resume --out parts", 2);
    expect_same_results("whole", "parts");
  }
}

TEST_F(SameBits, WithMoreRanksThanTiles) {
  run("drop.toml --set output.every=0.1 --out one");
  run("drop.toml --set output.every=0.1 --out five", 5);
  EXPECT_LT(std::stoi(summary("five", "tiles")), 5);
  expect_same_results("one", "five");
}

TEST_F(SameBits, StoppedOnThreeRanksAndResumedOnTwo) {
  run("pour.toml --out whole");
  run("pour.toml --out parts --set time.end=0.235", 3);
  run("pour.toml --out parts --set time.end=0.46 --resume", 2);
  run("pour.toml --out parts --resume", 2);
  EXPECT_EQ(summary("parts", "steps_this_run"), "8");
  expect_same_results("whole", "parts");
}

TEST_F(SameBits, ResumedBetweenTwoRowsOfASparseSeries) {
  const std::string scene = "drop.toml --set output.series_every=0.033 --set output.every=0.07 ";
  run(scene + "--out whole");
  run(scene + "--out parts --set time.end=0.085");
  run(scene + "--out parts --resume");
  EXPECT_THAT(columns("parts/series.csv").at("step"),
              ElementsAre("0", "7", "14", "20", "27", "33", "40", "47"));
  expect_same_results("whole", "parts");
}

TEST_F(SameBits, WithACheckpointAtEveryStep) {
  run("pour.toml --out none");
  run("pour.toml --out all --set checkpoint.every=0.005 --set checkpoint.keep=3", 2);
  EXPECT_THAT(names_in("all/checkpoints"),
              ElementsAre("step-000000000098.h5", "step-000000000099.h5", "step-000000000100.h5"));
  expect_same_results("none", "all");
}

TEST_F(SameBits, OnEveryVectorTarget) {
  for (const std::string precision : {"mixed", "double"}) {
    const std::string scene = "pour.toml --set time.end=0.25 --overwrite --set solver.precision=" + precision;
    run(scene + " --out best");
    for (const std::string& target : available_simd_targets()) {
      SCOPED_TRACE(fmt::format("{} in {}", target, precision));
      run(fmt::format("{} --out chosen --simd {}", scene, target));
      EXPECT_EQ(summary("chosen", "simd"), target);
      expect_same_results("best", "chosen");
    }
  }
}

TEST_F(SameBits, WithAndWithoutBalancingAndHints) {
  run("pour.toml --out on --set parallel.balance=true", 3);
  run("pour.toml --out off --set parallel.balance=false --set 'parallel.io_hints={cb_nodes=\"1\"}'", 3);
  expect_same_results("on", "off");
}

TEST_F(SameBits, UnderTheFullContactLaw) {
  std::string scene = "mixer.toml";
  for (const char* key :
       {"restitution=0.6", "static_friction=0.7", "rolling_friction=0.1", "spinning_friction=0.05",
        "cohesion=0.3", "stiffness=1e7", "damping=1e3", "tangential_stiffness=1e6"}) {
    scene += fmt::format(" --set materials.stone.{}", key);
  }
  for (const std::string solver : {"", " --set solver.friction_law=cone --set solver.precision=double"}) {
    const std::string whole = scene + solver + " --set time.end=0.25";
    run(whole + " --out whole --overwrite");
    run(scene + solver + " --out parts --overwrite --set time.end=0.19", 3);
    run(whole + " --out parts --resume", 2);
    expect_same_results("whole", "parts");
    for (const std::string& target : available_simd_targets()) {
      run(fmt::format("{} --out chosen --overwrite --simd {}", whole, target));
      expect_same_results("whole", "chosen");
    }
  }
}

TEST_F(SameBits, WithALoopOutOfTrueAndALinkageAtItsDeadPoint) {
  run("linkages.toml --out whole");
  const Columns series = columns("whole/series.csv");
  EXPECT_NEAR(std::stod(series.at("bearing.position").back()), 7.2, 0.1);
  EXPECT_LT(std::stod(series.at("crank.position").back()), -1) << "it did not pass its flat pose";
  const Outcome first = run("linkages.toml --out parts --set time.end=0.2", 3);
  EXPECT_EQ(occurrences(first.out + first.err, "is out of true"), 1);
  run("linkages.toml --out parts --resume", 2);
  expect_same_results("whole", "parts");
}

TEST_F(SameBits, UnderAHeavyBody) {
  run("heavy.toml --out whole --set time.end=0.06");
  run("heavy.toml --out parts --set time.end=0.04", 3);
  run("heavy.toml --out parts --set time.end=0.06 --resume", 2);
  expect_same_results("whole", "parts");
}

class SameBitsInAStirredBed : public CommandTest, public ::testing::WithParamInterface<const char*> {};

// A restart sorts every tile, and the run that goes on sorts only those about the ball.
TEST_P(SameBitsInAStirredBed, OnOtherRanksAndAcrossARestart) {
  const std::string scene = std::string("stirred.toml ") + GetParam();
  run(scene + " --out whole");
  EXPECT_LT(std::stod(columns("whole/series.csv").at("ball.x").back()), 1)
      << "it did not cross the periodic face";
  run(scene + " --out parts --set time.end=0.44", 5);
  run(scene + " --out parts --resume", 2);
  expect_same_results("whole", "parts");
}

INSTANTIATE_TEST_SUITE_P(
    Scenes, SameBitsInAStirredBed,
    ::testing::Values(
        "", "--set materials.soil.rolling_friction=0.02 --set materials.soil.tangential_stiffness=1e6",
        "--set body.ball.shape=cylinder --set body.ball.length=0.1 --set "
        "'body.ball.orientation={axis=[1,0,0],degrees=90}'",
        "--set 'body.right.velocity=[0,-0.0001,0]'"));

class SameBitsForSolver : public CommandTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(SameBitsForSolver, OnOtherRanksAndAcrossARestart) {
  const std::string scene = std::string("pour.toml --set solver.max_sweeps=30 --set solver.") + GetParam();
  run(scene + " --out whole --set time.end=0.2");
  run(scene + " --out parts --set time.end=0.16", 3);
  run(scene + " --out parts --set time.end=0.2 --resume", 2);
  EXPECT_GT(std::stoi(summary("whole", "contacts")), 100);
  expect_same_results("whole", "parts");
}

INSTANTIATE_TEST_SUITE_P(Settings, SameBitsForSolver,
                         ::testing::Values("method=gauss-seidel", "method=jacobi", "friction_law=cone",
                                           "precision=double", "inner_sweeps=3",
                                           "method=gauss-seidel --set solver.symmetric=true "
                                           "--set solver.friction_law=cone --set solver.precision=double"));

}  // namespace
}  // namespace scree::testing
