#include "command/command_test.hpp"

namespace scree::testing {
namespace {

using Faults = CommandTest;

TEST_F(Faults, BadInputOnSeveralRanksIsRefusedOnce) {
  write("typo.toml", "[time]\nstep = 0.01\nend = 1\n[materials.sand]\nfricton = 0.5\n");
  write("import.toml",
        "[time]\nstep = 0.01\nend = 1\n[materials.a]\ndensity = 1\n[[import]]\nfile = 'bed.txt'\n");
  expect_refusal("run typo.toml", "typo.toml:5: unknown key \"fricton\"", 3);
  expect_refusal("run absent.toml", "absent.toml: cannot read: No such file", 3);
  expect_refusal("run import.toml", "bed.txt: cannot read", 3);
  expect_refusal("run drop.toml --set fill.grains.count=5000", "drop.toml:", 3);
  expect_refusal("run drop.toml --frobnicate", "--frobnicate", 3);
}

TEST_F(Faults, BadOptionsAreNamed) {
  expect_refusal("", "give a command");
  expect_refusal("run", "input is required");
  expect_refusal("run .", "cannot read");
  expect_refusal("run drop.toml --resume --overwrite", "excludes");
  expect_refusal("run drop.toml --max-wall-time soon", "\"soon\" is not a time");
  expect_refusal("run drop.toml --simd MMX", "no vector target \"MMX\"");
  expect_refusal("run drop.toml --out pour.toml", "pour.toml: is not a folder");
  expect_refusal("run drop.toml --out pour.toml/below", "cannot make the output folder");
  expect_refusal("check checkpoint_v1.h5", "not a scene");
  expect_refusal("export checkpoint_v1.h5 end.xyz", "use .csv, .data or .dump");
  expect_refusal("export checkpoint_v1.h5 nowhere/end.csv", "there is no folder nowhere");
  expect_refusal("export . end.csv", "holds no checkpoint");
  expect_refusal("export drop.toml end.csv", "neither a checkpoint nor");
}

TEST_F(Faults, ResultsAreReplacedOnlyOnRequestAndOtherFilesNever) {
  run("drop.toml --set output.every=0.1");
  write("drop.out/notes.txt", "mine");
  write("drop.out/frames/step-1.png", "mine");
  write("drop.out/checkpoints/step-best.h5", "mine");
  expect_refusal("run drop.toml", "already holds results", 2);
  expect_refusal("run drop.toml --overwrite --set time.step=-1", "must be positive");
  expect_refusal("run drop.out/checkpoints/step-000000000050.h5 --out drop.out --overwrite", "would remove");
  write("again.toml",
        "time = { step = 0.01, end = 0 }\nmaterials.a.density = 1\n"
        "[[import]]\nfile = 'drop.out/checkpoints/step-000000000050.h5'\n");
  expect_refusal("run again.toml --out drop.out --overwrite", "would remove", 2);
  expect_refusal("run drop.out/frames/step-000000000020.h5", "not a checkpoint");

  run("drop.toml --overwrite --set time.end=0.05");
  EXPECT_THAT(names_in("drop.out"), ElementsAre("checkpoints", "frames", "notes.txt", "run.lock",
                                                "series.csv", "setup.json", "summary.json"));
  EXPECT_THAT(names_in("drop.out/frames"), ElementsAre("step-1.png"));
  EXPECT_THAT(names_in("drop.out/checkpoints"), ElementsAre("step-000000000010.h5", "step-best.h5"));
}

TEST_F(Faults, ResumingDoesNotReplaceARunThatHasLostItsCheckpoints) {
  run("drop.toml");
  const std::string checkpoint = "drop.out/checkpoints/step-000000000050.h5";
  std::filesystem::rename(path(checkpoint), path("kept.h5"));
  expect_refusal("run drop.toml --resume", "its checkpoints are gone", 2);
  std::filesystem::remove(path("drop.out/summary.json"));
  write(checkpoint + ".damaged", "");
  expect_refusal("run drop.toml --resume", "set aside as damaged");
  std::filesystem::remove(path(checkpoint + ".damaged"));
  EXPECT_EQ(occurrences(run("drop.toml --resume", 2).err, "holds no checkpoint, so the run starts again"), 1);
}

TEST_F(Faults, ASparseSeriesIsKnownToHaveLostItsLastRow) {
  const std::string sparse = "drop.toml --resume --set output.series_every=0.04 --set time.end=";
  run(sparse + "0.1");
  EXPECT_EQ(run(sparse + "0.14").err.find("has lost"), std::string::npos);
  const std::string series = read("drop.out/series.csv");
  write("drop.out/series.csv", series.substr(0, series.find("\n24,") + 1));
  EXPECT_THAT(run(sparse + "0.2").err, HasSubstr("has lost its rows after step 16"));
}

TEST_F(Faults, ARunOutlivesTheReaderOfItsOutput) {
  EXPECT_EQ(shell(R"(sh -c '"$@" | true' sh )" + program() + " run drop.toml").status, 0);
  EXPECT_EQ(summary("drop.out", "status"), "finished");
}

TEST_F(Faults, AnAnswerThatCannotBePrintedIsAFailure) {
  const Outcome outcome = shell(R"(sh -c '"$@" >/dev/full' sh )" + program() + " inspect checkpoint_v1.h5");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
}

TEST_F(Faults, AnEscapingBodyIsNamedWithItsStep) {
  write("stray.toml", R"(
gravity = [0, 0, 0]
time = { step = 0.1, end = 5 }
domain = { min = [-1, -1, -1], max = [1, 1, 1] }
materials.steel.density = 7800
[[body]]
name = "stray"
shape = "sphere"
radius = 0.01
position = [0.05, 0, 0]
velocity = [1, 0, 0]
)");
  const Outcome outcome = scree("run stray.toml --set output.every=0.2", 3);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "\"stray\" left the domain"), 1) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("step 10 (t = 1"));
  EXPECT_EQ(summary("stray.out", "status"), "failed");
  EXPECT_THAT(summary("stray.out", "error"), HasSubstr("left the domain"));
  EXPECT_EQ(columns("stray.out/series.csv").at("step").back(), "9");
  EXPECT_EQ(occurrences(read("stray.out/frames.xdmf"), "<Time "), 5);
  EXPECT_TRUE(names_in("stray.out/checkpoints").empty());
}

TEST_F(Faults, AnOutputThatCannotBeWrittenEndsEveryRank) {
  run("drop.toml --set time.end=0.05");
  write("drop.out/frames.xdmf.partial/obstacle", "");
  const Outcome outcome = scree("run drop.toml --resume --set output.every=0.1", 3);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "frames.xdmf.partial"), 1) << outcome.err;
  EXPECT_EQ(scree("inspect drop.out/checkpoints/step-000000000010.h5").status, 0);
}

TEST_F(Faults, AFileTooLargeForOneRankEndsEveryRank) {
  write("many.toml", R"(
time = { step = 0.01, end = 0 }
materials.sand.density = 2000
[[fill]]
shape = "sphere"
radius = 0.01
count = 150000
packing = "cubic"
region = { min = [0, 0, 0], max = [2, 2, 2] }
)");
  // MPI needs a few megabytes of files for itself. The unit is 512 bytes.
  const Outcome outcome = shell(
      on_ranks(2, R"(sh -c '[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" = 0 ] || ulimit -f 32768; exec "$@"' sh )" +
                      program() + " run many.toml"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "raise ulimit -f"), 1) << outcome.err;
  EXPECT_EQ(summary("many.out", "status"), "failed");
  EXPECT_TRUE(names_in("many.out/checkpoints").empty());
}

TEST_F(Faults, AMapFileOverTheSizeLimitIsAnError) {
  write("fine.toml", read("drop.toml") + R"(
[[probe]]
name = "fine"
region = { min = [0, 0, 0], max = [1, 1, 1] }
bins = [10, 10, 20]
)");
  // Just over what its samples take, without their bins' corners.
  const Outcome outcome = shell(R"(sh -c 'ulimit -f 8192; exec "$@"' sh )" + program() + " run fine.toml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("step-000000000000.h5: needs"));
}

TEST_F(Faults, ALoneRunNeedsNoTemporaryFolderThatAnotherCouldRemove) {
  const Outcome outcome = shell("env TMPDIR=drop.toml/none " + program() + " run drop.toml");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Faults, UnconvergedStepsAreReportedEvenWhenQuiet) {
  const Outcome outcome = run("drop.toml --quiet --set solver.max_sweeps=2 --set solver.tolerance=1e-9", 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(
      occurrences(outcome.err, summary("drop.out", "unconverged_steps") + " of 50 steps did not converge"), 1)
      << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("raise solver.max_sweeps"));
}

TEST_F(Faults, MoreSweepsAreNotAdvisedWhereASolveGaveUp) {
  write("vice.toml", R"(
time = { step = 0.01, end = 0.02 }
materials.steel.density = 7800
body = [
  { shape = "plane" },
  { shape = "plane", position = [0, 0, 0.2], normal = [0, 0, -1], velocity = [0, 0, -1] },
  { shape = "sphere", radius = 0.1, position = [0, 0, 0.1] },
]
)");
  const std::string warnings = run("vice.toml").err;
  EXPECT_THAT(warnings, HasSubstr("more would not help"));
  EXPECT_THAT(warnings, HasSubstr("2 of 2 steps did not converge; shorten time.step"));
}

// tests/cluster/mpich.sh has an MPI fail for want of locks, and shows that the advice mends it.
TEST_F(Faults, AFileSystemWithoutLocksGetsAdviceUntilItIsFollowed) {
  const std::string without_locks = "env LD_PRELOAD='" SCREE_NO_LOCKS "' ";
  const std::string command = program() + " run drop.toml --overwrite";
  const Outcome warned = shell(on_ranks(2, without_locks + command));
  EXPECT_EQ(occurrences(warned.err, "refuses locks (No locks available)"), 1);
  EXPECT_THAT(warned.err, HasSubstr("export OMPI_MCA_fs_ufs_lock_algorithm=1"));
  const Outcome mended = shell(on_ranks(2, without_locks + "OMPI_MCA_fs_ufs_lock_algorithm=1 " + command));
  EXPECT_EQ(mended.status, 0);
  EXPECT_EQ(occurrences(mended.err, "locks"), 0);
}

}  // namespace
}  // namespace scree::testing
