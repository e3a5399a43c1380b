#include "parallel/launcher_watch.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace scree {
namespace {

void watch(pid_t launcher, const std::future<void>& finished) {
  const auto finishes_soon = [&] {
    return finished.wait_for(std::chrono::seconds(2)) == std::future_status::ready;
  };
  while (!finishes_soon()) {
    if (getppid() != launcher && !finishes_soon()) {
      std::fputs("the launcher ended while MPI was starting\n", stderr);
      std::_Exit(1);
    }
  }
}

}  // namespace

LauncherWatch::LauncherWatch() : watchdog_(watch, getppid(), finished_.get_future()) {}

LauncherWatch::~LauncherWatch() {
  finished_.set_value();
  watchdog_.join();
}

}  // namespace scree
