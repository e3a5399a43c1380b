#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "scree/error.hpp"

namespace scree {
namespace {

/// Returns errno, or 0.
int sync_path(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY);
  if (descriptor < 0) {
    return errno;
  }
  const int failure = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  return failure;
}

}  // namespace

void fail_to_write(const std::filesystem::path& file) {
  throw Error(fmt::format("{}: cannot write: {}", file.string(), std::strerror(errno)));
}

void flush_file(const std::filesystem::path& file) {
  if (const int failure = sync_path(file); failure != 0 && failure != ENOENT && failure != EINVAL) {
    errno = failure;
    fail_to_write(file);
  }
}

void start_flushing(const std::filesystem::path& file) {
  if (const int descriptor = ::open(file.c_str(), O_RDONLY); descriptor >= 0) {
    ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    // Lustre tells of a failed write at the next close, and only once.
    if (::close(descriptor) != 0) {
      fail_to_write(file);
    }
  }
}

// Some file systems cannot sync a folder, so failure is let pass.
void flush_folder(const std::filesystem::path& folder) { sync_path(folder); }

std::filesystem::path partial_path(const std::filesystem::path& file) {
  return file.string().append(partial_suffix);
}

void publish(const std::filesystem::path& file, Flush flush) {
  if (flush == Flush::now) {
    flush_file(partial_path(file));
  }
  if (std::rename(partial_path(file).c_str(), file.c_str()) != 0) {
    fail_to_write(file);
  }
  if (flush == Flush::now) {
    flush_folder(std::filesystem::absolute(file).parent_path());
  }
}

void replace_file(const std::filesystem::path& file, std::string_view content) {
  OutputFile output(partial_path(file), OutputFile::Mode::replace);
  output.write(content);
  output.close();
  publish(file);
}

void patch_file(const std::filesystem::path& file, const std::vector<FilePatch>& patches) {
  const int descriptor = ::open(file.c_str(), O_WRONLY);
  if (descriptor < 0) {
    fail_to_write(file);
  }
  int failure = 0;
  for (auto [address, bytes] : patches) {
    while (failure == 0 && !bytes.empty()) {
      const ssize_t written = ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(address));
      if (written > 0) {
        address += written;
        bytes = bytes.subspan(written);
      } else if (written == 0 || errno != EINTR) {
        failure = written == 0 ? EIO : errno;
      }
    }
  }
  if (::close(descriptor) != 0 || failure != 0) {
    errno = failure != 0 ? failure : errno;
    fail_to_write(file);
  }
}

void check_size_limit(const std::filesystem::path& file, std::uint64_t bytes) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) {
    throw Error(fmt::format("{}: needs {} bytes, but files are limited to {}; raise ulimit -f", file.string(),
                            bytes, limit.rlim_cur));
  }
}

void reserve_room(const std::filesystem::path& file, std::uint64_t start, std::uint64_t bytes,
                  std::uint64_t spare) {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(file, unknown);
  if (!unknown && space.capacity > 0 && space.available < bytes + spare) {
    throw Error(fmt::format("{}: needs {} more bytes, but the disk has {} free", file.string(), bytes + spare,
                            space.available));
  }
  const int descriptor = ::open(file.c_str(), O_WRONLY);
  if (descriptor < 0) {
    fail_to_write(file);
  }
  const bool refused = ::fallocate(descriptor, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(start),
                                   static_cast<off_t>(bytes)) != 0 &&
                       (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);
  ::close(descriptor);
  if (refused) {
    fail_to_write(file);
  }
}

std::string advice_on_locks(const std::filesystem::path& file) {
  const auto is_set = [](const char* name, std::string_view value) {
    const char* const given = std::getenv(name);
    return given != nullptr && given == value;
  };
  if (is_set("OMPI_MCA_fs_ufs_lock_algorithm", "1") || is_set("ROMIO_FSTYPE_FORCE", "ufs:")) {
    return {};
  }
  const int descriptor = ::open(file.c_str(), O_WRONLY);
  if (descriptor < 0) {
    return {};
  }
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_len = 1;
  const int failure = ::fcntl(descriptor, F_SETLK, &lock) == 0 ? 0 : errno;
  ::close(descriptor);
  // A lock that another process holds shows that locks work.
  if (failure == 0 || failure == EACCES || failure == EAGAIN) {
    return {};
  }
  return fmt::format(
      "the file system refuses locks ({}), which MPI-IO may need. With Open MPI, export "
      "OMPI_MCA_fs_ufs_lock_algorithm=1. With MPICH and its kin, export ROMIO_FSTYPE_FORCE=ufs: and set "
      "parallel.io_hints = {{ romio_ds_write = \"disable\" }}. Or have it mounted with locks (Lustre: flock; "
      "NFS: without nolock)",
      std::strerror(failure));
}

std::string read_file_start(const std::filesystem::path& file, std::size_t limit) {
  std::ifstream input(file, std::ios::binary);
  std::string text;
  std::array<char, 4096> piece{};
  while (input && text.size() < limit) {
    input.read(piece.data(), static_cast<std::streamsize>(std::min(piece.size(), limit - text.size())));
    text.append(piece.data(), input.gcount());
  }
  if (!input.is_open() || input.bad()) {
    throw InputError(fmt::format("{}: cannot read: {}", file.string(), std::strerror(errno)));
  }
  return text;
}

std::string extension_of(const std::filesystem::path& file) {
  std::string extension = file.extension().string();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return extension;
}

OutputFile::OutputFile(std::filesystem::path file, Mode mode)
    : file_(std::move(file)), stream_(std::fopen(file_.c_str(), mode == Mode::append ? "ab" : "wb")) {
  if (!stream_) {
    fail_to_write(file_);
  }
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_.get()) != text.size()) {
    fail_to_write(file_);
  }
}

void OutputFile::flush() {
  if (std::fflush(stream_.get()) != 0) {
    fail_to_write(file_);
  }
}

void OutputFile::close() {
  flush();
  // A hint to start writing, which shortens a later wait for the disk.
  ::sync_file_range(fileno(stream_.get()), 0, 0, SYNC_FILE_RANGE_WRITE);
  if (std::fclose(stream_.release()) != 0) {
    fail_to_write(file_);
  }
}

void OutputFile::flush_to_disk() {
  flush();
  // EINVAL means that this kind of file has nothing to sync.
  if (::fsync(fileno(stream_.get())) != 0 && errno != EINVAL) {
    fail_to_write(file_);
  }
}

}  // namespace scree
