#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace scree {

/// Starts MPI unless it is running, and then ends it when the program exits.
void start_mpi();

/// Ends every rank at once. For a failure that the other ranks cannot know of.
[[noreturn]] void abort_all_ranks(int exit_status);

/// Items by the rank that they go to, or came from.
template <class T>
using Mail = std::map<int, std::vector<T>>;

/// The same on every rank.
struct MessageLimits {
  std::size_t bytes = std::size_t{1} << 30U;  ///< Longer messages go in pieces: MPI counts in 32 bits.
  int fan_out = 32;                           ///< route() writes to fewer ranks than this in each hop.
};

/// What one rank has sent.
struct Traffic {
  std::uint64_t messages = 0;  ///< With data for one other rank.
  std::uint64_t bytes = 0;
  std::uint64_t reductions = 0;  ///< And other collective calls.
  std::uint64_t reduction_bytes = 0;
  std::uint64_t deliveries = 0;  ///< Each ends in a barrier.
};

/// A group of ranks. Every call but those that only describe it is collective. Copies share one MPI handle.
class Communicator {
 public:
  /// Works on a duplicate of `ranks`, so that its messages never meet the caller's.
  explicit Communicator(MPI_Comm ranks, MessageLimits limits = {});
  static Communicator world();
  static Communicator self();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] MPI_Comm native() const;
  [[nodiscard]] const MessageLimits& limits() const;
  [[nodiscard]] Traffic& traffic() const;

  void barrier() const;
  [[nodiscard]] bool any(bool value) const;
  [[nodiscard]] std::uint64_t sum(std::uint64_t value) const;  ///< Modulo 2^64.
  [[nodiscard]] std::vector<std::uint64_t> sum_each(std::span<const std::uint64_t> values) const;
  [[nodiscard]] std::uint64_t sum_over_lower_ranks(std::uint64_t value) const;
  [[nodiscard]] std::uint64_t max(std::uint64_t value) const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] double min(double value) const { return -max(-value); }
  [[nodiscard]] std::string broadcast(std::string text, int from = 0) const;

  /// Combines the ranks' values in place with `T::merge(const T&)`, whose result must not depend on order.
  template <class T>
  void merge_each(std::span<T> values) const {
    static_assert(std::is_trivially_copyable_v<T>);
    merge_bytes(values.data(), values.size(), sizeof(T), &merge_items<T>);
  }
  template <class T>
  [[nodiscard]] T merged(T value) const {
    merge_each(std::span<T>(&value, 1));
    return value;
  }

  /// Every rank's items, in rank order, on every rank. Not for anything that grows with the bodies.
  template <class T>
  [[nodiscard]] std::vector<T> gather_all(const std::vector<T>& items) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all;
    gather_bytes(items.data(), items.size(), sizeof(T), [&](std::size_t count) {
      all.resize(count);
      return static_cast<void*>(all.data());
    });
    return all;
  }

  /// Delivers items to ranks that do not know who will write to them, without an all-to-all.
  template <class T>
  [[nodiscard]] Mail<T> deliver(Mail<T> outgoing) const {
    static_assert(std::is_trivially_copyable_v<T>);
    Mail<T> incoming;
    std::vector<Parcel> parcels;
    for (auto& [to, items] : outgoing) {
      if (to == rank_) {
        incoming[to] = std::move(items);
      } else if (!items.empty()) {
        parcels.push_back({to, items.data(), items.size() * sizeof(T)});
      }
    }
    deliver_bytes(parcels, [&](int from, std::size_t bytes) {
      incoming[from].resize(bytes / sizeof(T));
      return static_cast<void*>(incoming[from].data());
    });
    return incoming;
  }

  /// Runs `work`, which must make no collective call. If it throws on any rank, throws on all: an InputError
  /// if it was one, and otherwise an Error.
  void together(const std::function<void()>& work) const;
  /// The same for work that only rank 0 does.
  void on_root(const std::function<void()>& work) const;

  /// A failure that one rank found. Of several, the lowest `order` is reported, whatever the rank count.
  struct Complaint {
    std::uint64_t order = 0;
    std::string message;
    bool bad_input = false;
  };
  /// Throws on all ranks if any has a complaint.
  void raise(const std::optional<Complaint>& complaint) const;

 private:
  struct Handle;
  struct Parcel {
    int rank;
    const void* items;
    std::uint64_t bytes;
  };

  template <class T>
  static void merge_items(void* others, void* results, int* count, MPI_Datatype* /*type*/) {
    // MPI does not promise that its scratch buffers are aligned for T.
    for (std::size_t i = 0; i < static_cast<std::size_t>(*count); ++i) {
      T other;
      T result;
      std::memcpy(&other, static_cast<const char*>(others) + i * sizeof(T), sizeof(T));
      std::memcpy(&result, static_cast<const char*>(results) + i * sizeof(T), sizeof(T));
      result.merge(other);
      std::memcpy(static_cast<char*>(results) + i * sizeof(T), &result, sizeof(T));
    }
  }

  void broadcast_bytes(void* data, std::size_t bytes, int from) const;
  void merge_bytes(void* items, std::size_t count, std::size_t item_size, MPI_User_function* merge) const;
  void gather_bytes(const void* items, std::size_t count, std::size_t item_size,
                    const std::function<void*(std::size_t)>& make_room) const;
  void deliver_bytes(const std::vector<Parcel>& parcels,
                     const std::function<void*(int, std::size_t)>& make_room) const;

  std::shared_ptr<Handle> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace scree
