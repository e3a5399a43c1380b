#include "command/command_test.hpp"

namespace scree::testing {
namespace {

using Crusher = CommandTest;

TEST_F(Crusher, StallsOnRigidRocksAndKeepsTheBits) {
  for (const std::string seed : {"1", "2", "3"}) {
    run("crusher.toml --overwrite --out 1 --set seed=" + seed);
    const Columns series = columns("1/series.csv");
    double least = HUGE_VAL;
    for (std::size_t row = 0; row < series.at("step").size(); ++row) {
      const double energy =
          std::stod(series.at("kinetic_energy")[row]) + std::stod(series.at("potential_energy")[row]);
      least = std::min(least, energy);
      ASSERT_LT(energy, least + 100) << "of the flywheel's 2000, with seed " << seed << " in step " << row;
    }
    EXPECT_LT(std::abs(std::stod(series.at("shaft.speed").back())), 5) << seed;
  }
  run("crusher.toml --out parts --set seed=3 --set time.end=0.5", 3);
  run("crusher.toml --out parts --set seed=3 --resume", 2);
  expect_same_results("1", "parts");
}

}  // namespace
}  // namespace scree::testing
