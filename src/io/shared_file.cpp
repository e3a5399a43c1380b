#include "io/shared_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "parallel/mpi_handles.hpp"

namespace scree {
namespace {

/// For HDF5's own structure, and for what rank 0 adds.
constexpr std::uint64_t spare_bytes = 1U << 20U;

/// The disk then works while the next pieces are packed.
constexpr std::uint64_t pieces_between_flushes = 4;

bool asks_for_collective_writes(const std::map<std::string, std::string>& hints) {
  if (const auto wish = hints.find("collective_buffering"); wish != hints.end()) {
    return wish->second == "true";
  }
  return std::any_of(hints.begin(), hints.end(), [](const auto& hint) {
    return hint.first.starts_with("cb_") || (hint.first == "romio_cb_write" && hint.second != "disable");
  });
}

}  // namespace

SharedFile::SharedFile(std::filesystem::path file, Communicator ranks,
                       const std::map<std::string, std::string>& hints)
    : path_(std::move(file)), ranks_(std::move(ranks)), guard_(ranks_, "writing " + path_.string()) {
  const std::filesystem::path partial = partial_path(path_);
  const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
  ranks_.together([&] {
    if (!std::filesystem::is_directory(folder)) {
      throw Error(fmt::format("{}: rank {} finds no such folder; all ranks must share the output folder",
                              folder.string(), ranks_.rank()));
    }
  });
  // MPI makes the file, because hints on striping count only then.
  if (ranks_.size() > 1 || !hints.empty()) {
    const IoHints info(hints);
    writes_together_ = asks_for_collective_writes(hints);
    guarded([&] { rows_.emplace(partial.string(), ranks_, info); });
  }
  guarded([&] {
    if (ranks_.is_root()) {
      file_ = Hdf5File::create(partial);
    }
  });
}

SharedFile::~SharedFile() {
  file_.reset();
  if (ranks_.is_root()) {
    // Emptied first, because a file that some rank still has open would keep its room.
    std::error_code already_gone;
    std::filesystem::resize_file(partial_path(path_), 0, already_gone);
    std::filesystem::remove(partial_path(path_), already_gone);
  }
}

void SharedFile::guarded(const std::function<void()>& call) {
  guard_.call([&] {
    try {
      call();
    } catch (const Hdf5Error& error) {
      throw error.in(path_);
    }
  });
}

SharedFile::OpenTable SharedFile::begin_table(const TableLayout& layout, const RowPlaces& places) {
  std::uint64_t own_pieces = 0;
  for (const RowRange& range : places.ranges) {
    own_pieces += (range.count + rows_per_piece - 1) / rows_per_piece;
  }
  const std::uint64_t own_rows = places.own_rows();
  OpenTable table{.layout = layout,
                  .cursor = RowCursor(places),
                  .rows_left = own_rows,
                  .pieces_left = ranks_.max(own_pieces),
                  .checksums = std::vector<Checksum>(layout.columns.size())};
  table.place_of_piece = table.cursor.take(rows_per_piece);
  // Find the room first, so that a full disk is known before every rank has written its rows.
  const std::uint64_t start = data_bytes_;
  for (const Column& column : layout.columns) {
    data_bytes_ += places.all_rows * column.type.bytes();
    // HDF5 wants a buffer even from a rank that has no rows.
    table.piece.emplace_back(std::clamp<std::uint64_t>(own_rows, 1, rows_per_piece) * column.type.bytes());
  }
  ranks_.together([&] {
    check_size_limit(path_, data_bytes_ + spare_bytes);
    if (ranks_.is_root()) {
      reserve_room(partial_path(path_), start, data_bytes_ - start, spare_bytes);
    }
  });
  guarded([&] {
    if (!ranks_.is_root()) {
      return;
    }
    for (const Column& column : layout.columns) {
      table.datasets.push_back(file_->create_dataset(column.dataset, column.type, places.all_rows));
      table.addresses.push_back(table.datasets.back().address());
    }
  });
  table.addresses = ranks_.gather_all(table.addresses);
  return table;
}

void SharedFile::add_rows(OpenTable& table, std::span<const std::byte> structs) {
  const TableLayout& layout = table.layout;
  if (structs.size() / layout.row_size > table.rows_left) {
    throw std::logic_error("a table has more rows than were counted");
  }
  table.rows_left -= structs.size() / layout.row_size;
  while (!structs.empty()) {
    const RowRange run{table.place_of_piece.first + table.rows_in_piece,
                       std::min({structs.size() / layout.row_size, rows_per_run,
                                 table.place_of_piece.count - table.rows_in_piece})};
    for (std::size_t c = 0; c < layout.columns.size(); ++c) {
      const Column& column = layout.columns[c];
      std::byte* const values = table.piece[c].data() + table.rows_in_piece * column.type.bytes();
      table.checksums[c].merge(pack_column(layout, column, run, structs.data(), values));
    }
    structs = structs.subspan(run.count * layout.row_size);
    table.rows_in_piece += run.count;
    if (table.rows_in_piece == table.place_of_piece.count) {
      write_piece(table);
    }
  }
}

void SharedFile::write_piece(OpenTable& table) {
  const RowRange rows = std::exchange(table.place_of_piece, table.cursor.take(rows_per_piece));
  table.rows_in_piece = 0;
  guarded([&] {
    for (std::size_t c = 0; c < table.addresses.size(); ++c) {
      if (rows_) {
        const std::size_t size = table.layout.columns[c].type.bytes();
        const std::uint64_t offset = table.addresses[c] + rows.first * size;
        const std::string_view bytes(reinterpret_cast<const char*>(table.piece[c].data()), rows.count * size);
        writes_together_ ? rows_->write_together(offset, bytes) : rows_->write(offset, bytes);
      } else {
        table.datasets[c].write(rows, table.piece[c].data());
      }
    }
    // Counted back from the last piece but one, so that a table of one piece never flushes early.
    if (rows.count > 0 && table.pieces_left % pieces_between_flushes == 2) {
      start_flushing(partial_path(path_));
    }
  });
  --table.pieces_left;
}

void SharedFile::end_table(OpenTable& table) {
  if (table.rows_left > 0) {
    throw std::logic_error("a table has fewer rows than were counted");
  }
  // A rank that has run out of rows still takes part in the others' writes.
  while (table.pieces_left > 0) {
    write_piece(table);
  }
  ranks_.merge_each(std::span(table.checksums));
  for (std::size_t c = 0; c < table.checksums.size(); ++c) {
    written_.emplace_back(table.layout.columns[c], table.checksums[c]);
  }
}

std::uint64_t SharedFile::write(const TableLayout& layout, std::span<const std::byte> rows) {
  const RowPlaces places = RowPlaces::in_rank_order(rows.size() / layout.row_size, ranks_);
  OpenTable table = begin_table(layout, places);
  add_rows(table, rows);
  end_table(table);
  return places.all_rows;
}

void SharedFile::close_rows() {
  try {
    if (rows_) {
      rows_->close();
    }
  } catch (const Error& error) {
    const std::string advice = advice_on_locks(partial_path(path_));
    throw Error(fmt::format("{}{}{}", error.what(), advice.empty() ? "" : "; ", advice));
  }
}

void SharedFile::finish(const std::function<void(const Hdf5File&)>& add_on_root) {
  guarded([&] { close_rows(); });
  guarded([&] {
    if (!ranks_.is_root()) {
      return;
    }
    // Opening it makes a network file system fetch what other nodes wrote, before HDF5 writes next to that.
    const OutputFile refreshed(partial_path(path_), OutputFile::Mode::append);
    for (const auto& [column, checksum] : written_) {
      write_checksum(*file_, column, checksum);
    }
    add_on_root(*file_);
    file_->close();
    publish(path_);
  });
}

}  // namespace scree
