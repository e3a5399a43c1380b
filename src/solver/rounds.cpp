#include "solver/rounds.hpp"

#include "solver/momentum.hpp"

namespace scree {
namespace {

constexpr int most_rounds = 6;

/// Rounds with a focus are cheap, and count only after so many of their sweeps. Then a few contacts may be
/// caught in a cycle, which only ordinary sweeps break.
constexpr int free_focused_sweeps = 384;

/// No round starts after this part of `max_sweeps`. Its sweeps are cheap, but each gains less than one of all
/// blocks or with ballast.
constexpr double part_for_rounds = 0.25;

/// Sweeps that a round needs, and that it leaves for the rest of the solve.
constexpr int least_room = 24;
constexpr int spare_sweeps = 8;

/// A block is quiet within this part of every allowance.
constexpr double quiet_part = 0.9;

/// Its residual counts only in a mean, so it may be this much greater if that of the quiet blocks allows.
constexpr double leeway_of_residual = 1.5;

// A shortfall is the error over what is allowed. Under Coulomb's law a long stride keeps it from falling, so
// the stride shrinks with it, and the ordinary sweeps take the last of it.
constexpr double shortfall_worth_lagging = 1.3;
constexpr double last_shortfall = 1.1;
constexpr double last_stride = 4;
constexpr double stride_per_shortfall = 6;
constexpr double longest_stride = 16;
constexpr int most_lagged_sweeps = 128;

/// Lagging ends after this many sweeps without such a gain.
constexpr int patience = 24;
constexpr double least_gain = 0.98;

/// A round that has not gained this, as at high friction, halves the strides of the next. A second ends them.
constexpr double gain_of_a_round = 0.8;

/// Ending the lag jolts the bodies, and it takes about this many sweeps to see where that leaves the error.
constexpr int sweeps_to_clear = 11;
constexpr int most_clearing_sweeps = 16;

/// A round that does not lag has only its momentum, which the next round would lose.
constexpr int most_unlagged_sweeps = 64;

/// A focus with less than this part of the contacts is solved until it is quiet too. That costs less than the
/// sweeps of all blocks that follow whenever a narrow pass turns into a failure.
constexpr double small_focus = 0.2;

std::optional<QuietBlocks> focus(BlockProblem& problem, const Allowances& allowed) {
  const auto focus_with = [&](double leeway) {
    Allowances of_block = allowed;
    of_block.rms_residual *= leeway;
    return problem.focus([&](const SweepMeasure& block) { return of_block.hold(block, quiet_part); });
  };
  std::optional<QuietBlocks> quiet = focus_with(leeway_of_residual);
  if (quiet && !allowed.hold(quiet->measure, quiet_part)) {
    problem.end_focus(0);
    return focus_with(1);
  }
  return quiet;
}

/// The sweeps of one round. It judges them with a copy of the test, as they must not change its rules.
class Round {
 public:
  Round(BlockProblem& problem, const StoppingTest& test, const SolveProgress& progress,
        const std::optional<QuietBlocks>& quiet)
      : problem_(problem), test_(test), progress_(progress), quiet_(quiet) {}

  [[nodiscard]] int sweeps() const { return sweeps_; }
  [[nodiscard]] const SolveProgress& progress() const { return progress_; }

  void lag(double boldness, int limit) {
    double least_shortfall = progress_.shortfall;
    int last_gain = 0;
    double stride = boldness * longest_stride;
    double previous = 1;
    while (sweeps_ < limit && sweeps_ - last_gain < patience && progress_.shortfall > last_shortfall) {
      const double excess = progress_.shortfall - last_shortfall;
      stride = std::min(stride, boldness * (last_stride + stride_per_shortfall * excess));
      const int count = (progress_.shortfall > shortfall_worth_lagging ? 2 : 1) * sweeps_between_measures;
      for (int done = 1; done <= count; ++done) {
        sweep({.measured = done == count, .lag = {previous, stride}});
        previous = stride;
      }
      if (progress_.shortfall < least_gain * least_shortfall) {
        least_shortfall = progress_.shortfall;
        last_gain = sweeps_;
      }
    }
    sweep({.lag = {previous, 1}});
  }

  /// Sweeps as usual, and ends on a multiple of four.
  void clear(double tolerance, int limit) {
    const double enough = 1 - quiet_->share() < small_focus ? quiet_part : 1;
    Momentum momentum(FrictionLaw::coulomb, tolerance);
    while (true) {
      const bool measured = (sweeps_ + 1) % sweeps_between_measures == 0;
      sweep({.momentum = momentum.factor(), .measured = measured});
      momentum.count_sweep();
      if (measured) {
        if (progress_.shortfall < enough || sweeps_ >= limit) {
          return;
        }
        momentum.observe(progress_);
      }
    }
  }

 private:
  void sweep(SweepRule rule) {
    rule.up = test_.up();
    SweepMeasure measure = problem_.sweep_and_exchange(rule, 1);
    ++sweeps_;
    if (rule.measured) {
      if (quiet_) {
        measure.merge(quiet_->measure);
      }
      progress_ = test_.judge(measure, 1);
    }
  }

  BlockProblem& problem_;
  StoppingTest test_;
  SolveProgress progress_;
  const std::optional<QuietBlocks>& quiet_;
  int sweeps_ = 0;
};

}  // namespace

Rounds::Rounds(const SolverSettings& settings)
    : tolerance_(settings.tolerance),
      deadline_(part_for_rounds * settings.max_sweeps),
      pause_(sweeps_between_measures) {
  const bool suits = settings.method == Method::accelerated &&
                     settings.friction_law == FrictionLaw::coulomb && settings.inner_sweeps == 1 &&
                     settings.tolerance > 0;
  rounds_left_ = suits ? most_rounds : 0;
}

bool Rounds::is_due(const SolveProgress& progress, int done, int since, int room) const {
  return rounds_left_ > 0 && done < deadline_ && !progress.is_converged && since >= pause_ &&
         room >= least_room + spare_sweeps;
}

double Rounds::choose_boldness(const SolveProgress& progress) {
  // Momentum that keeps growing is the quicker cure for a bed that sags or sways.
  if (!(progress.shortfall > shortfall_worth_lagging) || progress.is_smooth) {
    return 0;
  }
  boldness_ /= progress.shortfall > gain_of_a_round * shortfall_before_lag_ ? 2 : 1;
  shortfall_before_lag_ = progress.shortfall;
  return boldness_ >= 0.5 ? boldness_ : 0;
}

Rounds::Taken Rounds::run(BlockProblem& problem, const StoppingTest& test, SolveProgress progress, int done,
                          int room) {
  // A tower or a deep bed looks quiet while it still needs its least sweeps.
  const bool may_focus = done + sweeps_between_measures >= test.least_sweeps();
  std::optional<QuietBlocks> quiet = may_focus ? focus(problem, progress.allowed) : std::nullopt;
  Taken taken;
  while (true) {
    Round round(problem, test, progress, quiet);
    const double boldness = choose_boldness(progress);
    if (boldness > 0) {
      round.lag(boldness, std::min(most_lagged_sweeps, room - least_room));
    }
    if (quiet) {
      const int limit = boldness > 0 ? round.sweeps() + most_clearing_sweeps : most_unlagged_sweeps;
      round.clear(tolerance_, std::min(limit, room - spare_sweeps));
      problem.end_focus(round.sweeps());
      spared_ += quiet->contacts * round.sweeps();
      focused_sweeps_ += round.sweeps();
      taken.spared_sweeps += round.sweeps() * quiet->share();
    }
    if (round.sweeps() > 0) {
      rounds_left_ -= quiet && focused_sweeps_ <= free_focused_sweeps ? 0 : 1;
      pause_ = quiet ? sweeps_between_measures : sweeps_to_clear;
    }
    taken.sweeps += round.sweeps();
    room -= round.sweeps();
    progress = round.progress();
    quiet = quiet && is_due(progress, done + taken.sweeps, pause_, room) ? focus(problem, progress.allowed)
                                                                         : std::nullopt;
    if (!quiet) {
      return taken;
    }
  }
}

}  // namespace scree
