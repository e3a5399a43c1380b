#include "simulation/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "io/files.hpp"
#include "io/frame_index.hpp"
#include "io/series_row.hpp"
#include "io/setup_file.hpp"
#include "io/world_checkpoint.hpp"

namespace scree {
namespace {

constexpr double flush_interval_seconds = 2;

/// An index is rewritten whole, which takes ever longer. This keeps it to a hundredth of a run.
constexpr double index_interval_factor = 100;

}  // namespace

Recorder::Recorder(Start& start, RunFolder folder, FolderLock& lock, Console& console)
    : world_(start.world),
      folder_(std::move(folder)),
      lock_(lock),
      probes_(world_, start.probes),
      probe_files_(folder_) {
  const auto timed = world_.phase_clock().enter(Phase::io);
  if (start.origin == Origin::own_checkpoint) {
    checkpointed_step_ = world_.ledger().clock.step;
  }
  world_.ranks().on_root([&] {
    folder_.create();
    lock_.take([&](const std::string& warning) { console.warn(warning); });
    if (start.origin == Origin::own_checkpoint) {
      folder_.rewind_to(world_.ledger().clock.step);
    } else {
      folder_.remove_results();
    }
    std::vector<std::string> columns = series_columns(world_.scene());
    std::ranges::copy(probes_.columns(), std::back_inserter(columns));
    series_.emplace(folder_.series(), columns, world_.ledger().clock.step);
    // Said now, because some MPIs end the job at the first checkpoint without returning an error.
    if (const std::string advice = advice_on_locks(folder_.series());
        !advice.empty() && world_.ranks().size() > 1) {
      console.warn(fmt::format("{}: {}", folder_.path().string(), advice));
    }
    take_stock(console);
    if (world_.scene().output.every) {
      std::filesystem::create_directories(folder_.frames());
    }
    write_setup(folder_.setup(), world_);
  });
}

void Recorder::check_lock() const {
  world_.ranks().on_root([&] { lock_.check(); });
}

void Recorder::take_stock(Console& console) {
  for (const std::uint64_t step : folder_.frame_steps()) {
    try {
      frames_.push_back(read_frame_entry(folder_.frame(step)));
    } catch (const Hdf5Error& error) {
      console.warn(
          fmt::format("{}: {}; it is left out of frames.xdmf", folder_.frame(step).string(), error.what()));
    }
  }
  probe_files_.take_stock(world_.ledger().clock.step,
                          [&](const std::string& warning) { console.warn(warning); });
  update_indices();
}

void Recorder::update_indices() {
  const Stopwatch writing;
  if (indexed_frames_ < frames_.size()) {
    write_frame_index(folder_, frames_);
    indexed_frames_ = frames_.size();
  }
  probe_files_.update_indices();
  last_index_seconds_ = writing.seconds();
  since_index_.restart();
}

void Recorder::add_series_row() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  const std::vector<std::string> own = series_row(world_);
  if (series_) {
    std::vector<std::string_view> cells(own.begin(), own.end());
    probes_.add_cells(cells);
    series_->add_row(cells);
  }
}

void Recorder::add_frame() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  check_lock();
  const FrameEntry entry =
      write_frame(folder_.frame(world_.ledger().clock.step), world_, std::exchange(network_, {}));
  world_.ranks().on_root([&] { frames_.push_back(entry); });
}

void Recorder::add_probe_maps() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  auto maps = probes_.take_maps();
  if (!maps.empty()) {
    check_lock();
  }
  for (auto& [probe, map] : maps) {
    probe_files_.write(world_, *world_.scene().probes[probe], std::move(map));
  }
}

void Recorder::measure() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  probes_.measure(world_);
  const OutputSettings& output = world_.scene().output;
  if (output.contacts && world_.ledger().clock.is_due(output.every)) {
    network_ = contact_network(world_.state());
  }
}

void Recorder::record_first_step() {
  probes_.measure(world_);
  add_probe_maps();
  add_series_row();
  if (world_.scene().output.every) {
    add_frame();
  }
  world_.ranks().on_root([&] {
    series_->flush();
    update_indices();
  });
}

void Recorder::record_step() {
  const Scene& scene = world_.scene();
  const Clock& now = world_.ledger().clock;
  if (now.is_due(scene.output.series_every.value_or(now.step_length))) {
    add_series_row();
  }
  if (now.is_due(scene.output.every)) {
    add_frame();
  }
  add_probe_maps();
  if (now.is_due(scene.checkpoint.every)) {
    write_checkpoint();
  }
}

void Recorder::write_checkpoint() {
  const Scene& scene = world_.scene();
  const std::uint64_t step = world_.ledger().clock.step;
  if (checkpointed_step_ == step) {
    return;
  }
  const auto timed = world_.phase_clock().enter(Phase::io);
  const Stopwatch writing;
  check_lock();
  // What leads up to a checkpoint must be safe before it is, or a resumed run would have a gap.
  world_.ranks().on_root([&] {
    series_->flush_to_disk();
    probe_files_.flush_to_disk();
    update_indices();
  });
  scree::write_checkpoint(folder_.checkpoint(step), world_, probes_.memory());
  check_lock();
  world_.ranks().on_root([&] { folder_.keep_newest_checkpoints(scene.checkpoint.keep); });
  checkpointed_step_ = step;
  last_checkpoint_seconds_ = writing.seconds();
  since_checkpoint_.restart();
}

void Recorder::flush() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  check_lock();
  world_.ranks().on_root([&] {
    series_->flush();
    if (since_index_.seconds() >= index_interval_factor * last_index_seconds_) {
      update_indices();
    }
  });
  since_flush_.restart();
}

bool Recorder::wants_checkpoint() const {
  const std::optional<double>& minutes = world_.scene().checkpoint.wall_minutes;
  return minutes && since_checkpoint_.seconds() >= 60 * *minutes;
}

bool Recorder::wants_flush() const { return since_flush_.seconds() >= flush_interval_seconds; }

void Recorder::write_summary(const Summary& summary) {
  check_lock();
  world_.ranks().on_root([&] { scree::write_summary(folder_.summary(), summary); });
}

void Recorder::record_failure(const Summary& summary) noexcept {
  try {
    if (world_.ranks().is_root() && !lock_.is_held()) {
      return;
    }
    scree::write_summary(folder_.summary(), summary);
    if (series_) {
      series_->flush();
    }
    update_indices();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warning: the failure could not be recorded: %s\n", error.what());
  }
}

}  // namespace scree
