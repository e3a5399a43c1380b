#include "scree/run.hpp"

#include <new>

#include "analysis/state_hash.hpp"
#include "core/float_environment.hpp"
#include "core/simd.hpp"
#include "scree/error.hpp"
#include "scree/process.hpp"
#include "simulation/progress.hpp"
#include "simulation/recorder.hpp"
#include "simulation/run_cost.hpp"
#include "simulation/start.hpp"
#include "simulation/stop_request.hpp"

namespace scree {
namespace {

/// What signals and wall clocks ask for. Ranks see those differently, so one reduction a step settles it.
struct Requests {
  bool stop = false;
  bool checkpoint = false;
  bool flush = false;

  void merge(const Requests& other) {
    stop = stop || other.stop;
    checkpoint = checkpoint || other.checkpoint;
    flush = flush || other.flush;
  }
};

class Run {
 public:
  Run(const RunOptions& options, const Stopwatch& wall, const Communicator& ranks)
      : options_(options),
        wall_(wall),
        ranks_(ranks),
        console_(ranks, options.quiet),
        folder_(options.folder.empty() ? options.input.stem().concat(".out") : options.folder),
        lock_(folder_),
        start_(start_run(options, folder_, lock_, ranks, console_)),
        world_(start_.world),
        first_ledger_(world_.ledger()),
        recorder_(start_, folder_, lock_, console_),
        progress_(world_, console_) {}

  RunResult carry_out() {
    try {
      step_until_end_or_stop();
      return conclude();
    } catch (const Error& error) {
      record_failure(error, ranks_);
      // Files have been written by now, so even a fault in the scene no longer counts as refused input.
      throw Error(error.what());
    } catch (const std::exception& error) {
      record_failure(error, Communicator::self());
      throw;
    }
  }

 private:
  [[nodiscard]] bool has_reached_end() const {
    return world_.ledger().clock.has_reached(world_.scene().time.end);
  }

  void step_until_end_or_stop() {
    if (start_.origin == Origin::scene) {
      recorder_.record_first_step();
    }
    for (Requests requests; !requests.stop && !has_reached_end();) {
      const Stopwatch stepping;
      double output_seconds = 0;
      world_.advance([&] {
        const Stopwatch measuring;
        recorder_.measure();
        output_seconds = measuring.seconds();
      });
      const double seconds = stepping.seconds();
      step_seconds_ += seconds - output_seconds;
      recorder_.record_step();
      progress_.after_step();
      requests = agree_on_requests(seconds);
      const RankWork& work = world_.load().all_work;
      imbalance_.add_step(static_cast<double>(work.duration()),
                          static_cast<double>(work.total()) / ranks_.size());
      if (requests.checkpoint) {
        recorder_.write_checkpoint();
      }
      if (requests.flush) {
        recorder_.flush();
      }
    }
    recorder_.write_checkpoint();
  }

  Requests agree_on_requests(double last_step_seconds) {
    const auto timed = world_.phase_clock().enter(Phase::exchange);
    const double after_another_step =
        wall_.seconds() + last_step_seconds + recorder_.last_checkpoint_seconds();
    const bool out_of_time = after_another_step >= options_.max_wall_seconds.value_or(never);
    return ranks_.merged(
        Requests{take_stop_request() || out_of_time, recorder_.wants_checkpoint(), recorder_.wants_flush()});
  }

  RunResult conclude() {
    const std::uint64_t hash = state_hash(world_);
    Summary summary = summarise(has_reached_end() ? "finished" : "stopped", ranks_);
    summary.state_hash = hash;
    recorder_.write_summary(summary);
    progress_.close(summary, folder_.path());
    return {has_reached_end(), summary.ledger.clock.step, summary.ledger.clock.time(), hash};
  }

  void record_failure(const std::exception& error, const Communicator& ranks_that_know) {
    Summary summary = summarise("failed", ranks_that_know);
    summary.error = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    if (ranks_that_know.is_root()) {
      recorder_.record_failure(summary);
    }
  }

  Summary summarise(const std::string& status, const Communicator& ranks) {
    const Ledger& ledger = world_.ledger();
    return {.status = status,
            .ledger = ledger,
            .steps_this_run = ledger.clock.step - first_ledger_.clock.step,
            .sweeps_this_run = ledger.totals.sweeps - first_ledger_.totals.sweeps,
            .contact_updates_this_run = ledger.totals.contact_updates - first_ledger_.totals.contact_updates,
            .ranks = ranks_.size(),
            .cost = measure_cost(world_, ranks, wall_.seconds(), step_seconds_),
            .rank_seconds = seconds_by_rank(world_, ranks),
            .imbalance = imbalance_,
            .simd = simd_target(),
            .version = version(),
            .commit = commit(),
            .command_line = options_.command_line};
  }

  const RunOptions& options_;
  const Stopwatch wall_;
  const Communicator ranks_;
  Console console_;
  const RunFolder folder_;
  FolderLock lock_;
  Start start_;
  World& world_;
  const Ledger first_ledger_;
  Recorder recorder_;
  Progress progress_;
  double step_seconds_ = 0;
  Imbalance imbalance_;
};

}  // namespace

RunResult run(const RunOptions& options) {
  const DefaultFloatEnvironment floats;
  const Stopwatch wall;
  return Run(options, wall, Communicator::world()).carry_out();
}

}  // namespace scree
