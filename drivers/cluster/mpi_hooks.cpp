// MPI's profiling interface shows where a piece of computing ends, and where other ranks may have run.

#include <mpi.h>

#include <cstdio>
#include <map>
#include <simgrid/s4u/Actor.hpp>

#include "own_caches.hpp"
#include "piece_clock.hpp"

namespace {

void end_piece() { scree::PieceClock::of_this_rank().end_piece(); }

int after_waiting(int status) {
  if (scree::PieceClock::of_this_rank().is_timing()) {
    scree::restore_caches();
  }
  return status;
}

/// What a rank's calls show of its halo exchanges, which post a receive for each neighbour and then a send.
struct Exchanges {
  int sends_left = 0;
  bool has_inner_tiles = false;  ///< Only then does it compute, and poll, after the last send.
};

Exchanges& exchanges() {
  static std::map<aid_t, Exchanges> of_rank;
  return of_rank[simgrid::s4u::this_actor::get_pid()];
}

/// Lets the other programs of a study compute; see turns.py.
void end_turn() {
  smpi_bench_end();
  std::puts("");
  std::fflush(stdout);
  std::getchar();
  smpi_bench_begin();
}

}  // namespace

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  const int status = PMPI_Irecv(data, count, type, from, tag, ranks, request);
  ++exchanges().sends_left;
  return status;
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  end_piece();
  const int status = PMPI_Isend(data, count, type, to, tag, ranks, request);
  Exchanges& own = exchanges();
  return --own.sends_left == 0 && own.has_inner_tiles ? after_waiting(status) : status;
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
               MPI_Request* request) {
  end_piece();
  return PMPI_Issend(data, count, type, to, tag, ranks, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  end_piece();
  exchanges().sends_left = 0;
  return after_waiting(PMPI_Waitall(count, requests, statuses));
}

// Simulated messages move without being polled. Ending none here keeps the later calls the same in every run.
int MPI_Testall(int /*count*/, MPI_Request* /*requests*/, int* done, MPI_Status* /*statuses*/) {
  exchanges().has_inner_tiles = true;
  *done = 0;
  return MPI_SUCCESS;
}

int MPI_Allreduce(const void* own, void* all, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
  end_piece();
  const int status = PMPI_Allreduce(own, all, count, type, operation, ranks);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0 && scree::PieceClock::of_this_rank().is_timing()) {
    end_turn();
  }
  return after_waiting(status);
}
