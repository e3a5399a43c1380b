#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "parallel/communicator.hpp"

namespace scree {

/// Makes bounded collective calls into another library. A failure there can leave ranks waiting inside it, so
/// a rank that waits too long prints the cause, or else `activity`, and exits with status 1.
class CallGuard {
 public:
  CallGuard(Communicator ranks, const std::string& activity);
  ~CallGuard();
  CallGuard(const CallGuard&) = delete;
  CallGuard& operator=(const CallGuard&) = delete;

  /// Collective. If `work` throws on any rank, throws on all.
  void call(const std::function<void()>& work);

 private:
  struct Alarm {
    std::chrono::steady_clock::time_point deadline;
    std::string message;
  };

  void set_alarm(std::optional<Alarm> alarm);
  void watch(const std::future<void>& finished);

  Communicator ranks_;
  std::string stall_message_;
  std::mutex mutex_;
  std::optional<Alarm> alarm_;
  std::promise<void> finished_;
  std::thread watchdog_;
};

}  // namespace scree
