#include "parallel/call_guard.hpp"

#include <cstdio>
#include <cstdlib>

namespace scree {
namespace {

constexpr std::chrono::minutes patience(20);
constexpr std::chrono::minutes patience_after_failure(1);

auto now() { return std::chrono::steady_clock::now(); }

}  // namespace

CallGuard::CallGuard(Communicator ranks, const std::string& activity)
    : ranks_(std::move(ranks)), stall_message_(activity + " has stalled; the file system may have failed") {
  if (ranks_.size() > 1) {
    watchdog_ = std::thread([this, finished = finished_.get_future()] { watch(finished); });
  }
}

CallGuard::~CallGuard() {
  finished_.set_value();
  if (watchdog_.joinable()) {
    watchdog_.join();
  }
}

void CallGuard::set_alarm(std::optional<Alarm> alarm) {
  const std::lock_guard lock(mutex_);
  alarm_ = std::move(alarm);
}

// This thread may not call MPI, so it cannot abort the other ranks. The launcher, or their own alarms, will.
void CallGuard::watch(const std::future<void>& finished) {
  while (finished.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
    const std::lock_guard lock(mutex_);
    if (alarm_ && now() > alarm_->deadline) {
      std::fprintf(stderr, "%s\n", alarm_->message.c_str());
      std::_Exit(1);
    }
  }
}

void CallGuard::call(const std::function<void()>& work) {
  set_alarm(Alarm{now() + patience, stall_message_});
  ranks_.together([&] {
    try {
      work();
    } catch (const std::exception& error) {
      set_alarm(Alarm{now() + patience_after_failure, error.what()});
      throw;
    }
  });
  // After a failure the alarm stays set, because cleaning up may hang too.
  set_alarm(std::nullopt);
}

}  // namespace scree
