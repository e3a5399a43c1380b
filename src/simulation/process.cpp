#include "scree/process.hpp"

#include "core/simd.hpp"
#include "parallel/communicator.hpp"

namespace scree {

bool is_root_rank() {
  static const bool is_root = Communicator::world().is_root();
  return is_root;
}

void select_simd(const std::string& target) {
  // Nodes differ, so some may lack a target that others have.
  Communicator::world().together([&] { use_simd_target(target); });
}

void abort_job(int exit_status) {
  start_mpi();
  abort_all_ranks(exit_status);
}

}  // namespace scree
