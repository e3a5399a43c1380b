#include "parallel/halo.hpp"

#include <algorithm>
#include <cstring>

#include "parallel/transfers.hpp"

namespace scree {
namespace {

/// Calls `copy` with each slot, its place in the message, and their size. A copy of known size is a few
/// instructions, and one of unknown size a call.
template <class Copy>
void for_each_slot(std::span<const std::uint32_t> list, std::byte* slots, std::byte* message,
                   std::size_t size, Copy copy) {
  const auto all = [&](auto bytes) {
    constexpr std::size_t ahead = 48;
    for (std::size_t i = 0; i < list.size(); ++i) {
      __builtin_prefetch(slots + list[std::min(i + ahead, list.size() - 1)] * bytes);
      copy(slots + list[i] * bytes, message + i * bytes, bytes);
    }
  };
  using SolverRow = std::integral_constant<std::size_t, 32>;
  size == SolverRow::value ? all(SolverRow()) : all(size);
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

  // Packed in one go, while the slots are still in the nearest cache.
  std::byte* out = outgoing_.data();
  for (const auto& [rank, neighbour] : plan.neighbours) {
    for_each_slot(
        neighbour.sent, slots, out, slot_size,
        [](const std::byte* slot, std::byte* part, std::size_t size) { std::memcpy(part, slot, size); });
    out += neighbour.sent.size() * slot_size;
  }
  std::byte* in = incoming_.data();
  for (const auto& [rank, neighbour] : plan.neighbours) {
    const std::size_t bytes = neighbour.received.size() * slot_size;
    start_receive(ranks_, in, bytes, rank, Tag::halo, requests_);
    in += bytes;
  }
  out = outgoing_.data();
  for (const auto& [rank, neighbour] : plan.neighbours) {
    const std::size_t bytes = neighbour.sent.size() * slot_size;
    start_send(ranks_, out, bytes, rank, Tag::halo, requests_);
    out += bytes;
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
  std::byte* in = incoming_.data();
  for (const auto& [rank, neighbour] : plan_->neighbours) {
    for_each_slot(
        neighbour.received, slots_, in, slot_size_,
        [](std::byte* slot, const std::byte* part, std::size_t size) { std::memcpy(slot, part, size); });
    in += neighbour.received.size() * slot_size_;
  }
  plan_ = nullptr;
}

}  // namespace scree
