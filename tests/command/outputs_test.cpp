#include <set>

#include "command/command_test.hpp"
#include "io/frame.hpp"
#include "io/map_file.hpp"
#include "io/run_folder.hpp"
#include "io/table.hpp"

namespace scree::testing {
namespace {

using Outputs = CommandTest;

template <class Value>
std::vector<Value> dataset(const std::filesystem::path& file, const std::string& name) {
  Table<Value> table("");
  table.add(name, table.sample);
  return read_table(Hdf5File::open_to_read(file), table);
}

/// Each sample of a probe's column by its time. A small map has no checksums to verify.
std::map<double, std::vector<double>> maps_of(const std::filesystem::path& folder,
                                              const std::string& column) {
  std::map<double, std::vector<double>> samples;
  for (const std::filesystem::path& file : RunFolder::probe_maps(folder)) {
    const MapFile map(file);
    const Hdf5File opened = Hdf5File::open_to_read(file);
    const Hdf5Dataset stored = opened.open_dataset(column, row_type_of<double>());
    const std::uint64_t rows = map.form().rows;
    for (std::size_t i = 0; i < map.times().size(); ++i) {
      std::vector<double> values(rows);
      stored.read({stored.rows() > rows ? i * rows : 0, rows}, reinterpret_cast<std::byte*>(values.data()));
      EXPECT_TRUE(samples.emplace(map.times()[i], values).second) << "twice: " << map.times()[i];
    }
  }
  return samples;
}

TEST_F(Outputs, ALogHasPlainLinesAndEndsWithThePhases) {
  const Outcome outcome = run("drop.toml", 2);
  EXPECT_EQ(outcome.out.find('\033'), std::string::npos);
  EXPECT_EQ(occurrences(outcome.out, "finished at t = 0.25 (step 50)"), 1) << outcome.out;
  for (const std::string phase : {"detect", "assemble", "solve", "exchange", "integrate", "balance", "io"}) {
    EXPECT_EQ(occurrences(outcome.out, "\n" + phase + " "), 1) << phase;
    EXPECT_LE(std::stod(summary("drop.out", "phases/" + phase + "/min")),
              std::stod(summary("drop.out", "phases/" + phase + "/max")));
  }
}

TEST_F(Outputs, TheSummaryAgreesWithTheSeries) {
  run("drop.toml --set 'gravity=[0, 0, -5]'");
  EXPECT_THAT(read("drop.out/series.csv"),
              ::testing::StartsWith("step,time,bodies,contacts,sweeps,residual,max_penetration,kinetic_"
                                    "energy,potential_energy\n0,0,36,"));
  const Columns series = columns("drop.out/series.csv");
  ASSERT_EQ(series.at("step").size(), 51);
  double sweeps = 0;
  double deepest = 0;
  for (std::size_t row = 1; row <= 50; ++row) {
    sweeps += std::stod(series.at("sweeps")[row]);
    deepest = std::max(deepest, std::stod(series.at("max_penetration")[row]));
  }
  EXPECT_EQ(std::stod(summary("drop.out", "mean_sweeps")), sweeps / 50);
  EXPECT_EQ(std::stod(summary("drop.out", "max_penetration")), deepest);
  EXPECT_EQ(summary("drop.out", "contacts"), series.at("contacts").back());
  EXPECT_EQ(summary("drop.out", "contact_updates_this_run"), summary("drop.out", "contact_updates"));
  EXPECT_THAT(summary("drop.out", "command_line"), HasSubstr("run drop.toml --set 'gravity=[0, 0, -5]'"));
  EXPECT_EQ(scree("--version", 2).out,
            "scree " + summary("drop.out", "version") + " (" + summary("drop.out", "commit") + ")\n");
}

TEST_F(Outputs, FramesHoldWrappedBodiesAndTheWallsPresent) {
  run("pour.toml --set time.end=0.4", 2);
  EXPECT_EQ(names_in("pour.out/frames").size(), 5);
  EXPECT_EQ(occurrences(read("pour.out/frames.xdmf"), "<Time "), 5);
  const auto last = path("pour.out/frames/step-000000000080.h5");
  EXPECT_DOUBLE_EQ(read_frame_entry(last).time, 0.4);
  const auto ids = dataset<BodyId>(last, "id");
  EXPECT_EQ(std::to_string(std::set(ids.begin(), ids.end()).size()), summary("pour.out", "bodies"));
  for (const Vec3& position : dataset<Vec3>(last, "position")) {
    ASSERT_TRUE(position.x >= 0 && position.x <= 0.8) << position.x;
  }
  const auto ranks = dataset<std::int32_t>(last, "rank");
  EXPECT_THAT(std::set(ranks.begin(), ranks.end()), ElementsAre(0, 1));
  EXPECT_THAT(dataset<GroupId>(path("pour.out/frames/step-000000000020.h5"), "walls/group"),
              ElementsAre(0, 1, 2));
  EXPECT_THAT(dataset<GroupId>(last, "walls/group"), ElementsAre(0, 1));
  EXPECT_EQ(dataset<Vec3>(last, "walls/position")[1].y,
            std::stod(columns("pour.out/series.csv").at("paddle.y").back()));
}

TEST_F(Outputs, ASceneWithNoBodiesYetHasEmptyFramesAndCheckpoints) {
  const std::string scene = "drop.toml --set fill.grains.from=0.1 --set output.every=0.05 ";
  run(scene + "--out whole");
  run(scene + "--out parts --set time.end=0.05", 2);
  EXPECT_EQ(summary("parts", "bodies"), "0");
  run(scene + "--out parts --resume", 2);
  EXPECT_EQ(summary("parts", "bodies"), "36");
  EXPECT_EQ(names_in("parts/frames").size(), 6);
  EXPECT_EQ(occurrences(read("parts/frames.xdmf"), "<Time "), 4);
  expect_same_results("whole", "parts");
}

TEST_F(Outputs, MapsOfAWallThatBeginsToMoveFillTheSameFilesAcrossRestarts) {
  write("all.toml", read("pour.toml") + read("probes.toml"));
  const std::string scene =
      R"x(all.toml --set probe.skin.every=0.005 --set 'body.baffle.velocity=[0, 0, "t > 0.1 ? 0.1 : 0"]' )x";
  run(scene + "--out whole --set time.end=0.8", 2);
  run(scene + "--out parts --set time.end=0.05");
  run(scene + "--out parts --set time.end=0.77 --resume --set checkpoint.every=0.7", 3);
  std::filesystem::remove(path("parts/checkpoints/step-000000000154.h5"));  // Back into the file before.
  run(scene + "--out parts --set time.end=0.8 --resume");
  EXPECT_THAT(names_in("whole/probes/skin"),
              ElementsAre("step-000000000000.h5", "step-000000000021.h5", "step-000000000149.h5"));
  EXPECT_EQ(names_in("parts/probes/skin"), names_in("whole/probes/skin"));
  EXPECT_TRUE(read("parts/probes/skin.xdmf") == read("whole/probes/skin.xdmf"));
  for (const char* name : {"z", "area", "pressure", "mean_pressure", "wear"}) {
    EXPECT_EQ(maps_of(path("whole/probes/skin"), name), maps_of(path("parts/probes/skin"), name)) << name;
  }
  EXPECT_GT(std::ranges::max(maps_of(path("whole/probes/skin"), "mean_pressure").rbegin()->second), 0);
  const auto heights = maps_of(path("whole/probes/skin"), "z");
  EXPECT_EQ(heights.size(), 161);
  for (const auto& [time, z] : heights) {
    EXPECT_NEAR(z.back() - heights.at(0).back(), 0.1 * std::max(time - 0.1, 0.0), 1e-9) << time;
  }
}

TEST_F(Outputs, AChangedProbeOrADamagedMapFileBeginsANewFile) {
  write("all.toml", read("pour.toml") + read("probes.toml"));
  run("all.toml --set time.end=0.035");
  run("all.toml --resume --set time.end=0.105 --set probe.skin.wear_coefficient=2");
  write("all.out/probes/skin/step-000000000014.h5", "damaged");
  const Outcome outcome = run("all.toml --resume --set time.end=0.14 --set probe.skin.wear_coefficient=2", 2);
  EXPECT_THAT(outcome.err, HasSubstr("it is renamed NAME.damaged and left out of its index"));
  EXPECT_THAT(names_in("all.out/probes/skin"),
              ElementsAre("step-000000000000.h5", "step-000000000014.h5.damaged", "step-000000000028.h5"));
  EXPECT_EQ(occurrences(read("all.out/probes/skin.xdmf"), "<Time "), 2 + 1);
  run("all.toml --overwrite --set time.end=0.035");
  EXPECT_THAT(names_in("all.out/probes/skin"), ElementsAre("step-000000000000.h5"));
}

TEST_F(Outputs, ProbesAndContactsAreTheSameOnAnyRanksAndAcrossRestarts) {
  write("all.toml", read("pour.toml") + "contacts = true\n" + read("probes.toml"));
  run("all.toml --out whole");
  run("all.toml --out parts --set time.end=0.235", 3);
  run("all.toml --out parts --set time.end=0.46 --resume --set checkpoint.every=0.44", 2);
  std::filesystem::remove(path("parts/checkpoints/step-000000000092.h5"));  // As if it had been killed.
  run("all.toml --out parts --resume", 4);
  expect_same_results("whole", "parts");
  const Columns series = columns("parts/series.csv");
  EXPECT_EQ(series.at("stay.count"), series.at("outlet.count"));
  EXPECT_GT(std::stod(series.at("skin.wear_volume").back()), 0);
  EXPECT_GT(std::stod(series.at("flux.count").back()), 300);

  const std::string odd = "%2E%2E%2Fa%3A%3Cb%3E%26";
  EXPECT_THAT(names_in("parts/probes"), ElementsAre(odd, odd + ".xdmf", "skin", "skin.xdmf", "stay"));
  EXPECT_EQ(occurrences(read("parts/probes/" + odd + ".xdmf"), "<Time "), 6 + 1) << "one for the first stop";
  for (const auto& [probe, name] :
       {std::pair<std::string, const char*>{odd, "szz"}, {"skin", "wear"}, {"stay", "count"}}) {
    const auto whole = maps_of(path("whole/probes/" + probe), name);
    auto parts = maps_of(path("parts/probes/" + probe), name);
    EXPECT_GT(std::ranges::max(whole.rbegin()->second), 0);
    EXPECT_EQ(parts.erase(47 * 0.005), 1);
    EXPECT_EQ(whole, parts);
  }
  const std::string frame = "/frames/step-000000000060.h5";
  EXPECT_GT(read_frame_entry(path("parts" + frame)).contacts, 200);
  EXPECT_EQ(dataset<Vec3>(path("whole" + frame), "contacts/force"),
            dataset<Vec3>(path("parts" + frame), "contacts/force"));
  EXPECT_EQ(read("whole/contacts.xdmf"), read("parts/contacts.xdmf"));

  const Outcome moved =
      run("all.toml --out parts --resume --set time.end=0.505 --set 'probe.flux.position=[0, 0, 5]'");
  EXPECT_THAT(moved.out + moved.err, HasSubstr("changed probe.flux"));
  EXPECT_EQ(columns("parts/series.csv").at("flux.count").back(), "0");
  run("pour.toml --out parts --overwrite --set time.end=0.01");
  EXPECT_THAT(names_in("parts/probes"), ElementsAre());
}

TEST_F(Outputs, AMapTooLongToWriteAtOnceKeepsItsOrder) {
  // On two ranks, the first has just over a piece and the second exactly one.
  const std::size_t bins = 2 * rows_per_piece + 1;
  write("fine.toml", read("drop.toml") + R"(
[[probe]]
name = "fine"
region = { min = [0, 0, 0], max = [1, 1, 1] }
bins = [1, 1, )" + std::to_string(bins) +
                         "]\n");
  for (const int ranks : {1, 2}) {
    run("fine.toml --set time.end=0.005 --overwrite", ranks);
    const auto heights = dataset<double>(path("fine.out/probes/fine/step-000000000001.h5"), "z");
    ASSERT_EQ(heights.size(), bins);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      ASSERT_NEAR(heights[bin], (bin + 0.5) / bins, 1e-12) << bin;
    }
  }
}

TEST_F(Outputs, NamesStayText) {
  write("my scène.toml", read("drop.toml") + R"(
[[body]]
name = '=1+1, "<b>"'
shape = "sphere"
radius = 0.02
position = [2, 2, 2]
track = true
)");
  run("'my scène.toml' --set time.end=0.01 --set output.every=0.01", 2);
  run("'my scène.toml' --set time.end=0.02 --resume");
  EXPECT_THAT(columns("my scène.out/series.csv").at(R"("'=1+1, ""<b>"".x")"),
              ElementsAre("2", "2", "2", "2", "2"));
  ASSERT_EQ(scree("export 'my scène.out' end.CSV").status, 0);
  EXPECT_EQ(columns("end.CSV").at("name").back(), R"("'=1+1, ""<b>""")");
}

TEST_F(Outputs, CheckSizesASceneAndWritesNothing) {
  const std::vector<std::string> before = names_in("");
  const Outcome outcome = scree("check pour.toml --set fill.grains.count=50000", 2);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.out, "50001 moving"), 1) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("3 walls"));
  EXPECT_THAT(outcome.out, HasSubstr("up to 25 are worth using"));
  EXPECT_EQ(names_in(""), before);
}

TEST_F(Outputs, ReportRunsPythonOnceWithThePackageAndNoShell) {
  write("python", "#!/bin/sh\n[ \"$1\" = -c ] || { printf '%s|' \"$@\" \"$PYTHONPATH\"; exit 2; }\n");
  std::filesystem::permissions(path("python"), std::filesystem::perms::owner_all);
  const Outcome outcome = shell("env SCREE_PYTHON=./python " + on_ranks(2, program() + " report 'a $b; c'"));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(occurrences(outcome.out, "-m|scree.report|a $b; c|" SCREE_SOURCE_DIR "/python"), 1)
      << outcome.out;
}

TEST_F(Outputs, ReportDrawsARun) {
  run("pour.toml --set time.end=0.1");
  const Outcome outcome = scree("report pour.out", 2);
  if (outcome.err.find("found no Python") != std::string::npos) {
    GTEST_SKIP() << outcome.err;
  }
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read("pour.out/report.html"), HasSubstr("<img"));
}

}  // namespace
}  // namespace scree::testing
