#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <string_view>

namespace scree {

enum class Phase { detect, assemble, solve, exchange, integrate, balance, io, none };

inline constexpr std::array<std::string_view, 7> phase_names{"detect",    "assemble", "solve", "exchange",
                                                             "integrate", "balance",  "io"};

/// This rank's wall time in each phase. A phase entered inside another stops the outer one's clock.
class PhaseClock {
 public:
  class Scope {
   public:
    Scope(PhaseClock& clock, Phase phase) : clock_(clock), outer_(clock.switch_to(phase)) {}
    ~Scope() { clock_.switch_to(outer_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    PhaseClock& clock_;
    Phase outer_;
  };

  [[nodiscard]] Scope enter(Phase phase) { return {*this, phase}; }
  [[nodiscard]] double seconds(Phase phase) const { return seconds_[static_cast<std::size_t>(phase)]; }

 private:
  Phase switch_to(Phase next) {
    const auto now = std::chrono::steady_clock::now();
    seconds_[static_cast<std::size_t>(current_)] += std::chrono::duration<double>(now - since_).count();
    since_ = now;
    const Phase left = current_;
    current_ = next;
    return left;
  }

  std::array<double, phase_names.size() + 1> seconds_{};
  Phase current_ = Phase::none;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

}  // namespace scree
