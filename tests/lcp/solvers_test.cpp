#include <gtest/gtest.h>

#include <optional>

#include "scree/error.hpp"
#include "support/random_lcps.hpp"

namespace scree {
namespace {

using Vector = std::vector<double>;

constexpr std::array all_solvers{LcpSolver::lemke, LcpSolver::murty, LcpSolver::block_pivoting};

Lcp with_bounds(Lcp problem) {
  problem.lower.resize(problem.offset.size(), 0);
  problem.upper.resize(problem.offset.size(), HUGE_VAL);
  return problem;
}

Vector w_of(const Lcp& problem, const Vector& z) {
  Vector w = problem.offset;
  for (std::size_t k = 0; k < problem.matrix.size(); ++k) {
    w[k / z.size()] += problem.matrix[k] * z[k % z.size()];
  }
  return w;
}

double violation(const Lcp& given, const Vector& z) {
  const Lcp problem = with_bounds(given);
  const Vector w = w_of(problem, z);
  double worst = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    worst = std::max(worst, std::abs(z[i] - std::clamp(z[i] - w[i], problem.lower[i], problem.upper[i])));
  }
  return worst;
}

double distance(const Vector& a, const Vector& b) {
  double worst = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    worst = std::max(worst, std::abs(a[i] - b.at(i)) / (1 + std::abs(a[i])));
  }
  return worst;
}

/// Each row ends with its right-hand side.
std::optional<Vector> gauss_jordan(Rows rows) {
  const std::size_t size = rows.size();
  for (std::size_t k = 0; k < size; ++k) {
    std::swap(rows[k], *std::max_element(rows.begin() + static_cast<std::ptrdiff_t>(k), rows.end(),
                                         [&](auto& a, auto& b) { return std::abs(a[k]) < std::abs(b[k]); }));
    if (std::abs(rows[k][k]) < 1e-10) {
      return std::nullopt;
    }
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = i == k ? 0 : rows[i][k] / rows[k][k];
      for (std::size_t j = k; j <= size; ++j) {
        rows[i][j] -= factor * rows[k][j];
      }
    }
  }
  Vector solution(size);
  for (std::size_t k = 0; k < size; ++k) {
    solution[k] = rows[k][size] / rows[k][k];
  }
  return solution;
}

/// The solutions among all bases: each z is solved for, or held at a bound, or at zero if it has none.
std::vector<Vector> enumerate(const Lcp& given) {
  const Lcp problem = with_bounds(given);
  const std::size_t size = problem.offset.size();
  std::vector<Rows> systems(1);
  for (std::size_t i = 0; i < size; ++i) {
    Rows choices(1, Vector(&problem.matrix[i * size], &problem.matrix[i * size] + size));
    choices[0].push_back(-problem.offset[i]);
    const bool free = std::isinf(problem.lower[i]) && std::isinf(problem.upper[i]);
    for (const double bound : {free ? 0 : problem.lower[i], problem.upper[i]}) {
      if (std::isfinite(bound)) {
        choices.emplace_back(size + 1)[i] = 1;
        choices.back()[size] = bound;
      }
    }
    std::vector<Rows> longer;
    for (const Rows& system : systems) {
      for (const Vector& choice : choices) {
        longer.emplace_back(system).push_back(choice);
      }
    }
    systems = std::move(longer);
  }
  std::vector<Vector> solutions;
  for (Rows& system : systems) {
    if (const auto z = gauss_jordan(std::move(system)); z && violation(problem, *z) < 1e-8) {
      solutions.push_back(*z);
    }
  }
  return solutions;
}

void mix_bounds(Random& random, Lcp& problem) {
  constexpr std::array<std::array<double, 2>, 6> kinds{
      {{0, HUGE_VAL}, {-HUGE_VAL, HUGE_VAL}, {-0.5, 0.25}, {-HUGE_VAL, 1}, {1, HUGE_VAL}, {0, 0}}};
  for (std::size_t i = 0; i < problem.offset.size(); ++i) {
    const auto [lower, upper] = kinds[random.bits() % kinds.size()];
    problem.lower.push_back(lower);
    problem.upper.push_back(upper);
  }
}

TEST(LcpSolvers, FindTheOneSolutionThatEnumerationFinds) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random{seed};
    const std::size_t size = 1 + seed % 7;
    const bool whole = seed % 2 == 0;
    Lcp problem = semidefinite_lcp(random, size, size, whole);
    for (std::size_t i = 0; i < size; ++i) {
      problem.matrix[i * size + i] += whole ? 1 : 0.01;
      const std::size_t other = random.bits() % size;
      problem.matrix[i * size + other] += 1;
      problem.matrix[other * size + i] -= 1;
    }
    if (seed % 3 == 0) {
      mix_bounds(random, problem);
    }
    const std::vector<Vector> expected = enumerate(problem);
    ASSERT_FALSE(expected.empty()) << seed;
    for (const LcpSolver solver : all_solvers) {
      const LcpSolution found = solve_lcp(problem, {solver});
      ASSERT_EQ(found.status, LcpStatus::solved) << seed;
      EXPECT_LT(distance(found.z, expected[0]), 1e-8) << seed;
      EXPECT_LT(distance(found.w, w_of(problem, expected[0])), 1e-8) << seed;
    }
  }
}

// With a symmetric semidefinite matrix, all solutions share one w.
TEST(LcpSolvers, AgreeWithEnumerationOnSingularDegenerateProblems) {
  int solvable = 0;
  constexpr int problems = 1500;
  for (std::uint64_t seed = 0; seed < problems; ++seed) {
    Random random{seed, 1};
    const std::size_t size = 2 + seed % 6;
    Lcp problem = semidefinite_lcp(random, size, 1 + random.bits() % size, seed % 5 != 0);
    if (seed % 4 == 0) {
      mix_bounds(random, problem);
    }
    const std::vector<Vector> expected = enumerate(problem);
    solvable += expected.empty() ? 0 : 1;
    for (const LcpSolver solver : all_solvers) {
      const LcpSolution found = solve_lcp(problem, {solver});
      if (found.status == LcpStatus::solved) {
        ASSERT_FALSE(expected.empty()) << seed;
        EXPECT_LT(violation(problem, found.z), 1e-7) << seed;
        EXPECT_LT(distance(found.w, w_of(problem, expected[0])), 1e-7) << seed;
      } else {
        EXPECT_TRUE(found.z.empty());
        EXPECT_TRUE(solver != LcpSolver::lemke || expected.empty()) << seed;
      }
    }
  }
  EXPECT_GT(solvable, problems / 2);
  EXPECT_LT(solvable, problems - 100);
}

TEST(LcpSolvers, NeverPassOffAFailureOnArbitraryMatrices) {
  int solved = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random{seed, 2};
    Lcp problem = semidefinite_lcp(random, 2 + seed % 5, 1, false);
    std::ranges::generate(problem.matrix, [&] { return random.normal(); });
    if (seed % 3 == 0) {
      mix_bounds(random, problem);
    }
    const std::vector<Vector> expected = enumerate(problem);
    for (const LcpSolver solver : all_solvers) {
      if (const LcpSolution found = solve_lcp(problem, {solver}); found.status == LcpStatus::solved) {
        ++solved;
        EXPECT_TRUE(std::ranges::any_of(expected, [&](const Vector& z) {
          return distance(z, found.z) < 1e-6;
        })) << seed;
      }
    }
  }
  EXPECT_GT(solved, 300);
}

TEST(LcpSolvers, LemkeSolvesStacksOfRedundantFrictionalContacts) {
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    Random random{seed, 3};
    const double disorder = std::array{0.0, 1e-9, 1e-4, 0.3, 3.0}[seed % 5];
    const Lcp problem = stack_lcp(random, 1 + seed % 4, 4 + 2 * (seed % 3), disorder);
    const LcpSolution found = solve_lcp(problem);
    ASSERT_EQ(found.status, LcpStatus::solved) << seed << ' ' << found.error;
    EXPECT_LT(violation(problem, found.z), 1e-7) << seed;
  }
}

TEST(LcpSolvers, LemkeEndsWhereEveryRatioTies) {
  // Without a rule for ties, Lemke's method can cycle on this matrix.
  const LcpSolution found = solve_lcp({{1, 2, 0, 0, 1, 2, 2, 0, 1}, {-1, -1, -1}});
  EXPECT_LT(distance(Vector(3, 1.0 / 3), found.z), 1e-14);
}

TEST(LcpSolvers, SolveASaddlePointOfEqualities) {
  const Lcp problem{{0, 2, -2, 0}, {-4, 6}, Vector(2, -HUGE_VAL), Vector(2, HUGE_VAL)};
  for (const LcpSolver solver : all_solvers) {
    EXPECT_EQ(solve_lcp(problem, {solver}).z, (Vector{3, 2}));
  }
}

TEST(LcpSolvers, NameEachKindOfFailure) {
  const Lcp infeasible{{1, -1, -1, 1}, {-1, -1}};
  EXPECT_EQ(solve_lcp(infeasible).status, LcpStatus::ray);
  EXPECT_EQ(solve_lcp(infeasible, {LcpSolver::murty}).status, LcpStatus::singular_basis);
  EXPECT_EQ(solve_lcp({{-1}, {-1}}, {LcpSolver::murty}).status, LcpStatus::cycling);
  EXPECT_EQ(solve_lcp({{-1}, {-1}}, {LcpSolver::block_pivoting}).status, LcpStatus::cycling);
  EXPECT_EQ(solve_lcp({{1, 1, 1, 1}, {1, 2}, Vector(2, -HUGE_VAL)}).status, LcpStatus::singular_basis);
}

TEST(LcpSolvers, RefuseMalformedProblems) {
  EXPECT_THROW(solve_lcp({{1, 2}, {1}}), InputError);
  EXPECT_THROW(solve_lcp({{NAN}, {1}}), InputError);
  EXPECT_THROW(solve_lcp({{1}, {1}, {2}, {1}}), InputError);
  EXPECT_THROW(solve_lcp({{1}, {1}, {0, 0}}), InputError);
  EXPECT_EQ(solve_lcp({}).status, LcpStatus::solved);
}

}  // namespace
}  // namespace scree
