#pragma once

#include <future>
#include <thread>

namespace scree {

/// While it lives, the process exits with status 1 a few seconds after its parent has gone. A rank that loses
/// its launcher inside MPI_Init can otherwise wait there for ever.
class LauncherWatch {
 public:
  LauncherWatch();
  ~LauncherWatch();
  LauncherWatch(const LauncherWatch&) = delete;
  LauncherWatch& operator=(const LauncherWatch&) = delete;

 private:
  std::promise<void> finished_;
  std::thread watchdog_;
};

}  // namespace scree
