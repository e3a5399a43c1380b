#include "io/table.hpp"

#include <algorithm>
#include <cstring>

namespace scree {
namespace {

/// Where a column's first value is, and the bytes from one to the next.
template <class Byte>
struct Strided {
  Byte* first;
  std::size_t stride;
};

[[gnu::flatten]] void copy_column(const Column& column, std::size_t count, Strided<const std::byte> from,
                                  Strided<std::byte> to) {
  with_size(column.type.bytes(), [=](auto size) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(to.first + i * to.stride, from.first + i * from.stride, size);
    }
  });
}

Checksum checksum_of(const Column& column, RowRange rows, const std::byte* values) {
  const std::size_t size = column.type.bytes();
  return scree::checksum_of(column.dataset, rows.first, {values, rows.count * size}, size);
}

}  // namespace

Checksum pack_column(const TableLayout& layout, const Column& column, RowRange rows, const void* structs,
                     std::byte* values) {
  if (rows.count == 0) {
    return {};
  }
  copy_column(column, rows.count, {static_cast<const std::byte*>(structs) + column.offset, layout.row_size},
              {values, column.type.bytes()});
  return checksum_of(column, rows, values);
}

void write_checksum(const Hdf5File& file, const Column& column, Checksum checksum) {
  file.set_count(column.dataset, "checksum", checksum.sum);
}

void write_table(const Hdf5File& file, const TableLayout& layout, const void* structs, std::size_t count) {
  std::vector<std::byte> values;
  for (const Column& column : layout.columns) {
    // HDF5 wants a buffer even for no rows.
    values.resize(std::max<std::size_t>(count, 1) * column.type.bytes());
    const Checksum checksum = pack_column(layout, column, {0, count}, structs, values.data());
    file.create_dataset(column.dataset, column.type, count).write({0, count}, values.data());
    write_checksum(file, column, checksum);
  }
}

TableReader::TableReader(const Hdf5File& file, TableLayout layout)
    : layout_(std::move(layout)), found_(layout_.columns.size()) {
  for (const Column& column : layout_.columns) {
    datasets_.push_back(file.open_dataset(column.dataset, column.type));
    expected_.push_back({file.count(column.dataset, "checksum")});
    rows_ = datasets_.front().rows();
    if (datasets_.back().rows() != rows_) {
      throw Hdf5Error(column.dataset + " and " + layout_.columns.front().dataset + " differ in length");
    }
  }
}

void TableReader::read(RowRange rows, void* structs) {
  values_.resize(datasets_.size());
  for (std::size_t c = 0; c < datasets_.size() && rows.count > 0; ++c) {
    values_[c].resize(std::max(values_[c].size(), rows.count * layout_.columns[c].type.bytes()));
    datasets_[c].read(rows, values_[c].data());
  }
  for (std::uint64_t done = 0; done < rows.count; done += rows_per_run) {
    const RowRange run{rows.first + done, std::min(rows.count - done, rows_per_run)};
    std::byte* const first_struct = static_cast<std::byte*>(structs) + done * layout_.row_size;
    for (std::size_t c = 0; c < datasets_.size(); ++c) {
      const Column& column = layout_.columns[c];
      const std::byte* const values = values_[c].data() + done * column.type.bytes();
      found_[c].merge(checksum_of(column, run, values));
      copy_column(column, run.count, {values, column.type.bytes()},
                  {first_struct + column.offset, layout_.row_size});
    }
  }
}

void TableReader::verify() const {
  for (std::size_t c = 0; c < found_.size(); ++c) {
    if (found_[c].sum != expected_[c].sum) {
      throw Hdf5Error(layout_.columns[c].dataset + " does not match its checksum");
    }
  }
}

}  // namespace scree
