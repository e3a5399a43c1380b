#include "simulation/start.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/series_file.hpp"
#include "io/summary.hpp"
#include "scene/staged_changes.hpp"
#include "simulation/loading.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

void check_folder(const RunOptions& options, const RunFolder& folder, FolderLock& lock) {
  const std::string name = folder.path().string();
  std::error_code absent;
  if (fs::exists(folder.path(), absent) && !fs::is_directory(folder.path())) {
    throw InputError(fmt::format("{}: is not a folder; choose another with --out", name));
  }
  folder.check_writable();
  lock.look();
  if (options.existing == ExistingResults::refuse && folder.holds_results()) {
    throw InputError(
        fmt::format("{}: already holds results; add --resume or --overwrite, or choose another --out", name));
  }
}

bool is_among_checkpoints(const fs::path& input, const RunFolder& folder) {
  std::error_code absent;
  return fs::equivalent(fs::weakly_canonical(input, absent).parent_path(), folder.checkpoints(), absent);
}

void require_outside_checkpoints(const fs::path& input, const RunFolder& folder) {
  if (is_among_checkpoints(input, folder)) {
    throw InputError(
        fmt::format("{}: --overwrite would remove this checkpoint; choose another --out", input.string()));
  }
}

/// Only a run that was cut off before its first checkpoint may be begun again unasked.
void check_fresh_start(const RunFolder& folder, Console& console) {
  const std::string name = folder.path().string();
  if (folder.holds_damaged_checkpoint() || tells_of_checkpoint(folder.summary())) {
    throw InputError(fmt::format(
        "{}: holds results, but its checkpoints are gone or set aside as damaged; put one back, or start "
        "again with --overwrite",
        name));
  }
  if (folder.holds_results()) {
    console.warn(
        fmt::format("{}: holds no checkpoint, so the run starts again and replaces its results", name));
  }
}

bool row_fell_due_since(std::uint64_t step, Clock clock, const Scene& scene) {
  for (; clock.step > std::max(step, clock.stretch_step); --clock.step) {
    if (clock.is_due(scene.output.series_every.value_or(clock.step_length))) {
      return true;
    }
  }
  return false;
}

/// No run leaves a checkpoint ahead of its series, but a copy or an editor may.
void check_series(const fs::path& file, const Scene& stored, const Clock& clock, Console& console) {
  const std::uint64_t step = clock.step;
  const std::optional<std::uint64_t> last = last_series_row(file, step);
  if (!last) {
    console.warn(fmt::format("{}: has no rows up to the checkpoint; it will begin after step {}",
                             file.string(), step));
  } else if (row_fell_due_since(*last, clock, stored)) {
    console.warn(fmt::format("{}: has lost its rows after step {}; it will have a gap up to step {}",
                             file.string(), *last, step));
  }
}

/// A user who names an older checkpoint means a change to begin there.
void require_newest(const fs::path& input, const fs::path& resumed, const RunFolder& folder) {
  std::error_code absent;
  if (is_among_checkpoints(input, folder) && !fs::equivalent(input, resumed, absent)) {
    throw InputError(
        fmt::format("{}: --resume would make the changes at {}; to branch off here, choose another --out",
                    input.string(), resumed.filename().string()));
  }
}

Start continue_from(const fs::path& file, Origin origin, Scene wanted, const fs::path& input,
                    const RunFolder& folder, const Communicator& ranks, Console& console) {
  const CheckpointReader checkpoint(file, ranks);
  const Clock& clock = checkpoint.header().ledger.clock;
  const Scene stored = stored_scene(checkpoint.header(), {}, ranks);
  std::vector<std::string> changes;
  ranks.together([&] { changes = staged_changes(stored, wanted); });
  std::vector<std::string> new_stage = changes;
  std::erase_if(new_stage, [](const std::string& line) { return line.starts_with("time.end:"); });
  // No error, so that a script of several stages can be run again from its top.
  if (!new_stage.empty() && clock.going_on_at(wanted.time.step).has_reached(wanted.time.end)) {
    console.warn(fmt::format(
        "{}: is at t = {:.9g} and time.end is {:.9g}, so no step is left and these changes are not made: {}",
        file.string(), clock.time(), wanted.time.end, fmt::join(new_stage, "; ")));
    changes.clear();
    wanted = stored_scene(checkpoint.header(), {fmt::format("time.end={}", wanted.time.end)}, ranks);
  } else if (!new_stage.empty()) {
    ranks.on_root([&] { require_newest(input, file, folder); });
  }
  World world(
      std::move(wanted), ranks,
      Snapshot{checkpoint.header().ledger, checkpoint.read_bodies(), checkpoint.read_impulses(), &stored});
  ranks.on_root([&] {
    if (origin == Origin::own_checkpoint) {
      check_series(folder.series(), stored, clock, console);
    }
  });
  console.say(fmt::format("continuing from {}", file.string()));
  for (const std::string& change : changes) {
    console.notify("changed " + change);
  }
  return {std::move(world), origin, checkpoint.header().probes};
}

}  // namespace

Start start_run(const RunOptions& options, const RunFolder& folder, FolderLock& lock,
                const Communicator& ranks, Console& console) {
  const bool given_checkpoint = is_checkpoint(options.input, ranks);
  const Scene scene = given_checkpoint ? stored_scene(CheckpointReader(options.input, ranks).header(),
                                                      options.overrides, ranks)
                                       : scene_from_file(options.input, options.overrides, ranks);
  ranks.on_root([&] {
    check_folder(options, folder, lock);
    if (options.existing == ExistingResults::overwrite) {
      require_outside_checkpoints(options.input, folder);
      for (std::size_t i = 0; !given_checkpoint && i < scene.imports.size(); ++i) {
        require_outside_checkpoints(scene.imports[i].file, folder);
      }
    }
  });
  std::optional<Start> resumed;
  const auto resume = [&](const fs::path& file) {
    resumed = continue_from(file, Origin::own_checkpoint, scene, options.input, folder, ranks, console);
  };
  if (options.existing == ExistingResults::resume && read_newest_checkpoint(folder, ranks, console, resume)) {
    return std::move(resumed).value();
  }
  ranks.on_root([&] {
    if (options.existing == ExistingResults::resume) {
      check_fresh_start(folder, console);
    }
  });
  if (given_checkpoint) {
    return continue_from(options.input, Origin::given_checkpoint, scene, options.input, folder, ranks,
                         console);
  }
  return {new_world(scene, ranks), Origin::scene};
}

}  // namespace scree
