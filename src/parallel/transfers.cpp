#include "parallel/transfers.hpp"

#include <array>

namespace scree {
namespace {

/// Waits for a request, and meanwhile takes notices from any rank.
class Listener {
 public:
  Listener(const Communicator& ranks, Tag tag, const std::function<void(const Notice&)>& receive)
      : ranks_(ranks), tag_(static_cast<int>(tag)), receive_(receive) {
    listen();
  }

  void wait_for(MPI_Request request) {
    for (requests_[1] = request; requests_[1] != MPI_REQUEST_NULL;) {
      int done = 0;
      MPI_Status status;
      MPI_Waitany(2, requests_.data(), &done, &status);
      if (done == 0) {
        take(status);
      }
    }
  }

  /// A notice to itself ends the listening. Unlike cancelling, that cannot lose one that has just arrived.
  void stop() {
    const std::uint64_t nothing = 0;
    MPI_Request last = MPI_REQUEST_NULL;
    MPI_Isend(&nothing, 1, MPI_UINT64_T, ranks_.rank(), tag_, ranks_.native(), &last);
    while (requests_[0] != MPI_REQUEST_NULL) {
      MPI_Status status;
      MPI_Wait(requests_.data(), &status);
      take(status);
    }
    MPI_Wait(&last, MPI_STATUS_IGNORE);
  }

 private:
  void listen() {
    MPI_Irecv(&bytes_, 1, MPI_UINT64_T, MPI_ANY_SOURCE, tag_, ranks_.native(), requests_.data());
  }

  void take(const MPI_Status& status) {
    if (status.MPI_SOURCE != ranks_.rank()) {
      receive_({status.MPI_SOURCE, bytes_});
      listen();
    }
  }

  const Communicator& ranks_;
  int tag_;
  const std::function<void(const Notice&)>& receive_;
  std::uint64_t bytes_ = 0;
  std::array<MPI_Request, 2> requests_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

}  // namespace

void start_send(const Communicator& ranks, const void* data, std::size_t bytes, int to, Tag tag,
                std::vector<MPI_Request>& requests) {
  ranks.traffic().bytes += bytes;
  for_each_piece(bytes, ranks.limits().bytes, [&](std::size_t start, int length) {
    ++ranks.traffic().messages;
    MPI_Isend(static_cast<const char*>(data) + start, length, MPI_BYTE, to, static_cast<int>(tag),
              ranks.native(), &requests.emplace_back());
  });
}

void start_receive(const Communicator& ranks, void* data, std::size_t bytes, int from, Tag tag,
                   std::vector<MPI_Request>& requests) {
  for_each_piece(bytes, ranks.limits().bytes, [&](std::size_t start, int length) {
    MPI_Irecv(static_cast<char*>(data) + start, length, MPI_BYTE, from, static_cast<int>(tag), ranks.native(),
              &requests.emplace_back());
  });
}

void wait_for_all(std::vector<MPI_Request>& requests) {
  if (!requests.empty()) {
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    requests.clear();
  }
}

// The non-blocking consensus of Hoefler, Siebert and Lumsdaine (2010): a rank joins a barrier once all of its
// synchronous sends were received, so when the barrier ends nothing is still on its way. The barrier is by
// dissemination, and written out so that every wait blocks: polling is what a simulated MPI cannot afford.
void exchange_notices(const Communicator& ranks, const std::vector<Notice>& notices,
                      const std::function<void(const Notice&)>& receive) {
  const Tag tag = ranks.traffic().deliveries++ % 2 == 0 ? Tag::even_notice : Tag::odd_notice;
  Listener listener(ranks, tag, receive);
  std::vector<MPI_Request> sends;
  for (const Notice& notice : notices) {
    ++ranks.traffic().messages;
    MPI_Issend(&notice.bytes, 1, MPI_UINT64_T, notice.rank, static_cast<int>(tag), ranks.native(),
               &sends.emplace_back());
  }
  for (MPI_Request& send : sends) {
    listener.wait_for(send);
  }
  sends.clear();
  const std::int64_t size = ranks.size();
  for (std::int64_t distance = 1; distance < size; distance *= 2) {
    MPI_Request arrival = MPI_REQUEST_NULL;
    MPI_Irecv(nullptr, 0, MPI_BYTE, static_cast<int>((ranks.rank() + size - distance) % size),
              static_cast<int>(Tag::barrier), ranks.native(), &arrival);
    MPI_Isend(nullptr, 0, MPI_BYTE, static_cast<int>((ranks.rank() + distance) % size),
              static_cast<int>(Tag::barrier), ranks.native(), &sends.emplace_back());
    listener.wait_for(arrival);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it is waited for there
  }
  listener.stop();
  wait_for_all(sends);
}

}  // namespace scree
