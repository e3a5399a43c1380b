#pragma once

#include <optional>
#include <vector>

#include "analysis/loaded_contacts.hpp"
#include "analysis/probes.hpp"
#include "io/frame.hpp"
#include "io/probe_files.hpp"
#include "io/run_folder.hpp"
#include "io/series_file.hpp"
#include "io/summary.hpp"
#include "simulation/console.hpp"
#include "simulation/start.hpp"
#include "simulation/stopwatch.hpp"

namespace scree {

/// Writes a run's files when they are due. Calls are collective unless they say otherwise.
class Recorder {
 public:
  /// Makes and locks the folder, and leaves in it only what led up to the world's present step.
  Recorder(Start& start, RunFolder folder, FolderLock& lock, Console& console);

  void record_first_step();
  /// Takes what the coming record needs from inside a step: give it to World::advance().
  void measure();
  /// Writes what the last step has made due.
  void record_step();
  /// Does nothing if this step has one already.
  void write_checkpoint();
  /// Shows readers what has been recorded.
  void flush();

  /// By this rank's own clock, so ranks must agree before they act on these. Not collective.
  [[nodiscard]] bool wants_checkpoint() const;
  [[nodiscard]] bool wants_flush() const;
  [[nodiscard]] double last_checkpoint_seconds() const { return last_checkpoint_seconds_; }

  void write_summary(const Summary& summary);
  /// Saves what it can from this rank alone, and never throws. Not collective.
  void record_failure(const Summary& summary) noexcept;

 private:
  void check_lock() const;
  void take_stock(Console& console);
  void update_indices();  ///< On rank 0.
  void add_series_row();
  void add_frame();
  void add_probe_maps();

  World& world_;
  RunFolder folder_;
  FolderLock& lock_;
  Probes probes_;
  ProbeFiles probe_files_;
  ContactNetwork network_;
  std::optional<SeriesFile> series_;  ///< On rank 0.
  std::vector<FrameEntry> frames_;    ///< On rank 0.
  std::size_t indexed_frames_ = 0;
  std::optional<std::uint64_t> checkpointed_step_;
  Stopwatch since_checkpoint_;
  Stopwatch since_flush_;
  Stopwatch since_index_;
  double last_checkpoint_seconds_ = 0;
  double last_index_seconds_ = 0;
};

}  // namespace scree
