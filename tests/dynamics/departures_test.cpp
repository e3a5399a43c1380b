#include <gmock/gmock.h>

#include <set>

#include "dynamics/ball_scenes.hpp"

namespace scree {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string ball_and_sink = lone_ball + "[[sink]]\nname = 'drain'\n";
const std::string thin_box = "sink.drain.region={ min = [1, -1, -1], max = [1.001, 1, 1] }";

TEST(Sink, TakesABodyWhosePathMeetsIt) {
  for (const std::string& region :
       {thin_box, std::string("sink.drain.region={ base = [1.01, 0, -1], radius = 0.01, height = 2 }")}) {
    for (const int steps : {1, 3, 100}) {
      SCOPED_TRACE(fmt::format("{} in {} steps", region, steps));
      World world = world_of(ball_and_sink, {no_gravity, region,
                                             set("body.ball.velocity", {1 / (0.005 * (steps - 0.5)), 0, 0})});
      run_steps(world, steps - 1);
      EXPECT_TRUE(tracked(world, "ball").present);
      EXPECT_EQ(world.advance().bodies, 0);
      EXPECT_FALSE(tracked(world, "ball").present);
      EXPECT_EQ(world.ledger().sinks[0].count, 1);
      EXPECT_EQ(world.ledger().sinks[0].mass, ball_mass);
    }
  }
}

TEST(Sink, TakesABodyThatSlowsWithinATrapezoidalStep) {
  // At the velocity of its end, the step would seem to begin at x = 0.00125.
  World world = world_of(ball_and_sink,
                         {"time.scheme=trapezoidal", "gravity=[-100, 0, 0]", "body.ball.velocity=[1, 0, 0]",
                          "sink.drain.region={ min = [0.0005, -1, -1], max = [0.001, 1, 1] }"});
  EXPECT_EQ(world.advance().bodies, 0);
}

TEST(Sink, LeavesABodyWhoseCentrePassesBy) {
  World world = world_of(ball_and_sink, {no_gravity, thin_box, "body.ball.position=[0, 1.01, 0]",
                                         "body.ball.velocity=[9, 0, 0]"});
  run_until(world, 0.5);
  EXPECT_TRUE(tracked(world, "ball").present);
}

TEST(Sink, TakesABodyThatCrossesAPeriodicFaceToReachIt) {
  World world =
      world_of(ball_and_sink, {no_gravity, thin_box, "domain.min=[-1, -1, -1]", "domain.max=[1.01, 1, 1]",
                               "domain.periodic=['x']", "body.ball.velocity=[-30, 0, 0]"});
  run_steps(world, 6);
  EXPECT_EQ(world.ledger().sinks[0].count, 0);
  run_steps(world, 1);
  EXPECT_EQ(world.ledger().sinks[0].count, 1);
}

const std::string fountain = R"(
[time]
step = 0.01
end = 10

[materials.stone]
density = 2000

[[fill]]
name = "first"
radius = [0.02, 0.05]
count = 100
region = { min = [0, 0, 1], max = [1, 1, 2] }

[[sink]]
name = "drain"
region = { min = [-9, -9, -1], max = [9, 9, 0] }
)";

const std::string narrow_inlet = R"(
[[fill]]
name = "again"
radius = 0.05
count = 0
region = { min = [2, 0, 1], max = [2.3, 0.3, 1.15] }
)";

/// Of the bodies present and those that wait to return.
std::multiset<double> radii_of(const World& world) {
  const std::vector<double>& waiting = world.ledger().fills[1].returning;
  std::multiset<double> radii(waiting.begin(), waiting.end());
  world.for_each_body([&](const Body& body) { radii.insert(body.radius); });
  return radii;
}

TEST(Sink, CountsAllThatItTakes) {
  World world = world_of(fountain);
  const double mass = mass_of(bodies_of(world));
  run_until(world, 1);
  EXPECT_EQ(world.ledger().last_step.bodies, 0);
  EXPECT_EQ(world.ledger().totals.removed, 100);
  EXPECT_EQ(world.ledger().sinks[0].count, 100);
  EXPECT_NEAR(world.ledger().sinks[0].mass, mass, 1e-12 * mass);
}

TEST(Sink, RecyclesEachRadiusUnderANewIdWhenThereIsRoom) {
  World world = world_of(fountain + narrow_inlet, {"sink.drain.recycle=again"});
  const std::multiset<double> radii = radii_of(world);
  BodyId newest = 100;
  std::size_t longest_queue = 0;
  run_until(world, 3, [&] {
    ASSERT_EQ(radii_of(world), radii);
    longest_queue = std::max(longest_queue, world.ledger().fills[1].returning.size());
    for (const Body& body : bodies_of(world, "again")) {
      if (body.id > newest) {
        ASSERT_EQ(body.id, ++newest);
        ASSERT_TRUE(contains(world.scene().fills[1].region, body.position, body.radius));
      }
    }
  });
  const Ledger& ledger = world.ledger();
  EXPECT_GT(longest_queue, 10);
  EXPECT_GT(newest, 200) << "some must have come round twice";
  EXPECT_EQ(ledger.totals.inserted, newest);
  EXPECT_EQ(ledger.totals.inserted - ledger.totals.removed, ledger.last_step.bodies);
}

const Overrides leaving{no_gravity, "domain.min=[-1, -1, -1]", "domain.max=[1, 1, 1]",
                        "body.ball.velocity=[0, 30, 0]"};

TEST(Sink, RecyclesNoBodyThatIsTooLargeForTheInletAndSaysSo) {
  World world =
      world_of(fountain + narrow_inlet + "[[body]]\nshape = 'sphere'\nradius = 0.1\nposition = [5, 0, 0.2]\n",
               {"sink.drain.recycle=again"});
  std::multiset<double> radii = radii_of(world);
  radii.erase(0.1);
  run_until(world, 1);
  EXPECT_EQ(radii_of(world), radii);
  EXPECT_THAT(world.warnings(),
              testing::ElementsAre(HasSubstr("too large for the region of fill \"again\"")));
}

TEST(Escape, NamesTheBodyAndTheStep) {
  World world = world_of(lone_ball, leaving);
  EXPECT_THAT(message_of<Error>([&] { run_steps(world, 10); }),
              testing::StartsWith("step 7 (t = 0.035): body 1 of \"ball\" left the domain at (0, 1.05, 0)"));
}

TEST(Escape, RemovesAndCountsTheBodyIfAsked) {
  World world = world_of(lone_ball, joined(leaving, {"domain.escape=remove"}));
  run_steps(world, 6);
  EXPECT_EQ(world.ledger().totals.removed, 0);
  EXPECT_EQ(world.advance().bodies, 0);
  EXPECT_EQ(world.ledger().totals.removed, 1);
}

TEST(Escape, DoesNotHappenThroughAPeriodicFace) {
  World world = world_of(lone_ball, joined(leaving, {"domain.periodic=['y']"}));
  run_steps(world, 4003);
  EXPECT_TRUE(is_near(tracked(world, "ball").pose.position, {0, 0.45, 0}, 1e-9));
}

TEST(Escape, OfAnImportAtTheStartIsBadInput) {
  const auto start = [] {
    world_of(lone_ball + "[[import]]\nname = 'bed'\nfile = 'bed.csv'\n", leaving,
             {{.id = 8, .radius = 0.1, .pose = {{3, 0, 0}}}});
  };
  EXPECT_THAT(message_of<InputError>(start), HasSubstr("body 8 of \"bed\" starts outside the domain"));
}

TEST(Breakdown, NamesABodyThatIsNotFinite) {
  for (const std::string& scene : {lone_ball, ball_on_floor}) {
    World world = world_of(scene, {"body.ball.angular_velocity=[1e200, 0, 0]", "body.ball.from=0.01"});
    EXPECT_THAT(message_of<Error>([&] { run_steps(world, 5); }),
                testing::StartsWith("step 3 (t = 0.015): body 1 of \"ball\" is no longer finite"));
  }
}

TEST(Breakdown, NamesABodyThatIsFarTooFast) {
  World world = world_of(ball_on_floor, {"body.floor.velocity=[0, 0, 't < 0.02 ? 0 : 1e9']"});
  EXPECT_THAT(message_of<Error>([&] { run_steps(world, 10); }),
              AllOf(HasSubstr("body 1 of \"ball\""), HasSubstr("time.step")));
}

TEST(Breakdown, NamesAFormulaThatIsNotFinite) {
  World world = world_of(ball_on_floor, {"body.floor.velocity=['sqrt(0.02 - t)', 0, 0]"});
  run_steps(world, 4);
  EXPECT_THAT(message_of<Error>([&] { world.advance(); }), HasSubstr("sqrt(0.02 - t)"));
}

}  // namespace
}  // namespace scree
