#include "parallel/halo.hpp"

#include <cstring>

#include "parallel/transfers.hpp"

namespace scree {
namespace {

/// A copy of known size is a few instructions; one of unknown size is a call.
void copy_slot(std::byte* to, const std::byte* from, std::size_t size) {
  constexpr std::size_t solver_row = 32;
  if (size == solver_row) {
    std::memcpy(to, from, solver_row);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

void HaloExchange::start_bytes(const HaloPlan& plan, std::byte* slots, std::size_t slot_size) {
  finish();
  plan_ = &plan;
  slots_ = slots;
  slot_size_ = slot_size;
  std::size_t sent = 0;
  std::size_t received = 0;
  for (const auto& [rank, neighbour] : plan.neighbours) {
    sent += neighbour.sent.size();
    received += neighbour.received.size();
  }
  outgoing_.resize(std::max(outgoing_.size(), sent * slot_size));
  incoming_.resize(std::max(incoming_.size(), received * slot_size));

  std::byte* in = incoming_.data();
  for (const auto& [rank, neighbour] : plan.neighbours) {
    const std::size_t bytes = neighbour.received.size() * slot_size;
    start_receive(ranks_, in, bytes, rank, Tag::halo, requests_);
    in += bytes;
  }
  std::byte* out = outgoing_.data();
  for (const auto& [rank, neighbour] : plan.neighbours) {
    const std::byte* message = out;
    for (const std::uint32_t slot : neighbour.sent) {
      copy_slot(out, slots + slot * slot_size, slot_size);
      out += slot_size;
    }
    start_send(ranks_, message, out - message, rank, Tag::halo, requests_);
  }
}

void HaloExchange::progress() {
  if (!requests_.empty()) {
    int done = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) {
      requests_.clear();
    }
  }
}

void HaloExchange::finish() {
  if (plan_ == nullptr) {
    return;
  }
  wait_for_all(requests_);
  const std::byte* in = incoming_.data();
  for (const auto& [rank, neighbour] : plan_->neighbours) {
    for (const std::uint32_t slot : neighbour.received) {
      copy_slot(slots_ + slot * slot_size_, in, slot_size_);
      in += slot_size_;
    }
  }
  plan_ = nullptr;
}

}  // namespace scree
