#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint_tables.hpp"
#include "io/shared_file.hpp"
#include "scree/error.hpp"

namespace scree {

/// docs/checkpoints.md says how the versions differ.
inline constexpr std::uint64_t checkpoint_version = 3;

/// A checkpoint that is cut short or changed. An older one may still serve.
class DamagedCheckpoint : public InputError {
 public:
  using InputError::InputError;
};

/// By the file's first bytes, or by its extension in case those are damaged. Collective. Throws InputError if
/// the file cannot be read.
bool is_checkpoint(const std::filesystem::path& file, const Communicator& ranks);

/// Collective. The file appears only when it is whole and on disk.
void write_checkpoint(const std::filesystem::path& file, const Communicator& ranks,
                      const std::map<std::string, std::string>& io_hints, const CheckpointHeader& header,
                      const Rows<Body>& bodies, const Rows<StoredImpulse>& impulses);

/// Gives each rank an even slice of a checkpoint. The constructor and the calls that read are collective, and
/// throw DamagedCheckpoint on all ranks.
class CheckpointReader {
 public:
  CheckpointReader(std::filesystem::path file, Communicator ranks);

  [[nodiscard]] const CheckpointHeader& header() const { return header_; }
  [[nodiscard]] std::uint64_t version() const { return version_; }
  [[nodiscard]] std::uint64_t body_count() const { return body_count_; }
  [[nodiscard]] std::uint64_t impulse_count() const { return impulse_count_; }

  [[nodiscard]] std::vector<Body> read_bodies() const;
  [[nodiscard]] std::vector<StoredImpulse> read_impulses() const;

  /// Checks every body and impulse against the checksums, and keeps none.
  void verify() const;

 private:
  enum class Keep { rows, nothing };

  template <class Row>
  std::vector<Row> read_slice(const Table<Row>& table, Keep keep) const;
  void reading(const std::function<void()>& work) const;

  std::filesystem::path path_;
  Communicator ranks_;
  std::optional<Hdf5File> file_;
  CheckpointHeader header_;
  std::uint64_t version_ = 0;
  std::uint64_t body_count_ = 0;
  std::uint64_t impulse_count_ = 0;
};

}  // namespace scree
