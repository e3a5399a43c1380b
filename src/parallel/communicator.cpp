#include "parallel/communicator.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <memory>
#include <new>

#include "parallel/launcher_watch.hpp"
#include "parallel/mpi_handles.hpp"
#include "parallel/transfers.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void count_reduction(const Communicator& ranks, std::size_t bytes) {
  ++ranks.traffic().reductions;
  ranks.traffic().reduction_bytes += bytes;
}

template <class T>
T reduced(T value, MPI_Datatype type, MPI_Op operation, const Communicator& ranks) {
  if (ranks.size() > 1) {
    count_reduction(ranks, sizeof(T));
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, ranks.native());
  }
  return value;
}

struct FirstComplaint {
  std::uint64_t order = UINT64_MAX;
  int rank = INT_MAX;
  bool bad_input = false;

  void merge(const FirstComplaint& other) {
    if (std::pair(other.order, other.rank) < std::pair(order, rank)) {
      *this = other;
    }
  }
};

}  // namespace

void start_mpi() {
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) {
    return;
  }
  // Without mpirun, OpenMPI would start a daemon that serves only MPI_Comm_spawn.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Lone processes on a node would all use one folder in /tmp, and each removes it as it ends, which fails
  // another that is just starting. They have no use for it.
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  const bool has_launcher =
      std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}, is_set);
  if (!has_launcher) {
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  }
  // This keeper of shared file pointers, which scree never uses, crashes if /tmp is full. It also takes a
  // semaphore named after the file, and a kill at that moment would hang every later write of that name.
  setenv("OMPI_MCA_sharedfp", "^sm", 0);
  const auto watch = has_launcher ? std::make_unique<LauncherWatch>() : nullptr;
  MPI_Init(nullptr, nullptr);
  std::atexit([] {
    if (!mpi_has_ended()) {
      MPI_Finalize();
    }
  });
}

void abort_all_ranks(int exit_status) {
  MPI_Abort(MPI_COMM_WORLD, exit_status);
  std::_Exit(exit_status);
}

struct Communicator::Handle {
  MPI_Comm ranks = MPI_COMM_NULL;
  MessageLimits limits;
  Traffic traffic;

  explicit Handle(MPI_Comm original) { MPI_Comm_dup(original, &ranks); }
  ~Handle() {
    if (!mpi_has_ended()) {
      MPI_Comm_free(&ranks);
    }
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
};

Communicator::Communicator(MPI_Comm ranks, MessageLimits limits) : handle_(std::make_shared<Handle>(ranks)) {
  handle_->limits = limits;
  MPI_Comm_rank(native(), &rank_);
  MPI_Comm_size(native(), &size_);
}

Communicator Communicator::world() {
  start_mpi();
  return Communicator(MPI_COMM_WORLD);
}

Communicator Communicator::self() {
  start_mpi();
  return Communicator(MPI_COMM_SELF);
}

MPI_Comm Communicator::native() const { return handle_->ranks; }
const MessageLimits& Communicator::limits() const { return handle_->limits; }
Traffic& Communicator::traffic() const { return handle_->traffic; }

void Communicator::barrier() const { MPI_Barrier(native()); }
bool Communicator::any(bool value) const { return reduced(value ? 1 : 0, MPI_INT, MPI_MAX, *this) != 0; }
std::uint64_t Communicator::sum(std::uint64_t value) const {
  return reduced(value, MPI_UINT64_T, MPI_SUM, *this);
}
std::uint64_t Communicator::max(std::uint64_t value) const {
  return reduced(value, MPI_UINT64_T, MPI_MAX, *this);
}
double Communicator::max(double value) const { return reduced(value, MPI_DOUBLE, MPI_MAX, *this); }

std::vector<std::uint64_t> Communicator::sum_each(std::span<const std::uint64_t> values) const {
  struct Sum {
    std::uint64_t value;
    void merge(const Sum& other) { value += other.value; }
  };
  std::vector<std::uint64_t> sums(values.begin(), values.end());
  merge_bytes(sums.data(), sums.size(), sizeof(Sum), &merge_items<Sum>);
  return sums;
}

std::uint64_t Communicator::sum_over_lower_ranks(std::uint64_t value) const {
  std::uint64_t with_own = 0;
  count_reduction(*this, sizeof(value));
  MPI_Scan(&value, &with_own, 1, MPI_UINT64_T, MPI_SUM, native());
  return with_own - value;
}

void Communicator::broadcast_bytes(void* data, std::size_t bytes, int from) const {
  for_each_piece(bytes, limits().bytes, [&](std::size_t start, int length) {
    count_reduction(*this, length);
    MPI_Bcast(static_cast<char*>(data) + start, length, MPI_BYTE, from, native());
  });
}

std::string Communicator::broadcast(std::string text, int from) const {
  std::uint64_t length = text.size();
  broadcast_bytes(&length, sizeof(length), from);
  text.resize(length);
  broadcast_bytes(text.data(), length, from);
  return text;
}

void Communicator::merge_bytes(void* items, std::size_t count, std::size_t item_size,
                               MPI_User_function* merge) const {
  if (size_ == 1 || count == 0) {
    return;
  }
  const ItemType type(item_size);
  MPI_Op operation = MPI_OP_NULL;
  MPI_Op_create(merge, 1, &operation);
  const std::size_t most_items = std::max<std::size_t>(limits().bytes / item_size, 1);
  for_each_piece(count, most_items, [&](std::size_t start, int length) {
    count_reduction(*this, length * item_size);
    MPI_Allreduce(MPI_IN_PLACE, static_cast<char*>(items) + start * item_size, length, type.native(),
                  operation, native());
  });
  MPI_Op_free(&operation);
}

void Communicator::gather_bytes(const void* items, std::size_t count, std::size_t item_size,
                                const std::function<void*(std::size_t)>& make_room) const {
  const std::uint64_t own = count * item_size;
  std::vector<std::uint64_t> sizes(size_);
  count_reduction(*this, sizeof(own) * size_);
  MPI_Allgather(&own, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, native());
  std::vector<std::uint64_t> starts{0};
  for (const std::uint64_t each : sizes) {
    starts.push_back(starts.back() + each);
  }
  const std::uint64_t total = starts.back();
  char* all = static_cast<char*>(make_room(total / item_size));
  if (total > limits().bytes) {
    std::copy_n(static_cast<const char*>(items), own, all + starts[rank_]);
    for (int from = 0; from < size_; ++from) {
      broadcast_bytes(all + starts[from], sizes[from], from);
    }
  } else if (total > 0) {
    const std::vector<int> counts(sizes.begin(), sizes.end());
    const std::vector<int> offsets(starts.begin(), starts.end());
    count_reduction(*this, total);
    MPI_Allgatherv(items, counts[rank_], MPI_BYTE, all, counts.data(), offsets.data(), MPI_BYTE, native());
  }
}

void Communicator::deliver_bytes(const std::vector<Parcel>& parcels,
                                 const std::function<void*(int, std::size_t)>& make_room) const {
  if (size_ == 1) {
    return;
  }
  std::vector<MPI_Request> transfers;
  std::vector<Notice> notices;
  notices.reserve(parcels.size());
  for (const Parcel& parcel : parcels) {
    notices.push_back({parcel.rank, parcel.bytes});
    start_send(*this, parcel.items, parcel.bytes, parcel.rank, Tag::parcel, transfers);
  }
  exchange_notices(*this, notices, [&](const Notice& notice) {
    start_receive(*this, make_room(notice.rank, notice.bytes), notice.bytes, notice.rank, Tag::parcel,
                  transfers);
  });
  wait_for_all(transfers);
}

void Communicator::together(const std::function<void()>& work) const {
  std::optional<Complaint> complaint;
  try {
    work();
  } catch (const InputError& error) {
    complaint = {0, error.what(), true};
  } catch (const std::bad_alloc&) {
    complaint = {0, "out of memory", false};
  } catch (const std::exception& error) {
    complaint = {0, error.what(), false};
  }
  raise(complaint);
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) {
      work();
    }
  });
}

void Communicator::raise(const std::optional<Complaint>& complaint) const {
  const FirstComplaint first =
      merged(complaint ? FirstComplaint{complaint->order, rank_, complaint->bad_input} : FirstComplaint{});
  if (first.rank == INT_MAX) {
    return;
  }
  const std::string message = broadcast(complaint ? complaint->message : std::string(), first.rank);
  if (first.bad_input) {
    throw InputError(message);
  }
  throw Error(message);
}

}  // namespace scree
