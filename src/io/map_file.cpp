#include "io/map_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "io/files.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

/// These bound what a run that is told to stop must still flush, and the room that a short one leaves unused.
constexpr std::uint64_t most_bytes_of_samples = 4U << 20U;
constexpr std::uint64_t most_samples = 128;

/// More than HDF5 needs to describe the datasets.
constexpr std::uint64_t bytes_of_structure = 128U << 10U;

std::string vertex_dataset(std::size_t sample) { return fmt::format("vertices/{}", sample); }

template <class Value>
std::span<const std::byte> bytes_of(const std::vector<Value>& values) {
  return std::as_bytes(std::span(values));
}

template <class Value>
std::span<const std::byte> bytes_of_one(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

std::vector<VertexRow> vertices_in(const ProbeMap& map) {
  std::vector<VertexRow> vertices(map.corners.size());
  std::ranges::transform(map.corners, vertices.begin(), floats_of);
  return vertices;
}

MapForm form_of(const ProbeSpec& probe, const ProbeMap& map) {
  return {probe.definition, map.columns, map.rows.size() / map.columns.size(), map.corners_per_row};
}

/// Makes a dataset of `rows`, and fills its start.
void begin_dataset(const Hdf5File& file, const std::string& name, RowType type, std::uint64_t rows,
                   std::span<const std::byte> start) {
  const Hdf5Dataset dataset = file.create_dataset(name, type, rows);
  if (!start.empty()) {
    dataset.write({0, start.size() / type.bytes()}, start.data());
  }
}

template <class Value>
void write_list(const Hdf5File& file, const std::string& name, const std::vector<Value>& values) {
  begin_dataset(file, name, row_type_of<Value>(), values.size(), bytes_of(values));
}

template <class Value>
Hdf5Dataset open_list(const Hdf5File& file, const std::string& name, std::uint64_t length) {
  Hdf5Dataset dataset = file.open_dataset(name, row_type_of<Value>());
  if (dataset.rows() != length) {
    throw Hdf5Error(name + " has the wrong length");
  }
  return dataset;
}

template <class Value>
void read_onto(std::vector<Value>& values, const Hdf5Dataset& dataset, std::uint64_t count) {
  values.resize(values.size() + count);
  if (count > 0) {
    dataset.read({0, count}, reinterpret_cast<std::byte*>(values.data() + values.size() - count));
  }
}

void write_text(const Hdf5File& file, const std::string& name, const std::string& text) {
  write_table(file, list_table<char>("about", name).layout, text.data(), text.size());
}

std::string read_text(const Hdf5File& file, const std::string& name) {
  const std::vector<char> text = read_table(file, list_table<char>("about", name));
  return {text.begin(), text.end()};
}

struct Plan {
  std::uint64_t first_step = 0;
  double first_time = 0;
  std::uint64_t capacity = 1;
  bool moves = false;
};

void describe(const Hdf5File& file, const ProbeSpec& probe, const MapForm& form, const Plan& plan) {
  file.set_count("/", "rows", form.rows);
  file.set_count("/", "corners", form.corners);
  file.set_count("/", "moves", plan.moves ? 1 : 0);
  for (int axis = 0; probe.bins && axis < 3; ++axis) {
    file.set_count("/", fmt::format("bins_{}", "xyz"[axis]), (*probe.bins)[axis]);
  }
  write_text(file, "definition", form.definition);
  write_text(file, "columns", fmt::to_string(fmt::join(form.columns, " ")));
  std::vector<std::uint64_t> steps{plan.first_step};
  std::vector<double> times{plan.first_time};
  steps.resize(plan.capacity);
  times.resize(plan.capacity);
  write_list(file, "about/step", steps);
  write_list(file, "about/time", times);
}

void write_corners(const Hdf5File& file, const MapSample& first, const Plan& plan) {
  const std::vector<VertexRow>& vertices = first.place.vertices;
  std::vector<std::uint64_t> cells(vertices.size());
  std::ranges::generate(cells, [next = std::uint64_t{0}]() mutable { return next++; });
  begin_dataset(file, "cells", {Element::uint64, first.form.corners}, first.form.rows, bytes_of(cells));
  write_list(file, vertex_dataset(0), vertices);
  // A dataset for each sample, because ParaView takes vertices of one name to be the same.
  for (std::size_t sample = 1; plan.moves && sample < plan.capacity; ++sample) {
    begin_dataset(file, vertex_dataset(sample), row_type_of<VertexRow>(), vertices.size(), {});
  }
}

std::uint64_t bytes_of_each(const MapSample& sample, bool moves) {
  const std::uint64_t place = bytes_of(sample.place.values).size() + bytes_of(sample.place.vertices).size();
  return sizeof(sample.step) + sizeof(sample.time) + bytes_of(sample.values).size() + (moves ? place : 0);
}

}  // namespace

MapSample::MapSample(const ProbeSpec& probe, const Clock& clock, const ProbeMap& map)
    : step(clock.step),
      time(clock.time()),
      form(form_of(probe, map)),
      placing_columns(map.placing_columns),
      place{std::vector<double>(placing_columns * form.rows), vertices_in(map)},
      values(map.rows.size() - place.values.size()) {
  const std::size_t width = form.columns.size();
  for (std::size_t c = 0; c < width; ++c) {
    double* const column = c < placing_columns ? place.values.data() + c * form.rows
                                               : values.data() + (c - placing_columns) * form.rows;
    for (std::size_t row = 0; row < form.rows; ++row) {
      column[row] = map.rows[row * width + c];
    }
  }
}

std::span<const std::byte> MapSample::column(std::size_t index) const {
  const std::size_t size = form.rows * sizeof(double);
  return index < placing_columns ? bytes_of(place.values).subspan(index * size, size)
                                 : bytes_of(values).subspan((index - placing_columns) * size, size);
}

MapFile::MapFile(fs::path file) : path_(std::move(file)) {
  const Hdf5File map = Hdf5File::open_to_read(path_);
  std::istringstream words(read_text(map, "columns"));
  form_ = {read_text(map, "definition"),
           {std::istream_iterator<std::string>(words), {}},
           map.count("/", "rows"),
           map.count("/", "corners")};
  moves_ = map.count("/", "moves") != 0;

  const Hdf5Dataset steps = map.open_dataset("about/step", row_type_of<std::uint64_t>());
  capacity_ = steps.rows();
  const Hdf5Dataset times = open_list<double>(map, "about/time", capacity_);
  steps_address_ = steps.address();
  times_address_ = times.address();
  read_onto(steps_, steps, capacity_);
  const auto last = std::ranges::adjacent_find(steps_, std::greater_equal());
  steps_.erase(last == steps_.end() ? last : last + 1, steps_.end());
  read_onto(times_, times, steps_.size());

  for (const std::string& name : form_.columns) {
    const Hdf5Dataset column = map.open_dataset(name, row_type_of<double>());
    if (column.rows() != form_.rows && column.rows() != capacity_ * form_.rows) {
      throw Hdf5Error(name + " has the wrong length");
    }
    column_addresses_.push_back(column.rows() > form_.rows ? std::optional(column.address()) : std::nullopt);
  }
  for (std::size_t sample = 0; moves_ && form_.corners > 0 && sample < capacity_; ++sample) {
    vertex_addresses_.push_back(
        open_list<VertexRow>(map, vertex_dataset(sample), form_.rows * form_.corners).address());
  }
}

MapFile MapFile::create(const fs::path& file, const ProbeSpec& probe, const MapSample& first, bool moves) {
  const MapForm& form = first.form;
  const std::uint64_t fitting = most_bytes_of_samples / bytes_of_each(first, moves);
  const Plan plan{first.step, first.time, std::clamp<std::uint64_t>(fitting, 1, most_samples), moves};
  const std::uint64_t cells = first.place.vertices.size() * sizeof(std::uint64_t);
  check_size_limit(file, bytes_of_each(first, true) + (plan.capacity - 1) * bytes_of_each(first, moves) +
                             cells + bytes_of_structure);
  try {
    // A step that lies within one sector of the disk is never written in part.
    Hdf5File map = Hdf5File::create(partial_path(file), sizeof(first.step));
    describe(map, probe, form, plan);
    if (form.corners > 0) {
      write_corners(map, first, plan);
    }
    for (std::size_t c = 0; c < form.columns.size(); ++c) {
      const std::uint64_t samples = moves || c >= first.placing_columns ? plan.capacity : 1;
      begin_dataset(map, form.columns[c], row_type_of<double>(), samples * form.rows, first.column(c));
    }
    map.close();
    publish(file, Flush::later);
    return MapFile(file);
  } catch (const Hdf5Error& error) {
    throw error.in(file);
  }
}

std::string MapFile::vertices_of(std::size_t sample) const { return vertex_dataset(moves_ ? sample : 0); }

std::optional<std::uint64_t> MapFile::address_of(std::size_t column, std::size_t sample) const {
  const std::optional<std::uint64_t>& start = column_addresses_[column];
  return start ? std::optional(*start + sample * form_.rows * sizeof(double)) : std::nullopt;
}

MapPlace MapFile::read_place(std::size_t placing_columns) const {
  try {
    const Hdf5File map = Hdf5File::open_to_read(path_);
    MapPlace place;
    for (std::size_t c = 0; c < placing_columns; ++c) {
      read_onto(place.values, map.open_dataset(form_.columns[c], row_type_of<double>()), form_.rows);
    }
    if (const std::uint64_t count = form_.rows * form_.corners; count > 0) {
      read_onto(place.vertices, open_list<VertexRow>(map, vertex_dataset(0), count), count);
    }
    return place;
  } catch (const Hdf5Error& error) {
    throw error.in(path_);
  }
}

void MapFile::append(const MapSample& sample) {
  const std::size_t next = times_.size();
  std::vector<FilePatch> patches{{times_address_ + next * sizeof(sample.time), bytes_of_one(sample.time)}};
  for (std::size_t c = 0; c < form_.columns.size(); ++c) {
    if (const auto address = address_of(c, next)) {
      patches.push_back({*address, sample.column(c)});
    }
  }
  if (!vertex_addresses_.empty()) {
    patches.push_back({vertex_addresses_[next], bytes_of(sample.place.vertices)});
  }
  // In two goes, because a network file system keeps the order of writes only across a close.
  patch_file(path_, patches);
  patch_file(path_, {{steps_address_ + next * sizeof(sample.step), bytes_of_one(sample.step)}});
  steps_.push_back(sample.step);
  times_.push_back(sample.time);
}

void MapFile::rewind_to(std::uint64_t step) {
  std::erase_if(steps_, [&](std::uint64_t other) { return other > step; });
  times_.resize(steps_.size());
  if (has_room()) {
    // All of the rest, because a loss of power can leave a step behind a gap.
    const std::vector<std::uint64_t> none(capacity_ - steps_.size());
    patch_file(path_, {{steps_address_ + steps_.size() * sizeof(step), bytes_of(none)}});
  }
}

void write_large_map(const fs::path& file, const World& world, const ProbeSpec& probe, const ProbeMap& part) {
  const Communicator& ranks = world.ranks();
  const Clock& clock = world.ledger().clock;
  MapForm form = form_of(probe, part);
  const std::uint64_t own_rows = form.rows;
  TableLayout layout{part.columns.size() * sizeof(double), {}};
  for (const std::string& name : part.columns) {
    layout.columns.push_back({name, row_type_of<double>(), layout.columns.size() * sizeof(double)});
  }
  SharedFile shared(file, ranks, world.scene().parallel.io_hints);
  form.rows = shared.write(layout, bytes_of(part.rows));
  if (form.corners > 0) {
    shared.write(list_table<VertexRow>("", vertex_dataset(0)).layout, bytes_of(vertices_in(part)));
    (form.corners == 3 ? write_separate_cells<3> : write_separate_cells<8>)(shared, ranks, "", own_rows);
  }
  shared.finish([&](const Hdf5File& whole) { describe(whole, probe, form, {clock.step, clock.time()}); });
}

}  // namespace scree
