#include "io/run_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "io/files.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view step_prefix = "step-";
constexpr std::string_view damaged_suffix = ".damaged";

std::string step_name(std::uint64_t step, std::string_view suffix = "") {
  return fmt::format("{}{:012}.h5{}", step_prefix, step, suffix);
}

std::vector<std::uint64_t> steps_in(const fs::path& folder, std::string_view suffix = "") {
  std::vector<std::uint64_t> steps;
  if (!fs::is_directory(folder)) {
    return steps;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(step_prefix)) {
      std::uint64_t step = 0;
      std::from_chars(name.data() + step_prefix.size(), name.data() + name.size(), step);
      if (name == step_name(step, suffix)) {
        steps.push_back(step);
      }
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
    remove_steps(folder, partial_suffix);
    for (const std::uint64_t later : steps_in(folder)) {
      if (later >= step) {
        fs::remove(probe_map(folder, later));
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
  remove_steps(frames(), partial_suffix);
  remove_steps(checkpoints(), partial_suffix);
}

void RunFolder::remove_frame_indices() const {
  for (const fs::path& file : {frame_index(), shape_index(), wall_index(), contact_index()}) {
    fs::remove(file);
  }
}

void RunFolder::remove_results() const {
  // Checkpoints go first: if this is cut short, none is left to resume from without its series.
  remove_steps(checkpoints());
  remove_steps(checkpoints(), damaged_suffix);
  remove_summary_and_unfinished_files();
  remove_frame_indices();
  remove_steps(frames());
  remove_probe_maps_from(0);
  fs::remove(series());
  fs::remove(setup());
  fs::remove(path_ / "report.html");
}

void RunFolder::rewind_to(std::uint64_t step) const {
  remove_summary_and_unfinished_files();
  remove_probe_maps_from(step + 1);
  for (const std::uint64_t later : checkpoint_steps()) {
    if (later > step) {
      fs::rename(checkpoint(later), checkpoints() / step_name(later, damaged_suffix));
    }
  }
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
