#include "scree/lcp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/float_environment.hpp"
#include "exact/pivoting.hpp"
#include "exact/reduction.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

constexpr int attempts = 4;

void validate(const Lcp& problem) {
  const std::size_t size = problem.offset.size();
  if (problem.matrix.size() != size * size) {
    throw InputError(fmt::format("an LCP with {} offsets needs a matrix of {} entries, not {}", size,
                                 size * size, problem.matrix.size()));
  }
  for (const auto* bounds : {&problem.lower, &problem.upper}) {
    if (!bounds->empty() && bounds->size() != size) {
      throw InputError(fmt::format("an LCP with {} offsets needs as many bounds on a side or none, not {}",
                                   size, bounds->size()));
    }
  }
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(problem.matrix, is_finite) || !std::ranges::all_of(problem.offset, is_finite)) {
    throw InputError("an LCP's matrix and offsets must be finite");
  }
  for (std::size_t index = 0; index < size; ++index) {
    const double lower = problem.lower.empty() ? 0 : problem.lower[index];
    const double upper = problem.upper.empty() ? HUGE_VAL : problem.upper[index];
    if (!(lower <= upper) || lower == HUGE_VAL || upper == -HUGE_VAL) {
      throw InputError(fmt::format("unknown {} of an LCP has no value between its bounds, {} and {}", index,
                                   lower, upper));
    }
  }
}

}  // namespace

LcpSolution solve_lcp(const Lcp& problem, const LcpOptions& options) {
  const DefaultFloatEnvironment floats;
  return exact::solve_in_step(problem, options);
}

LcpSolution exact::solve_in_step(const Lcp& problem, const LcpOptions& options) {
  validate(problem);
  const exact::Reduction reduction(problem, options.least_offset);
  LcpSolution failure{.status = LcpStatus::singular_basis, .error = HUGE_VAL};
  if (reduction.is_contradictory(options.tolerance)) {
    return failure;
  }
  const bool by_lemke = options.solver == LcpSolver::lemke;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const exact::Pivoted pivoted =
        by_lemke ? pivot_by_lemke(reduction.plain(), attempt)
                 : pivot_principally(reduction.plain(), options.solver == LcpSolver::block_pivoting, attempt);
    failure.pivots += pivoted.pivots;
    // The check alone decides: rounding can end a path one pivot short of a point that passes it.
    LcpSolution solution{.z = reduction.expand(pivoted.z), .pivots = failure.pivots};
    reduction.check(solution);
    if (solution.error <= options.tolerance) {
      return solution;
    }
    failure.error = std::min(failure.error, solution.error);
    if (attempt == 0) {
      failure.status = pivoted.status == LcpStatus::solved ? LcpStatus::inaccurate : pivoted.status;
    }
  }
  return failure;
}

std::string_view describe(LcpStatus status) {
  switch (status) {
    case LcpStatus::solved:
      return "solved";
    case LcpStatus::ray:
      return "ray termination";
    case LcpStatus::cycling:
      return "cycling";
    case LcpStatus::singular_basis:
      return "a singular basis";
    case LcpStatus::inaccurate:
      break;
  }
  return "a result that fails the check";
}

}  // namespace scree
