#include "scene/staged_changes.hpp"
#include "scene_samples.hpp"

namespace scree {
namespace {

using testing::IsEmpty;

std::vector<std::string> changes(const Overrides& overrides) {
  return staged_changes(silo(), silo(overrides));
}

TEST(StagedChanges, ListsWhatMayChange) {
  EXPECT_THAT(
      changes({"time.end=5", "gravity=[1,0,0]", "solver.method=jacobi", "materials.graphite.friction=0.3",
               "body.floor.velocity=[0,0,'sin(t)']", "body.floor.until=3", "body.ball.track=true",
               "output.every=0.1", "checkpoint.keep=3", "parallel.io_hints.striping_factor=4"}),
      testing::UnorderedElementsAre(
          "time.end: 2 -> 5", "gravity: [0, 0, -9.81] -> [1, 0, 0]",
          R"(solver.method: "accelerated" -> "jacobi")", "materials.graphite.friction: 0.6 -> 0.3",
          R"-(body.floor.velocity: [0, 0, 0] -> [0, 0, "sin(t)"])-", "body.floor.until: inf -> 3",
          "body.ball.track: false -> true", "output.every: none -> 0.1", "checkpoint.keep: 2 -> 3",
          R"(parallel.io_hints.striping_factor: none -> "4")"));
  EXPECT_THAT(changes({"pair=[{materials=['graphite','graphite'], friction=0.1}]"}),
              testing::ElementsAre("pair.graphite.graphite.friction: 0.6 -> 0.1"));
}

TEST(StagedChanges, CallsALoadByItsName) {
  const std::string text = silo_text + "[[load]]\nname = 'push'\nbody = 'ball'\nforce = [1, 0, 0]\n" +
                           "[[load]]\nbody = 'ball'\ntorque = [0, 0, 1]\n";
  const Scene changed = parse_scene(text, "s.toml", {"load.push.force=[2,0,0]", "load.load2.torque=[0,0,3]"});
  EXPECT_THAT(staged_changes(parse_scene(text, "s.toml"), changed),
              testing::ElementsAre("load.push.force: [1, 0, 0] -> [2, 0, 0]",
                                   "load.load2.torque: [0, 0, 1] -> [0, 0, 3]"));
}

TEST(StagedChanges, IgnoresSpelling) {
  EXPECT_THAT(changes({"time.end=2.0", "seed=1", "solver.tolerance=0.05", "fill.pebbles.radius=[0.03,0.03]",
                       "fill.pebbles.material=graphite", "body.ball.position=[-0.0,0,5]",
                       "body.floor.normal=[0,0,2]", "import.import1.file=./bed.data"}),
              IsEmpty());
}

TEST(StagedChanges, AllowsAMovedSceneFile) {
  EXPECT_THAT(staged_changes(silo(), parse_scene(silo_text, "elsewhere/renamed.toml")), IsEmpty());
}

TEST(StagedChanges, RefusesTheRestByName) {
  for (const std::string change :
       {"seed=2", "solver.tile_size=1", "materials.graphite.density=1", "fill.pebbles.count=5",
        "body.ball.velocity=[1,0,0]", "body.floor.position=[0,0,1]", "import.import1.scale=2",
        "sink.outlet.recycle=pebbles", "domain.min=[-9,-9,-9]"}) {
    EXPECT_THAT(
        [&] { changes({change}); },
        refused_with("--set " + change + ": " + change.substr(0, change.find('=')) + " cannot change"));
  }
  const std::string text =
      "seed = 3\n[time]\nstep = 0.01\nend = 1\n[materials.m]\ndensity = 1\n[[body]]\nname = 'b'\nshape = "
      "'sphere'\n";
  const auto resume_with = [&](const std::string& keys) {
    staged_changes(parse_scene(text + "radius = 1\nmass = 2", "s.toml"), parse_scene(text + keys, "s.toml"));
  };
  EXPECT_THAT([&] { resume_with("radius = 1\nmass = 3"); },
              refused_with("s.toml:11: body.b.mass cannot change"));
  EXPECT_THAT([&] { resume_with("radius = 1"); }, refused_with("s.toml:7: body.b.mass cannot change"));
  const Scene more = parse_scene(silo_text + "[[body]]\nname = 'lid'\nshape = 'plane'", "s.toml");
  EXPECT_THAT([&] { staged_changes(silo(), more); }, refused_with(R"(none -> "lid")"));
}

}  // namespace
}  // namespace scree
