#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/probe.hpp"
#include "io/drawn_cells.hpp"

namespace scree {

/// Stays the same from one sample to the next, unless a resumed run changes the probe.
struct MapForm {
  std::string definition;
  std::vector<std::string> columns;
  std::uint64_t rows = 0;
  std::uint64_t corners = 0;  ///< Of each row.

  bool operator==(const MapForm&) const = default;
};

/// Where a map's rows lie. It stays the same unless a wall moves.
struct MapPlace {
  std::vector<double> values;  ///< Of the first columns, one after another.
  std::vector<VertexRow> vertices;

  bool operator==(const MapPlace&) const = default;
};

/// A whole map, in the order in which it is stored.
struct MapSample {
  MapSample(const ProbeSpec& probe, const Clock& clock, const ProbeMap& map);

  [[nodiscard]] std::span<const std::byte> column(std::size_t index) const;

  std::uint64_t step = 0;
  double time = 0;
  MapForm form;
  std::size_t placing_columns = 0;
  MapPlace place;
  std::vector<double> values;  ///< Of the other columns.
};

/// An HDF5 file with room for a run of samples. HDF5 builds it once, with the first. A later one is written
/// straight into its place, and its step after it: the samples that count are those whose steps rise. So
/// neither a kill nor a reader meets half of one. For one rank.
class MapFile {
 public:
  /// Throws Hdf5Error.
  explicit MapFile(std::filesystem::path file);

  /// The file keeps one place for all samples, unless it `moves`. It may not be on the disk yet.
  static MapFile create(const std::filesystem::path& file, const ProbeSpec& probe, const MapSample& first,
                        bool moves);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const MapForm& form() const { return form_; }
  [[nodiscard]] bool moves() const { return moves_; }
  [[nodiscard]] bool has_room() const { return times_.size() < capacity_; }
  /// One for each sample.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }

  [[nodiscard]] std::string vertices_of(std::size_t sample) const;
  /// Where a sample's values begin in the file. Empty if they are the column's whole dataset.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::size_t column, std::size_t sample) const;

  /// Of the first sample.
  [[nodiscard]] MapPlace read_place(std::size_t placing_columns) const;

  /// It needs room, and the sample must have its form and, unless it moves, its place.
  void append(const MapSample& sample);

  /// Drops the samples after `step`, which must not be before the first.
  void rewind_to(std::uint64_t step);

 private:
  std::filesystem::path path_;
  MapForm form_;
  bool moves_ = false;
  std::size_t capacity_ = 0;
  std::vector<std::uint64_t> steps_;
  std::vector<double> times_;
  std::uint64_t steps_address_ = 0;
  std::uint64_t times_address_ = 0;
  std::vector<std::optional<std::uint64_t>> column_addresses_;
  std::vector<std::uint64_t> vertex_addresses_;  ///< By sample, if it moves.
};

/// Writes a file that holds one sample, from every rank's part of it. Collective.
void write_large_map(const std::filesystem::path& file, const World& world, const ProbeSpec& probe,
                     const ProbeMap& part);

}  // namespace scree
