#include <gmock/gmock.h>

#include "exact/basis.hpp"
#include "exact/euler_step.hpp"
#include "exact/exact_scenes.hpp"
#include "exact/formulation.hpp"
#include "exact/system.hpp"

namespace scree {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

TEST(StewartTrinkle, TheSpinningRodHitsSlidesFallsFlatAndStops) {
  World world = world_of(paper_scene("spinning_rod"));
  double first_impact = never;
  double flat = never;
  double last_motion = 0;
  run_until(world, 1, [&] {
    const TrackedBody rod = tracked(world, "rod");
    const double time = time_of(world);
    first_impact = rod.force.z > 0 ? std::min(first_impact, time) : first_impact;
    flat = rod.pose.position.z < 0.05 + 1e-7 ? std::min(flat, time) : flat;
    last_motion = norm(rod.velocity) + norm(rod.angular_velocity) > 1e-7 ? time : last_motion;
    if (time > flat + 0.001 && time == last_motion) {
      EXPECT_LT(rod.velocity.x, 0) << "it should slide left at " << time;
    }
    EXPECT_LT(world.ledger().last_step.max_penetration, 1e-9);
  });
  EXPECT_NEAR(first_impact, 0.383, 0.0025);
  EXPECT_NEAR(flat, 0.548, 0.0025);
  EXPECT_NEAR(last_motion - flat, 0.02, 0.006);
}

/// Each step's 24 velocities.
std::vector<std::vector<double>> four_balls(double step) {
  World world = world_of(paper_scene("four_balls"), {set_step(step)});
  std::vector<std::vector<double>> history;
  const auto note = [&] {
    history.emplace_back();
    for (const Body& ball : bodies_of(world)) {
      for (const Vec3& v : {ball.velocity, ball.angular_velocity}) {
        history.back().insert(history.back().end(), {v.x, v.y, v.z});
      }
    }
  };
  note();
  run_until(world, 1, note);
  return history;
}

TEST(StewartTrinkle, FourBallsGiveTable1) {
  constexpr double finest_step = 0.00125;
  const auto finest = four_balls(finest_step);
  constexpr std::array<std::array<double, 4>, 4> table{{{0.02, 0.5050, 0.2505, 19.4046},
                                                        {0.01, 0.3523, 0.2015, 19.1728},
                                                        {0.005, 0.1657, 0.0838, 19.1702},
                                                        {0.0025, 0.0700, 0.0298, 19.0862}}};
  std::vector<double> errors;
  for (const auto& [step, velocity_error, position_error, variation] : table) {
    const auto history = four_balls(step);
    const auto ratio = static_cast<std::size_t>(std::lround(step / finest_step));
    std::array<double, 24> offsets{};
    std::array<double, 24> variations{};
    double farthest = 0;
    errors.push_back(0);
    for (std::size_t row = 1; row < finest.size(); ++row) {
      const auto& now = history[(row + ratio - 1) / ratio];
      const auto& before = history[(row + ratio - 2) / ratio];
      double worst = 0;
      for (std::size_t k = 0; k < offsets.size(); ++k) {
        worst = std::max(worst, std::abs(now[k] - finest[row][k]));
        offsets[k] += finest_step * (now[k] - finest[row][k]);
        farthest = std::max(farthest, std::abs(offsets[k]));
        variations[k] += std::abs(now[k] - before[k]);
      }
      errors.back() += finest_step * worst;
    }
    EXPECT_NEAR(errors.back(), velocity_error, 0.1 * velocity_error);
    EXPECT_NEAR(farthest, position_error, 0.15 * position_error);
    EXPECT_NEAR(std::ranges::max(variations), variation, 0.02);
  }
  EXPECT_NEAR(observed_order(errors), 1, 0.1);
}

TEST(Painleve, TheTipJamsWithABoundedImpulse) {
  for (const char* scheme : {"stewart-trinkle", "anitescu-potra", "full-rank", "trapezoidal"}) {
    std::vector<double> impulses;
    for (const double step : {1e-3, 1e-4, 1e-5}) {
      World world =
          world_of(paper_scene("painleve_rod"), {fmt::format("time.scheme={}", scheme), set_step(step)});
      const double energy = energy_of(world);
      impulses.push_back(0);
      run_until(world, 0.002, [&] { impulses.back() += step * tracked(world, "rod").force.z; });
      EXPECT_LT(energy_of(world), energy + 1e-6) << scheme;
      EXPECT_LT(world.ledger().totals.max_penetration, 1e-8) << scheme;
    }
    // The weight gives 0.02 in that time, and an impulse that grew without bound would not settle.
    EXPECT_GT(impulses[2], 0.5) << scheme;
    EXPECT_NEAR(impulses[1], impulses[2], 0.01 * impulses[2]) << scheme;
  }
}

TEST(Potra, TheDoublePendulumHitsTheWallOnTime) {
  constexpr double step = 0x1p-12;
  World world = world_of(paper_scene("double_pendulum"), {set_step(step)});
  std::vector<double> impacts;
  run_until(world, 2.5, [&] {
    if (tracked(world, "upper").force.x + tracked(world, "lower").force.x > 0) {
      impacts.push_back(time_of(world) - 0.5 * step);
    }
  });
  EXPECT_THAT(impacts, Pointwise(DoubleNear(0.5 * step + 1e-5),
                                 {0.545229944, 0.707571786, 1.284071674, 2.096669998, 2.130553544}));
}

void expect_within_twice(const std::vector<double>& errors, const std::vector<double>& table) {
  ASSERT_EQ(errors.size(), table.size());
  for (std::size_t i = 0; i < table.size(); ++i) {
    EXPECT_LT(errors[i], 2 * table[i]) << "row " << i;
  }
  EXPECT_GT(observed_order(errors), 1.9);
}

TEST(Potra, TheDoublePendulumGivesTable10Point1) {
  const auto error = [](const World& world) {
    return std::hypot(norm(tracked(world, "upper").pose.position - Vec3{0.021946258, 0, -0.999759152}),
                      norm(tracked(world, "lower").pose.position - Vec3{0.023851310, 0, -1.999757337}));
  };
  for (const Overrides& variant : {Overrides{}, Overrides{"lcp.variant=2"}}) {
    expect_within_twice(errors_by_step(paper_scene("double_pendulum"), 2.5, variant, 5, 7, error),
                        {2.38e-3, 6.14e-4, 1.54e-4, 3.95e-5, 1.01e-5, 2.42e-6, 6.15e-7});
  }
}

TEST(Potra, ThePushedBlockGivesTables10Point2And10Point3) {
  const auto errors = [](const Overrides& variant) {
    return errors_by_step(paper_scene("pushed_block"), 2, variant, 5, 6, [](const World& world) {
      return std::abs(tracked(world, "block").pose.position.x - 3.004348569727);
    });
  };
  const std::vector first{5.197e-5, 1.025e-5, 2.555e-6, 6.551e-7, 1.549e-7, 3.959e-8};
  expect_within_twice(errors({}), first);
  expect_within_twice(errors({"lcp.variant=1"}), first);
  expect_within_twice(errors({"lcp.variant=2"}),
                      {8.023e-5, 2.310e-5, 5.619e-6, 1.395e-6, 3.652e-7, 8.246e-8});
}

TEST(Potra, TheBlockSticksOnTimeAndSwingsOnlyInVariant2) {
  const auto speed_at = [](double time, const Overrides& overrides) {
    return tracked(run_to(paper_scene("pushed_block"), time, overrides), "block").velocity.x;
  };
  EXPECT_GT(speed_at(0.3386, {set_step(1e-4)}), 1e-6);
  EXPECT_NEAR(speed_at(0.3387, {set_step(1e-4)}), 0, 1e-10);
  EXPECT_NEAR(speed_at(1, {}), 0, 1e-12);
  EXPECT_NEAR(speed_at(1, {"lcp.variant=1"}), 0, 1e-12);
  const double swing = speed_at(1, {"lcp.variant=2"});
  EXPECT_GT(std::abs(swing), 1e-4);
  EXPECT_NEAR(speed_at(1.01, {"lcp.variant=2"}), -swing, 1e-10);
}

TEST(Potra, TwoCartsKeepTheirEnergyBoundedHoweverStiff) {
  for (const double stiffness : {1e2, 1e6}) {
    for (const double damping : {10.0, 1e3, 1e6}) {
      World world = world_of(paper_scene("two_carts"), {fmt::format("spring.spring.stiffness={}", stiffness),
                                                        fmt::format("spring.damper.damping={}", damping)});
      double energy = 4 + 0.2 * g + 0.005 * stiffness;
      run_until(world, 2, [&] {
        EXPECT_LT(energy_of(world), energy * (1 + 1e-6))
            << stiffness << ' ' << damping << ' ' << time_of(world);
        energy = energy_of(world);
      });
      const double distance =
          tracked(world, "right").pose.position.x - tracked(world, "left").pose.position.x;
      // The damper gives way by the momentum that it passes on, over the damping.
      EXPECT_NEAR(distance, 5, (3 + std::sqrt(8 + 0.01 * stiffness)) / damping);
    }
  }
}

/// How far from full rank, by complete pivoting, with pivots of rounding's size counted as zero.
std::size_t rank_deficit(exact::Square matrix) {
  const std::size_t size = matrix.size;
  const double rounding = 0x1p-52 * exact::largest_magnitude(matrix.entries);
  for (std::size_t rank = 0; rank < size; ++rank) {
    const auto pivot =
        std::ranges::max_element(matrix.entries, {}, [](double entry) { return std::abs(entry); });
    if (std::abs(*pivot) < rounding) {
      return size - rank;
    }
    const auto place = static_cast<std::size_t>(pivot - matrix.entries.begin());
    const exact::Square old = matrix;
    for (std::size_t column = 0; column < size; ++column) {
      exact::add_scaled(matrix.column(column), -old(place % size, column) / old.entries[place],
                        old.column(place / size));
    }
  }
  return 0;
}

/// The same for the cube's first step. Its least singular value is about the phantom inertia times the normal
/// softness, 5e-7, which meets rounding just under the paper's 1e-8 kg.
std::size_t rank_deficit(const std::string& scene, const Overrides& overrides) {
  const World world = world_of(scene, overrides);
  const std::vector walls{wall_at_rest(world.scene().bodies[0], 1, {})};
  const exact::System system{.scene = &world.scene(), .bodies = bodies_of(world), .walls = walls};
  const exact::Cluster cluster = exact::clusters_of(system, {0.1}).at(0);
  const exact::ImpulseProblem problem =
      exact::EulerStep(cluster, world.scene().time.scheme, cluster.start).problem();
  const Lcp lcp =
      exact::Formulation(cluster, problem, islands_of(cluster, problem).at(0)).lcp(cluster.start, 0);
  EXPECT_GE(lcp.offset.size(), 16);
  exact::Square transposed(lcp.offset.size());
  transposed.entries = lcp.matrix;
  return rank_deficit(transposed);
}

std::string rigid_cube() {
  return without_table(without_table(paper_scene("sliding_cube"), "[lcp]"), "[[pair]]");
}

TEST(Peiret, TheCubesMatrixHasFullRankWithPhantomInertiaAndCompliance) {
  const Overrides at_rest{"body.cube.velocity=[0, 0, 0]", "body.cube.angular_velocity=[0, 0, 0]"};
  for (const Overrides& motion : {Overrides{}, at_rest}) {
    for (const double inertia : {1e-8, 1e-6, 1e-4, 1e-2, 1.0, 1e-12}) {
      Overrides overrides = motion;
      overrides.push_back(fmt::format("lcp.phantom_inertia={}", inertia));
      EXPECT_EQ(rank_deficit(paper_scene("sliding_cube"), overrides) == 0, inertia >= 1e-8) << inertia;
    }
  }
  EXPECT_GT(rank_deficit(rigid_cube(), at_rest), 0);
  EXPECT_GT(rank_deficit(rigid_cube(), {"time.scheme=anitescu-potra"}), 0);
}

TEST(Peiret, NeitherSolverNorPhantomInertiaChangesTheCubesPath) {
  const World usual = run_to(paper_scene("sliding_cube"), 1);
  EXPECT_LT(norm(tracked(usual, "cube").velocity), 1e-6);
  for (const char* change : {"lcp.solver=murty", "lcp.solver=lemke", "lcp.phantom_inertia=1e-8"}) {
    EXPECT_LT(pose_distance(run_to(paper_scene("sliding_cube"), 1, {change}), usual), 1e-4) << change;
  }
}

std::vector<Vec3> cube_path(const std::string& scene, const Overrides& overrides) {
  World world = world_of(scene, overrides);
  std::vector<Vec3> path;
  run_until(world, 0.8, [&] { path.push_back(tracked(world, "cube").pose.position); });
  return path;
}

TEST(Peiret, TheCubesPathIsCloserToCoulombsThanTheBaselinesAre) {
  const std::vector<Vec3> coulomb =
      cube_path(rigid_cube(),
                {"time.scheme=ccp", "time.step=1e-4", "solver.tolerance=1e-4", "solver.precision=double"});
  const auto straying = [&](const std::vector<Vec3>& path) {
    double worst = 0;
    for (const Vec3& point : path) {
      const Vec3 nearest =
          std::ranges::min(coulomb, {}, [&](const Vec3& other) { return squared_norm(other - point); });
      worst = std::max(worst, norm(nearest - point));
    }
    return worst;
  };
  for (const std::string& step : {set_step(0.01), set_step(0.001)}) {
    const double own = straying(cube_path(paper_scene("sliding_cube"), {step}));
    EXPECT_LT(own, straying(cube_path(paper_scene("sliding_cube"), {step, "time.scheme=box-friction"})));
    EXPECT_LT(own,
              straying(cube_path(rigid_cube(), {step, "time.scheme=anitescu-potra", "lcp.directions=4"})));
  }
}

}  // namespace
}  // namespace scree
