#include <fstream>

#include "command/command_test.hpp"

namespace scree::testing {
namespace {

using Rover = CommandTest;

TEST_F(Rover, CrossesTilesWithTheSameBitsOnAnyRanksAndAcrossARestart) {
  run("rover.toml --out 1");
  const Columns series = columns("1/series.csv");
  const double end = std::stod(series.at("chassis.x").back());
  EXPECT_GT(end, 0.05);
  EXPECT_LT(end, 0.5) << "it did not cross the periodic face";
  EXPECT_NEAR(std::stod(series.at("shoulder.position").back()), 0.5, 1e-9);
  EXPECT_GT(std::stod(series.at("front_left.position").back()), 7);
  for (const std::string& error : series.at("rear_right.error")) {
    ASSERT_LT(std::stod(error), 1e-9);
  }
  for (const int ranks : {2, 5}) {
    run("rover.toml --out " + std::to_string(ranks), ranks);
    expect_same_results("1", std::to_string(ranks));
  }
  run("rover.toml --out parts --set time.end=0.5", 2);
  run("rover.toml --out parts --resume");
  expect_same_results("1", "parts");
}

TEST_F(Rover, ThatIsHeavySparesQuietTilesAndKeepsTheBits) {
  const std::string scene =
      "rover.toml --set body.chassis.mass=5 --set solver.tile_size=0.09 --set time.end=";
  run(scene + "0.3 --out 1");
  const Columns series = columns("1/series.csv");
  double updates_of_all_tiles = 0;
  for (std::size_t step = 0; step < series.at("sweeps").size(); ++step) {
    updates_of_all_tiles += std::stod(series.at("sweeps")[step]) * std::stod(series.at("contacts")[step]);
  }
  EXPECT_LT(std::stod(summary("1", "contact_updates")), 0.98 * updates_of_all_tiles);
  EXPECT_EQ(summary("1", "unconverged_steps"), "0");
  run(scene + "0.2 --out parts", 5);
  run(scene + "0.3 --out parts --resume", 2);
  expect_same_results("1", "parts");
}

TEST_F(Rover, AResumedRunMayChangeAMotorButNotAJoint) {
  run("rover.toml --set time.end=0.02");
  expect_refusal("run rover.toml --resume --set joint.shoulder.friction=1",
                 "joint.shoulder.friction cannot change");
  const Outcome outcome = run("rover.toml --resume --set time.end=0.04 --set joint.rear_left.motor.speed=-1");
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("joint.rear_left.motor.speed"));
  EXPECT_LT(std::stod(columns("rover.out/series.csv").at("rear_left.speed").back()), 0);
}

TEST_F(Rover, AConflictIsReportedOnceOnManyRanks) {
  std::ofstream(path("rover.toml"), std::ios::app)
      << "[[joint]]\nname = 'brake'\ntype = 'fixed'\nbodies = ['chassis', 'arm']\n"
         "[[joint]]\nname = 'jack'\ntype = 'prismatic'\nbodies = ['chassis', 'arm']\naxis = [0, 0, 1]\n"
         "motor = { speed = 1 }\n";
  const Outcome outcome = scree("run rover.toml", 3);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "joint \"jack\" cannot be satisfied together with"), 1);
}

}  // namespace
}  // namespace scree::testing
