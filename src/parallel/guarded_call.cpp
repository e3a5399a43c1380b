#include "parallel/guarded_call.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <exception>

namespace scree {
namespace {

constexpr std::chrono::seconds patience(30);

void wait_or_abort(MPI_Request& request, const std::string& failure) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int finished = 0; finished == 0;) {
    if (std::chrono::steady_clock::now() > deadline) {
      fmt::print(stderr, "{}\n", failure);
      abort_all_ranks(1);
    }
    MPI_Test(&request, &finished, MPI_STATUS_IGNORE);
  }
}

}  // namespace

void guarded_call(const Communicator& ranks, const std::function<void()>& call) {
  std::optional<Communicator::Complaint> complaint;
  try {
    call();
  } catch (const std::exception& error) {
    complaint = {0, error.what(), false};
  }
  int failed = complaint ? 1 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, ranks.native(), &request);
  if (complaint) {
    wait_or_abort(request, complaint->message);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (failed != 0) {
    ranks.raise(complaint);
  }
}

}  // namespace scree
