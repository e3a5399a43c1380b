#include "io/table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "core/random.hpp"

namespace scree {
namespace {

/// Calls `work` with the size as a constant where it is a usual one. Copying and hashing then take a few
/// instructions in place of two calls.
template <class Work>
Checksum with_size(std::size_t size, Work work) {
  switch (size) {
    case 1:
      return work(std::integral_constant<std::size_t, 1>());
    case 3:
      return work(std::integral_constant<std::size_t, 3>());
    case 4:
      return work(std::integral_constant<std::size_t, 4>());
    case 8:
      return work(std::integral_constant<std::size_t, 8>());
    case 12:
      return work(std::integral_constant<std::size_t, 12>());
    case 24:
      return work(std::integral_constant<std::size_t, 24>());
    case 32:
      return work(std::integral_constant<std::size_t, 32>());
    default:
      return work(size);
  }
}

/// Where a column's first value is, and the bytes from one to the next.
template <class Byte>
struct Strided {
  Byte* first;
  std::size_t stride;
};

// The row's number is mixed in after hashing: as a seed, XXH3 would only xor it with a short input, and two
// swapped rows could cancel.
[[gnu::flatten]] Checksum copy_column(const Column& column, RowRange rows, Strided<const std::byte> from,
                                      Strided<std::byte> to) {
  constexpr std::uint64_t row_stride = 0x9e3779b97f4a7c15ULL;
  const std::uint64_t salt = XXH3_64bits(column.dataset.data(), column.dataset.size());
  return with_size(column.type.bytes(), [=](auto size) {
    Checksum checksum;
    for (std::uint64_t i = 0; i < rows.count; ++i) {
      const std::byte* value = from.first + i * from.stride;
      checksum.sum += scramble(XXH3_64bits(value, size) + salt + (rows.first + i) * row_stride);
      std::memcpy(to.first + i * to.stride, value, size);
    }
    return checksum;
  });
}

}  // namespace

Checksum pack_column(const TableLayout& layout, const Column& column, RowRange rows, const void* structs,
                     std::vector<std::byte>& values) {
  const std::size_t size = column.type.bytes();
  // HDF5 wants a buffer even from a rank that has no rows.
  values.resize(std::max({values.size(), rows.count * size, size}));
  if (rows.count == 0) {
    return {};
  }
  return copy_column(column, rows, {static_cast<const std::byte*>(structs) + column.offset, layout.row_size},
                     {values.data(), size});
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
    values_.resize(std::max(values_.size(), rows.count * size));
    datasets_[c].read(rows, values_.data());
    found_[c].merge(copy_column(column, rows, {values_.data(), size},
                                {static_cast<std::byte*>(structs) + column.offset, layout_.row_size}));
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
