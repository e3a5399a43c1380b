#pragma once

// These tests run under mpirun. No ASSERT: a rank that left a test early would hang the others.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/files.hpp"
#include "parallel/communicator.hpp"
#include "scene/parse.hpp"
#include "scratch_folder.hpp"

namespace scree {

/// Limits far below the real ones send small data down the paths that gigabytes, and thousands of ranks,
/// would take.
inline Communicator limited(std::size_t bytes) {
  start_mpi();
  return Communicator(MPI_COMM_WORLD, {.bytes = bytes, .fan_out = 2});
}

inline Scene pour_scene() {
  const std::string file = SCREE_SOURCE_DIR "/tests/data/pour.toml";
  return parse_scene(read_file_start(file, 1U << 20U), file, {"solver.max_sweeps=8"});
}

class ManyRanks : public ::testing::Test {
 protected:
  /// In rank 0's scratch folder.
  [[nodiscard]] std::filesystem::path shared(const std::string& name) const {
    return ranks.broadcast(folder.path(name).string());
  }
  void TearDown() override { ranks.barrier(); }

  Communicator ranks = limited(1001);
  Communicator alone = Communicator::self();
  testing::ScratchFolder folder;
};

}  // namespace scree
