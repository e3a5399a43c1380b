#include "command/command_test.hpp"

namespace scree::testing {
namespace {

using Cell = CommandTest;

TEST_F(Cell, ALidThatSpansThePeriodKeepsTheBitsOnAnyRanksAndAcrossARestart) {
  run("cell.toml --out 1");
  const Columns series = columns("1/series.csv");
  EXPECT_GT(std::stod(series.at("lid.z").back()), 0.03) << "it fell through the bed";
  EXPECT_LT(std::stod(series.at("lid.z").back()), 0.1);
  EXPECT_LT(std::stod(summary("1", "max_penetration")), 2e-4);
  const double grains = 80 * 4.19e-6 / (0.2 * 0.06 * 2);
  EXPECT_NEAR(std::stod(series.at("all.solid_fraction").back()), grains, 0.15 * grains)
      << "the lid was counted";
  run("cell.toml --out parts --set time.end=0.3", 5);
  expect_refusal("run cell.toml --out parts --resume --set 'body.blade.ignores=[]'",
                 "body.blade.ignores cannot change");
  run("cell.toml --out parts --resume", 2);
  expect_same_results("1", "parts");
}

}  // namespace
}  // namespace scree::testing
