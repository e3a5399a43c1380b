#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cfenv>

#include "scratch_folder.hpp"
#include "scree/scree.hpp"

namespace scree {
namespace {

constexpr const char* drop_scene = SCREE_SOURCE_DIR "/tests/data/drop.toml";

TEST(Simulation, StepsASceneGivenAsText) {
  Simulation simulation = Simulation::from_text(R"(
time = { step = 0.01, end = 0.1 }
[[body]]
name = "ball"
shape = "sphere"
radius = 0.5
mass = 3
position = [1, 2, 3]
)",
                                                {"gravity=[0, 0, -2]"});
  while (!simulation.has_reached_end()) {
    EXPECT_EQ(simulation.step().bodies, 1);
  }
  EXPECT_DOUBLE_EQ(simulation.time(), 0.1);
  EXPECT_EQ(simulation.last_step().step, 10);
  EXPECT_NEAR(simulation.last_step().kinetic_energy, 0.06, 1e-12);
  const BodyState ball = simulation.local_bodies().at(0);
  EXPECT_EQ(simulation.group_names().at(ball.group), "ball");
  EXPECT_EQ(ball.position[1], 2);
  EXPECT_NEAR(ball.velocity[2], -0.2, 1e-12);
}

TEST(Simulation, KeepsItsBitsWhateverTheProgramsFloatingPointModes) {
  const auto hash_of_pour = [] {
    Simulation simulation = Simulation::from_text(R"(
      time = { step = 0.01, end = 0.3 }
      materials.sand = { density = 1000, friction = 0.5 }
      body = [{ shape = 'plane' }]
      fill = [{ shape = 'sphere', radius = 0.1, count = 20, region = { min = [0, 0, 0], max = [1, 1, 1] } }])");
    while (!simulation.has_reached_end()) {
      simulation.step();
    }
    EXPECT_EQ(simulation.local_bodies().size(), 20);
    return simulation.state_hash();
  };
  const std::uint64_t usual = hash_of_pour();
  constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
  std::fesetround(FE_UPWARD);
  feenableexcept(traps);
  const int trapped = fegetexcept();
  const std::uint64_t unusual = hash_of_pour();
  EXPECT_EQ(fegetexcept(), trapped);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetenv(FE_DFL_ENV);
  EXPECT_EQ(unusual, usual);
}

TEST(Simulation, ThrowsAnInputErrorOnlyIfTheStepCanBeTriedAgain) {
  Simulation simulation = Simulation::from_text(
      "time = { step = 0.01, end = 1 }\nbody = [{ name = 'ball', shape = 'sphere', radius = 0.1, mass = 1 "
      "}]");
  simulation.apply_force(simulation.id_of("ball"), {1e12, 0, 0});
  EXPECT_THAT([&] { simulation.step(); },
              ::testing::Throws<Error>(
                  ::testing::Not(::testing::WhenDynamicCastTo<const InputError&>(::testing::_))));
}

TEST(Simulation, RefusesPathsThatNameNoFile) {
  EXPECT_THROW(Simulation::from_text("time = { step = 1, end = 1 }").save(""), InputError);
  EXPECT_THAT([] { Simulation::from_checkpoint("absent.h5"); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("No such file")));
}

TEST(Simulation, RefusesABadScene) {
  EXPECT_THROW(Simulation::from_file(drop_scene, {"time.stop=1"}), InputError);
}

TEST(Run, StopsOnRequestAndEndsWhereSteppingByHandDoes) {
  const testing::ScratchFolder scratch;
  const RunOptions options{
      .input = drop_scene, .folder = scratch.path("out"), .existing = ExistingResults::resume, .quiet = true};
  request_stop();
  const RunResult stopped = run(options);
  EXPECT_FALSE(stopped.finished);
  EXPECT_EQ(stopped.steps, 1);

  Simulation simulation = Simulation::from_file(drop_scene);
  while (!simulation.has_reached_end()) {
    simulation.step();
  }
  const RunResult finished = run(options);
  EXPECT_TRUE(finished.finished);
  EXPECT_EQ(finished.state_hash, simulation.state_hash());
}

TEST(WallTime, TakesEveryFormOfSlurm) {
  EXPECT_EQ(parse_wall_time("90"), 5400);
  EXPECT_EQ(parse_wall_time("2:30"), 150);
  EXPECT_EQ(parse_wall_time("23:50:00"), 85800);
  EXPECT_EQ(parse_wall_time("1-2"), 93600);
  EXPECT_EQ(parse_wall_time("1-2:03"), 93780);
  EXPECT_EQ(parse_wall_time("1-02:03:04"), 93784);
  EXPECT_EQ(parse_wall_time("UNLIMITED"), std::nullopt);
  EXPECT_EQ(parse_wall_time("0"), std::nullopt);
  for (const char* text : {"", "1h", "-5", "1.5", "1:", "1:2:3:4", "1:2-3", "99999999999"}) {
    EXPECT_THROW(parse_wall_time(text), InputError) << text;
  }
}

}  // namespace
}  // namespace scree
