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

TEST_F(ExactSchemes, RememberWhichBristlesHeld) {
  for (const std::string scheme : {"full-rank", "box-friction"}) {
    const std::string scene =
        "flail.toml --set materials.wood.static_friction=0.9 "
        "--set materials.wood.tangential_stiffness=1e4 --set time.scheme=" +
        scheme;
    run(scene + " --overwrite --out whole");
    run(scene + " --overwrite --out parts --set time.end=0.19", 3);
    run(scene + " --resume --out parts", 2);
    expect_same_results("whole", "parts");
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
