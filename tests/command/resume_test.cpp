#include <fmt/format.h>

#include <csignal>

#include "command/command_test.hpp"
#include "io/checkpoint_tables.hpp"

namespace scree::testing {
namespace {

class Resume : public CommandTest {
 protected:
  /// Continues a stopped run a little, and compares it with one that never stopped.
  void expect_it_goes_on_unharmed(const std::string& folder) {
    EXPECT_EQ(summary(folder, "status"), "stopped");
    const std::string end = " --set time.end=" + std::to_string(std::stod(summary(folder, "time")) + 0.05);
    run("drop.toml --resume --out " + folder + end);
    run("drop.toml --out whole" + end);
    EXPECT_EQ(summary(folder, "steps_this_run"), "10");
    expect_same_results("whole", folder);
  }

  void cut_in_half(const std::string& file) {
    std::filesystem::resize_file(path(file), std::filesystem::file_size(path(file)) / 2);
  }
};

TEST_F(Resume, StartsIfThereIsNoCheckpointAndRestsOnceFinished) {
  run("drop.toml --out whole");
  write("drop.out/series.csv", "step,time\n0,0\n1,0.0");
  run("drop.toml --resume");
  run("drop.toml --resume");
  EXPECT_EQ(summary("drop.out", "steps_this_run"), "0");
  expect_same_results("whole", "drop.out");
}

TEST_F(Resume, AnEarlierStageRunAgainLeavesTheLaterOneAlone) {
  const std::string first = "stirred.toml --resume --set body.ball.from=9 --set time.end=0.1";
  const std::string second =
      "stirred.toml --resume --set body.ball.from=9 --set time.end=0.2 "
      "--set materials.soil.stiffness=2e3 --set time.step=0.002";
  run(first);
  run(second);
  const std::string checkpoint = "stirred.out/checkpoints/" + names_in("stirred.out/checkpoints").back();
  const std::string stored = read(checkpoint);
  const std::string hash = summary("stirred.out", "state_hash");
  for (const int ranks : {1, 2}) {
    EXPECT_THAT(run(first, ranks).err, ::testing::ContainsRegex("not made: .*soil.stiffness"));
    EXPECT_TRUE(read(checkpoint) == stored);
    EXPECT_EQ(summary("stirred.out", "state_hash"), hash);
  }
}

TEST_F(Resume, MakesNoChangeAtAnotherCheckpointThanTheOneNamed) {
  run("pour.toml --set time.end=0.05");
  run("pour.toml --resume --set time.end=0.1");
  const std::string older =
      "pour.out/checkpoints/step-000000000010.h5 --out pour.out --resume --set time.end=0.15";
  expect_refusal("run " + older + " --set materials.sand.friction=0.1",
                 "would make the changes at step-000000000020.h5", 2);
  run(older + " --set time.end=0.1 --set materials.sand.friction=0.1");
  run(older);
  EXPECT_EQ(summary("pour.out", "steps_this_run"), "10");
}

TEST_F(Resume, WithHarderContactsMovesASoftBedApartAndThrowsNothing) {
  const std::string scene = "stirred.toml --set body.ball.from=9 --set time.end=";
  run(scene + "0.2 --out soft --set materials.soil.stiffness=2e3 --set materials.soil.damping=10");
  const Columns soft = columns("soft/series.csv");
  ASSERT_GT(std::stod(soft.at("max_penetration").back()), 0.01 * 0.03);
  for (const std::string harder : {"", " --set materials.soil.stiffness=1e7"}) {
    shell("rm -rf 1 3 && cp -r soft 1 && cp -r soft 3");
    const std::string stage = fmt::format("{}0.202 --resume --set time.step=1e-4{}", scene, harder);
    run(stage + " --out 1");
    run(stage + " --out 3", 3);
    expect_same_results("1", "3");
    const Columns hard = columns("1/series.csv");
    EXPECT_LT(std::stod(hard.at("kinetic_energy").back()),
              0.01 * std::stod(soft.at("potential_energy").back()))
        << harder;
  }
}

TEST_F(Resume, FromACheckpointAlone) {
  run("pour.toml --out whole");
  run("pour.toml --out first --set time.end=0.2");
  std::filesystem::rename(path("first/checkpoints/step-000000000040.h5"), path("saved.h5"));
  std::filesystem::remove(path("pour.toml"));
  run("saved.h5 --out second --set time.end=0.5", 2);
  EXPECT_EQ(summary("second", "state_hash"), summary("whole", "state_hash"));
  const std::string later = read("second/series.csv");
  EXPECT_TRUE(read("first/series.csv") + later.substr(later.find('\n') + 1) == read("whole/series.csv"));
}

TEST_F(Resume, PrintsStagedChangesAndKeepsEveryColumn) {
  run("pour.toml --set time.end=0.05");
  const Outcome staged =
      run("pour.toml --resume --set time.end=0.06 --set time.step=0.002 --set materials.sand.friction=0.1 "
          "--set body.ball.track=false --set body.back.track=true",
          2);
  EXPECT_EQ(occurrences(staged.err, "materials.sand.friction: 0.5 -> 0.1"), 1) << staged.err;
  EXPECT_THAT(staged.err, HasSubstr("time.step: 0.005 -> 0.002"));
  const Columns series = columns("pour.out/series.csv");
  ASSERT_EQ(series.at("step").size(), 16);
  EXPECT_NEAR(std::stod(series.at("time")[11]), 0.052, 1e-12);
  EXPECT_EQ(series.at("ball.x")[0], "0.75");
  EXPECT_EQ(series.at("ball.x")[11], "");
  EXPECT_EQ(series.at("back.qw")[10], "");
  EXPECT_EQ(series.at("back.qw")[11], "1");
}

TEST_F(Resume, RefusesOtherChangesByName) {
  run("drop.toml");
  expect_refusal("run drop.toml --resume --set fill.grains.count=30", "fill.grains.count cannot change", 2);
  expect_refusal("run drop.toml --resume --set solver.tile_size=5", "solver.tile_size cannot change");
  expect_refusal("run drop.out/checkpoints/step-000000000050.h5 --set seed=2", "seed cannot change");
}

TEST_F(Resume, RefusesAStepAtWhichImpulsesWouldOverflow) {
  run("drop.toml --set time.end=0");
  expect_refusal("run drop.toml --resume --set time.step=1e-36 --set time.end=1e-35", "outside the limits",
                 2);
}

TEST_F(Resume, FallsBackFromADamagedCheckpoint) {
  const std::string scene = "drop.toml --set checkpoint.every=0.1 --set output.every=0.05 ";
  run(scene + "--out whole");
  run(scene + "--out parts --set time.end=0.15");
  cut_in_half("parts/checkpoints/step-000000000030.h5");
  const Outcome resumed = run(scene + "--out parts --resume", 2);
  EXPECT_EQ(occurrences(resumed.err, "step-000000000030.h5: damaged checkpoint"), 1) << resumed.err;
  EXPECT_EQ(summary("parts", "steps_this_run"), "30");
  EXPECT_THAT(names_in("parts/checkpoints"),
              ElementsAre("step-000000000030.h5.damaged", "step-000000000040.h5", "step-000000000050.h5"));
  expect_same_results("whole", "parts");
}

TEST_F(Resume, NeverStartsOverWhenEveryCheckpointIsDamaged) {
  run("drop.toml");
  const std::string file = "drop.out/checkpoints/step-000000000050.h5";
  const Body last = read_table(Hdf5File::open_to_read(path(file)), body_table()).back();
  std::string bytes = read(file);
  bytes.at(bytes.find(std::string(reinterpret_cast<const char*>(&last.velocity), sizeof(Vec3)))) ^= 1;
  write(file, bytes);
  expect_refusal("run drop.toml --resume", "bodies/velocity does not match its checksum", 3);
  expect_refusal("inspect " + file, "damaged checkpoint");
  expect_refusal("export drop.out end.csv", "damaged checkpoint");
}

TEST_F(Resume, AfterTheWallTimeRanOut) {
  run("drop.toml --set time.end=1e9 --max-wall-time 0:01", 2);
  expect_it_goes_on_unharmed("drop.out");
}

TEST_F(Resume, AfterAKillFromACheckpointWrittenByTheClock) {
  start_shell(R"(sh -c 'echo $$ > pid; exec "$@"' sh )" + program() +
              " run drop.toml --set time.end=1e9 --set checkpoint.wall_minutes=0.001");
  wait_until([&] { return exists("drop.out/checkpoints") && names_in("drop.out/checkpoints").size() >= 2; });
  kill(std::stoi(read("pid")), SIGKILL);
  finish_shell();
  run("drop.toml --resume --set time.end=1e9 --max-wall-time 0:01");
  EXPECT_NE(summary("drop.out", "steps_this_run"), summary("drop.out", "steps"));
  expect_it_goes_on_unharmed("drop.out");
}

class ResumeAfterSignal : public Resume, public ::testing::WithParamInterface<int> {};

TEST_P(ResumeAfterSignal, ToOneRank) {
  start_shell(on_ranks(2, R"(sh -c 'echo $$ > pid$OMPI_COMM_WORLD_RANK$PMI_RANK; exec "$@"' sh )" +
                              program() + " run drop.toml --set time.end=1e9"));
  wait_until([&] { return exists("drop.out/series.csv"); });
  kill(std::stoi(read("pid1")), GetParam());
  EXPECT_EQ(finish_shell().status, 0);
  expect_it_goes_on_unharmed("drop.out");
}

INSTANTIATE_TEST_SUITE_P(Signals, ResumeAfterSignal, ::testing::Values(SIGUSR1, SIGTERM, SIGINT));

TEST_F(Resume, AfterAHangupUnlessThatIsIgnored) {
  const std::string command = R"( sh -c 'echo $$ > pid; exec "$@"' sh )" + program() +
                              " run drop.toml --set time.end=1e9 --set checkpoint.every=0.1 --out ";
  start_shell("env --default-signal=HUP" + command + "drop.out");
  wait_until([&] { return exists("drop.out/series.csv"); });
  kill(std::stoi(read("pid")), SIGHUP);
  EXPECT_EQ(finish_shell().status, 0);
  expect_it_goes_on_unharmed("drop.out");

  start_shell("nohup" + command + "on.out");
  wait_until([&] { return exists("on.out/series.csv"); });
  kill(std::stoi(read("pid")), SIGHUP);
  const std::size_t rows = occurrences(read("on.out/series.csv"), "\n");
  wait_until([&] { return occurrences(read("on.out/series.csv"), "\n") > rows + 100; });
  kill(std::stoi(read("pid")), SIGTERM);
  EXPECT_EQ(finish_shell().status, 0);
}

TEST_F(Resume, WithStepsAndIdsPast32Bits) {
  constexpr std::uint64_t far = 5'000'000'000;
  run("pour.toml --set time.end=0.35");
  {
    const Hdf5File near = Hdf5File::open_to_read(path("pour.out/checkpoints/step-000000000070.h5"));
    CheckpointHeader header = read_header(near);
    header.ledger.clock.step += far;
    header.ledger.clock.stretch_step += far;
    header.ledger.next_id += far;
    const Hdf5File shifted = Hdf5File::create(path("far.h5"));
    write_header(shifted, header);
    write_table(shifted, body_table(), read_table(near, body_table()));
    write_table(shifted, impulse_table(), read_table(near, impulse_table()));
    shifted.set_count("/", "checkpoint_version", 1);
  }
  run("far.h5 --set time.end=0.5", 2);
  run("far.h5 --set time.end=0.51 --resume");
  EXPECT_EQ(summary("far.out", "steps"), "5000000102");
  EXPECT_EQ(columns("far.out/series.csv").at("step").size(), 32);
  EXPECT_THAT(names_in("far.out/checkpoints"), ElementsAre("step-005000000100.h5", "step-005000000102.h5"));
  ASSERT_EQ(scree("export far.out end.csv").status, 0);
  EXPECT_GT(std::stoull(columns("end.csv").at("id").back()), far);
}

TEST_F(Resume, FromTheStoredCheckpointOfVersion1) {
  const Outcome described = scree("inspect checkpoint_v1.h5 --json", 2);
  ASSERT_EQ(described.status, 0) << described.err;
  EXPECT_EQ(json_value(described.out, "version"), "1");
  EXPECT_EQ(json_value(described.out, "step"), "60");
  EXPECT_GT(std::stoi(json_value(described.out, "impulses")), 0);

  run("checkpoint_v1.h5 --out alone --set time.end=0.4", 2);
  EXPECT_EQ(summary("alone", "steps_this_run"), "20");
  EXPECT_EQ(std::stoi(summary("alone", "bodies")),
            std::stoi(summary("alone", "inserted")) - std::stoi(summary("alone", "removed")));
  EXPECT_LT(std::stod(columns("alone/series.csv").at("max_penetration").back()), 0.002);

  write("with_scene/checkpoints/step-000000000060.h5", read("checkpoint_v1.h5"));
  run("checkpoint_v1.toml --out with_scene --resume --set time.end=0.4");
  expect_same_results("alone", "with_scene");
}

}  // namespace
}  // namespace scree::testing
