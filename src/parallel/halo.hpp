#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "parallel/communicator.hpp"

namespace scree {

/// Which entries of an array of slots this rank fills for each neighbour, and which the neighbour fills.
struct HaloPlan {
  struct Neighbour {
    std::vector<std::uint32_t> sent;
    std::vector<std::uint32_t> received;
  };

  std::map<int, Neighbour> neighbours;
  std::size_t slots = 0;
};

/// One message to and from each neighbouring rank, which travel between start() and finish().
class HaloExchange {
 public:
  explicit HaloExchange(Communicator ranks) : ranks_(std::move(ranks)) {}

  /// The plan and the slots must stay in place until finish().
  template <class T>
  void start(const HaloPlan& plan, std::span<T> slots) {
    start_bytes(plan, reinterpret_cast<std::byte*>(slots.data()), sizeof(T));
  }

  /// Lets messages move on while this rank computes.
  void progress();

  /// Waits, and fills the neighbours' slots. Does nothing if no exchange is under way.
  void finish();

 private:
  void start_bytes(const HaloPlan& plan, std::byte* slots, std::size_t slot_size);

  Communicator ranks_;
  const HaloPlan* plan_ = nullptr;
  std::byte* slots_ = nullptr;
  std::size_t slot_size_ = 0;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
  std::vector<MPI_Request> requests_;
};

}  // namespace scree
