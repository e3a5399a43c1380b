#include "parallel/communicator.hpp"

#include <climits>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "parallel/mpi_handles.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

int as_count(std::size_t count) {
  if (count > INT_MAX) {
    throw std::length_error("a message holds more than 2^31 items; use more ranks");
  }
  return static_cast<int>(count);
}

template <class T>
T reduced(T value, MPI_Datatype type, MPI_Op operation, const Communicator& ranks) {
  if (ranks.size() > 1) {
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
  int deliveries = 0;

  explicit Handle(MPI_Comm original) { MPI_Comm_dup(original, &ranks); }
  ~Handle() {
    if (!mpi_has_ended()) {
      MPI_Comm_free(&ranks);
    }
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
};

Communicator::Communicator(MPI_Comm ranks) : handle_(std::make_shared<Handle>(ranks)) {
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

void Communicator::barrier() const { MPI_Barrier(native()); }
bool Communicator::any(bool value) const { return reduced(value ? 1 : 0, MPI_INT, MPI_MAX, *this) != 0; }
std::uint64_t Communicator::sum(std::uint64_t value) const {
  return reduced(value, MPI_UINT64_T, MPI_SUM, *this);
}
std::uint64_t Communicator::max(std::uint64_t value) const {
  return reduced(value, MPI_UINT64_T, MPI_MAX, *this);
}
double Communicator::max(double value) const { return reduced(value, MPI_DOUBLE, MPI_MAX, *this); }

std::uint64_t Communicator::sum_over_lower_ranks(std::uint64_t value) const {
  std::uint64_t with_own = 0;
  MPI_Scan(&value, &with_own, 1, MPI_UINT64_T, MPI_SUM, native());
  return with_own - value;
}

std::string Communicator::broadcast(std::string text, int from) const {
  std::uint64_t length = text.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, from, native());
  text.resize(length);
  MPI_Bcast(text.data(), as_count(length), MPI_CHAR, from, native());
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
  MPI_Allreduce(MPI_IN_PLACE, items, as_count(count), type.native(), operation, native());
  MPI_Op_free(&operation);
}

void Communicator::gather_bytes(const void* items, std::size_t count, std::size_t item_size,
                                const std::function<void*(std::size_t)>& make_room) const {
  const int own = as_count(count);
  std::vector<int> counts(size_);
  MPI_Allgather(&own, 1, MPI_INT, counts.data(), 1, MPI_INT, native());
  std::vector<int> offsets;
  std::size_t total = 0;
  for (const int each : counts) {
    offsets.push_back(as_count(total));
    total += each;
  }
  void* all = make_room(total);
  if (total > 0) {
    const ItemType type(item_size);
    MPI_Allgatherv(items, own, type.native(), all, counts.data(), offsets.data(), type.native(), native());
  }
}

// The non-blocking consensus of Hoefler, Siebert and Lumsdaine (2010): a rank joins the barrier once all of
// its synchronous sends were received, so when the barrier ends nothing is still on its way.
void Communicator::deliver_bytes(const std::vector<Parcel>& parcels, std::size_t item_size,
                                 const std::function<void*(int, std::size_t)>& make_room) const {
  if (size_ == 1) {
    return;
  }
  // A rank may start the next delivery while another still listens for this one, so two tags alternate.
  handle_->deliveries ^= 1;
  const int tag = 1 + handle_->deliveries;
  const ItemType type(item_size);
  std::vector<MPI_Request> sends(parcels.size());
  for (std::size_t i = 0; i < parcels.size(); ++i) {
    MPI_Issend(parcels[i].items, as_count(parcels[i].count), type.native(), parcels[i].rank, tag, native(),
               &sends[i]);
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  int all_sent = 0;
  for (int finished = 0; finished == 0;) {
    int waiting = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, native(), &waiting, &status);
    if (waiting != 0) {
      int count = 0;
      MPI_Get_count(&status, type.native(), &count);
      MPI_Recv(make_room(status.MPI_SOURCE, count), count, type.native(), status.MPI_SOURCE, tag, native(),
               MPI_STATUS_IGNORE);
    } else if (all_sent != 0) {
      MPI_Test(&barrier, &finished, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(as_count(sends.size()), sends.data(), &all_sent, MPI_STATUSES_IGNORE);
      if (all_sent != 0) {
        MPI_Ibarrier(native(), &barrier);
      }
    }
  }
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
