#include "simulation/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/simd.hpp"

namespace scree {
namespace {

constexpr double terminal_interval = 0.2;
constexpr double log_interval = 5;
constexpr double pace_memory_seconds = 10;
constexpr int bar_width = 16;

std::string as_clock_time(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::clamp(seconds + 0.5, 0.0, 1e15));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string phase_table(const RunCost& cost) {
  std::string table =
      fmt::format("{:<10} {:>10} {:>10} {:>10} {:>7}", "phase", "min s", "mean s", "max s", "share");
  const auto add_row = [&](std::string_view name, const std::string& times, double mean) {
    table += fmt::format("\n{:<10} {:<32} {:>6.1f}%", name, times, 100 * mean / cost.wall_seconds);
  };
  double rest = cost.wall_seconds;
  for (std::size_t i = 0; i < phase_names.size(); ++i) {
    const PhaseSpread& phase = cost.phases[i];
    add_row(phase_names[i], fmt::format("{:>10.3f} {:>10.3f} {:>10.3f}", phase.min, phase.mean, phase.max),
            phase.mean);
    rest = std::max(rest - phase.mean, 0.0);
  }
  add_row("other", fmt::format("{:>21.3f}", rest), rest);
  return table;
}

}  // namespace

Progress::Progress(const World& world, Console& console)
    : world_(world), console_(console), time_shown_(world.ledger().clock.time()) {
  const Scene& scene = world.scene();
  const int ranks = world.ranks().size();
  console_.say(fmt::format("{}: {} bodies, t = {:g} to {:g} in steps of {:g}, on {} rank{} with {}",
                           scene.file, world.ledger().last_step.bodies, time_shown_, scene.time.end,
                           scene.time.step, ranks, ranks == 1 ? "" : "s", simd_target()));
  show_new_warnings();
}

void Progress::show_new_warnings() {
  for (; warnings_shown_ < world_.warnings().size(); ++warnings_shown_) {
    console_.warn(world_.warnings()[warnings_shown_]);
  }
}

double Progress::in_diameters(double length) const {
  const double diameter = world_.ledger().typical_diameter;
  return diameter > 0 ? length / diameter : 0;
}

std::string Progress::status_line() {
  const StepReport& step = world_.ledger().last_step;
  const double time = world_.ledger().clock.time();
  const double end = world_.scene().time.end;
  const double seconds = since_shown_.seconds();
  const double weight = seconds_per_time_ == 0 ? 1 : std::min(seconds / pace_memory_seconds, 1.0);
  seconds_per_time_ += weight * (seconds / (time - time_shown_) - seconds_per_time_);
  time_shown_ = time;
  since_shown_.restart();

  const double done = std::min(time / end, 1.0);
  const std::string bar =
      console_.is_terminal()
          ? fmt::format("[{:<{}}] ", std::string(static_cast<std::size_t>(done * bar_width), '#'), bar_width)
          : "";
  return fmt::format("{}{:3.0f}%  t = {:g}  {} left  {} contacts  {} sweeps  penetration {:.4f} d", bar,
                     100 * done, time, as_clock_time((end - time) * seconds_per_time_), step.contacts,
                     step.sweeps, in_diameters(step.max_penetration));
}

void Progress::after_step() {
  show_new_warnings();
  const Ledger& ledger = world_.ledger();
  if (!ledger.last_step.converged) {
    const Scene& scene = world_.scene();
    const bool gave_up = !scene.lcp && std::cmp_less(ledger.last_step.sweeps, scene.solver.max_sweeps);
    if (!has_given_up_ && !has_run_out_) {
      console_.warn(
          fmt::format("step {} (t = {:g}) did not converge in {} sweeps (residual {:.3g}){}; "
                      "further such steps are counted at the end",
                      ledger.clock.step, ledger.clock.time(), ledger.last_step.sweeps,
                      ledger.last_step.residual, gave_up ? ", and more would not help" : ""));
    }
    (gave_up ? has_given_up_ : has_run_out_) = true;
  }
  if (!console_.is_silent() &&
      since_shown_.seconds() >= (console_.is_terminal() ? terminal_interval : log_interval)) {
    console_.show_status(status_line());
  }
}

void Progress::close(const Summary& summary, const std::filesystem::path& folder) {
  const Ledger& ledger = summary.ledger;
  if (ledger.totals.unconverged_steps > 0) {
    const bool may_contradict = world_.scene().lcp && world_.scene().joints.size() > 1;
    const bool more_sweeps_may_help = !world_.scene().lcp && (has_run_out_ || !has_given_up_);
    console_.warn(
        fmt::format("{} of {} steps did not converge; {}shorten time.step{}", ledger.totals.unconverged_steps,
                    ledger.clock.step, more_sweeps_may_help ? "raise solver.max_sweeps, or " : "",
                    may_contradict ? ", or see whether joints or motors contradict each other" : ""));
  }
  console_.say(fmt::format("{} at t = {:g} (step {}) after {:.1f} s; results are in {}", summary.status,
                           ledger.clock.time(), ledger.clock.step, summary.cost.wall_seconds,
                           folder.string()));
  console_.say(fmt::format("{} bodies, {} contacts, {:.1f} sweeps a step, worst penetration {:.4f} d\n",
                           ledger.last_step.bodies, ledger.last_step.contacts, summary.mean_sweeps(),
                           in_diameters(ledger.totals.max_penetration)));
  console_.say(phase_table(summary.cost));
}

}  // namespace scree
