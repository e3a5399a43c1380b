#include "io/map_file.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/files.hpp"
#include "scratch_folder.hpp"

namespace scree {
namespace {

using ::testing::ElementsAre;

class MapFiles : public ::testing::Test, protected testing::ScratchFolder {
 protected:
  /// Triangles with the columns `x`, which is the row, and `load`, which is the step.
  [[nodiscard]] MapSample sample(std::uint64_t step, std::size_t rows = 3) const {
    ProbeMap map{.columns = {"x", "load"}, .placing_columns = 1, .corners_per_row = 3};
    for (std::size_t row = 0; row < rows; ++row) {
      const auto x = static_cast<double>(row);
      map.rows.insert(map.rows.end(), {x, static_cast<double>(step)});
      map.corners.insert(map.corners.end(), {{x, 0, 0}, {x, 1, 0}, {x, 0, 1}});
    }
    return {probe, {step, 1}, map};
  }

  [[nodiscard]] MapFile with_steps(const std::vector<std::uint64_t>& steps) const {
    MapFile map = MapFile::create(file, probe, sample(steps.front()), false);
    std::for_each(steps.begin() + 1, steps.end(), [&](std::uint64_t step) { map.append(sample(step)); });
    return map;
  }

  [[nodiscard]] std::uint64_t address_of_steps() const {
    return Hdf5File::open_to_read(file).open_dataset("about/step", {Element::uint64}).address();
  }

  ProbeSpec probe{.definition = "of odd length"};
  std::filesystem::path file = path("map.h5");
};

TEST_F(MapFiles, HoldWhatChangesForEachSampleAndThePlaceOnce) {
  EXPECT_THAT(with_steps({0, 5, 7}).times(), ElementsAre(0, 5, 7));
  const MapFile map(file);
  EXPECT_THAT(map.times(), ElementsAre(0, 5, 7));
  EXPECT_EQ(map.form(), sample(0).form);
  EXPECT_EQ(map.read_place(1), sample(0).place);
  const Hdf5File stored = Hdf5File::open_to_read(file);
  EXPECT_EQ(stored.open_dataset("x", {}).rows(), 3);
  std::vector<double> loads(9);
  stored.open_dataset("load", {}).read({0, loads.size()}, reinterpret_cast<std::byte*>(loads.data()));
  EXPECT_THAT(loads, ElementsAre(0, 0, 0, 5, 5, 5, 7, 7, 7));
  EXPECT_EQ(address_of_steps() % sizeof(std::uint64_t), 0);
}

TEST_F(MapFiles, AreBoundedInSamplesAndInBytes) {
  for (const auto& [rows, moves, samples] :
       {std::tuple{3, false, 128}, {20000, false, 26}, {20000, true, 4}}) {
    MapFile map = MapFile::create(file, probe, sample(0, rows), moves);
    while (map.has_room()) {
      map.append(sample(map.times().size(), rows));
    }
    EXPECT_EQ(MapFile(file).times().size(), samples);
    EXPECT_FALSE(MapFile(file).has_room());
    EXPECT_LT(std::filesystem::file_size(file), 6U << 20U);
  }
}

TEST_F(MapFiles, GoOnFromWhereTheyWereRewoundTo) {
  with_steps({10, 20, 30, 40}).rewind_to(20);
  MapFile map(file);
  EXPECT_THAT(map.times(), ElementsAre(10, 20));
  map.append(sample(25));
  EXPECT_THAT(MapFile(file).times(), ElementsAre(10, 20, 25));
}

TEST_F(MapFiles, DoNotReviveASampleThatALossOfPowerLeftBehindAGap) {
  ASSERT_EQ(with_steps({10, 20, 30, 40}).times().size(), 4);
  const std::array<std::byte, sizeof(std::uint64_t)> lost{};
  patch_file(file, {{address_of_steps() + 2 * lost.size(), lost}});
  MapFile map(file);
  EXPECT_THAT(map.times(), ElementsAre(10, 20));
  map.rewind_to(20);
  map.append(sample(30));
  EXPECT_THAT(MapFile(file).times(), ElementsAre(10, 20, 30));
}

TEST_F(MapFiles, AreRefusedIfCutShort) {
  ASSERT_TRUE(with_steps({0}).has_room());
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_THROW(MapFile{file}, Hdf5Error);
}

}  // namespace
}  // namespace scree
