#include <gtest/gtest.h>

#include "solver/iteration.hpp"
#include "solver/step_problem.hpp"
#include "support/simd_targets.hpp"
#include "support/vectors.hpp"

namespace scree {
namespace {

/// Too light for ballast, which would recompute the velocities.
constexpr double heavy_mass = 80;
constexpr int most_sweeps = 20000;

/// A still crystal, far from the floor and many tiles long. One heavy sphere near its end is moving.
std::vector<Body> struck_bar(std::uint64_t seed) {
  Random random{seed};
  std::vector<Body> bodies;
  TileRange{{0, 0, 0}, {59, 3, 3}}.for_each([&](const TileIndex& site) {
    if ((site[0] + site[1] + site[2]) % 2 != 0) {
      return;
    }
    const bool heavy = site == TileIndex{4, 1, 1};
    Body& body = bodies.emplace_back();
    body.id = bodies.size();
    body.position = std::sqrt(0.5) * Vec3{1.0 * site[0], 1.0 * site[1], 30.0 + site[2]};
    body.radius = 0.5 + random.uniform(0, 2e-4);
    body.mass = heavy ? heavy_mass : random.uniform(0.5, 2);
    body.inertia = solid_sphere_inertia(body.mass, body.radius);
    body.velocity = heavy ? Vec3{0.1, 0, 0} + random_vector(random, 0.02) : Vec3{};
  });
  return bodies;
}

Overrides settings(const std::string& precision, const std::string& tolerance) {
  return {"gravity=[0,0,0]", "solver.tile_size=3", "solver.precision=" + precision,
          "solver.tolerance=" + tolerance};
}

// In double precision nothing ever recomputes the velocities, so any that a round mislays stay wrong.
TEST(Rounds, LeaveImpulsesThatObeyTheLaw) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    SCOPED_TRACE(seed);
    const StepProblem problem(struck_bar(seed), settings("double", "1e-5"), heavy_mass);
    const StepProblem::Result result = problem.solve(most_sweeps);
    ASSERT_TRUE(result.solution.converged);
    EXPECT_LT(result.solution.contact_updates, result.solution.contacts * result.solution.sweeps)
        << "no tile was left out";
    Oracle judge = problem.oracle();
    judge.adopt(result.impulses);
    EXPECT_LT(judge.worst_breach(), 1e-4);
  }
}

TEST(Rounds, GiveTheSameBitsOnEveryVectorTarget) {
  for (const std::string precision : {"mixed", "double"}) {
    const StepProblem problem(struck_bar(4), settings(precision, "1e-3"), heavy_mass);
    const StepProblem::Result best = problem.solve(300);
    on_every_simd_target([&] { EXPECT_TRUE(problem.solve(300).impulses == best.impulses) << precision; });
  }
}

/// Its error falls steadily, and never far enough. It always has quiet blocks.
class EndlessProblem final : public BlockProblem {
 public:
  int sweeps = 0;
  int lagged_sweeps = 0;
  int focused_sweeps = 0;
  int last_focus_end = 0;
  std::vector<int> focus_starts;

  SweepMeasure sweep_and_exchange(const SweepRule& rule, int count) override {
    sweeps += count;
    lagged_sweeps += rule.lag.is_on() ? 1 : 0;
    SweepMeasure measure{.loaded = 1};
    measure.squared_residuals.add(std::pow(0.98, sweeps));
    return measure;
  }
  void reject() override {}
  void refresh() override {}
  [[nodiscard]] bool has_heavy_body() const override { return true; }
  std::optional<QuietBlocks> focus(const std::function<bool(const SweepMeasure&)>& /*is_quiet*/) override {
    focus_starts.push_back(sweeps);
    return QuietBlocks{.contacts = 1, .all_contacts = 2};
  }
  void end_focus(int focused) override {
    EXPECT_EQ((sweeps - focus_starts.back()) % 2, 0);
    EXPECT_EQ(focused, sweeps - focus_starts.back());
    focused_sweeps += focused;
    last_focus_end = sweeps;
  }
};

TEST(Rounds, KeepToTheLimitOnSweeps) {
  for (int limit = 36; limit < 400; ++limit) {
    EndlessProblem problem;
    Iteration iteration({}, 1);
    iteration.restart(0);
    iteration.run(problem, limit);
    ASSERT_GT(problem.lagged_sweeps, 0);
    ASSERT_EQ(problem.sweeps, limit);
    ASSERT_EQ(iteration.sweeps(), limit);
  }
}

TEST(Rounds, SweepNoQuietTileWhileTheirFocusIsUnsolved) {
  EndlessProblem problem;
  Iteration iteration({}, 1);
  iteration.restart(0);
  iteration.run(problem, 400);
  ASSERT_GT(problem.focus_starts.size(), 1);
  EXPECT_EQ(problem.focus_starts[0] + problem.focused_sweeps, problem.last_focus_end);
}

/// One loud block, and a hundred whose residual is the given part of what is allowed.
class MurmuringProblem final : public BlockProblem {
 public:
  explicit MurmuringProblem(double part) {
    const double allowed = StoppingTest({}, 1).judge({}, 1).allowed.rms_residual;
    murmur_.squared_residuals.add(part * allowed * part * allowed);
  }

  int spared_sweeps = 0;

  SweepMeasure sweep_and_exchange(const SweepRule& /*rule*/, int /*count*/) override {
    return {.loaded = 1, .worst_violation = 1};
  }
  void reject() override {}
  void refresh() override {}
  [[nodiscard]] bool has_heavy_body() const override { return true; }
  std::optional<QuietBlocks> focus(const std::function<bool(const SweepMeasure&)>& is_quiet) override {
    return is_quiet(murmur_) ? std::optional(QuietBlocks{murmur_, 100, 101}) : std::nullopt;
  }
  void end_focus(int sweeps) override { spared_sweeps += sweeps; }

 private:
  SweepMeasure murmur_{.loaded = 1};
};

TEST(Rounds, LeaveOutNoTilesThatTogetherKeepTheSolveGoing) {
  for (const double part : {0.8, 1.2}) {
    MurmuringProblem problem(part);
    Iteration iteration({}, 1);
    iteration.restart(0);
    iteration.run(problem, 200);
    EXPECT_EQ(problem.spared_sweeps > 0, part < 1);
  }
}

/// One of its contacts closes too fast, by a factor that depends on the sweeps so far.
class StubbornProblem final : public BlockProblem {
 public:
  StubbornProblem(std::uint64_t blocks, std::function<double(int)> violation)
      : blocks_(blocks), violation_(std::move(violation)) {}

  int sweeps = 0;
  int focused_sweeps = 0;
  int restrained_sweeps = 0;

  SweepMeasure sweep_and_exchange(const SweepRule& rule, int count) override {
    sweeps += count;
    restrained_sweeps += rule.friction_growth < 1 ? 1 : 0;
    const double allowed = StoppingTest({}, 1).judge({}, 1).allowed.violation;
    return {.loaded = 1, .worst_violation = violation_(sweeps) * allowed};
  }
  void reject() override {}
  void refresh() override {}
  [[nodiscard]] bool has_heavy_body() const override { return true; }
  std::optional<QuietBlocks> focus(const std::function<bool(const SweepMeasure&)>& /*is_quiet*/) override {
    return QuietBlocks{.contacts = blocks_ - 1, .all_contacts = blocks_};
  }
  void end_focus(int focused) override { focused_sweeps += focused; }

  /// Returns whether it has converged.
  bool solve(const SolverSettings& settings = {}) {
    Iteration iteration(settings, 1);
    iteration.restart(0);
    while (sweeps < most_sweeps && !iteration.may_stop() && iteration.has_hope()) {
      iteration.run(*this, most_sweeps);
    }
    return iteration.converged();
  }

 private:
  std::uint64_t blocks_;
  std::function<double(int)> violation_;
};

TEST(Rounds, SpareQuietTilesAllOfALongStruggleWithOneContact) {
  for (const double violation : {1.2, 3.0}) {
    StubbornProblem problem(100, [&](int sweeps) { return sweeps < 350 ? violation : 0; });
    EXPECT_TRUE(problem.solve());
    EXPECT_EQ(problem.sweeps - problem.focused_sweeps, 8) << violation;
  }
}

TEST(Rounds, LeaveMostOfALowLimitToSweepsOfAllTiles) {
  StubbornProblem problem(100, [](int sweeps) { return sweeps < 350 ? 3 : 0; });
  EXPECT_TRUE(problem.solve({.max_sweeps = 400}));
  EXPECT_GE(problem.focused_sweeps, 96);
  EXPECT_LT(problem.focused_sweeps, 200);
}

TEST(Rounds, HandAnEndlessCycleToRestrainedSweeps) {
  StubbornProblem problem(100, [](int /*sweeps*/) { return 3; });
  EXPECT_FALSE(problem.solve());
  EXPECT_GT(problem.restrained_sweeps, 100);
  EXPECT_LT(problem.sweeps, 1500);
}

TEST(Rounds, SolveOnlyASmallFocusWithAMargin) {
  const auto violation = [](int sweeps) { return sweeps < 20 ? 1.2 : sweeps < 40 ? 0.95 : 0.5; };
  for (const auto& [blocks, focused_sweeps] : {std::pair(2, 16), std::pair(100, 36)}) {
    StubbornProblem problem(blocks, violation);
    EXPECT_TRUE(problem.solve());
    EXPECT_EQ(problem.focused_sweeps, focused_sweeps);
  }
}

TEST(Rounds, LeaveNoTileOutOfTheLeastSweepsOfStacks) {
  for (const bool stacks : {false, true}) {
    EndlessProblem problem;
    Iteration iteration({}, 1);
    if (stacks) {
      iteration.test().expect_stacks();
    }
    iteration.restart(0);
    iteration.run(problem, 400);
    ASSERT_FALSE(problem.focus_starts.empty());
    EXPECT_EQ(problem.focus_starts[0] >= 28, stacks);
  }
}

}  // namespace
}  // namespace scree
