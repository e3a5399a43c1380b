#include <gmock/gmock.h>

#include "dynamics/ball_scenes.hpp"

namespace scree {
namespace {

const std::string obstacle = lone_ball + R"(
[domain]
min = [-5, -9, -9]
max = [5, 9, 9]
periodic = ["x"]

[[body]]
name = "obstacle"
shape = "sphere"
radius = 1
fixed = true
)";

TEST(PeriodicWall, StopsABallAtItsImage) {
  World world = world_of(
      obstacle, {no_gravity, "body.obstacle.position=[-4.8, 0, 0]", "body.ball.velocity=[10, 0, 0]"});
  run_until(world, 1);
  const double radius = std::get<Sphere>(world.scene().bodies[0].shape).radius;
  EXPECT_NEAR(tracked(world, "ball").pose.position.x, 4.2 - radius, 1e-5);
  EXPECT_NEAR(tracked(world, "ball").velocity.x, 0, 1e-4);
}

TEST(PeriodicWall, StopsABoxAtItsImage) {
  const std::string box =
      "[[body]]\nname = 'box'\nshape = 'box'\nsize = [0.2, 0.2, 0.2]\nposition = [1, 0, 0]\n"
      "velocity = [5, 0, 0]\ntrack = true\n";
  World world = world_of(obstacle + box, {no_gravity, "body.obstacle.position=[-4.8, 0, 0]"});
  run_until(world, 1);
  EXPECT_NEAR(tracked(world, "box").pose.position.x, 4.1, 1e-3);
}

TEST(PeriodicWall, KeepsPushingAfterItHasLeftTheBox) {
  World world = world_of(
      obstacle, {no_gravity, "body.obstacle.position=[3, 0, 0]", "body.obstacle.velocity=[4, 0, 0]"});
  run_until(world, 2);
  EXPECT_NEAR(tracked(world, "ball").velocity.x, 4, 1e-3);
}

TEST(Runaway, IsNamedEvenWhenTheSweepsRanOut) {
  World world =
      world_of(obstacle + "[[body]]\nshape = 'sphere'\nradius = 0.03\nposition = [0, 0.2, 0]\n",
               {no_gravity, "body.obstacle.position=[-2, 0, 0]", "body.obstacle.velocity=[1e5, 0, 0]",
                "solver.max_sweeps=1", "domain.min=[-5, -1e9, -1e9]", "domain.max=[5, 1e9, 1e9]"});
  EXPECT_THAT([&] { run_steps(world, 3); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("reaches across more than 100 tiles")));
}

TEST(StagedRun, CannotBringBackABodyThatIsGone) {
  const std::string placed = "body.obstacle.position=[3, 0, 0]";
  World world = world_of(obstacle, {no_gravity, placed, "body.obstacle.until=0.05"});
  run_until(world, 0.05);
  const Scene later = parse_scene(obstacle, "scene.toml", {no_gravity, placed, "body.obstacle.until=5"});
  EXPECT_THAT(
      [&] { World(later, world.ranks(), Snapshot{world.ledger()}); },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("body.obstacle.until cannot be put off")));
}

}  // namespace
}  // namespace scree
