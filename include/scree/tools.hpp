#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace scree {

/// The counts are exact; the rest are estimates.
struct SceneCheck {
  std::uint64_t bodies = 0;           ///< Moving ones, once all are poured.
  std::uint64_t bodies_at_start = 0;  ///< Moving ones.
  std::uint64_t fixed_bodies = 0;     ///< Imported ones that never move.
  std::uint64_t walls = 0;
  std::uint64_t tiles_at_start = 0;
  std::uint64_t tiles_when_packed = 0;
  std::array<double, 3> tile_size{};
  std::uint64_t memory_bytes = 0;  ///< Over all ranks, with every body in a dense bed.
  std::uint64_t most_useful_ranks = 1;
  std::vector<std::string> warnings;
};

/// Sets a scene up as run() would, and takes no step. Throws InputError.
SceneCheck check(const std::filesystem::path& scene, const std::vector<std::string>& overrides = {});

struct FileDescription {
  using Value = std::variant<bool, std::string, std::uint64_t, double, std::array<double, 3>>;
  std::vector<std::pair<std::string, Value>> facts;

  [[nodiscard]] std::string as_text() const;
  [[nodiscard]] std::string as_json() const;
};

/// Reads and verifies all of a checkpoint, a mesh or a packing. Throws InputError.
FileDescription inspect(const std::filesystem::path& file);

/// Writes the bodies of a checkpoint, or of the newest whole one in a run's folder. The extension of `target`
/// picks the format: .csv, .data or .dump, or .hdf5 for the next step's contact problem as FCLIB.
void export_state(const std::filesystem::path& source, const std::filesystem::path& target);

}  // namespace scree
