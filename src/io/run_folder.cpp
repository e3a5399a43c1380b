#include "io/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "io/files.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view step_prefix = "step-";

std::string step_name(std::uint64_t step, std::string_view suffix = "") {
  return fmt::format("{}{:012}.h5{}", step_prefix, step, suffix);
}

struct StepFile {
  std::uint64_t step = 0;
  std::string suffix;
};

std::vector<StepFile> step_files_in(const fs::path& folder) {
  std::vector<StepFile> files;
  if (!fs::is_directory(folder)) {
    return files;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(step_prefix)) {
      std::uint64_t step = 0;
      std::from_chars(name.data() + step_prefix.size(), name.data() + name.size(), step);
      if (const std::string stem = step_name(step); name.starts_with(stem)) {
        files.push_back({step, name.substr(stem.size())});
      }
    }
  }
  return files;
}

std::vector<std::uint64_t> steps_in(const fs::path& folder, std::string_view suffix = "") {
  std::vector<std::uint64_t> steps;
  for (const StepFile& file : step_files_in(folder)) {
    if (file.suffix == suffix) {
      steps.push_back(file.step);
    }
  }
  std::sort(steps.begin(), steps.end());
  return steps;
}

void remove_steps(const fs::path& folder, std::string_view suffix = "") {
  for (const std::uint64_t step : steps_in(folder, suffix)) {
    fs::remove(folder / step_name(step, suffix));
  }
}

/// MPI-IO names its own scratch files after the one that it opens, and a kill leaves those too.
void remove_unfinished_steps(const fs::path& folder) {
  for (const StepFile& file : step_files_in(folder)) {
    if (file.suffix.starts_with(partial_suffix)) {
      fs::remove(folder / step_name(file.step, file.suffix));
    }
  }
}

}  // namespace

fs::path RunFolder::frame(std::uint64_t step) const { return frames() / step_name(step); }
fs::path RunFolder::checkpoint(std::uint64_t step) const { return checkpoints() / step_name(step); }
std::vector<std::uint64_t> RunFolder::frame_steps() const { return steps_in(frames()); }
std::vector<std::uint64_t> RunFolder::checkpoint_steps() const { return steps_in(checkpoints()); }

fs::path RunFolder::probe_map(const fs::path& folder, std::uint64_t step) { return folder / step_name(step); }

std::vector<fs::path> RunFolder::probe_maps(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const std::uint64_t step : steps_in(folder)) {
    files.push_back(probe_map(folder, step));
  }
  return files;
}

std::vector<fs::path> RunFolder::probe_folders() const {
  std::vector<fs::path> folders;
  if (fs::is_directory(probes())) {
    const std::string letters = std::string(plain_letters) + '%';
    for (const fs::directory_entry& entry : fs::directory_iterator(probes())) {
      if (entry.is_directory() &&
          entry.path().filename().string().find_first_not_of(letters) == std::string::npos) {
        folders.push_back(entry.path());
      }
    }
  }
  return folders;
}

void RunFolder::remove_probe_maps_from(std::uint64_t step) const {
  for (const fs::path& folder : probe_folders()) {
    remove_unfinished_steps(folder);
    for (const std::string_view suffix : {std::string_view(), damaged_suffix}) {
      for (const std::uint64_t later : steps_in(folder, suffix)) {
        if (later >= step) {
          fs::remove(folder / step_name(later, suffix));
        }
      }
    }
    fs::remove(probe_index(folder));
    fs::remove(partial_path(probe_index(folder)));
    if (fs::is_empty(folder) && !fs::is_symlink(folder)) {
      fs::remove(folder);
    }
  }
}

bool RunFolder::holds_results() const {
  return fs::exists(summary()) || fs::exists(series()) || fs::exists(frame_index()) ||
         !frame_steps().empty() || !checkpoint_steps().empty();
}

bool RunFolder::holds_damaged_checkpoint() const { return !steps_in(checkpoints(), damaged_suffix).empty(); }

void RunFolder::check_writable() const {
  const auto check = [](const fs::path& path) {
    if (::faccessat(AT_FDCWD, path.c_str(), R_OK | W_OK, AT_EACCESS) != 0 && errno != ENOENT &&
        errno != ENOTDIR) {
      throw InputError(fmt::format("{}: cannot write: {}; mend that, or choose another --out", path.string(),
                                   std::strerror(errno)));
    }
  };
  std::ranges::for_each(std::array{path_, checkpoints(), frames(), probes(), series(), lock()}, check);
  const std::vector<std::uint64_t> resumable = checkpoint_steps();
  for (const fs::path& folder : probe_folders()) {
    check(folder);
    // A resumed run writes on in the map file that its checkpoint falls in.
    const std::vector<std::uint64_t> starts = steps_in(folder);
    for (const std::uint64_t step : resumable) {
      if (const auto later = std::ranges::upper_bound(starts, step); later != starts.begin()) {
        check(probe_map(folder, *std::prev(later)));
      }
    }
  }
}

void RunFolder::create() const {
  std::error_code failure;
  fs::create_directories(checkpoints(), failure);
  if (failure) {
    throw InputError(fmt::format("{}: cannot make the output folder: {}; choose another with --out",
                                 path_.string(), failure.message()));
  }
}

void RunFolder::remove_summary_and_unfinished_files() const {
  fs::remove(summary());
  for (const fs::path& file :
       {summary(), setup(), series(), frame_index(), shape_index(), wall_index(), contact_index()}) {
    fs::remove(partial_path(file));
  }
  remove_unfinished_steps(frames());
  remove_unfinished_steps(checkpoints());
}

void RunFolder::remove_frame_indices() const {
  for (const fs::path& file : {frame_index(), shape_index(), wall_index(), contact_index()}) {
    fs::remove(file);
  }
}

void RunFolder::remove_results() const {
  remove_summary_and_unfinished_files();
  // Checkpoints go before what led up to them: if this is cut short, none is left to resume from with a gap.
  remove_steps(checkpoints(), damaged_suffix);
  remove_steps(checkpoints());
  flush_folder(checkpoints());
  remove_frame_indices();
  remove_steps(frames());
  remove_probe_maps_from(0);
  fs::remove(series());
  fs::remove(setup());
  fs::remove(path_ / "report.html");
}

void RunFolder::rewind_to(std::uint64_t step) const {
  remove_summary_and_unfinished_files();
  // These go first, as one that could not be read just now may be readable next time.
  for (const std::uint64_t later : checkpoint_steps()) {
    if (later > step) {
      fs::rename(checkpoint(later), checkpoints() / step_name(later, damaged_suffix));
    }
  }
  flush_folder(checkpoints());
  remove_frame_indices();
  remove_probe_maps_from(step + 1);
  for (const std::uint64_t later : frame_steps()) {
    if (later > step) {
      fs::remove(frame(later));
    }
  }
}

void RunFolder::keep_newest_checkpoints(std::size_t count) const {
  const std::vector<std::uint64_t> steps = checkpoint_steps();
  for (std::size_t i = 0; i + count < steps.size(); ++i) {
    fs::remove(checkpoint(steps[i]));
  }
}

}  // namespace scree
