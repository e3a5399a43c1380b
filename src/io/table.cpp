#include "io/table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "core/random.hpp"

namespace scree {
namespace {

// The row's number is mixed in after hashing: as a seed, XXH3 would only xor it with a short input, and two
// swapped rows could cancel.
Checksum checksum_of(const Column& column, RowRange rows, const std::byte* values) {
  constexpr std::uint64_t row_stride = 0x9e3779b97f4a7c15ULL;
  const std::uint64_t salt = XXH3_64bits(column.dataset.data(), column.dataset.size());
  const std::size_t size = column.type.bytes();
  Checksum checksum;
  for (std::uint64_t i = 0; i < rows.count; ++i) {
    checksum.sum += scramble(XXH3_64bits(values + i * size, size) + salt + (rows.first + i) * row_stride);
  }
  return checksum;
}

}  // namespace

Checksum pack_column(const TableLayout& layout, const Column& column, RowRange rows, const void* structs,
                     std::vector<std::byte>& values) {
  const std::size_t size = column.type.bytes();
  // HDF5 wants a buffer even from a rank that has no rows.
  values.resize(std::max<std::size_t>(rows.count, 1) * size);
  for (std::size_t i = 0; i < rows.count; ++i) {
    std::memcpy(&values[i * size], static_cast<const char*>(structs) + i * layout.row_size + column.offset,
                size);
  }
  return checksum_of(column, rows, values.data());
}

void write_checksum(const Hdf5File& file, const Column& column, Checksum checksum) {
  file.set_count(column.dataset, "checksum", checksum.sum);
}

void write_table(const Hdf5File& file, const TableLayout& layout, const void* structs, std::size_t count) {
  std::vector<std::byte> values;
  for (const Column& column : layout.columns) {
    const Checksum checksum = pack_column(layout, column, {0, count}, structs, values);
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
  for (std::size_t c = 0; c < datasets_.size() && rows.count > 0; ++c) {
    const Column& column = layout_.columns[c];
    const std::size_t size = column.type.bytes();
    values_.resize(rows.count * size);
    datasets_[c].read(rows, values_.data());
    found_[c].merge(checksum_of(column, rows, values_.data()));
    for (std::size_t i = 0; i < rows.count; ++i) {
      std::memcpy(static_cast<char*>(structs) + i * layout_.row_size + column.offset, &values_[i * size],
                  size);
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
