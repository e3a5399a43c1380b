#include <gtest/gtest.h>

#include <algorithm>

#include "solver/step_problem.hpp"
#include "support/simd_targets.hpp"
#include "support/vectors.hpp"

namespace scree {
namespace {

const std::vector<std::string> laws{"solver.friction_law=coulomb", "solver.friction_law=cone"};
const std::string cone_law = laws[1];
const std::string many_tiles = "solver.tile_size=1.5";
const std::vector<Overrides> tilings{{}, {many_tiles}};

/// A ten-thousandth of the packings' speeds.
constexpr double converged_speed = 1e-5;
constexpr int sweeps_to_converge = 20000;

/// Single precision places a body to 1e-6 of a diameter, and a gap over the step is a speed.
constexpr double mixed_rounding = 1e-4;

/// The most that the speed of any point on any body differs. NaN counts as the most.
double difference(std::span<const Body> found, std::span<const Body> expected) {
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double speed = norm(found[i].velocity - expected[i].velocity) +
                         found[i].radius * norm(found[i].angular_velocity - expected[i].angular_velocity);
    worst = std::isnan(speed) ? HUGE_VAL : std::max(worst, speed);
  }
  return worst;
}

Oracle with_impulses(const StepProblem& problem, const Impulses& impulses) {
  Oracle oracle = problem.oracle();
  oracle.adopt(impulses);
  return oracle;
}

Oracle solved_by_oracle(const std::vector<Body>& bodies, const Overrides& overrides) {
  Oracle oracle = StepProblem(bodies, overrides).oracle();
  const std::vector<ContactKey> contacts = oracle.contacts();
  for (int sweep = 0; sweep < sweeps_to_converge && oracle.worst_breach() > 1e-9; ++sweep) {
    oracle.sweep(contacts, 1);
  }
  EXPECT_LE(oracle.worst_breach(), 1e-9);
  return oracle;
}

TEST(Sweeps, OfThePapersMethodsMatchTheOracleOnEveryVectorTarget) {
  struct Variant {
    Overrides keys;
    double omega = 1;
    bool symmetric = false;
  };
  const std::vector<Variant> variants{
      {{"solver.method=gauss-seidel"}},
      {{"solver.method=gauss-seidel", "solver.lambda=0.7"}, 0.8},
      {{"solver.method=gauss-seidel", "solver.symmetric=true"}, 1, true},
      {{"solver.method=gauss-seidel", "solver.symmetric=true", "solver.inner_sweeps=3"}, 1, true},
      {{"solver.method=jacobi"}, 0.2},
      {{"solver.method=jacobi", "solver.lambda=0.5"}, 0.3}};
  std::uint64_t seed = 0;
  for (const Variant& variant : variants) {
    for (const std::string& law : laws) {
      for (const std::string precision : {"double", "mixed"}) {
        const double allowed = precision == "double" ? 1e-12 : mixed_rounding;
        const Overrides keys =
            joined(variant.keys, {law, set("solver.omega", variant.omega), "solver.precision=" + precision});
        SCOPED_TRACE(testing::PrintToString(keys));
        const StepProblem problem(random_packing(++seed), keys);
        std::vector<ContactKey> order = problem.sweep_order();
        Oracle oracle = problem.oracle();
        for (int sweeps = 1; sweeps <= 10; ++sweeps) {
          oracle.sweep(order, variant.omega);
          if (variant.symmetric) {
            std::reverse(order.begin(), order.end());
          }

          on_every_simd_target([&] {
            EXPECT_LT(difference(problem.solve(sweeps).bodies, oracle.bodies()), allowed)
                << sweeps << " sweeps";
          });
        }
      }
    }
  }
}

TEST(Sweeps, GiveTheSameBitsOnEveryVectorTarget) {
  std::uint64_t seed = 0;
  for (const Overrides& solver : methods_and_precisions()) {
    for (const std::string& law : laws) {
      SCOPED_TRACE(testing::PrintToString(solver) + law);
      const StepProblem problem(random_packing(++seed),
                                joined(solver, {law, many_tiles, "solver.tolerance=1e-4"}));
      const StepProblem::Result best = problem.solve(200);
      on_every_simd_target([&] {
        const StepProblem::Result result = problem.solve(200);
        EXPECT_EQ(difference(result.bodies, best.bodies), 0);
        EXPECT_TRUE(result.impulses == best.impulses);
        EXPECT_EQ(result.solution.sweeps, best.solution.sweeps);
        EXPECT_EQ(result.solution.residual, best.solution.residual);
      });
    }
  }
}

/// Every method, precision and tiling must reach the oracle's velocities, with impulses that obey the law.
void expect_the_one_solution(const std::vector<Body>& bodies, const Overrides& physics) {
  const Oracle expected = solved_by_oracle(bodies, physics);
  for (const Overrides& solver : methods_and_precisions()) {
    for (const Overrides& tiles : tilings) {
      const Overrides keys = joined(joined(physics, solver), joined(tiles, {"solver.tolerance=1e-6"}));
      SCOPED_TRACE(testing::PrintToString(keys));
      const StepProblem problem(bodies, keys);
      ASSERT_EQ(problem.tile_count() > 1, !tiles.empty());
      const StepProblem::Result result = problem.solve(sweeps_to_converge);
      EXPECT_LT(difference(result.bodies, expected.bodies()), mixed_rounding);
      EXPECT_LT(with_impulses(problem, result.impulses).worst_breach(), mixed_rounding);
    }
  }
}

TEST(Solution, UnderTheConeLawIsTheOracles) {
  for (const std::uint64_t seed : {1, 2}) {
    expect_the_one_solution(random_packing(seed), {cone_law});
  }
}

TEST(Solution, WithoutFrictionIsTheOracles) {
  expect_the_one_solution(random_packing(3), {"materials.rough.friction=0", "materials.smooth.friction=0"});
}

// Coulomb's law may have many solutions where contacts are redundant, so these packings are loose.
TEST(Solution, UnderCoulombsLawIsTheOracles) {
  for (const std::uint64_t seed : {4, 5}) {
    expect_the_one_solution(random_packing(seed, 0.4), {});
  }
}

TEST(Solution, OfADensePackingObeysItsLaw) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    for (const std::string& law : laws) {
      for (const Overrides& tiles : tilings) {
        SCOPED_TRACE(fmt::format("seed {}, {} {}", seed, law, testing::PrintToString(tiles)));
        const StepProblem problem(random_packing(seed),
                                  joined(tiles, {law, "solver.precision=double", "solver.tolerance=1e-6"}));
        const StepProblem::Result result = problem.solve(sweeps_to_converge);
        const Oracle judge = with_impulses(problem, result.impulses);
        EXPECT_TRUE(result.solution.converged) << "residual " << result.solution.residual;
        EXPECT_LT(judge.worst_breach(), converged_speed);
        EXPECT_LT(difference(result.bodies, judge.bodies()), converged_speed);
        EXPECT_GT(std::ranges::min(judge.states()), 0)
            << "the packing must have open, stuck and sliding contacts";
      }
    }
  }
}

TEST(Solution, ThatRunsOutOfSweepsSaysSo) {
  const StepProblem problem(random_packing(1), {"solver.tolerance=1e-6"});
  const Solution solution = problem.solve(10).solution;
  EXPECT_EQ(solution.sweeps, 10);
  EXPECT_FALSE(solution.converged);
  EXPECT_GT(solution.residual, 1e-6);
}

void expect_descent(const StepProblem& problem) {
  const double first = problem.oracle().objective();
  double last = first;
  for (int sweeps = 1; sweeps <= 40; ++sweeps) {
    const double objective = with_impulses(problem, problem.solve(sweeps).impulses).objective();
    // Impulses are stored in single precision.
    ASSERT_LE(objective, last + 1e-7 * first) << "sweep " << sweeps;
    last = objective;
  }
  EXPECT_LT(last, 0.9 * first);
}

TEST(Objective, NeverRisesUnderGaussSeidel) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    for (const Overrides& tiles : tilings) {
      SCOPED_TRACE(fmt::format("seed {} {}", seed, testing::PrintToString(tiles)));
      expect_descent(StepProblem(random_packing(seed), joined(tiles, {cone_law, "solver.method=gauss-seidel",
                                                                      "solver.precision=double"})));
    }
  }
}

TEST(Omega, ThatIsTooLargeIsHalvedUntilTheSolveConverges) {
  const std::vector<Body> bodies = random_packing(6, 0.4);
  for (const std::string& law : laws) {
    const Oracle expected = solved_by_oracle(bodies, {law});
    for (const std::string method : {"solver.method=gauss-seidel", "solver.method=jacobi"}) {
      for (const Overrides& tiles : tilings) {
        const Overrides keys = joined(
            tiles, {law, method, "solver.omega=50", "solver.precision=double", "solver.tolerance=1e-6"});
        SCOPED_TRACE(testing::PrintToString(keys));
        const StepProblem problem(bodies, keys);
        EXPECT_TRUE(problem.solve(1).impulses.empty()) << "the first sweep must be taken back";
        const StepProblem::Result result = problem.solve(sweeps_to_converge);
        EXPECT_TRUE(result.solution.converged) << "residual " << result.solution.residual;
        EXPECT_LT(difference(result.bodies, expected.bodies()), converged_speed);
        if (law == cone_law) {
          expect_descent(problem);
        }
      }
    }
  }
}

/// Bodies of sizes up to 50 to 1, which may overlap, about the floor.
std::vector<Body> random_cloud(std::uint64_t seed, double speed) {
  Random random{seed};
  std::vector<Body> bodies;
  for (BodyId id = 1; id <= 1000; ++id) {
    const double radius = 0.2 * std::pow(50, id == 1 ? 1 : std::pow(random.uniform(), 8) / 2);
    bodies.push_back({.position = random_vector(random, 4) + Vec3{id == 1 ? 12.0 : 0, 0, 3},
                      .radius = radius,
                      .velocity = random_vector(random, speed),
                      .mass = 1,
                      .inertia = solid_sphere_inertia(1, radius),
                      .id = id,
                      .fixed = id % 7 == 0});
  }
  return bodies;
}

TEST(Contacts, IncludeEveryTouchingPairOnce) {
  std::uint64_t seed = 0;
  for (const double speed : {0.0, 1.0, 50.0}) {
    for (const Overrides& tiles : tilings) {
      const StepProblem problem(random_cloud(++seed, speed), tiles);
      const std::vector<ContactKey> touching = problem.oracle().contacts();
      ASSERT_GT(touching.size(), 500);
      on_every_simd_target([&] {
        std::vector<ContactKey> handed = problem.sweep_order();
        std::ranges::sort(handed);
        EXPECT_TRUE(std::ranges::includes(handed, touching)) << "seed " << seed;
        EXPECT_EQ(std::ranges::adjacent_find(handed), handed.end());
        EXPECT_EQ(problem.solve(1).solution.contacts, handed.size());
      });
    }
  }
}

}  // namespace
}  // namespace scree
