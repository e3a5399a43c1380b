#include "scree/solve.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ctime>

#include "core/float_environment.hpp"
#include "io/fclib.hpp"
#include "io/files.hpp"
#include "matrix/reduction.hpp"
#include "matrix/solve.hpp"
#include "scene/sections.hpp"
#include "scree/error.hpp"
#include "simulation/console.hpp"
#include "simulation/stopwatch.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

std::size_t choice_of(const std::string& option, const std::string& word, const Words& words) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    throw InputError(fmt::format("{}: \"{}\" is not one of {}", option, word, fmt::join(words, ", ")));
  }
  return found - words.begin();
}

matrix::Plan plan_of(const SolveOptions& options) {
  if (!std::isfinite(options.tolerance) || options.tolerance <= 0) {
    throw InputError(fmt::format("--tolerance: is {}, and must be a positive number", options.tolerance));
  }
  if (options.max_sweeps <= 0) {
    throw InputError(fmt::format("--max-sweeps: is {}, and must be positive", options.max_sweeps));
  }
  matrix::Plan plan{.tolerance = options.tolerance, .max_sweeps = options.max_sweeps};
  plan.law = static_cast<FrictionLaw>(choice_of("--friction-law", options.friction_law, friction_law_words));
  Words methods = method_words;
  methods.insert(methods.end(), {"newton", "automatic"});
  if (const std::size_t method = choice_of("--method", options.method, methods);
      method < method_words.size()) {
    plan.sweeps = static_cast<Method>(method);
    plan.newton = false;
  } else if (options.method == "newton") {
    plan.sweeps.reset();
  }
  return plan;
}

void check_targets(const SolveOptions& options) {
  std::error_code unknown;
  const auto place = [&](const fs::path& file) { return fs::weakly_canonical(fs::absolute(file), unknown); };
  for (const fs::path& file : {options.output, options.history}) {
    if (!file.empty() && !fs::is_directory(fs::absolute(file).parent_path(), unknown)) {
      throw InputError(fmt::format("{}: there is no folder {}", file.string(), file.parent_path().string()));
    }
    if (fs::exists(file, unknown) && !fs::is_regular_file(file, unknown)) {
      throw InputError(fmt::format("{}: is not a plain file; give the name of one", file.string()));
    }
  }
  for (const fs::path& file : {options.problem, options.output}) {
    if (!file.empty() && !options.history.empty() && place(file) == place(options.history)) {
      throw InputError(
          fmt::format("{}: --history would replace this file; give it another name", file.string()));
    }
  }
}

std::string description_of(const matrix::Problem& problem) {
  return fmt::format("{}, {} contacts of {} components, {} equalities", fclib_group(problem.form),
                     problem.friction.size(), problem.components, problem.equality_offsets.size());
}

/// Keeps every error for the CSV file, and prints one in each decade.
class History {
 public:
  explicit History(Console& console) : console_(console) {
    console_.say(fmt::format("{:>8} {:>13} {:>10} {:>10}", "sweeps", "Newton steps", "seconds", "error"));
  }

  void add(const matrix::Progress& now, double seconds) {
    csv_ += fmt::format("{},{},{:.6f},{}\n", now.sweeps, now.newton_steps, seconds, now.error);
    if (now.error <= last_printed_ / 10 || seconds > last_printed_at_ + 10) {
      console_.say(
          fmt::format("{:8} {:13} {:10.4f} {:10.2e}", now.sweeps, now.newton_steps, seconds, now.error));
      last_printed_ = now.error;
      last_printed_at_ = seconds;
    }
  }

  [[nodiscard]] const std::string& csv() const { return csv_; }

 private:
  Console& console_;
  std::string csv_ = "sweeps,newton_steps,seconds,error\n";
  double last_printed_ = HUGE_VAL;
  double last_printed_at_ = 0;
};

SolveResult solve_alone(const SolveOptions& options) {
  const matrix::Plan plan = plan_of(options);
  check_targets(options);
  const matrix::Problem problem = read_fclib(options.problem);
  Console console(Communicator::self(), options.quiet);
  const Stopwatch watch;
  const auto processor_seconds = [start = std::clock()] {
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  const matrix::Reduction reduction(problem);
  console.say(fmt::format("{}: {}", options.problem.string(), description_of(problem)));
  History history(console);
  const matrix::Outcome outcome = matrix::solve(reduction.local(), plan, [&](const matrix::Progress& now) {
    history.add(now, processor_seconds());
    return watch.seconds() < options.max_wall_seconds.value_or(never);
  });
  const matrix::Solution solution = reduction.expand(outcome.impulses);
  const auto [sweeps, newton_steps, error] = outcome.progress;
  const SolveResult result{error, sweeps, newton_steps, processor_seconds()};
  if (!options.output.empty()) {
    write_fclib_solution(options.output, options.problem, problem.form, solution);
  }
  if (!options.history.empty()) {
    replace_file(options.history, history.csv());
  }
  const std::string summary = fmt::format("error {:.2e} after {} sweeps and {} Newton steps, in {:.3g} s",
                                          error, sweeps, newton_steps, result.seconds);
  if (error > plan.tolerance) {
    throw Error(fmt::format("{}: missed the tolerance of {:g}: {}", options.problem.string(), plan.tolerance,
                            summary));
  }
  console.say("solved: " + summary);
  return result;
}

}  // namespace

SolveResult solve(const SolveOptions& options) {
  const DefaultFloatEnvironment floats;
  const Communicator ranks = Communicator::world();
  std::vector<SolveResult> result;
  ranks.on_root([&] { result.push_back(solve_alone(options)); });
  return ranks.gather_all(result).front();
}

}  // namespace scree
