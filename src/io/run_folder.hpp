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
  [[nodiscard]] std::filesystem::path contact_index() const { return path_ / "contacts.xdmf"; }
  [[nodiscard]] std::filesystem::path setup() const { return path_ / "setup.json"; }
  [[nodiscard]] std::filesystem::path lock() const { return path_ / "run.lock"; }
  [[nodiscard]] std::filesystem::path probes() const { return path_ / "probes"; }
  [[nodiscard]] std::filesystem::path frames() const { return path_ / "frames"; }
  [[nodiscard]] std::filesystem::path checkpoints() const { return path_ / "checkpoints"; }
  [[nodiscard]] std::filesystem::path frame(std::uint64_t step) const;
  [[nodiscard]] std::filesystem::path checkpoint(std::uint64_t step) const;

  /// Each probe that has maps gets a folder in probes(), named with these letters and with `%`.
  static constexpr std::string_view plain_letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  [[nodiscard]] std::vector<std::filesystem::path> probe_folders() const;
  static std::filesystem::path probe_index(std::filesystem::path folder) { return folder += ".xdmf"; }
  static std::filesystem::path probe_map(const std::filesystem::path& folder, std::uint64_t step);

  /// Oldest first.
  static std::vector<std::filesystem::path> probe_maps(const std::filesystem::path& folder);
  [[nodiscard]] std::vector<std::uint64_t> frame_steps() const;
  [[nodiscard]] std::vector<std::uint64_t> checkpoint_steps() const;
  [[nodiscard]] bool holds_results() const;
  [[nodiscard]] bool holds_damaged_checkpoint() const;

  /// These two throw InputError.
  void check_writable() const;
  void create() const;

  void remove_results() const;

  /// Drops the summary, unfinished files, indices, and frames and map files that begin after `step`. Later
  /// checkpoints, which the run could not read, are set aside as NAME.damaged.
  void rewind_to(std::uint64_t step) const;
  void keep_newest_checkpoints(std::size_t count) const;

 private:
  void remove_frame_indices() const;
  void remove_summary_and_unfinished_files() const;
  /// Also removes their indices.
  void remove_probe_maps_from(std::uint64_t step) const;

  std::filesystem::path path_;
};

}  // namespace scree
