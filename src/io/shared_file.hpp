#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
#include "io/files.hpp"
#include "io/table.hpp"
#include "parallel/call_guard.hpp"
#include "parallel/communicator.hpp"
#include "parallel/row_places.hpp"
#include "parallel/shared_bytes.hpp"

namespace scree {

/// Visits this rank's rows.
template <class Row>
using RowSource = std::function<void(const std::function<void(const Row&)>&)>;

/// This rank's rows, in runs of any length.
template <class Row>
struct Rows {
  RowPlaces places;
  std::function<void(const std::function<void(std::span<const Row>)>&)> for_each_run;
};

template <class Row>
Rows<Row> in_runs(RowPlaces places, RowSource<Row> for_each_row) {
  return {std::move(places), [for_each_row = std::move(for_each_row)](const auto& visit) {
            std::vector<Row> run;
            for_each_row([&](const Row& row) {
              run.push_back(row);
              if (run.size() == rows_per_run) {
                visit(run);
                run.clear();
              }
            });
            visit(run);
          }};
}

/// An HDF5 file that all ranks write together, which gets its name only when whole. Every call is collective,
/// and a failure throws Error on all ranks.
///
/// Rank 0 alone calls HDF5, which says where the rows go, and MPI-IO puts them there. Under HDF5's own MPI
/// driver, a write that fails on one rank leaves all of them waiting.
class SharedFile {
 public:
  SharedFile(std::filesystem::path file, Communicator ranks, const std::map<std::string, std::string>& hints);
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  /// Writes every rank's rows in their places, and returns how many there are in all.
  template <class Row>
  std::uint64_t write(const Table<Row>& table, const Rows<Row>& rows) {
    OpenTable open = begin_table(table.layout, rows.places);
    rows.for_each_run([&](std::span<const Row> run) { add_rows(open, std::as_bytes(run)); });
    end_table(open);
    return rows.places.all_rows;
  }

  template <class Row>
  std::uint64_t write(const Table<Row>& table, const RowPlaces& places, const RowSource<Row>& for_each_row) {
    return write(table, in_runs(places, for_each_row));
  }

  /// The same, in rank order, for rows that lie one after another in memory.
  std::uint64_t write(const TableLayout& layout, std::span<const std::byte> rows);

  /// Lets rank 0 alone add what is small, and gives the file its name.
  void finish(const std::function<void(const Hdf5File&)>& add_on_root);

 private:
  struct OpenTable {
    const TableLayout& layout;
    RowCursor cursor;
    RowRange place_of_piece;
    std::uint64_t rows_left = 0;  ///< Of this rank, still to be added.
    std::uint64_t pieces_left = 0;
    std::size_t rows_in_piece = 0;
    std::vector<Buffer<std::byte>> piece;  ///< For each column.
    std::vector<Checksum> checksums;
    std::vector<Hdf5Dataset> datasets;  ///< On rank 0.
    std::vector<std::uint64_t> addresses;
  };

  OpenTable begin_table(const TableLayout& layout, const RowPlaces& places);
  void add_rows(OpenTable& table, std::span<const std::byte> structs);
  void write_piece(OpenTable& table);
  void end_table(OpenTable& table);
  void guarded(const std::function<void()>& call);
  void close_rows();

  std::filesystem::path path_;
  Communicator ranks_;
  CallGuard guard_;
  std::optional<SharedBytes> rows_;  ///< A lone rank needs no MPI-IO, but for hints.
  bool writes_together_ = false;
  std::optional<Hdf5File> file_;  ///< On rank 0.
  std::vector<std::pair<Column, Checksum>> written_;
  std::uint64_t data_bytes_ = 0;
};

}  // namespace scree
