#include "io/probe_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/files.hpp"
#include "io/xdmf.hpp"
#include "parallel/routing.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

/// A megabyte of them.
constexpr std::uint64_t most_values_in_a_small_map = 1U << 17U;

/// A probe's name as a folder's. Bytes other than letters, digits, `_` and `-` are written as in a URL.
std::string folder_name_of(const ProbeSpec& probe) {
  std::string name;
  for (const char letter : probe.name) {
    const bool plain = RunFolder::plain_letters.find(letter) != std::string_view::npos;
    name += plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return name;
}

template <class Item>
void gather_on_root(const Communicator& ranks, std::vector<Item>& items) {
  Mail<Item> own;
  own[0].swap(items);
  items = all_items(ranks.deliver(std::move(own)));
}

std::string grid_of(const MapFile& file, std::size_t sample) {
  const MapForm& form = file.form();
  std::vector<XdmfField> fields;
  fields.reserve(form.columns.size());
  for (const std::string& column : form.columns) {
    fields.push_back({.dataset = column, .address = file.address_of(fields.size(), sample)});
  }
  const fs::path name = file.path().parent_path().filename() / file.path().filename();
  const std::string vertices = file.vertices_of(sample);
  return xdmf_grid(
      file.times()[sample],
      {name.generic_string() + ":/", "cells", form.rows, form.corners, form.rows * form.corners, vertices},
      fields);
}

void write_index(const fs::path& folder, const std::vector<MapFile>& files) {
  std::vector<std::pair<const MapFile*, std::size_t>> drawn;
  for (const MapFile& file : files) {
    for (std::size_t i = 0; file.form().rows * file.form().corners > 0 && i < file.times().size(); ++i) {
      drawn.emplace_back(&file, i);
    }
  }
  if (!drawn.empty()) {
    write_xdmf(RunFolder::probe_index(folder), drawn.size(),
               [&](std::size_t i) { return grid_of(*drawn[i].first, drawn[i].second); });
  }
}

}  // namespace

void ProbeFiles::Series::flush() {
  if (!is_flushed) {
    flush_file(files.back().path());
    is_flushed = true;
  }
}

void ProbeFiles::Series::begin(MapFile file) {
  flush();
  files.push_back(std::move(file));
  place.reset();
  is_indexed = false;
}

void ProbeFiles::take_stock(std::uint64_t step, const std::function<void(const std::string&)>& warn) {
  for (const fs::path& folder : folder_.probe_folders()) {
    Series& series = series_[folder];
    const std::vector<fs::path> paths = RunFolder::probe_maps(folder);
    for (const fs::path& path : paths) {
      try {
        series.files.emplace_back(path);
      } catch (const Hdf5Error& error) {
        // The newest may hold samples after `step`, which would repeat if it could be read again.
        const bool is_newest = path == paths.back();
        if (is_newest) {
          fs::rename(path, path.string().append(damaged_suffix));
        }
        warn(fmt::format("{}: {}; it is {}left out of its index", path.string(), error.what(),
                         is_newest ? "renamed NAME.damaged and " : ""));
      }
    }
    if (!series.files.empty()) {
      series.files.back().rewind_to(step);
      series.is_flushed = false;
    }
  }
}

void ProbeFiles::make_folder(const fs::path& folder) {
  fs::create_directories(folder);
  unflushed_folders_.insert({folder, folder_.probes(), folder_.path()});
}

// It decides by what the newest file holds, so a resumed run leaves the files of an unbroken one.
void ProbeFiles::add_small(const fs::path& folder, const ProbeSpec& probe, MapSample sample) {
  Series& series = series_[folder];
  MapFile* const newest = series.files.empty() ? nullptr : &series.files.back();
  // Somebody who tidies the folder must not end the run.
  const bool goes_on = newest != nullptr && newest->form() == sample.form && fs::exists(newest->path());
  if (goes_on && !series.place) {
    series.place = newest->read_place(sample.placing_columns);
  }
  const bool moves = goes_on && (newest->moves() || series.place != sample.place);
  if (goes_on && newest->has_room() && newest->moves() == moves) {
    newest->append(sample);
    series.is_indexed = false;
  } else {
    make_folder(folder);
    series.begin(MapFile::create(RunFolder::probe_map(folder, sample.step), probe, sample, moves));
    series.place = std::move(sample.place);
  }
  series.is_flushed = false;
}

void ProbeFiles::write(const World& world, const ProbeSpec& probe, ProbeMap map) {
  const Communicator& ranks = world.ranks();
  const Clock& clock = world.ledger().clock;
  const fs::path folder = folder_.probes() / folder_name_of(probe);
  if (ranks.sum(map.rows.size()) <= most_values_in_a_small_map) {
    gather_on_root(ranks, map.rows);
    gather_on_root(ranks, map.corners);
    ranks.on_root([&] { add_small(folder, probe, {probe, clock, map}); });
    return;
  }
  const fs::path file = RunFolder::probe_map(folder, clock.step);
  ranks.on_root([&] { make_folder(folder); });
  write_large_map(file, world, probe, map);
  ranks.on_root([&] {
    try {
      series_[folder].begin(MapFile(file));
    } catch (const Hdf5Error& error) {
      throw error.in(file);
    }
  });
}

void ProbeFiles::update_indices() {
  for (auto& [folder, series] : series_) {
    if (!series.is_indexed) {
      write_index(folder, series.files);
      series.is_indexed = true;
    }
  }
}

void ProbeFiles::flush_to_disk() {
  for (auto& [folder, series] : series_) {
    series.flush();
  }
  std::ranges::for_each(std::exchange(unflushed_folders_, {}), flush_folder);
}

}  // namespace scree
