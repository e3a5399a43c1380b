// Times writing and reading a checkpoint, and a plain file of the same size that the same ranks share.
// Usage: scree_checkpoint_speed CHECKPOINT.h5 FOLDER REPEATS
//
// Writes end on the disk and reads start there. Prints a line of seconds for each repeat.

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "core/buffer.hpp"
#include "core/huge_pages.hpp"
#include "io/world_checkpoint.hpp"
#include "simulation/loading.hpp"
#include "simulation/stopwatch.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = 4U << 20U;

double timed(const Communicator& ranks, const std::function<void()>& work) {
  ranks.barrier();
  const Stopwatch watch;
  work();
  return ranks.max(watch.seconds());
}

void with_file(const fs::path& file, const std::function<bool(int)>& use) {
  const int descriptor = ::open(file.c_str(), O_RDWR | O_CREAT, 0644);
  if (descriptor < 0 || !use(descriptor) || ::close(descriptor) != 0) {
    throw std::system_error(errno, std::generic_category(), file.string());
  }
}

void drop_from_cache(const fs::path& file) {
  with_file(file, [](int descriptor) { return ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED) == 0; });
}

template <class Transfer>
bool in_blocks(Transfer transfer, int descriptor, Buffer<char>& bytes, std::size_t offset) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t moved = transfer(descriptor, &bytes[done], std::min(block_bytes, bytes.size() - done),
                                   static_cast<off_t>(offset + done));
    if (moved <= 0) {
      return false;
    }
    done += static_cast<std::size_t>(moved);
  }
  return true;
}

void compare(const World& world, const fs::path& folder) {
  const Communicator& ranks = world.ranks();
  const fs::path checkpoint = folder / "timed.h5";
  const fs::path plain = folder / "timed.plain";
  const double write = timed(ranks, [&] { write_checkpoint(checkpoint, world, {}); });
  const std::size_t size = fs::file_size(checkpoint);
  const std::size_t share = size / ranks.size();
  Buffer<char> written(share, 'x');
  const double plain_write = timed(ranks, [&] {
    with_file(plain, [&](int descriptor) {
      return in_blocks(::pwrite, descriptor, written, share * ranks.rank()) && ::fsync(descriptor) == 0;
    });
  });
  drop_from_cache(checkpoint);
  drop_from_cache(plain);
  Snapshot snapshot;
  const double read = timed(ranks, [&] {
    const CheckpointReader reader(checkpoint, ranks);
    snapshot.bodies = reader.read_bodies();
    snapshot.impulses = reader.read_impulses();
  });
  Buffer<char> found(share);
  ask_for_huge_pages(found.data(), share);
  const double plain_read = timed(ranks, [&] {
    with_file(plain,
              [&](int descriptor) { return in_blocks(::pread, descriptor, found, share * ranks.rank()); });
  });
  if (ranks.is_root()) {
    fmt::print("{} {:.4f} {:.4f} {:.4f} {:.4f}\n", size, write, plain_write, read, plain_read);
    fs::remove(checkpoint);
    fs::remove(plain);
  }
}

World load(const fs::path& file, const Communicator& ranks) {
  const CheckpointReader reader(file, ranks);
  Snapshot snapshot;
  snapshot.ledger = reader.header().ledger;
  snapshot.bodies = reader.read_bodies();
  snapshot.impulses = reader.read_impulses();
  return {stored_scene(reader.header(), {}, ranks), ranks, std::move(snapshot)};
}

}  // namespace
}  // namespace scree

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: scree_checkpoint_speed CHECKPOINT.h5 FOLDER REPEATS\n", stderr);
    return 2;
  }
  try {
    const scree::World world = scree::load(argv[1], scree::Communicator::world());
    if (world.ranks().is_root()) {
      fmt::print("bytes write plain_write read plain_read\n");
    }
    for (int repeat = std::stoi(argv[3]); repeat > 0; --repeat) {
      scree::compare(world, argv[2]);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    scree::abort_all_ranks(1);
  }
}
