#include "io/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/huge_pages.hpp"
#include "io/files.hpp"

namespace scree {
namespace {

constexpr const char* version_attribute = "checkpoint_version";

RowRange even_slice(std::uint64_t rows, const Communicator& ranks) {
  const auto start_of = [&](std::uint64_t rank) {
    return rows / ranks.size() * rank + std::min(rank, rows % ranks.size());
  };
  return {start_of(ranks.rank()), start_of(ranks.rank() + 1) - start_of(ranks.rank())};
}

}  // namespace

bool is_checkpoint(const std::filesystem::path& file, const Communicator& ranks) {
  constexpr std::string_view signature = "\211HDF\r\n\032\n";
  bool found = false;
  ranks.together([&] {
    // Looking into a pipe would use up its first bytes.
    if (ranks.is_root() && !std::filesystem::is_fifo(file)) {
      found = read_file_start(file, signature.size()) == signature || extension_of(file) == ".h5";
    }
  });
  return ranks.any(found);
}

void write_checkpoint(const std::filesystem::path& file, const Communicator& ranks,
                      const std::map<std::string, std::string>& io_hints, const CheckpointHeader& header,
                      const Rows<Body>& bodies, const Rows<StoredImpulse>& impulses) {
  SharedFile shared(file, ranks, io_hints);
  shared.write(body_table(), bodies);
  shared.write(impulse_table(), impulses);
  shared.finish([&](const Hdf5File& whole) {
    write_header(whole, header);
    write_meshes(whole, header.meshes);
    whole.set_count("/", version_attribute, checkpoint_version);
  });
}

// Each rank opens the file by itself. With no collective call inside HDF5, damage cannot leave a rank
// waiting.
CheckpointReader::CheckpointReader(std::filesystem::path file, Communicator ranks)
    : path_(std::move(file)), ranks_(std::move(ranks)) {
  reading([&] {
    file_ = Hdf5File::open_to_read(path_);
    if (file_->has_attribute("/", version_attribute)) {
      version_ = file_->count("/", version_attribute);
    }
  });
  if (version_ == 0) {
    throw InputError(fmt::format("{}: an HDF5 file, but not a checkpoint; a run keeps those in checkpoints/",
                                 path_.string()));
  }
  if (version_ > checkpoint_version) {
    throw InputError(fmt::format("{}: checkpoint version {} needs a newer scree; this one reads up to {}",
                                 path_.string(), version_, checkpoint_version));
  }
  reading([&] {
    header_ = read_header(*file_);
    if (version_ >= 2) {
      header_.meshes = read_meshes(*file_);
    }
    body_count_ = TableReader(*file_, body_table().layout).rows();
    impulse_count_ = TableReader(*file_, impulse_table().layout).rows();
  });
}

void CheckpointReader::reading(const std::function<void()>& work) const {
  try {
    ranks_.together([&] {
      try {
        work();
      } catch (const Hdf5Error& error) {
        throw InputError(error.what());
      }
    });
  } catch (const InputError& error) {
    throw DamagedCheckpoint(fmt::format("{}: damaged checkpoint: {}", path_.string(), error.what()));
  }
}

template <class Row>
std::vector<Row> CheckpointReader::read_slice(const Table<Row>& table, Keep keep) const {
  std::optional<TableReader> reader;
  std::vector<Row> rows;
  reading([&] {
    reader.emplace(*file_, table.layout);
    const RowRange slice = even_slice(reader->rows(), ranks_);
    rows.reserve(keep == Keep::rows ? slice.count : 0);
    ask_for_huge_pages(rows.data(), rows.capacity() * sizeof(Row));
    for (std::uint64_t done = 0; done < slice.count; done += rows_per_piece) {
      const RowRange piece{slice.first + done, std::min(slice.count - done, rows_per_piece)};
      const std::size_t place = keep == Keep::rows ? done : 0;
      // Piece by piece, so that the cleared rows are still in the cache when they are filled.
      rows.resize(place + piece.count);
      reader->read(piece, &rows[place]);
    }
  });
  ranks_.merge_each(reader->checksums());
  reading([&] { reader->verify(); });
  return rows;
}

std::vector<Body> CheckpointReader::read_bodies() const { return read_slice(body_table(), Keep::rows); }

std::vector<StoredImpulse> CheckpointReader::read_impulses() const {
  return read_slice(impulse_table(), Keep::rows);
}

void CheckpointReader::verify() const {
  read_slice(body_table(), Keep::nothing);
  read_slice(impulse_table(), Keep::nothing);
}

}  // namespace scree
