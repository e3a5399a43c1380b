#pragma once

#include <string>

#include "parallel/communicator.hpp"

namespace scree {

/// Prints on rank 0 only, and never throws: a closed log must not end a run.
class Console {
 public:
  Console(const Communicator& ranks, bool quiet);
  ~Console() { clear_status(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  [[nodiscard]] bool is_silent() const { return silent_; }
  [[nodiscard]] bool is_terminal() const { return terminal_; }

  /// A line on standard output, unless quiet.
  void say(const std::string& line);
  /// A line on standard error, even if quiet.
  void notify(const std::string& line);
  void warn(const std::string& line) { notify("warning: " + line); }
  /// On a terminal, a line that the next one replaces.
  void show_status(const std::string& line);

 private:
  void clear_status();

  bool root_;
  bool silent_;
  bool terminal_;
  bool status_shown_ = false;
};

}  // namespace scree
