#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Plain files, on one rank. Failures throw Error with the path and the system's reason, so callers on several
// ranks wrap these in Communicator::together.

namespace scree {

inline constexpr std::string_view partial_suffix = ".partial";
inline constexpr std::string_view damaged_suffix = ".damaged";

/// Throws Error, with the reason that errno gives.
[[noreturn]] void fail_to_write(const std::filesystem::path& file);

/// Makes a file's content outlast a loss of power. One that somebody has removed is let pass.
void flush_file(const std::filesystem::path& file);

/// Has the system begin what flush_file() waits for.
void start_flushing(const std::filesystem::path& file);

/// Makes the names in a folder outlast a loss of power.
void flush_folder(const std::filesystem::path& folder);

/// Where a file is written until it is whole.
std::filesystem::path partial_path(const std::filesystem::path& file);

/// Whether to wait until a file is on the disk. Until it is, a loss of power can leave it damaged.
enum class Flush { now, later };

/// Gives the partial file its final name.
void publish(const std::filesystem::path& file, Flush flush = Flush::now);

/// Readers see the old content or the new, never a part.
void replace_file(const std::filesystem::path& file, std::string_view content);

struct FilePatch {
  std::uint64_t address = 0;
  std::span<const std::byte> bytes;
};

/// Writes over parts of an existing file, and closes it.
void patch_file(const std::filesystem::path& file, const std::vector<FilePatch>& patches);

/// Throws if this process may not write a file of that size.
void check_size_limit(const std::filesystem::path& file, std::uint64_t bytes);

/// Throws unless the disk has room for `bytes` and `spare` more. Where the file system can, it also sets the
/// bytes from `start` aside, which meets a quota now and not in the middle of writing.
void reserve_room(const std::filesystem::path& file, std::uint64_t start, std::uint64_t bytes,
                  std::uint64_t spare);

/// Empty if the file system of this existing file grants locks, or MPI was told to do without. Otherwise the
/// cause, and what to set.
std::string advice_on_locks(const std::filesystem::path& file);

/// The file's first `limit` bytes. Throws InputError.
std::string read_file_start(const std::filesystem::path& file, std::size_t limit);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

class OutputFile {
 public:
  enum class Mode { replace, append };
  OutputFile(std::filesystem::path file, Mode mode);

  void write(std::string_view text);

  /// Hands what was written to the system. Without it, a failure to write may go unseen.
  void flush();
  void flush_to_disk();
  /// Unlike the destructor, reports failure. A network file system may tell of one only then.
  void close();

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };
  std::filesystem::path file_;
  std::unique_ptr<std::FILE, Close> stream_;
};

}  // namespace scree
