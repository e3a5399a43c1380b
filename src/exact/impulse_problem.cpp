#include "exact/impulse_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "exact/formulation.hpp"
#include "exact/pivoting.hpp"
#include "geometry/frame.hpp"
#include "scree/error.hpp"

namespace scree::exact {
namespace {

/// An island may have this many unknowns, which is some 400 contacts with 8 directions.
constexpr std::size_t most_unknowns = 4096;

/// Redundant rows whose speeds differ by rounding need the first; a body that is being crushed, the last.
constexpr std::array relaxations{0.0, 1e-9, 1e-7, 1e-5, 1e-3};

/// A relaxed solution whose rows are off by more than this part of their speeds is not a converged one.
constexpr double harmless_error = 1e-4;

std::string name_of(const Cluster& cluster, const ImpulseProblem& problem, const Island& island) {
  const Ends& ends = problem.rows[island.rows[0]].ends;
  const Member& body = cluster.members[ends[cluster.members[ends[1]].is_free() ? 1 : 0]];
  return fmt::format("step {} (t = {:.6g}): the island of body {} of \"{}\"", cluster.step_number + 1,
                     cluster.start.time + cluster.step(), body.id, cluster.scene->groups[body.group].name);
}

bool is_finite(const Lcp& lcp) {
  const auto finite = [](double value) { return std::isfinite(value); };
  return std::ranges::all_of(lcp.offset, finite) && std::ranges::all_of(lcp.matrix, finite);
}

/// The most that relaxing the rows changed a speed, relative to the speeds that were to be undone.
double error_of(const Lcp& rigid, const LcpSolution& relaxed, double least_speed) {
  const std::size_t size = rigid.offset.size();
  double change = 0;
  double demand = least_speed;
  for (std::size_t row = 0; row < size; ++row) {
    double w = rigid.offset[row];
    for (std::size_t column = 0; column < size; ++column) {
      w += rigid.matrix[row * size + column] * relaxed.z[column];
    }
    change = std::max(change, std::abs(w - relaxed.w[row]));
    demand = std::max(demand, rigid.lower[row] < 0 ? std::abs(rigid.offset[row]) : -rigid.offset[row]);
  }
  return change > 0 ? change / demand : 0;
}

/// Pivoting counts from a bound, so one that is far out of reach would round the answer away. Returns nothing
/// if there is none, or if one is reached after all.
std::optional<LcpSolution> solve_without_far_bounds(const Lcp& lcp, const LcpOptions& options) {
  constexpr double far = 1e6;
  double demand = options.least_offset;
  for (const double offset : lcp.offset) {
    demand = std::max(demand, std::abs(offset));
  }
  const std::size_t size = lcp.offset.size();
  std::vector<std::size_t> lifted;
  for (std::size_t row = 0; row < size; ++row) {
    const double reach = std::min(-lcp.lower[row], lcp.upper[row]) * lcp.matrix[row * size + row];
    if (std::isfinite(reach) && reach > far * demand) {
      lifted.push_back(row);
    }
  }
  if (lifted.empty()) {
    return std::nullopt;
  }
  Lcp unbounded = lcp;
  for (const std::size_t row : lifted) {
    unbounded.lower[row] = -HUGE_VAL;
    unbounded.upper[row] = HUGE_VAL;
  }
  const LcpSolution solution = solve_in_step(unbounded, options);
  const bool holds =
      solution.status == LcpStatus::solved && std::ranges::all_of(lifted, [&](std::size_t row) {
        return solution.z[row] >= lcp.lower[row] && solution.z[row] <= lcp.upper[row];
      });
  return holds ? std::optional(solution) : std::nullopt;
}

LcpSolution solve_precisely(const Lcp& lcp, const LcpOptions& options) {
  const std::optional<LcpSolution> solution = solve_without_far_bounds(lcp, options);
  return solution ? *solution : solve_in_step(lcp, options);
}

void solve_island(const Cluster& cluster, const State& state, const ImpulseProblem& problem,
                  const Island& island, Impulses& impulses) {
  const Formulation formulation(cluster, problem, island);
  if (formulation.size() > most_unknowns) {
    throw InputError(
        fmt::format(R"({} has {} unknowns, and an exact scheme takes at most {}; use time.scheme = )"
                    R"("ccp", or fewer lcp.directions)",
                    name_of(cluster, problem, island), formulation.size(), most_unknowns));
  }
  const Lcp rigid = formulation.lcp(state, 0);
  if (!is_finite(rigid)) {
    throw Error(name_of(cluster, problem, island) +
                " is no longer finite; look for extreme masses, sizes or speeds");
  }
  const LcpSolver solver = cluster.settings().solver;
  LcpSolution solution;
  for (const double relaxation : relaxations) {
    const LcpOptions options{
        .solver = solver, .tolerance = relaxation == 0 ? 1e-9 : 1e-6, .least_offset = problem.least_speed};
    solution = relaxation == 0 ? solve_precisely(rigid, options)
                               : solve_precisely(formulation.lcp(state, relaxation), options);
    impulses.effort.pivots += solution.pivots;

    if (solution.status == LcpStatus::solved) {
      const double error = relaxation == 0
                               ? solution.error
                               : std::max(solution.error, error_of(rigid, solution, problem.least_speed));
      impulses.effort.merge({0, error, error <= harmless_error});
      formulation.add_impulses(solution.z, impulses.of_rows);
      return;
    }
    if (solver != LcpSolver::lemke) {
      break;
    }
  }
  throw Error(fmt::format(
      "{} was not solved: pivoting ended in {}; {}", name_of(cluster, problem, island),
      describe(solution.status),
      solver == LcpSolver::lemke
          ? R"(shorten time.step, or use time.scheme = "ccp")"
          : R"(redundant contacts need stiffness and tangential_stiffness, or lcp.solver = "lemke")"));
}

}  // namespace

std::vector<bool> held_contacts(const ImpulseProblem& problem, const Impulses& impulses) {
  constexpr double saturation = 1 - 1e-6;
  const std::vector<double>& found = impulses.of_rows;
  std::vector<bool> held(problem.owners.size());
  for (const ImpulseRow& row : problem.rows) {
    held[row.owner] = held[row.owner] || row.resting_impulse || row.stick_speed;
  }
  std::vector<double> squared_slips(problem.owners.size());
  for (std::size_t index = 0; index < problem.rows.size(); ++index) {
    const ImpulseRow& row = problem.rows[index];
    if (row.stick_speed) {
      squared_slips[row.owner] += geometry::square(impulses.speeds[index] / *row.stick_speed);
    }
    if (squared_slips[row.owner] >= 1 ||
        (row.resting_impulse && std::abs(found[index]) >= saturation * row.upper)) {
      held[row.owner] = false;
    }
  }
  for (const Cone& cone : problem.cones) {
    const ImpulseRow& row = problem.rows[cone.first];
    for (int side = 0; side < cone.directions && row.resting_impulse; ++side) {
      const auto [along, across] = cone.direction(side);
      const double reach = along * found[cone.first] + (cone.count == 2 ? across * found[cone.first + 1] : 0);
      held[row.owner] = held[row.owner] && reach < saturation * cone.coefficient * found[cone.normal];
    }
  }
  return held;
}

std::array<double, 2> Cone::direction(int index) const {
  // Whole quarter turns are exact, so that opposite directions cancel and an axis has no sideways part.
  const int quarters = 4 * index / directions;
  const double angle = 0.5 * std::numbers::pi * (4 * index % directions) / directions;
  std::array along{std::cos(angle), std::sin(angle)};
  for (int turn = 0; turn < quarters; ++turn) {
    along = {-along[1], along[0]};
  }
  return along;
}

std::size_t ImpulseProblem::add(const Constraint& constraint, const State& state) {
  rows.push_back({owners.size(), constraint.ends, constraint.row, constraint.rate(state),
                  constraint.is_unilateral() ? 0 : -HUGE_VAL});
  owners.push_back(constraint);
  return rows.size() - 1;
}

Impulses solve(const Cluster& cluster, const State& state, const ImpulseProblem& problem) {
  Impulses impulses{.of_rows = std::vector<double>(problem.rows.size()),
                    .on_members = std::vector<Screw>(cluster.members.size())};
  for (const Island& island : islands_of(cluster, problem)) {
    solve_island(cluster, state, problem, island, impulses);
  }
  for (std::size_t index = 0; index < problem.rows.size(); ++index) {
    const ImpulseRow& row = problem.rows[index];
    for (std::size_t end = 0; end < 2; ++end) {
      impulses.on_members[row.ends[end]] += impulses.of_rows[index] * unit_impulse(row.gradient, end);
    }
  }
  std::vector<Screw> changes;
  for (std::size_t i = 0; i < cluster.members.size(); ++i) {
    changes.push_back(cluster.members[i].response(state.motions[i].pose.orientation, impulses.on_members[i]));
  }
  for (const ImpulseRow& row : problem.rows) {
    impulses.speeds.push_back(row.speed + row.gradient.rate(changes[row.ends[0]], changes[row.ends[1]]));
  }
  return impulses;
}

}  // namespace scree::exact
