#include "matrix/solve.hpp"

#include <cmath>

#include "matrix/local_sweep.hpp"
#include "matrix/newton.hpp"
#include "matrix/relative_error.hpp"
#include "solver/iteration.hpp"

namespace scree::matrix {
namespace {

/// Measuring the error costs a sweep. Later it is done once in this many parts of the sweeps so far.
constexpr int sweeps_between_errors = 8;
constexpr int errors_in_a_doubling = 16;

/// Newton's method is considered after this many sweeps, and after each doubling of them.
constexpr int sweeps_before_newton = 32;
constexpr double expected_newton_steps = 15;
constexpr double most_factor_entries = 1e8;

/// Under Coulomb's law Newton's method may wander where sweeps still gain, so after so many steps they get a
/// turn.
constexpr int newton_steps_in_turn = 500;

// Work is counted in the products of a sweep. These are the measured costs of the rest.
constexpr double work_of_constraint = 30;
constexpr double work_of_assembled_entry = 50;

/// Below this, rounding may be all that is left, so an error that stands for some steps is final.
constexpr double rounding_error = 1e-13;
constexpr int steps_at_rounding = 30;

class Solver {
 public:
  Solver(const LocalProblem& problem, const Plan& plan, const Observer& observer)
      : problem_(problem), plan_(plan), observer_(observer), best_{std::vector<double>(problem.size()), {}} {
    best_.progress.error = HUGE_VAL;
  }

  Outcome solve() {
    record(std::vector<double>(problem_.size()));
    if (plan_.sweeps) {
      sweep(plan_.max_sweeps, plan_.newton);
    }
    if (plan_.newton) {
      finish();
    }
    best_.progress = {now_.sweeps, now_.newton_steps, best_.progress.error};
    return std::move(best_);
  }

 private:
  [[nodiscard]] bool is_done() const {
    return stopped_ || best_.progress.error <= plan_.tolerance ||
           now_.sweeps + std::int64_t{sweeps_in_newton_step} * now_.newton_steps >= plan_.max_sweeps;
  }

  void record(const std::vector<double>& impulses) {
    now_.error = relative_error(problem_, plan_.law, impulses);
    if (now_.error < best_.progress.error) {
      best_ = {impulses, now_};
    }
    stopped_ = !observer_(now_);
  }

  /// From the best impulses, until the solve is done, the sweeps diverge, or it is Newton's turn.
  void sweep(int most, bool may_yield) {
    // With no tolerance of its own, the iteration leaves the stopping to FCLIB's error.
    Iteration iteration({.friction_law = plan_.law, .method = *plan_.sweeps, .tolerance = 0}, 1);
    iteration.restart(0);
    LocalBlock block(problem_, best_.impulses);
    Progress last_review = now_;
    while (!is_done() && iteration.sweeps() < most) {
      const int before = iteration.sweeps();
      const int stride = std::max(sweeps_between_errors, before / errors_in_a_doubling);
      iteration.run(block, before + std::min({stride, most - before, plan_.max_sweeps - now_.sweeps}));
      now_.sweeps += iteration.sweeps() - before;
      record(block.impulses());
      if (std::isnan(iteration.residual()) || std::isinf(now_.error)) {
        return;
      }
      if (may_yield && now_.sweeps / 2 >= std::max(last_review.sweeps, sweeps_before_newton / 4)) {
        if (now_.sweeps >= sweeps_before_newton && !is_done() && newton_is_quicker(last_review)) {
          return;
        }
        last_review = {now_.sweeps, 0, best_.progress.error};
      }
    }
  }

  /// Supposes that the sweeps go on as they have since `earlier`. They get at least the work of one step.
  [[nodiscard]] bool newton_is_quicker(const Progress& earlier) const {
    const double error = best_.progress.error;
    const double sweeps_left =
        (now_.sweeps - earlier.sweeps) * std::log(error / plan_.tolerance) / std::log(earlier.error / error);
    const auto entries = static_cast<double>(problem_.values.size());
    const double sweep_work = entries + work_of_constraint * static_cast<double>(problem_.constraints.size());
    const auto pays = [&](const FactorCost& cost) {
      const double step_in_sweeps = (cost.products + work_of_assembled_entry * entries) / sweep_work;
      return cost.entries <= most_factor_entries && now_.sweeps >= step_in_sweeps &&
             sweeps_left > expected_newton_steps * step_in_sweeps;
    };
    return pays({}) && pays(factor_cost(problem_, best_.impulses));
  }

  [[nodiscard]] bool is_at_rounding() const {
    return best_.progress.error <= rounding_error &&
           now_.newton_steps >= best_.progress.newton_steps + steps_at_rounding;
  }

  void finish() {
    std::optional<ProximalNewton> newton(std::in_place, problem_, plan_.law, best_.impulses);
    while (!is_done() && !is_at_rounding()) {
      ++now_.newton_steps;
      record(newton->advance());
      if (plan_.sweeps && now_.newton_steps % newton_steps_in_turn == 0) {
        const double error = best_.progress.error;
        sweep(newton_steps_in_turn * sweeps_in_newton_step, false);
        if (best_.progress.error < error / 2) {
          newton.emplace(problem_, plan_.law, best_.impulses);
        }
      }
    }
  }

  const LocalProblem& problem_;
  const Plan& plan_;
  const Observer& observer_;
  Outcome best_;
  Progress now_;
  bool stopped_ = false;
};

}  // namespace

Outcome solve(const LocalProblem& problem, const Plan& plan, const Observer& observer) {
  return Solver(problem, plan, observer).solve();
}

}  // namespace scree::matrix
