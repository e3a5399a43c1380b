#include <fmt/format.h>

#include "command/command_test.hpp"
#include "core/simd.hpp"

namespace scree::testing {
namespace {

using Shapes = CommandTest;
using ::testing::Contains;
using ::testing::Not;

TEST_F(Shapes, HaveTheSameBitsOnAnyRankCountAndAcrossARestart) {
  run("mixer.toml --out 1");
  EXPECT_GT(std::stoi(summary("1", "tiles")), 20);
  EXPECT_GT(std::stoi(summary("1", "contacts")), 500);
  EXPECT_NE(std::stod(columns("1/series.csv").at("paddle.tz").back()), 0);
  for (const int ranks : {2, 5}) {
    run("mixer.toml --out " + std::to_string(ranks), ranks);
    expect_same_results("1", std::to_string(ranks));
  }
  run("mixer.toml --out parts --set time.end=0.15", 5);
  run("mixer.toml --out parts --set time.end=0.3 --resume", 2);
  std::filesystem::remove(path("wedge.obj"));
  run("parts/checkpoints/step-000000000060.h5 --out parts --set time.end=0.4 --resume", 2);
  expect_same_results("1", "parts");
  EXPECT_EQ(read("1/shapes.xdmf"), read("parts/shapes.xdmf"));
  EXPECT_EQ(occurrences(read("parts/walls.xdmf"), "<Time "), 3);
}

TEST_F(Shapes, CrossSeamsWithTheSameBitsOnSeveralRanksAndAcrossARestart) {
  run("pavement.toml --out 1");
  const Columns series = columns("1/series.csv");
  EXPECT_NEAR(std::stod(series.at("struck.vx").back()), 2, 1e-3);
  EXPECT_NEAR(std::stod(series.at("slow.vx").back()), 0.02, 1e-5);
  EXPECT_NEAR(std::stod(series.at("ball.vx").back()), 3, 1e-5);
  run("pavement.toml --out parts --set time.end=0.1", 3);
  run("pavement.toml --out parts --resume", 2);
  expect_same_results("1", "parts");
}

TEST_F(Shapes, HaveTheSameBitsOnEveryVectorTarget) {
  for (const std::string precision : {"mixed", "double"}) {
    const std::string scene = "mixer.toml --set time.end=0.2 --overwrite --set solver.precision=" + precision;
    run(scene + " --out best");
    for (const std::string& target : available_simd_targets()) {
      SCOPED_TRACE(fmt::format("{} in {}", target, precision));
      run(fmt::format("{} --out chosen --simd {}", scene, target));
      expect_same_results("best", "chosen");
    }
  }
}

TEST_F(Shapes, AreNamedInCsvAndRefusedWhereOnlySpheresFit) {
  run("mixer.toml --set time.end=0.01");
  ASSERT_EQ(scree("export mixer.out end.csv").status, 0);
  const std::vector<std::string> shapes = columns("end.csv").at("shape");
  EXPECT_THAT(shapes, Contains("box").Times(80));
  EXPECT_THAT(shapes, Contains("mesh").Times(1));
  expect_refusal("export mixer.out end.data", "holds only uniform spheres");
  write("again.toml",
        "[time]\nstep = 1\nend = 1\n[[import]]\nfile = 'mixer.out/checkpoints/step-000000000002.h5'");
  expect_refusal("run again.toml", "importing \"lump\" is not supported");
}

TEST_F(Shapes, ABadMeshIsReportedOnce) {
  write("wedge.obj", "v 0 0 0\nv 1 nan 0\n");
  expect_refusal("run mixer.toml", "wedge.obj:2", 3);
}

TEST_F(Shapes, InspectDescribesAMesh) {
  const std::string json = scree("inspect wedge.obj --json").out;
  EXPECT_EQ(json_value(json, "triangles"), "4");
  EXPECT_EQ(json_value(json, "closed"), "true");
  EXPECT_EQ(json_value(json, "max"), "[0.25,0.12,0.2]");
  EXPECT_NEAR(std::stod(json_value(json, "volume")), 0.004, 1e-12);
}

TEST_F(Shapes, CheckWarnsOfAMeshInOtherUnits) {
  const auto said = [&](const std::string& scale) {
    const Outcome outcome = scree("check mixer.toml --set body.paddle.scale=" + scale);
    return outcome.out + outcome.err;
  };
  EXPECT_THAT(said("1"), Not(HasSubstr("other units")));
  EXPECT_THAT(said("1000"), HasSubstr("mesh \"paddle\" is 500 long"));
  EXPECT_THAT(said("0.001"), HasSubstr("other units"));
}

}  // namespace
}  // namespace scree::testing
