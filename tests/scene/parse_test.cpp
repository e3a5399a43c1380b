#include <numbers>

#include "scene/staged_changes.hpp"
#include "scene_samples.hpp"

namespace scree {
namespace {

using testing::ElementsAre;

std::vector<std::string> group_names(const Scene& scene) {
  std::vector<std::string> names;
  names.reserve(scene.groups.size());
  for (const Group& group : scene.groups) {
    names.push_back(group.name);
  }
  return names;
}

TEST(Scene, FillsInDefaults) {
  const Scene scene = silo();
  EXPECT_EQ(scene.gravity, (Vec3{0, 0, -9.81}));
  EXPECT_EQ(scene.time.end, 2);
  EXPECT_TRUE(scene.bodies[0].fixed);
  EXPECT_EQ(scene.bodies[0].mass, 0);
  EXPECT_FALSE(scene.bodies[1].fixed);
  EXPECT_DOUBLE_EQ(scene.bodies[1].mass, 1700 * std::numbers::pi / 6);
  EXPECT_DOUBLE_EQ(scene.bodies[1].inertia.z, 0.1 * scene.bodies[1].mass);
  EXPECT_EQ(scene.imports[0].file, "runs/bed.data");
  EXPECT_EQ(scene.sinks[0].region, (Region{{-2, -2, -1}, {2, 2, -0.5}, true}));
  EXPECT_EQ(scene.groups[1].where, "runs/silo.toml:10");
  EXPECT_EQ(scene.contact(0, 1).friction, 0.6);
}

TEST(Scene, TextKeepsOverridesAndTheOrderOfGroups) {
  const Scene scene = silo({"time.end=0.30000000000000004", "fill.pebbles.name='a \"b\".\\ é'",
                            "parallel.io_hints.\"a.b\"=16", "body.floor.velocity=[0, 0, 'sin(t)']"});
  const Scene again = parse_scene(scene.text, scene.file);
  EXPECT_THAT(group_names(scene), ElementsAre("floor", "a \"b\".\\ é", "import1", "ball"));
  EXPECT_EQ(group_names(again), group_names(scene));
  EXPECT_EQ(again.time.end, 0.1 + 0.2);
  EXPECT_EQ(again.parallel.io_hints.at("a.b"), "16");
  EXPECT_THAT(staged_changes(scene, again), testing::IsEmpty());
}

TEST(Scene, MadeUpNamesAvoidGivenOnes) {
  EXPECT_THAT(group_names(silo({"body.ball.name=import1"})),
              ElementsAre("floor", "pebbles", "import1_", "import1"));
}

TEST(Scene, OverridesReachAnyKey) {
  const Scene scene =
      silo({"fill.pebbles.count=1e3", "materials.graphite.friction=.3", "solver.method=jacobi",
            "solver.omega = 0.2", "import.import1.scale=2", "fill.pebbles.region.max=[1,1,3]",
            "sink.outlet.recycle=pebbles", "seed=7", "seed=8"});
  EXPECT_EQ(scene.fills[0].count, 1000U);
  EXPECT_EQ(scene.materials[0].surface.friction, 0.3);
  EXPECT_EQ(scene.solver.method, Method::jacobi);
  EXPECT_EQ(scene.solver.omega, 0.2);
  EXPECT_EQ(scene.imports[0].scale, 2);
  EXPECT_EQ(scene.fills[0].region.max.z, 3);
  EXPECT_EQ(scene.sinks[0].recycle, 0U);
  EXPECT_EQ(scene.seed, 8U);
}

TEST(Scene, PairTakesTheSmallerFrictionUnlessGiven) {
  Overrides mixed{"materials.steel.friction=0.2", "body.floor.material=steel", "body.ball.material=graphite",
                  "fill.pebbles.material=graphite", "import.import1.material=graphite"};
  EXPECT_EQ(silo(mixed).contact(0, 1).friction, 0.2);
  mixed.emplace_back("pair=[{materials=['steel', 'graphite'], friction=0.9}]");
  const Scene scene = silo(mixed);
  EXPECT_EQ(scene.contact(0, 1).friction, 0.9);
  EXPECT_EQ(scene.contact(1, 0).friction, 0.9);
  EXPECT_EQ(scene.contact(1, 3).friction, 0.6);
}

TEST(Scene, ReadsWallsAndTheirMotion) {
  const Scene scene =
      silo({"body.floor={shape='funnel', bottom_radius=0.3, top_radius=2, length=0, until=1, "
            "orientation={axis=[2,0,0], degrees=90}, surface_velocity=['2*t', 0, 1]}"});
  const BodySpec& wall = scene.bodies[0];
  EXPECT_EQ(std::get<Funnel>(wall.shape).bottom_radius, 0.3);
  EXPECT_NEAR(rotate(wall.pose.orientation, {0, 1, 0}).z, 1, 1e-15);
  EXPECT_EQ(wall.surface_velocity.at(3), (Vec3{6, 0, 1}));
  EXPECT_EQ(wall.until, 1);
}

TEST(Scene, SieveFractionsAreByMass) {
  const Scene scene = silo({"fill.pebbles.radius={values=[0.01, 0.02, 0.5], mass_fractions=[0.5, 0.5, 0]}"});
  const auto& sieve = std::get<SieveSizes>(scene.fills[0].radius);
  EXPECT_THAT(sieve.values, ElementsAre(0.01, 0.02));
  EXPECT_DOUBLE_EQ(sieve.number_fractions[0], 8.0 / 9);
}

TEST(Scene, EmptyFillMayReceiveRecycledBodies) {
  EXPECT_EQ(silo({"fill.pebbles.count=0", "sink.outlet.recycle=pebbles"}).fills[0].count, 0U);
}

TEST(Scene, TakesAByteOrderMarkAndCrlf) {
  EXPECT_EQ(parse_scene("\xef\xbb\xbf[time]\r\nstep = 1\r\nend = 3\r\n", "s.toml").time.end, 3);
}

TEST(Scene, ErrorsGiveFileLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[materials.steel]\nfricton = 1",
       R"(s.toml:26: unknown key "fricton" in [materials.steel]; did you mean "friction"?)"},
      {"gravity = [0, 0, 0]", "it belongs at the top"},
      {"[output]\nevery = ", "s.toml:26: not valid TOML"},
      {"[output]\nevery = 10:00:00", "s.toml:26: no key takes a date"},
      {"[pair]", "s.toml:25: pair is a list of entries"},
      {"[[joint]]", "s.toml:25: joint.joint1 needs the key \"type\""},
      {"[[body]]\nshape = 'torus'", R"(s.toml:26: body.body3.shape must be "sphere", "box")"},
      {"[[body]]\nshap = 'plane'", R"(did you mean "shape"?)"},
      {"[[body]]\nshape = 'tube'\nradius = 1", R"(s.toml:25: body.body3 needs the key "length")"},
      {"[[body]]\nshape = 'plane'\ntrack = true", "s.toml:27: body.body3.track needs a name"},
      {"[[sink]]\nname = 'floor'", "s.toml:26: sink.floor.name repeats the name given at s.toml:8"},
      {"[materials.steel]", "s.toml:7: body.floor needs a material"}};
  for (const auto& [addition, message] : cases) {
    const std::string text = silo_text + addition;
    EXPECT_THAT([&] { parse_scene(text, "s.toml"); }, refused_with(message));
  }
  EXPECT_THAT([] { parse_scene("", "s.toml"); }, refused_with("s.toml:1: the scene has no [time]"));
}

struct Refusal {
  Overrides overrides;
  std::string message;
};

void expect_refusals(const std::vector<Refusal>& refusals) {
  for (const Refusal& refusal : refusals) {
    EXPECT_THAT([&] { silo(refusal.overrides); }, refused_with(refusal.message));
  }
}

TEST(Scene, RefusesBadOverrides) {
  expect_refusals({
      {{"time.end"}, "--set time.end: expected key=value"},
      {{"time.end=1,5"}, "--set time.end=1,5: time.end must be a number"},
      {{"time.ned=1"}, R"(--set time.ned=1: unknown key "ned" in [time]; did you mean "end"?)"},
      {{"time.end.x=1"}, R"("end" has no part "x")"},
      {{"fill.pebles.count=1"}, R"(did you mean "pebbles"?)"},
      {{"pair.pair1.friction=1"}, "the scene has no [[pair]]"},
      {{"domain.periodic=[x]"}, "needs quotes"},
      {{"materials.grafite.friction=1"}, R"(--set materials.grafite.friction=1: materials.grafite is a new)"},
  });
}

TEST(Scene, RefusesWhatWouldBeIgnored) {
  expect_refusals({
      {{"solver.omega=0.5"}, "applies only to the methods"},
      {{"solver.method=jacobi", "solver.symmetric=true"}, "applies only to the method"},
      {{"solver.method=apgd", "solver.inner_sweeps=2"}, "1 with the method \"apgd\""},
      {{"solver.method=apgd", "solver.omega=1"}, "applies only to"},
      {{"time.scheme=trapezoid"}, "trapezoidal"},
      {{"materials.graphite.restitution=0.5", "solver.method=jacobi"},
       "not supported with contact coefficients"},
      {{"materials.graphite.damping=5"}, "no effect without stiffness"},
      {{"materials.graphite.tangential_damping=5"}, "no effect without tangential_stiffness"},
      {{"materials.graphite.tangential_stiffness=5", "materials.graphite.friction=0"},
       "no effect without friction"},
      {{"pair=[{materials=['graphite', 'graphite'], friction=0, tangential_stiffness=5}]"},
       "no effect without friction"},
      {{"materials.graphite.static_friction=0.5"}, "at least the friction, which is 0.6"},
      {{"materials.graphite.restitution=1.1"}, "at most 1"},
      {{"pair=[{materials=['graphite', 'graphite']}]"}, "gives no coefficient"},
      {{"fill.pebbles.spacing=1"}, "applies only to the packings"},
      {{"fill.pebbles.mass=1"}, "together with count"},
      {{"fill.pebbles.rate=1", "fill.pebbles.mass_rate=1"}, "together with rate"},
      {{"body.ball.surface_velocity=[1,0,0]"}, "only to a fixed body"},
      {{"body.ball.velocity=['t',0,0]"}, "only a fixed body can follow"},
      {{"body.ball.inertia=[1,1,3]"}, "no real body"},
      {{"body.floor.mass=1"}, "no effect on a fixed body"},
      {{"body.floor.radius=1"}, "does not apply to a plane"},
      {{"body.floor.fixed=false"}, "always fixed"},
      {{"domain.escape=remove"}, "no effect without min or max"},
  });
}

TEST(Scene, RefusesImpossibleValues) {
  expect_refusals({
      {{"time.step=0"}, "must be positive"},
      {{"time.step=1e-300"}, "the limit is"},
      {{"gravity=[0,0,nan]"}, "must be a number"},
      {{"gravity=[0,0,inf]"}, "must be finite"},
      {{"solver.max_sweeps=2.5"}, "whole number"},
      {{"materials.graphite={friction=1}"}, "needs a density"},
      {{"body.floor.normal=[0,0,0]"}, "must be a direction"},
      {{"body.ball.radius=1e-200"}, "too small or too large"},
      {{"body.ball.from=2", "body.ball.until=1"}, "later than the body appears"},
      {{"fill.pebbles.count=0"}, "unless a sink recycles"},
      {{"fill.pebbles.radius=[0.2,0.1]"}, "[smallest, largest]"},
      {{"fill.pebbles.radius={values=[0.1,0.2], mass_fractions=[0.4,1]}"}, "add up to 1.4"},
      {{"fill.pebbles.radius={median=0.5, sigma=0.5}"}, "too small for the largest diameter"},
      {{"fill.pebbles.packing=cubic", "fill.pebbles.spacing=0.05"}, "at least the largest diameter"},
      {{"sink.outlet.recycle=ball"}, "unknown fill"},
      {{"sink.outlet.region={min=[0,0,0], max=[1,0,1]}"}, "is empty"},
      {{"domain.periodic=['x']"}, "needs a period along x"},
      {{"domain.max=[9,9,3]"}, "runs/silo.toml:14: fill.pebbles.region runs from 0 to 4 along z"},
      {{"domain.max=[9,9,4]"}, "runs/silo.toml:21: body.ball.position is outside the domain"},
      {{"domain={min=[-1,-1,0], max=[1,1,9], periodic=['y']}", "body.ball.radius=0.51"}, "two diameters"},
  });
}

}  // namespace
}  // namespace scree
