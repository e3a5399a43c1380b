#include "simulation/recorder.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "io/checkpoint.hpp"
#include "io/frame_index.hpp"
#include "io/series_row.hpp"

namespace scree {
namespace {

constexpr double flush_interval_seconds = 2;

// It depends on the step alone, not on when output was last written, so a restart cannot shift it.
bool is_due(const std::optional<double>& interval, const Clock& before, const Clock& now) {
  return interval && (*interval <= now.step_length ||
                      now.intervals_passed(*interval) > before.intervals_passed(*interval));
}

}  // namespace

Recorder::Recorder(World& world, RunFolder folder, Origin origin, Console& console)
    : world_(world), folder_(std::move(folder)) {
  const auto timed = world_.phase_clock().enter(Phase::io);
  on_root([&] {
    folder_.create();
    if (origin != Origin::own_checkpoint) {
      folder_.remove_results();
    }
    series_.emplace(folder_.series(), series_columns(world_.scene()), world_.ledger().clock.step);
    rewind(console);
    if (world_.scene().output.every) {
      std::filesystem::create_directories(folder_.frames());
    }
  });
}

void Recorder::on_root(const std::function<void()>& work) const {
  world_.ranks().together([&] {
    if (world_.ranks().is_root()) {
      work();
    }
  });
}

void Recorder::rewind(Console& console) {
  folder_.rewind_to(world_.ledger().clock.step);
  for (const std::uint64_t step : folder_.frame_steps()) {
    try {
      frames_.push_back(read_frame_entry(folder_.frame(step)));
    } catch (const Hdf5Error& error) {
      console.warn(
          fmt::format("{}: {}; it is left out of frames.xdmf", folder_.frame(step).string(), error.what()));
    }
  }
  folder_.remove_frame_indices();
  if (!frames_.empty()) {
    write_frame_index(folder_, frames_);
  }
}

void Recorder::add_series_row() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  const std::vector<std::string> cells = series_row(world_);
  if (series_) {
    series_->add_row(cells);
  }
}

void Recorder::add_frame() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  const FrameEntry entry = write_frame(folder_.frame(world_.ledger().clock.step), world_);
  on_root([&] {
    frames_.push_back(entry);
    write_frame_index(folder_, frames_);
  });
}

void Recorder::record_first_step() {
  add_series_row();
  flush_series();
  if (world_.scene().output.every) {
    add_frame();
  }
}

void Recorder::record_step(const Clock& before) {
  const Scene& scene = world_.scene();
  const Clock& now = world_.ledger().clock;
  if (is_due(scene.output.series_every.value_or(now.step_length), before, now)) {
    add_series_row();
  }
  if (is_due(scene.output.every, before, now)) {
    add_frame();
  }
  if (is_due(scene.checkpoint.every, before, now)) {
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
  // The rows up to a checkpoint must be safe before it is, or a resumed series would have a gap.
  on_root([&] { series_->flush_to_disk(); });
  scree::write_checkpoint(
      folder_.checkpoint(step), world_.ranks(), scene.parallel.io_hints,
      {scene.text, scene.file, world_.ledger(), scene.meshes},
      [&](const auto& visit) { world_.for_each_body(visit); },
      [&](const auto& visit) { world_.for_each_impulse(visit); });
  on_root([&] { folder_.keep_newest_checkpoints(scene.checkpoint.keep); });
  checkpointed_step_ = step;
  last_checkpoint_seconds_ = writing.seconds();
  since_checkpoint_.restart();
}

void Recorder::flush_series() {
  const auto timed = world_.phase_clock().enter(Phase::io);
  on_root([&] { series_->flush(); });
  since_flush_.restart();
}

bool Recorder::wants_checkpoint() const {
  const std::optional<double>& minutes = world_.scene().checkpoint.wall_minutes;
  return minutes && since_checkpoint_.seconds() >= 60 * *minutes;
}

bool Recorder::wants_flush() const { return since_flush_.seconds() >= flush_interval_seconds; }

void Recorder::write_summary(const Summary& summary) {
  on_root([&] { scree::write_summary(folder_.summary(), summary); });
}

void Recorder::record_failure(const Summary& summary) noexcept {
  try {
    scree::write_summary(folder_.summary(), summary);
    if (series_) {
      series_->flush();
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warning: the failure could not be recorded: %s\n", error.what());
  }
}

}  // namespace scree
