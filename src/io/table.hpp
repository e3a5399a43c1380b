#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/quaternion.hpp"
#include "io/checksum.hpp"
#include "io/hdf5.hpp"

// A table stores structs in HDF5 field by field: one named, typed and checksummed dataset for each column.

namespace scree {

template <class Field>
constexpr RowType row_type_of() {
  if constexpr (std::is_same_v<Field, double>) {
    return {Element::float64};
  } else if constexpr (std::is_same_v<Field, float>) {
    return {Element::float32};
  } else if constexpr (std::is_same_v<Field, std::uint64_t>) {
    return {Element::uint64};
  } else if constexpr (std::is_same_v<Field, std::uint32_t>) {
    return {Element::uint32};
  } else if constexpr (std::is_same_v<Field, std::int32_t>) {
    return {Element::int32};
  } else if constexpr (std::is_same_v<Field, std::int8_t>) {
    return {Element::int8};
  } else if constexpr (sizeof(Field) == 1) {
    return {Element::uint8};
  } else if constexpr (std::is_same_v<Field, Vec3> || std::is_same_v<Field, Quaternion>) {
    return {Element::float64, sizeof(Field) / sizeof(double)};
  } else {
    return {row_type_of<typename Field::value_type>().element, std::tuple_size_v<Field>};
  }
}

struct Column {
  std::string dataset;
  RowType type;
  std::size_t offset = 0;  ///< Of the field in its struct.
};

struct TableLayout {
  std::size_t row_size = 0;
  std::vector<Column> columns;
};

template <class Row>
struct Table {
  /// `group` is empty for the file's root. Fields given to add() must be members of `sample`.
  explicit Table(const std::string& group) : prefix(group.empty() ? group : group + "/") {}

  template <class Field>
  void add(const std::string& name, const Field& field) {
    const auto offset = reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&sample);
    layout.columns.push_back({prefix + name, row_type_of<Field>(), static_cast<std::size_t>(offset)});
  }

  Row sample{};
  std::string prefix;
  TableLayout layout{sizeof(Row), {}};
};

/// A list of plain values, as one dataset.
template <class Value>
Table<Value> list_table(const std::string& group, const std::string& name) {
  Table<Value> table(group);
  table.add(name, table.sample);
  return table;
}

/// Rows move in pieces of this many, which bounds both the extra memory and the size of a write.
inline constexpr std::size_t rows_per_piece = 1U << 15U;

/// So many rows stay in the cache while one column after another is copied.
inline constexpr std::size_t rows_per_run = 256;

/// Copies one column out of `rows.count` structs into `values`, and returns its share of the checksum.
Checksum pack_column(const TableLayout& layout, const Column& column, RowRange rows, const void* structs,
                     std::byte* values);

void write_checksum(const Hdf5File& file, const Column& column, Checksum checksum);

/// Writes a whole table from one rank.
void write_table(const Hdf5File& file, const TableLayout& layout, const void* structs, std::size_t count);

template <class Row>
void write_table(const Hdf5File& file, const Table<Row>& table, const std::vector<Row>& rows) {
  write_table(file, table.layout, rows.data(), rows.size());
}

/// Reads a table in pieces, and sums the checksums of what it has read. Throws Hdf5Error.
class TableReader {
 public:
  TableReader(const Hdf5File& file, TableLayout layout);

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  void read(RowRange rows, void* structs);

  /// One for each column. Where ranks shared the reading, merge these before verify().
  [[nodiscard]] std::span<Checksum> checksums() { return found_; }
  void verify() const;

 private:
  TableLayout layout_;
  std::vector<Hdf5Dataset> datasets_;
  std::vector<Checksum> expected_;
  std::vector<Checksum> found_;
  std::vector<std::vector<std::byte>> values_;  ///< For each column.
  std::uint64_t rows_ = 0;
};

/// Reads and verifies a whole table on one rank.
template <class Row>
std::vector<Row> read_table(const Hdf5File& file, const Table<Row>& table) {
  TableReader reader(file, table.layout);
  std::vector<Row> rows(reader.rows());
  reader.read({0, rows.size()}, rows.data());
  reader.verify();
  return rows;
}

}  // namespace scree
