#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "io/map_file.hpp"
#include "io/run_folder.hpp"

namespace scree {

/// The maps of probes: files in probes/NAME/, and probes/NAME.xdmf for ParaView. All but write() is for
/// rank 0.
class ProbeFiles {
 public:
  explicit ProbeFiles(RunFolder folder) : folder_(std::move(folder)) {}

  /// Lists what an earlier run has left, in a folder that was rewound to `step`, and drops later samples.
  void take_stock(std::uint64_t step, const std::function<void(const std::string&)>& warn);

  /// Collective. All ranks write a large map together, and rank 0 a small one alone.
  void write(const World& world, const ProbeSpec& probe, ProbeMap map);

  /// Rewrites those that lack a sample.
  void update_indices();

  /// Makes the maps so far outlast a loss of power.
  void flush_to_disk();

 private:
  /// One probe's.
  struct Series {
    std::vector<MapFile> files;
    std::optional<MapPlace> place;  ///< Of the newest file, once it is known.
    bool is_indexed = false;
    bool is_flushed = true;  ///< Only the newest file may not be.

    void flush();
    void begin(MapFile file);
  };

  void make_folder(const std::filesystem::path& folder);
  void add_small(const std::filesystem::path& folder, const ProbeSpec& probe, MapSample sample);

  RunFolder folder_;
  std::map<std::filesystem::path, Series> series_;  ///< By the probe's folder.
  std::set<std::filesystem::path> unflushed_folders_;
};

}  // namespace scree
