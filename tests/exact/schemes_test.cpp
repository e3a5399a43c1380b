#include <gmock/gmock.h>

#include "exact/exact_scenes.hpp"

namespace scree {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

const std::string bare = "[time]\nstep = 0.002\nend = 1\n[materials.stuff]\ndensity = 1000\nfriction = 0.5\n";
const std::string table = bare + R"(
[[body]]
name = "floor"
shape = "plane"
position = [0, 0, 0]
normal = [0, 0, 1]
track = true
)";

std::string body(const std::string& name, const std::string& shape, const Vec3& position,
                 const std::string& more) {
  return fmt::format("[[body]]\nname = \"{}\"\n{}\nmass = 1\ntrack = true\nposition = [{}, {}, {}]\n{}\n",
                     name, shape, position.x, position.y, position.z, more);
}
std::string ball(const std::string& name, const Vec3& position, const std::string& more = "") {
  return body(name, "shape = \"sphere\"\nradius = 0.1", position, more);
}
std::string brick(const std::string& name, const Vec3& position, const std::string& more = "") {
  return body(name, "shape = \"box\"\nsize = [0.4, 0.3, 0.1]", position, more);
}
std::string hinge(const std::string& name, const std::string& bodies, const Vec3& anchor,
                  const std::string& more = "") {
  return fmt::format(
      "[[joint]]\nname = \"{}\"\ntype = \"revolute\"\nbodies = [{}]\nanchor = [{}, {}, {}]\naxis = [0, 1, "
      "0]\n{}\n",
      name, bodies, anchor.x, anchor.y, anchor.z, more);
}
std::string slope(double degrees) {
  return fmt::format("gravity=[{}, 0, {}]", g * std::sin(radians(degrees)), -g * std::cos(radians(degrees)));
}
const std::string weightless = "gravity=[0, 0, 0]";

class EveryScheme : public ::testing::TestWithParam<std::string> {
 protected:
  static World start(const std::string& scene, Overrides overrides = {}) {
    overrides.push_back("time.scheme=" + GetParam());
    return world_of(scene, overrides);
  }
  static World run(const std::string& scene, double time, const Overrides& overrides = {}) {
    World world = start(scene, overrides);
    run_until(world, time);
    EXPECT_EQ(world.ledger().totals.unconverged_steps, 0);
    return world;
  }
};

INSTANTIATE_TEST_SUITE_P(Exact, EveryScheme,
                         ::testing::Values("stewart-trinkle", "anitescu-potra", "full-rank", "box-friction",
                                           "trapezoidal"));

TEST_P(EveryScheme, ABallRollsOrSlidesDownASlope) {
  const std::string scene = table + ball("ball", {0, 0, 0.1});
  EXPECT_NEAR(tracked(run(scene, 0.2, {slope(30)}), "ball").velocity.x, 0.2 * 3.5036, 1e-4);
  EXPECT_NEAR(tracked(run(scene, 0.2, {slope(30), "materials.stuff.friction=0.1"}), "ball").velocity.x,
              0.2 * 4.0554, 1e-4);
}

TEST_P(EveryScheme, ABeltBringsABallToTwoSeventhsOfItsSpeed) {
  const World world =
      run(table + ball("ball", {0, 0, 0.1}), 0.2, {"body.floor.surface_velocity=[0.7, 0, 0]"});
  EXPECT_TRUE(is_near(tracked(world, "ball").velocity, {0.2, 0, 0}, 1e-7));
}

TEST_P(EveryScheme, RollingAndSpinningFrictionGiveTheirTorques) {
  const World rolled =
      run(table + ball("ball", {0, 0, 0.1}), 0.2, {slope(10), "materials.stuff.rolling_friction=0.1"});
  EXPECT_NEAR(tracked(rolled, "ball").velocity.x,
              0.2 * g * (std::sin(radians(10)) - 0.1 * std::cos(radians(10))) / 1.4, 1e-6);
  World spun = run(table + ball("ball", {0, 0, 0.1}, "angular_velocity = [0, 0, 10]"), 0.2,
                   {"materials.stuff.spinning_friction=0.1"});
  EXPECT_NEAR(tracked(spun, "ball").angular_velocity.z, 10 - 0.2 * 0.01 * g / 0.004, 1e-6);
  run_until(spun, 0.5);
  EXPECT_NEAR(tracked(spun, "ball").angular_velocity.z, 0, 1e-9);
}

TEST_P(EveryScheme, AStackOfDroppedBricksRestsOnASlope) {
  std::string scene = table;
  for (int level = 0; level < 3; ++level) {
    scene += brick(fmt::format("brick{}", level), {0.02 * level, 0, 0.051 + 0.102 * level},
                   fmt::format("orientation = {{ axis = [0, 0, 1], degrees = {} }}", 25 * level));
  }
  const World world = run(scene, 0.2, {slope(5)});
  EXPECT_LT(world.ledger().last_step.kinetic_energy, 1e-12);
  EXPECT_LT(world.ledger().totals.max_penetration, 1e-8);
  EXPECT_TRUE(is_near(tracked(world, "floor").force, 3 * world.scene().gravity, 1e-5));
}

TEST_P(EveryScheme, AFastBallHitsAThinWallAndPassesANearMiss) {
  const std::string shot = bare + ball("shot", {-2.3, 0, 0}, "velocity = [2500, 0, 0]");
  const World hit =
      run(shot + "[[body]]\nshape = \"box\"\nsize = [0.001, 1, 1]\nposition = [0, 0, 0]\nfixed = true\n",
          0.006, {weightless});
  EXPECT_NEAR(tracked(hit, "shot").pose.position.x, -0.1005, 1e-6);
  const World missed = run(shot + ball("other", {0, 0.21, 0}), 0.006, {weightless});
  EXPECT_TRUE(is_near(tracked(missed, "shot").velocity, {2500, 0, 0}, 1e-9));
}

TEST_P(EveryScheme, AnImpactCarriesOnThroughARowAndAPeriodicFace) {
  const std::string row = bare + ball("a", {3.5, 0, 0}, "velocity = [300, 0, 0]") + ball("b", {3.85, 0, 0}) +
                          ball("c", {0.15, 0, 0}) + ball("d", {0.4, 0, 0});
  const World world = run(
      row, 0.01, {weightless, "domain.min=[0, -1, -1]", "domain.max=[4, 1, 1]", R"(domain.periodic=["x"])"});
  for (const Body& one : bodies_of(world)) {
    EXPECT_TRUE(is_near(one.velocity, {75, 0, 0}, 1e-6));
  }
  EXPECT_LT(world.ledger().totals.max_penetration, 1e-8);
}

TEST_P(EveryScheme, AFarBodyChangesNoBit) {
  const std::string one =
      table + brick("brick", {0, 0, 0.2}, "velocity = [1, 0.3, 0]\nangular_velocity = [1, 2, 3]");
  const World alone = run(one, 0.3);
  const World both = run(one + ball("far", {5, 0, 0.3}), 0.3);
  EXPECT_EQ(tracked(alone, "brick").pose.position, tracked(both, "brick").pose.position);
}

TEST_P(EveryScheme, APendulumKeepsItsPeriod) {
  World world =
      start(bare + ball("bob", {0, 0, -1}, "velocity = [0.05, 0, 0]\nangular_velocity = [0, -0.05, 0]") +
            hinge("pivot", R"("world", "bob")", {}));
  run_until(world, 0.9);
  double before = 0;
  while (world.ledger().joints[0].position < 0) {
    before = world.ledger().joints[0].position;
    world.advance();
  }
  const double crossing =
      time_of(world) - 0.002 * (1 + before / (world.ledger().joints[0].position - before));
  EXPECT_NEAR(crossing, std::numbers::pi * std::sqrt(1.004 / g), 1e-4);
  EXPECT_LT(world.ledger().joints[0].error, 1e-9);
  EXPECT_NEAR(world.ledger().joints[0].force.z, g, 0.01);
}

TEST_P(EveryScheme, AJointHasLimitsFrictionAndABoundedMotor) {
  const auto arm = [](const std::string& more, double time) {
    return run(bare + ball("bob", {1, 0, 0}) + hinge("pivot", R"("world", "bob")", {}, more), time)
        .ledger()
        .joints[0];
  };
  const JointState stopped = arm("limits = [-1, 0.3]", 0.4);
  EXPECT_NEAR(stopped.position, 0.3, 1e-7);
  EXPECT_NEAR(stopped.drive, -g * std::cos(0.3), 1e-5);
  EXPECT_NEAR(arm("friction = 10", 0.1).position, 0, 1e-9);
  EXPECT_NEAR(arm("friction = 9", 0.1).speed, 0.1 * (g - 9) / 1.004, 1e-4);
  EXPECT_NEAR(arm("motor = { speed = -1, max_effort = 12 }", 0.1).speed, 0.1 * (g - 12) / 1.004, 1e-3);
  EXPECT_NEAR(arm(R"x(motor = { position = "0.2*sin(5*t)" })x", 0.2).position, 0.2 * std::sin(1.0), 1e-5);
}

TEST_P(EveryScheme, ASliderCrankWithRedundantRowsFollowsItsMotor) {
  const std::string scene =
      bare + ball("crank", {0.25, 0, 0}) + ball("rod", {1.25, 0, 0}) + ball("slider", {2, 0, 0}) +
      hinge("drive", R"("world", "crank")", {}, "motor = { speed = 6 }") +
      hinge("pin", R"("crank", "rod")", {0.5, 0, 0}) + hinge("wrist", R"("rod", "slider")", {2, 0, 0}) +
      "[[joint]]\ntype = \"prismatic\"\nbodies = [\"world\", \"slider\"]\nanchor = [2, 0, 0]\naxis = [1, 0, "
      "0]\n";
  const World world = run(scene, 1.2);
  const double angle = world.ledger().joints[0].position;
  EXPECT_NEAR(angle, 7.2, 0.02);
  EXPECT_NEAR(tracked(world, "slider").pose.position.x,
              0.5 * std::cos(angle) + std::sqrt(2.25 - 0.25 * std::pow(std::sin(angle), 2)), 1e-8);
}

TEST_P(EveryScheme, AVeryStiffSpringSwingsWithBoundedEnergy) {
  const auto spring = [](const std::string& bodies, const std::string& anchors) {
    return fmt::format("[[spring]]\nbodies = [{}]\nanchors = [{}]\nstiffness = 1e10\n", bodies, anchors);
  };
  const std::string bob = bare + ball("bob", {1, 0, 0});
  const std::string hung = "'world', 'bob'";
  for (const std::string& springs :
       {spring(hung, "[0, 0, 0], [1, 0, 0]"), spring(hung, "[0, 0, 0], [0.9, 0.05, 0]"),
        spring(hung, "[0, 0, 0], [0, 0, 0]"),
        spring(hung, "[0, 0, 0], [1, 0, 0]") + ball("tail", {2, 0.1, 0}) +
            spring("'bob', 'tail'", "[1, 0, 0], [2, 0.1, 0]")}) {
    SCOPED_TRACE(springs);
    World world = start(bob + springs, {set_step(0.005)});
    double lowest = 0;
    run_until(world, 5, [&] {
      ASSERT_LT(energy_of(world), 0.002 * g) << time_of(world);
      ASSERT_GT(energy_of(world), GetParam() == "trapezoidal" ? -0.002 * g : -HUGE_VAL) << time_of(world);
      lowest = std::min(lowest, tracked(world, "bob").pose.position.z);
    });
    EXPECT_NEAR(lowest, -1, 0.02);
  }
}

TEST_P(EveryScheme, AHeavyEndOnLightLinksGainsNoEnergyAndTooLongAStepIsReported) {
  std::string chain = bare;
  for (int i = 1; i <= 5; ++i) {
    chain += ball(fmt::format("b{}", i), {0.4 * i, 0, 0}) +
             fmt::format("[[joint]]\ntype = 'spherical'\nbodies = ['{}', 'b{}']\nanchor = [{}, 0, 0]\n",
                         i == 1 ? "world" : fmt::format("b{}", i - 1), i, 0.4 * i - 0.2);
  }
  for (const double step : {0.01, 0.0005}) {
    World world = start(chain, {"body.b5.mass=1000", set_step(step)});
    run_until(world, 1, [&] { ASSERT_LT(energy_of(world), 0.01 * 1000 * g) << step; });
    EXPECT_EQ(world.ledger().totals.unconverged_steps > 0, step == 0.01) << step;
  }
}

TEST(ExactSchemes, ATopplingPlatePressesWithoutJoltsAtAnyStep) {
  const Vec3 edge{0.01, 0, -0.25};
  const Vec3 start = -rotate(rotation_by({0, radians(10), 0}), edge);
  const double inertia = (0.02 * 0.02 + 0.5 * 0.5) / 3;
  const std::string plate = body("plate", "shape = 'box'\nsize = [0.02, 0.1, 0.5]", start,
                                 "orientation = { axis = [0, 1, 0], degrees = 10 }");
  for (const char* scheme : {"time.scheme=anitescu-potra", "time.scheme=full-rank"}) {
    for (const double step : {0.001, 0.0005, 0.0002, 0.00005}) {
      World world = world_of(table + plate, {scheme, set_step(step)});
      run_until(world, 0.35, [&] {
        const Vec3 centre = tracked(world, "plate").pose.position;
        const double squared_rate = 2 * g * (start.z - centre.z) / inertia;
        const double load = g - g * centre.x * centre.x / inertia - squared_rate * centre.z;
        ASSERT_NEAR(tracked(world, "plate").force.z, load, 0.015 * g) << scheme << ' ' << step;
      });
    }
  }
}

TEST(ExactSchemes, FullRankAndBoxFrictionHaveStaticFrictionAndCompliance) {
  const std::string soft = table + brick("brick", {0, 0, 0.05}) +
                           "[[pair]]\nmaterials = [\"stuff\", \"stuff\"]\nstiffness = 1e6\ndamping = 1e3\n"
                           "tangential_stiffness = 1e4\ntangential_damping = 100\n";
  for (const char* scheme : {"time.scheme=full-rank", "time.scheme=box-friction"}) {
    const Overrides rough{scheme, slope(28), "materials.stuff.friction=0.4",
                          "materials.stuff.static_friction=0.6"};
    EXPECT_LT(norm(tracked(run_to(table + brick("brick", {0, 0, 0.05}), 0.2, rough), "brick").velocity),
              1e-9);
    EXPECT_NEAR(
        tracked(run_to(table + brick("brick", {0, 0, 0.05}, "velocity = [0.1, 0, 0]"), 0.2, rough), "brick")
            .velocity.x,
        0.1 + 0.2 * g * (std::sin(radians(28)) - 0.4 * std::cos(radians(28))), 1e-3);
    const Vec3 rest = tracked(run_to(soft, 0.5, {scheme, slope(5)}), "brick").pose.position;
    EXPECT_NEAR(0.05 - rest.z, g * std::cos(radians(5)) / 4e6, 1e-9);
    EXPECT_NEAR(rest.x, g * std::sin(radians(5)) / 4e4, 2e-7);
  }
  const Overrides steep{"time.scheme=full-rank", slope(25), "materials.stuff.friction=0.4",
                        "materials.stuff.static_friction=0.6"};
  EXPECT_LT(norm(tracked(run_to(soft, 0.5, steep), "brick").velocity), 1e-4);
}

const std::string trapezoidal = "time.scheme=trapezoidal";

TEST(Trapezoidal, ABallReboundsByPoissonsLawAndComesToRest) {
  World world = world_of(table + ball("ball", {0, 0, 1.1}),
                         {trapezoidal, "materials.stuff.restitution=0.8", set_step(0.01)});
  run_until(world, 0.8);
  EXPECT_NEAR(energy_of(world), g * (0.1 + 0.64), 1e-8);
  run_until(world, 4.5);
  EXPECT_NEAR(energy_of(world), g * 0.1, 1e-6);
  EXPECT_EQ(world.ledger().totals.unconverged_steps, 0);

  const World dull =
      run_to(table + ball("ball", {0, 0, 1.1}), 0.5,
             {trapezoidal, "materials.stuff.restitution=0.8", "solver.restitution_threshold=5"});
  EXPECT_NEAR(energy_of(dull), g * 0.1, 1e-8);
}

TEST(Trapezoidal, EventsThatPileUpEndInAFirstOrderStepThatIsReported) {
  const World world =
      run_to(table + ball("ball", {0, 0, 0.1001}), 0.3,
             {trapezoidal, set_step(0.05), "materials.stuff.restitution=0.97", "lcp.min_step=0.01"});
  EXPECT_GT(world.ledger().totals.unconverged_steps, 0);
  EXPECT_NEAR(energy_of(world), g * 0.1, 1e-6);
}

void expect_second_order(const std::string& scene, double time, Overrides overrides, int first) {
  overrides.push_back(trapezoidal);
  overrides.push_back(set_step(std::ldexp(1.0, -first - 7)));
  const World finest = run_to(scene, time, overrides);
  overrides.pop_back();
  const auto errors = errors_by_step(scene, time, overrides, first, 5, [&](const World& world) {
    EXPECT_EQ(world.ledger().totals.unconverged_steps, 0);
    return pose_distance(world, finest);
  });
  ::testing::Test::RecordProperty("order", fmt::format("{:.2f}", observed_order(errors)));
  EXPECT_GT(observed_order(errors), 1.9) << ::testing::PrintToString(errors);
}

TEST(Trapezoidal, IsOfSecondOrderForASpinningTop) {
  expect_second_order(paper_scene("spinning_top"), 0.25, {}, 7);
}

TEST(Trapezoidal, IsOfSecondOrderForAnUnevenBodyOnABallJoint) {
  expect_second_order(
      bare + brick("top", {0, 0, 0.2}, "angular_velocity = [1, 2, 20]") +
          "[[joint]]\ntype = \"spherical\"\nbodies = [\"world\", \"top\"]\nanchor = [0.05, 0, 0]\n",
      0.25, {}, 7);
}

TEST(Trapezoidal, IsOfSecondOrderThroughTheImpactsOfATumblingBrick) {
  expect_second_order(
      table + brick("brick", {0, 0, 0.3}, "velocity = [1, 0.4, -1]\nangular_velocity = [2, 3, 1]"), 0.25,
      {"materials.stuff.restitution=0.5"}, 7);
}

TEST(Trapezoidal, IsOfSecondOrderAsSlipTurnsReversesAndSticks) {
  expect_second_order(table + brick("brick", {0, 0, 0.05}, "velocity = [-0.5, 0.2, 0]") +
                          "[[load]]\nbody = \"brick\"\nforce = [\"9*cos(6*t)\", 0, 0]\n",
                      0.5, {}, 6);
}

TEST(Trapezoidal, IsOfSecondOrderAsABallLeavesADome) {
  const std::string scene =
      bare + "[[body]]\nshape = \"sphere\"\nradius = 0.4\nposition = [0, 0, 0]\nfixed = true\n" +
      ball("ball", {0, 0, 0.5}, "velocity = [1, 0, 0]\nangular_velocity = [0, 10, 0]");
  expect_second_order(scene, 0.5, {}, 7);
}

TEST(Trapezoidal, IsOfSecondOrderOnAShakenTableAndASwingingSpring) {
  expect_second_order(table + ball("ball", {0, 0, 0.1}, "velocity = [0, 0.3, 0]") +
                          "[[spring]]\nbodies = [\"world\", \"ball\"]\nanchors = [[0.3, 0, 0.2], [0, 0, "
                          "0.15]]\nrest_length = 0.2\nstiffness = 30\ndamping = 1\n",
                      0.5, {R"x(body.floor.velocity=[0, 0, "0.3*sin(10*t)"])x"}, 6);
}

TEST_P(EveryScheme, ConvergesToTheMotionOfCcp) {
  const bool is_box =
      GetParam() == "box-friction";  // Its two axes are right only for slip along one of them.
  // A ball hits a log, which has just two points of support: with more, the loads and so the motion are not
  // unique.
  const std::string scene =
      table + ball("ball", {-0.35, is_box ? 0 : 0.15, 0.1}, "velocity = [2, 0, 0]") +
      body("log", "shape = \"capsule\"\nradius = 0.1\nlength = 0.5", {0, 0, 0.1},
           fmt::format("orientation = {{ axis = [1, 0, 0], degrees = 90 }}\nvelocity = [0.3, {}, 0]",
                       is_box ? 0 : 0.8));
  // At the finest step here: how an impact is split between two steps changes its friction a little.
  const World ccp =
      run_to(scene, 0.2, {set_step(0.004 / 16), "solver.tolerance=1e-4", "solver.precision=double"});
  std::vector<double> distances;
  for (const int refinement : {1, 4, 16}) {
    const int directions = is_box ? 4 : 4 * refinement;
    distances.push_back(pose_distance(
        run(scene, 0.2, {set_step(0.004 / refinement), fmt::format("lcp.directions={}", directions)}), ccp));
  }
  RecordProperty("distances", ::testing::PrintToString(distances));
  EXPECT_LT(distances[2], 0.25 * distances[0]);
  EXPECT_LT(distances[2], 0.01 * 0.2) << "a hundredth of a diameter";
}

std::string refusal(const Overrides& overrides,
                    const std::string& scene = table + ball("ball", {0, 0, 0.1})) {
  return message_of<InputError>([&] { run_to(scene, 0.002, overrides); });
}

TEST(ExactSchemes, RefuseWhatTheyCannotHonourAndSayWhatCan) {
  const std::string stewart = "time.scheme=stewart-trinkle";
  const std::vector<std::tuple<Overrides, std::string, std::string>> cases{
      {{stewart, "materials.stuff.restitution=0.5"}, "restitution", R"("ccp" or "trapezoidal")"},
      {{trapezoidal, "materials.stuff.stiffness=1e5"}, "stiffness", R"("full-rank")"},
      {{stewart, "materials.stuff.static_friction=0.7"}, "static_friction", R"("full-rank")"},
      {{"time.scheme=full-rank", "materials.stuff.cohesion=1"}, "cohesion", R"(use "ccp")"},
      {{stewart, "lcp.solver=murty"}, "full rank", R"("lemke")"},
      {{"time.scheme=full-rank", "lcp.solver=block-pivoting", "lcp.directions=8"}, "full rank", R"("lemke")"},
      {{"time.scheme=box-friction", "lcp.directions=8"}, "directions", R"("full-rank")"},
      {{stewart, "lcp.variant=2"}, "variant", R"("trapezoidal")"},
      {{stewart, "lcp.phantom_inertia=1"}, "phantom_inertia", R"("full-rank")"},
      {{stewart, "solver.tolerance=0.1"}, "tolerance", R"("ccp")"},
      {{"lcp.directions=8"}, "lcp", R"("stewart-trinkle")"}};
  for (const auto& [overrides, cause, pointer] : cases) {
    EXPECT_THAT(refusal(overrides), AllOf(HasSubstr(cause), HasSubstr(pointer),
                                          ::testing::Not(::testing::EndsWith("remove it"))));
  }
}

TEST(ExactSchemes, RefuseALargeIslandButNotManySmallOnes) {
  const std::string scene = table +
                            "[[fill]]\nname = \"bed\"\nshape = \"sphere\"\nradius = 0.1\ncount = "
                            "576\npacking = \"cubic\"\nspacing = 0.2\n"
                            "region = { min = [0, 0, 0], max = [4.8, 4.8, 0.2] }\n";
  EXPECT_THAT(refusal({trapezoidal}, scene),
              AllOf(HasSubstr("at most 4096"), HasSubstr("\"bed\""), HasSubstr("\"ccp\"")));
  EXPECT_EQ(refusal({trapezoidal, "fill.bed.spacing=0.201", "fill.bed.region.max=[6, 6, 0.201]"}, scene),
            "nothing was thrown");
  EXPECT_THAT(refusal({trapezoidal, "fill.bed.count=20001", "fill.bed.region.max=[6, 6, 6]"}, scene),
              AllOf(HasSubstr("at most 20000 bodies"), HasSubstr("\"ccp\"")));
}

TEST(ExactSchemes, ReportABodyThatIsCrushedAndAMatrixThatIsSingular) {
  const std::string press =
      table + ball("ball", {0, 0, 0.1}) +
      "[[body]]\nshape = \"plane\"\nposition = [0, 0, 0.2]\nnormal = [0, 0, -1]\nvelocity = [0, 0, -0.1]\n";
  for (const std::string& scheme : {std::string("time.scheme=stewart-trinkle"), trapezoidal}) {
    const World world = run_to(press, 0.02, {scheme});
    EXPECT_EQ(world.ledger().totals.unconverged_steps, 10);
    EXPECT_NEAR(tracked(world, "ball").pose.position.z, 0.099, 1e-3);
  }
  EXPECT_THAT(message_of<Error>([&] {
                run_to(press, 0.02, {"time.scheme=full-rank", "lcp.solver=murty"});
              }),
              AllOf(HasSubstr("step 1 "), HasSubstr("singular basis")));
}

}  // namespace
}  // namespace scree
