#include "parallel/guarded_call.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <optional>
#include <thread>

namespace scree {
namespace {

constexpr std::chrono::minutes patience(20);
constexpr std::chrono::minutes patience_after_failure(1);

/// Ends the process unless it is destroyed in time. Its thread may not call MPI, so it cannot abort the
/// others; the launcher, or their own watchdogs, will.
class Watchdog {
 public:
  Watchdog(std::chrono::minutes limit, std::string message)
      : thread_([limit, text = std::move(message), done = done_.get_future()] {
          if (done.wait_for(limit) == std::future_status::timeout) {
            std::fprintf(stderr, "%s\n", text.c_str());
            std::_Exit(1);
          }
        }) {}
  ~Watchdog() {
    done_.set_value();
    thread_.join();
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

 private:
  std::promise<void> done_;
  std::thread thread_;
};

}  // namespace

void guarded_call(const Communicator& ranks, const std::string& activity, const std::function<void()>& call) {
  std::optional<Watchdog> watchdog;
  if (ranks.size() > 1) {
    watchdog.emplace(patience, activity + " has stalled; the file system may have failed");
  }
  ranks.together([&] {
    try {
      call();
    } catch (const std::exception& error) {
      watchdog.emplace(patience_after_failure, error.what());
      throw;
    }
  });
}

}  // namespace scree
