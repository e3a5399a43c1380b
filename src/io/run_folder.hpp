#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace scree {

/// The names of a run's files. It touches only files that scree writes. For one rank; failures throw.
class RunFolder {
 public:
  explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path summary() const { return path_ / "summary.json"; }
  [[nodiscard]] std::filesystem::path series() const { return path_ / "series.csv"; }
  [[nodiscard]] std::filesystem::path frame_index() const { return path_ / "frames.xdmf"; }
  [[nodiscard]] std::filesystem::path shape_index() const { return path_ / "shapes.xdmf"; }
  [[nodiscard]] std::filesystem::path wall_index() const { return path_ / "walls.xdmf"; }
  [[nodiscard]] std::filesystem::path frames() const { return path_ / "frames"; }
  [[nodiscard]] std::filesystem::path checkpoints() const { return path_ / "checkpoints"; }
  [[nodiscard]] std::filesystem::path frame(std::uint64_t step) const;
  [[nodiscard]] std::filesystem::path checkpoint(std::uint64_t step) const;

  /// Oldest first.
  [[nodiscard]] std::vector<std::uint64_t> frame_steps() const;
  [[nodiscard]] std::vector<std::uint64_t> checkpoint_steps() const;
  [[nodiscard]] bool holds_results() const;

  /// Throws InputError.
  void create() const;
  void remove_results() const;
  void remove_frame_indices() const;

  /// Drops the summary, unfinished files and frames after `step`. Later checkpoints, which the run could not
  /// read, are set aside as NAME.damaged.
  void rewind_to(std::uint64_t step) const;
  void keep_newest_checkpoints(std::size_t count) const;

 private:
  void remove_summary_and_unfinished_files() const;

  std::filesystem::path path_;
};

}  // namespace scree
