#include "analysis/probes.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "analysis/bins.hpp"
#include "analysis/entry_log.hpp"
#include "core/random.hpp"
#include "dynamics/probed.hpp"

namespace scree::probe_scenes {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;

std::string ball(const Vec3& at, double radius, const std::string& more = "") {
  return fmt::format("[[body]]\nshape = 'sphere'\nradius = {}\nmass = 1\nposition = [{}, {}, {}]\n{}\n",
                     radius, at.x, at.y, at.z, more);
}

const std::string tight = "solver = { tolerance = 1e-5, max_sweeps = 3000, tile_size = 0.25 }\n";

TEST(Probes, ASimpleCubicLatticePressedIntoACorner) {
  std::string text = scene_with("[-1, -2, -3]", 0.1) + tight;
  for (const char* normal : {"[1, 0, 0]", "[0, 1, 0]", "[0, 0, 1]"}) {
    text += fmt::format("[[body]]\nshape = 'plane'\nnormal = {}\n", normal);
  }
  TileRange{{0, 0, 0}, {5, 5, 5}}.for_each([&](const TileIndex& site) {
    text += ball(0.1 * Vec3{site[0] + 0.5, site[1] + 0.5, site[2] + 0.5}, 0.05);
  });
  const Probed found(text + R"(
[[probe]]
name = "core"
region = { min = [0.1, 0.1, 0.1], max = [0.4, 0.4, 0.4] }
bins = [1, 1, 3]
)");
  EXPECT_NEAR(found["core.solid_fraction"], pi / 6, 1e-4);
  EXPECT_EQ(found["core.coordination"], 6);
  EXPECT_EQ(found["core.bodies"], 27);
  // On average 3.5 spheres of a row lie beyond a plane through the region, and a row has an area of 0.01.
  EXPECT_NEAR(found["core.sxx"], 350, 0.1);
  EXPECT_NEAR(found["core.syy"], 700, 0.2);
  EXPECT_NEAR(found["core.szz"], 1050, 0.3);
  EXPECT_NEAR(found["core.sxz"], 0, 0.01);
  EXPECT_NEAR(found["core.fabric_xx"], 1.0 / 3, 1e-6);
  EXPECT_NEAR(found["core.fabric_xy"], 0, 1e-4);
  EXPECT_THAT(found.map(0, "szz"), ::testing::Pointwise(::testing::DoubleNear(0.4), {1350.0, 1050.0, 750.0}));
  EXPECT_THAT(found.map(0, "z"), ::testing::Pointwise(::testing::DoubleNear(1e-12), {0.15, 0.25, 0.35}));
}

TEST(Probes, ABodyCentredLatticeAcrossPeriodicFaces) {
  const double radius = 0.1 * std::sqrt(3) / 4;
  std::string text = scene_with("[0, 0, -1]", 0.1) + tight +
                     "domain = { min = [0, 0, -1], max = [0.3, 0.3, 1], periodic = ['x', 'y'] }\n";
  TileRange{{0, 0, 0}, {2, 2, 7}}.for_each([&](const TileIndex& site) {
    const double shift = 0.5 * (site[2] % 2) + 0.1;
    text += ball(0.1 * Vec3{site[0] + shift, site[1] + shift, 0.5 * site[2]}, radius);
    if (site[2] == 0) {
      text.replace(text.rfind("mass = 1"), 8, "fixed = true");
    }
  });
  const Probed found(text +
                     "[[probe]]\nname = 'core'\nregion = { min = [0, 0, 0.12], max = [0.3, 0.3, 0.22] }");
  EXPECT_NEAR(found["core.solid_fraction"], pi * std::sqrt(3) / 8, 1e-4);
  // Its eight contacts are redundant, so which of them carry nothing is the solver's choice.
  EXPECT_NEAR(found["core.coordination"], 7.75, 0.2501);
  // Five layers lie above 0.12 to 0.15, four above 0.15 to 0.2, and three above the rest.
  const double pressure = (0.3 * 5 + 0.5 * 4 + 0.2 * 3) / 0.01;
  for (const char* normal_stress : {"core.sxx", "core.syy", "core.szz"}) {
    EXPECT_NEAR(found[normal_stress], pressure, 1e-3 * pressure);
  }
  EXPECT_NEAR(found["core.fabric_zz"], 1.0 / 3, 1e-4);
}

TEST(Probes, TheStressProfileOfATiltedBedCarriesItsWeight) {
  const Probed found(scene_with("[1, 0, -9.81]", 2, 0.5) + R"(
solver = { tile_size = 0.2, tolerance = 0.01 }
domain = { min = [0, 0, -1], max = [0.3, 0.3, 3], periodic = ["x", "y"] }
[[body]]
shape = "plane"
[[body]]
shape = "sphere"
radius = 0.05
fixed = true
position = [0.1, 0.1, -0.01]
[[fill]]
name = "small"
radius = [0.018, 0.022]
count = 250
region = { min = [0, 0, 0], max = [0.3, 0.3, 1] }
[[fill]]
name = "large"
radius = 0.03
count = 100
region = { min = [0, 0, 0], max = [0.3, 0.3, 1] }
[[probe]]
name = "all"
region = { min = [0, 0, 0.05], max = [0.3, 0.3, 0.45] }
bins = [1, 1, 20]
[[probe]]
name = "coarse"
region = { min = [0, 0, 0.05], max = [0.3, 0.3, 0.45] }
bins = [3, 2, 4]
[[probe]]
name = "of_small"
fill = "small"
region = { min = [0, 0, 0.05], max = [0.3, 0.3, 0.45] }
[[probe]]
name = "of_large"
fill = "large"
region = { min = [0, 0, 0.05], max = [0.3, 0.3, 0.45] }
)");
  const std::vector<Body> bodies = bodies_of(found.world);
  const double whole = g * mass_of(bodies) / 0.09;
  const std::vector<double> heights = found.map(0, "z");
  for (std::size_t bin = 0; bin < heights.size(); ++bin) {
    double load = 0;
    for (const Body& body : bodies) {
      load += body.mass * std::clamp((body.position.z - heights[bin]) / 0.02 + 0.5, 0.0, 1.0) / 0.09;
    }
    EXPECT_NEAR(found.map(0, "szz")[bin], g * load, 0.002 * whole) << bin;
    EXPECT_NEAR(found.map(0, "sxz")[bin], -load, 0.002 * whole) << bin;
  }
  for (const std::string column : {".szz", ".solid_fraction", ".bodies"}) {
    EXPECT_NEAR(found["of_small" + column] + found["of_large" + column], found["all" + column],
                1e-9 * found["all" + column]);
  }
  for (const std::string column :
       {".szz", ".sxz", ".solid_fraction", ".coordination", ".fabric_zz", ".bodies"}) {
    EXPECT_NEAR(found["coarse" + column] / found["all" + column], 1, 1e-9) << column;
  }

  // Each body is in balance under the contact network.
  std::map<BodyId, Vec3> net;
  for (const NetworkLink& link : found.network) {
    net[link.first] -= link.force;
    net[link.second] += link.force;
    EXPECT_EQ(link.touches_wall, link.first <= 2);
  }
  double unbalanced = 0;
  for (const Body& body : bodies) {
    unbalanced += norm(net[body.id] + body.mass * Vec3{1, 0, -g});
  }
  EXPECT_LT(unbalanced, 0.02 * g * mass_of(bodies));
}

TEST(Probes, VelocityAndTemperatureAreWeightedByMass) {
  const Probed found(scene_with("[0, 0, 0]", 0.005) +
                         ball({0, 0, 0}, 0.1, "name = 'heavy'\nvelocity = [1, 0, 0]") +
                         ball({0, 1, 0}, 0.1, "velocity = [-3, 0, 0]") + R"(
[[probe]]
name = "gas"
region = { base = [0, 0, -1], radius = 2, height = 2 }
[[probe]]
name = "void"
region = { min = [5, 5, 5], max = [6, 6, 6] }
)",
                     {"body.heavy.mass=3"});
  EXPECT_NEAR(found["gas.vx"], 0, 1e-12);
  EXPECT_NEAR(found["gas.temperature"], (3 * 1 + 1 * 9) / 4.0 / 3, 1e-12);
  EXPECT_NEAR(found["gas.solid_fraction"], 2 * sphere_volume(0.1) / (8 * pi), 1e-12);
  EXPECT_EQ(found["void.solid_fraction"], 0);
  EXPECT_TRUE(std::isnan(found["void.vx"]));
}

TEST(Probes, CountBondsWhoseForcesCancel) {
  for (const std::string precision : {"mixed", "double"}) {
    const Probed found(scene_with("[0, 0, 0]", 0.05, 0.5) + "[[body]]\nshape = 'plane'\n" +
                           ball({0, 0, 0.125}, 0.125) + ball({0, 0, 0.375}, 0.125) +
                           ball({0, 0, 0.75}, 0.125) +
                           "[[probe]]\nname = 'all'\nregion = { min = [-1, -1, 0], max = [1, 1, 1] }\n",
                       {"materials.m.cohesion=1", "solver.precision=" + precision});
    EXPECT_DOUBLE_EQ(found["all.coordination"], (2 + 1 + 0) / 3.0) << precision;
  }
}

TEST(Probes, FlowIsNetAndCountsOnceAtRoundNumbersAndPeriodicFaces) {
  const Probed found(
      scene_with("[0, 0, 0]", 1.7) + "domain = { min = [0, -9, -9], max = [1, 9, 9], periodic = ['x'] }\n" +
      ball({0.25, 0, 0}, 0.1, "velocity = [2, 0, 0]") + ball({0.25, 1, 0}, 0.1, "velocity = [-1, 0, 0]") +
      ball({0.1, 3, 1}, 0.1, "velocity = [0, 0, -1]") + R"(
[[probe]]
name = "middle"
type = "flow"
position = [0.5, 0, 0]
normal = [1, 0, 0]
[[probe]]
name = "face"
type = "flow"
position = [1, 0, 0]
normal = [1, 0, 0]
region = { min = [0, -0.5, -1], max = [1, 0.5, 1] }
[[probe]]
name = "down"
type = "flow"
position = [0, 0, 0.5]
normal = [0, 0, -1]
)");
  EXPECT_EQ(found["middle.count"], 4 - 1);
  EXPECT_EQ(found["face.count"], 3);
  EXPECT_EQ(found["down.mass"], 1);
}

TEST(Probes, FlowFollowsABodyThatItsJointPullsBackOnItsCircle) {
  for (const std::string scheme :
       {"ccp", "stewart-trinkle", "anitescu-potra", "full-rank", "box-friction", "trapezoidal"}) {
    // Whole turns, of 0.2 radians a step and then of 1.5.
    for (const double speed : {41.0, 301.0}) {
      const Probed found(scene_with("[0, 0, 0]", 2 * pi * std::round(speed / 2) / speed) +
                             ball({0.5, 0, 0}, 0.1, "name = 'bob'") +
                             fmt::format(R"(
[[joint]]
type = "revolute"
bodies = ["world", "bob"]
anchor = [0, 0, 0]
axis = [0, 1, 0]
motor = {{ position = "{} * t" }}
[[probe]]
name = "net"
type = "flow"
position = [0, 0, -0.3]
normal = [0, 0, 1]
)",
                                         speed),
                         {"time.scheme=" + scheme});
      EXPECT_EQ(found["net.count"], bodies_of(found.world)[0].position.z < -0.3 ? -1 : 0) << scheme << speed;
    }
  }
}

TEST(Probes, RoundingIsNoContactUnderAnExactScheme) {
  const Probed found(scene_with("[0, 0, 0]", 0.4, 0.4) + R"(
[[body]]
shape = "plane"
[[fill]]
radius = 0.05
count = 20
region = { min = [0, 0, 0], max = [3, 3, 0.2] }
velocity = [0.3, 0, -1.2]
)",
                     {"time.scheme=full-rank", "time.step=0.004"});
  EXPECT_EQ(found.world.ledger().last_step.contacts, 20);
  EXPECT_EQ(found.network.size(), 0);
}

TEST(Probes, OneWhoseStoredTotalsAreCutShortStartsAfresh) {
  const World world = world_of(scene_with("[0, 0, 0]", 1) + ball({0, 0, 0}, 0.1) + R"(
[[probe]]
name = "gate"
type = "flow"
position = [0.5, 0, 0]
normal = [1, 0, 0]
[[probe]]
name = "stay"
type = "residence"
sink = "drain"
[[sink]]
name = "drain"
region = { min = [5, 5, 5], max = [6, 6, 6] }
)");
  Probes probes(world);
  probes.measure(world);
  ProbeMemory memory = probes.memory();
  EXPECT_EQ(Probes(world, memory).memory().size(), 2U);
  for (auto& [key, numbers] : memory) {
    numbers.resize(numbers.size() / 2);
  }
  EXPECT_TRUE(Probes(world, memory).memory().empty());
}

TEST(Probes, MixingIsZeroApartAndOneShuffled) {
  const std::string text = scene_with("[0, 0, 0]", 0.005) + R"(
[[fill]]
name = "red"
radius = 0.005
count = 1000
region = { min = [0, 0, 0], max = [1, 1, 1] }
[[fill]]
name = "blue"
radius = 0.005
count = 3000
region = { min = [0, 0, 0], max = [1, 1, 1] }
[[probe]]
name = "mix"
type = "mixing"
fill = "red"
region = { min = [0, 0, 0], max = [1, 1, 2] }
bins = [6, 6, 12]
)";
  const Probed shuffled(text);
  EXPECT_NEAR(shuffled["mix.mixing_index"], 1, 0.02);
  EXPECT_EQ(shuffled["mix.share"], 0.25);
  EXPECT_NEAR(Probed(text, {"fill.red.region={ min = [0, 0, 1], max = [1, 1, 2] }"})["mix.mixing_index"], 0,
              1e-12);
}

TEST(Probes, ResidenceTimesOfPouredAndRecycledBodiesAreTheirTimeOfFlight) {
  const Probed found(scene_with("[0, 0, 0]", 2) + R"(
[[fill]]
name = "rain"
radius = 0.01
count = 50
rate = 100
velocity = [0, 0, -2]
region = { min = [0, 0, 0.993], max = [1, 1, 1.0131] }
[[sink]]
name = "drain"
region = { min = [-1, -1, -1], max = [2, 2, 0] }
recycle = "rain"
[[probe]]
name = "stay"
type = "residence"
sink = "drain"
)");
  EXPECT_GT(found["stay.count"], 140);
  EXPECT_EQ(found["stay.count"], found.world.ledger().sinks[0].count);
  for (const char* column : {"stay.mean_time", "stay.min_time", "stay.max_time"}) {
    EXPECT_NEAR(found[column], 0.505, 1e-9);
  }
  EXPECT_EQ(found.map(0, "count")[50], found["stay.count"]);
  EXPECT_DOUBLE_EQ(found.map(0, "from")[50], 0.5);
}

TEST(Probes, AFullEntryLogKeepsRecentTimesAndTheMeanOfAll) {
  Ledger ledger;
  EntryLog log(ledger, 64);
  for (int step = 0; step < 1000; ++step) {
    ledger.next_id += 2;
    log.note(ledger, step);
  }
  std::vector<double> stored;
  log.store(stored);
  EXPECT_LE(stored.size(), 1 + 3 * 64);
  double sum = 0;
  for (BodyId id = 1; id <= 2000; ++id) {
    sum += log.time_of(id).value();
  }
  EXPECT_NEAR(sum / 2000, 499.5, 1e-9);
  EXPECT_EQ(log.time_of(1961), 980);
  EXPECT_FALSE(log.time_of(2001));
}

TEST(Probes, BinsShareLinesAndBallsAsSampledPointsDo) {
  const Lattice lattice{.period = {1, 0, 0}};
  Random random{7};
  const auto offset = [&] {
    return Vec3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
  };
  for (const Bins& bins : {Bins({{0, 0, 0}, {1, 1, 1}}, {7, 3, 9}, lattice),
                           Bins(upright_cylinder({0.5, 0.5, 0}, 0.4, 1), {3, 1, 2}, lattice)}) {
    std::vector<double> line_excess(bins.size());
    double ball_volume = 0;
    constexpr int trials = 40000;
    for (int trial = 0; trial < trials; ++trial) {
      const Vec3 start =
          lattice.wrap(all_axes(0.5) + Vec3{0.5 * offset().x, 0.6 * offset().y, 0.6 * offset().z});
      bins.share_ball(start, 0.1,
                      [&](std::uint32_t /*bin*/, double share) { ball_volume += 1.44 * share / trials; });
      if (trial < 200) {
        const Vec3 line = (bins.size() > 6 ? 0.3 : 0.003) * offset();
        bins.share_line(bins.start_at(start), line, 0.6,
                        [&](std::uint32_t bin, double share) { line_excess[bin] += share; });
        for (int point = 0; point < 1000; ++point) {
          if (const auto bin = bins.bin_of(lattice.wrap(start + 0.001 * (point + 0.5) * line))) {
            line_excess[*bin] -= 0.001;
          }
        }
      }
    }
    double volume = 0;
    for (std::uint32_t bin = 0; bin < bins.size(); ++bin) {
      EXPECT_NEAR(line_excess[bin], 0, 0.004);
      volume += bins.volume(bin);
    }
    EXPECT_NEAR(ball_volume, volume, 0.01);
  }
}

TEST(Probes, BadKeysAreRefusedByName) {
  const std::string text = scene_with("[0, 0, 0]", 1) +
                           "domain = { min = [0, 0, 0], max = [1, 1, 1], periodic = ['x'] }\n"
                           "[[body]]\nname = 'floor'\nshape = 'plane'\n"
                           "[[body]]\nname = 'pipe'\nshape = 'tube'\nradius = 1\nlength = 1\n[[probe]]\n";
  const std::string box = "region = { min = [0, 0, 0], max = [1, 1, 1] }\n";
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "region"},
           {box + "normal = [0, 0, 1]", "does not apply to a probe of type \"bulk\""},
           {box + "bins = [1, 0, 1]", "bins"},
           {box + "bins = [2000000000, 2000000000, 9]", "more than 4000000 bins"},
           {box + "name = 'floor'", "repeats the name"},
           {box + "fill = 'sand'", "sand"},
           {"region = { min = [0, 0, 0], max = [2, 1, 1] }", "beyond the period"},
           {"region = { base = [0.5, 0, 0], radius = 0.2, height = 1 }\nbins = [2, 2, 2]",
            "[rings, 1, layers]"},
           {"type = 'wall'\nbody = 'floor'", "has no triangles"},
           {"type = 'wall'\nbody = 'pipe'\nresolution = 1e-5", "raise it"},
           {"type = 'flwo'", "\"flow\""},
           {box + "[output]\ncontacts = true", "set output.every"}}) {
    const std::string whole = text + keys;
    EXPECT_THAT(message_of<InputError>([&] { parse_scene(whole, "scene.toml", {}); }),
                ::testing::AllOf(HasSubstr("scene.toml:"), HasSubstr(message)));
  }
}

}  // namespace
}  // namespace scree::probe_scenes
