#include "command/command_test.hpp"

namespace scree::testing {
namespace {

using Tumbler = CommandTest;

TEST_F(Tumbler, HoldsItsGrainsWithTheSameBitsOnAnyRanksAndAcrossARestart) {
  run("tumbler.toml --out 1");
  const Columns series = columns("1/series.csv");
  EXPECT_LT(std::stod(series.at("shell.fz").back()), 0);
  for (const std::string& overlap : series.at("max_penetration")) {
    ASSERT_LT(std::stod(overlap), 5e-4);
  }
  run("tumbler.toml --out parts --set time.end=0.25", 3);
  run("tumbler.toml --out parts --resume", 2);
  expect_same_results("1", "parts");
}

}  // namespace
}  // namespace scree::testing
