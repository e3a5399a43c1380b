#include "piece_clock.hpp"

#include <execinfo.h>
#include <mpi.h>
#include <simgrid/plugins/load.h>

#include <simgrid/s4u.hpp>
#include <utility>

#include "scree/error.hpp"

namespace scree {

namespace actor = simgrid::s4u::this_actor;

namespace {

std::vector<void*> call_stack() {
  constexpr int deepest = 32;
  std::vector<void*> stack(deepest);
  stack.resize(backtrace(stack.data(), deepest));
  return stack;
}

}  // namespace

double computing_seconds() {
  return sg_host_get_computed_flops(actor::get_host()) / actor::get_host()->get_speed();
}

PieceClock& PieceClock::of_this_rank() {
  static std::map<aid_t, PieceClock> clocks;
  return clocks[actor::get_pid()];
}

void PieceClock::start(std::optional<std::vector<double>> given) {
  is_running_ = true;
  is_given_ = given.has_value();
  seconds_ = std::move(given).value_or(std::vector<double>());
  charged_ = computing_seconds();
}

void PieceClock::end_piece() {
  if (!is_running_) {
    return;
  }
  smpi_bench_end();
  if (!is_given_) {
    const double before = std::exchange(charged_, computing_seconds());
    seconds_.push_back(charged_ - before);
    places_.push_back(place_of_stack_.try_emplace(call_stack(), place_of_stack_.size()).first->second);
  } else if (ended_ < seconds_.size() && seconds_[ended_] > 0) {
    actor::execute(seconds_[ended_] * actor::get_host()->get_speed());
  }
  ++ended_;
  smpi_bench_begin();
}

std::vector<double> PieceClock::stop() {
  is_running_ = false;
  if (ended_ != seconds_.size()) {
    throw Error("the given times are from a run with other MPI calls");
  }
  return std::move(seconds_);
}

}  // namespace scree
