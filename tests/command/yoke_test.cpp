#include <cmath>

#include "command/command_test.hpp"

namespace scree::testing {
namespace {

using Yoke = CommandTest;

TEST_F(Yoke, FollowsItsPinAlongAnArcWithTheSameBitsOnAnyRanksAndAcrossARestart) {
  constexpr double play = 5e-5;
  constexpr double bend_of_first_touch = 0.5 * 0.05 * (0.05 * 0.05);
  for (const std::string scene :
       {"yoke.toml", "yoke.toml --set materials.steel.stiffness=1e9 --set materials.steel.damping=1e5"}) {
    run(scene + " --out 1 --overwrite");
    const Columns series = columns("1/series.csv");
    for (std::size_t step = 0; step < series.at("time").size(); ++step) {
      const double stroke = 0.05 * (std::cos(std::stod(series.at("shaft.position")[step])) - 1);
      ASSERT_NEAR(std::stod(series.at("guide.position")[step]), stroke, play + bend_of_first_touch)
          << scene << step;
    }
    run(scene + " --out parts --overwrite --set time.end=0.13", 3);
    run(scene + " --out parts --resume", 2);
    expect_same_results("1", "parts");
  }
}

}  // namespace
}  // namespace scree::testing
