#include <gmock/gmock.h>

#include "support/worlds.hpp"

namespace scree {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Lattice neighbours may touch, to rounding.
constexpr double touching = 1e-8;

const std::string one_fill = R"(
gravity = [0, 0, 0]

[time]
step = 0.01
end = 10

[materials.stone]
density = 2000
friction = 0.5

[[fill]]
name = "grains"
radius = 0.05
region = { min = [0, 0, 0], max = [1, 1, 1] }
)";

const std::string second_fill = R"(
[[fill]]
name = "more"
radius = 0.05
region = { min = [0, 0, 0], max = [1, 1, 1] }
)";

const Overrides periodic_box{"domain.min=[0, 0, 0]", "domain.max=[1, 1, 1]",
                             "domain.periodic=['x', 'y', 'z']"};
const std::string cylinder = "fill.grains.region={ base = [2, -1, 3], radius = 0.6, height = 1 }";
const std::vector<std::string> packings{"fill.grains.packing=random", "fill.grains.packing=cubic",
                                        "fill.grains.packing=hexagonal"};
const double grain_mass = 2000 * sphere_volume(0.05);

std::string count_of(int count) { return set("fill.grains.count", count); }

template <class Value>
double mean_of(const std::vector<Body>& bodies, Value value) {
  double sum = 0;
  for (const Body& body : bodies) {
    sum += value(body);
  }
  return sum / static_cast<double>(bodies.size());
}

double mean_height(const std::vector<Body>& bodies) {
  return mean_of(bodies, [](const Body& body) { return body.position.z; });
}

/// Overlap at the start would be relaxed away unseen, so the fill comes a step later, where it is not.
World world_after_fill(const std::string& text, const Overrides& overrides) {
  World world = world_of(text, joined(overrides, {"fill.grains.from=0.01"}));
  world.advance();
  return world;
}

TEST(Fill, PlacesItsCountInsideItsRegionWithoutOverlap) {
  for (const std::string& packing : packings) {
    for (const Overrides& region : {Overrides{}, Overrides{cylinder}}) {
      SCOPED_TRACE(packing + testing::PrintToString(region));
      const World world = world_after_fill(
          one_fill, joined(region, {packing, count_of(450), "fill.grains.radius=[0.03, 0.05]",
                                    "fill.grains.velocity=[1, 2, 3]"}));
      const std::vector<Body> bodies = bodies_of(world);
      ASSERT_EQ(bodies.size(), 450);
      EXPECT_EQ(world.ledger().totals.inserted, 450);
      EXPECT_LT(deepest_overlap(world), touching);
      for (const Body& body : bodies) {
        ASSERT_TRUE(contains(world.scene().fills[0].region, body.position, body.radius - touching));
        ASSERT_EQ(body.velocity, (Vec3{1, 2, 3}));
        ASSERT_DOUBLE_EQ(body.mass, 2000 * 4 * std::numbers::pi / 3 * std::pow(body.radius, 3));
        ASSERT_DOUBLE_EQ(body.inertia, 0.4 * body.mass * body.radius * body.radius);
      }
    }
  }
}

TEST(Fill, ReachesItsMassWithTheLastBody) {
  EXPECT_EQ(bodies_of(world_of(one_fill, {set("fill.grains.mass", 100 * grain_mass)})).size(), 100);
  const std::vector<Body> mixed =
      bodies_of(world_of(one_fill, {"fill.grains.mass=150", "fill.grains.radius=[0.02, 0.06]"}));
  EXPECT_GE(mass_of(mixed), 150);
  EXPECT_LT(mass_of(mixed) - mixed.back().mass, 150);
}

std::vector<Body> many_of(const std::string& radius) {
  return bodies_of(world_of(one_fill, {count_of(10000), "fill.grains.radius=" + radius}));
}

TEST(Fill, DrawsUniformSizes) {
  const std::vector<Body> bodies = many_of("[0.004, 0.012]");
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double below =
        mean_of(bodies, [&](const Body& body) { return body.radius < 0.004 + 0.008 * share; });
    EXPECT_NEAR(below, share, 0.08 * share * (1 - share));
  }
}

TEST(Fill, DrawsLogNormalSizesCutOffAtThreeSigma) {
  const std::vector<Body> bodies = many_of("{ median = 0.008, sigma = 0.3 }");
  const auto share_below = [&](double sigmas) {
    return mean_of(bodies, [&](const Body& body) { return std::log(body.radius / 0.008) < 0.3 * sigmas; });
  };
  EXPECT_EQ(share_below(-3), 0);
  EXPECT_NEAR(share_below(-1), 0.158, 0.015);
  EXPECT_NEAR(share_below(0), 0.5, 0.02);
  EXPECT_NEAR(share_below(1), 0.842, 0.015);
  EXPECT_EQ(share_below(3), 1);
}

TEST(Fill, DrawsSieveSizesByMass) {
  std::vector<Body> bodies = many_of("{ values = [0.006, 0.012], mass_fractions = [0.3, 0.7] }");
  const double total = mass_of(bodies);
  std::erase_if(bodies, [](const Body& body) { return body.radius == 0.012; });
  EXPECT_THAT(bodies, testing::Each(testing::Field(&Body::radius, 0.006)));
  EXPECT_NEAR(mass_of(bodies) / total, 0.3, 0.02);
}

TEST(Fill, FollowsTheSeed) {
  const auto first_place = [](int seed) {
    return bodies_of(world_of(one_fill, {count_of(50), set("seed", seed)})).front().position;
  };
  EXPECT_EQ(first_place(4), first_place(4));
  EXPECT_NE(first_place(4), first_place(5));
}

TEST(Fill, AvoidsBodiesAndWalls) {
  const std::string obstacles = R"(
[[body]]
shape = "sphere"
radius = 0.2
position = [0.5, 0.5, 0.7]

[[body]]
shape = "sphere"
radius = 0.25
position = [0, 0, 1]
fixed = true

[[body]]
shape = "plane"
normal = [0.6, 0, 0.8]
position = [0.4, 0, 0]

[[body]]
shape = "tube"
radius = 0.35
length = 4
position = [0.5, 0.5, 0]
)";
  for (const std::string& packing : packings) {
    SCOPED_TRACE(packing);
    const World world = world_after_fill(one_fill + obstacles, {packing, count_of(300)});
    const std::vector<Body> grains = bodies_of(world, "grains");
    EXPECT_EQ(grains.size(), 300);
    EXPECT_LT(deepest_overlap(world), touching);
    for (const Body& grain : grains) {
      const Vec3& at = grain.position;
      ASSERT_GT(norm(at - Vec3{0, 0, 1}), 0.3 - touching);
      ASSERT_GT(0.6 * (at.x - 0.4) + 0.8 * at.z, 0.05 - touching);
      ASSERT_GT(std::abs(std::hypot(at.x - 0.5, at.y - 0.5) - 0.35), 0.05 - touching);
    }
  }
}

TEST(Fill, ReachesASolidFractionOfThreeTenthsAtRandom) {
  for (const Overrides& domain : {Overrides{}, periodic_box}) {
    for (const std::string radius : {"0.03", "[0.02, 0.04]"}) {
      SCOPED_TRACE(radius + testing::PrintToString(domain));
      const World world = world_after_fill(
          one_fill, joined(domain, {"fill.grains.mass=600", "fill.grains.radius=" + radius}));
      EXPECT_GE(mass_of(bodies_of(world)), 600);
      EXPECT_LT(deepest_overlap(world), touching);
    }
  }
}

TEST(Fill, AvoidsPeriodicImages) {
  for (const std::string& packing : packings) {
    for (const double radius : {0.05, 0.047, 0.055}) {
      SCOPED_TRACE(fmt::format("{}, radius {}", packing, radius));
      const World world = world_after_fill(
          one_fill + "[[body]]\nshape = 'sphere'\nradius = 0.2\nposition = [0.01, 0.99, 0.02]\n",
          joined(periodic_box, {packing, count_of(350), set("fill.grains.radius", radius)}));
      EXPECT_EQ(bodies_of(world, "grains").size(), 350);
      EXPECT_LT(deepest_overlap(world), touching);
    }
  }
}

TEST(Fill, BuildsLatticesAtTheirSpacing) {
  struct Crystal {
    std::string packing;
    int sites;
    int neighbours;
  };
  // The periodic box holds 6 x 6 x 6 sites of either lattice.
  for (const auto& [packing, sites, neighbours] : {Crystal{"cubic", 216, 6}, Crystal{"hexagonal", 216, 12}}) {
    SCOPED_TRACE(packing);
    const Vec3 box = 0.75 * (packing == "cubic" ? all_axes(1) : Vec3{1, std::sqrt(0.75), std::sqrt(2.0 / 3)});
    const World world =
        world_of(one_fill, joined(periodic_box, {set("domain.max", box), set("fill.grains.region.max", box),
                                                 "fill.grains.packing=" + packing,
                                                 "fill.grains.spacing=0.125", count_of(sites)}));
    int nearest_pairs = 0;
    for_each_gap(bodies_of(world), box, [&](const Body&, const Body&, double gap) {
      ASSERT_GT(gap, 0.025 - touching);
      nearest_pairs += gap < 0.025 + touching ? 1 : 0;
    });
    EXPECT_EQ(2 * nearest_pairs, sites * neighbours);
  }
}

TEST(Fill, TakesLatticeSitesFromTheBottomUp) {
  const World world =
      world_of(one_fill, {"fill.grains.packing=cubic", "fill.grains.spacing=0.1", count_of(200)});
  EXPECT_NEAR(mean_height(bodies_of(world)), 0.1, 1e-9);
}

TEST(Fill, MixesWithAnotherInTheSameRegion) {
  for (const std::string packing : {"random", "cubic", "hexagonal"}) {
    SCOPED_TRACE(packing);
    const World world =
        world_after_fill(one_fill + second_fill, {count_of(250), "fill.more.count=250", "fill.more.from=0.01",
                                                  "fill.more.radius=0.04", "fill.grains.packing=" + packing,
                                                  "fill.more.packing=" + packing});
    EXPECT_EQ(bodies_of(world, "more").size(), 250);
    EXPECT_NEAR(mean_height(bodies_of(world, "grains")), mean_height(bodies_of(world, "more")), 0.07);
    EXPECT_LT(deepest_overlap(world), touching);
  }
}

TEST(Fill, FitsAroundAnotherOfADifferentPacking) {
  const World world = world_after_fill(
      one_fill + second_fill,
      {count_of(150), "fill.more.count=400", "fill.more.from=0.01", "fill.more.packing=hexagonal"});
  EXPECT_EQ(bodies_of(world).size(), 550);
  EXPECT_LT(deepest_overlap(world), touching);
}

TEST(Fill, IsRefusedWhenItCannotFit) {
  for (const Overrides& too_many :
       std::vector<Overrides>{{count_of(900)},
                              {count_of(5000)},
                              {"fill.grains.mass=1e9"},
                              {count_of(1001), "fill.grains.packing=cubic"},
                              {count_of(1500), "fill.grains.packing=hexagonal"}}) {
    EXPECT_THAT(message_of<InputError>([&] { world_of(one_fill, too_many); }),
                AllOf(testing::StartsWith("scene.toml:"), HasSubstr("\"grains\""), HasSubstr("fit")));
  }
}

TEST(Pour, KeepsToItsRate) {
  for (const std::string& packing : packings) {
    for (const int rate : {30, 250}) {
      SCOPED_TRACE(fmt::format("{} at {}", packing, rate));
      World world =
          world_of(one_fill, {packing, count_of(100), set("fill.grains.rate", rate), "fill.grains.from=0.1"});
      for (int step = 1; step <= 60; ++step) {
        ASSERT_EQ(world.advance().bodies, std::clamp((step - 10) * rate / 100, 0, 100)) << "step " << step;
      }
    }
  }
}

TEST(Pour, KeepsToItsMassRate) {
  World world = world_of(
      one_fill, {"fill.grains.mass=60", "fill.grains.mass_rate=100", "fill.grains.radius=[0.02, 0.05]"});
  run_until(world, 0.6, [&] {
    const double lag = 100 * time_of(world) - mass_of(bodies_of(world));
    EXPECT_THAT(lag, AllOf(testing::Gt(-1e-6), testing::Lt(grain_mass)));
  });
  run_until(world, 0.7);
  EXPECT_THAT(mass_of(bodies_of(world)), AllOf(testing::Ge(60), testing::Lt(60 + grain_mass)));
}

TEST(Pour, WaitsForRoomAndThenCatchesUp) {
  World world = world_of(one_fill + "[[body]]\nshape = 'plane'\nposition = [0, 0, 2]\nuntil = 0.5\n",
                         {count_of(100), "fill.grains.rate=100"});
  run_until(world, 0.49);
  EXPECT_EQ(world.ledger().last_step.bodies, 0);
  run_until(world, 0.6);
  EXPECT_EQ(world.ledger().last_step.bodies, 60);
}

TEST(Pour, SharesACrowdedInletInTheRatioOfTheRates) {
  const std::string inlet = ".region={ min = [0, 0, 0], max = [0.4, 0.4, 0.25] }";
  for (const std::string packing : {"random", "cubic"}) {
    World world =
        world_of(one_fill + second_fill,
                 {"gravity=[0, 0, -10]", count_of(9000), "fill.more.count=9000", "fill.grains.rate=1500",
                  fmt::format("fill.more.mass_rate={}", 500 * grain_mass), "fill.grains" + inlet,
                  "fill.more" + inlet, "fill.grains.packing=" + packing, "fill.more.packing=" + packing});
    run_until(world, 3);
    const auto fewer = static_cast<double>(bodies_of(world, "more").size());
    EXPECT_THAT(fewer, AllOf(testing::Gt(20), testing::Lt(500))) << packing;
    EXPECT_NEAR(static_cast<double>(bodies_of(world, "grains").size()), 3 * fewer, 3) << packing;
  }
}

TEST(Pour, OnALatticeIsNotSlowedByLargerBodiesOfAnotherFill) {
  World world =
      world_of(one_fill + second_fill,
               {count_of(100), "fill.grains.rate=1000", "fill.grains.packing=cubic", "fill.more.count=2",
                "fill.more.rate=100", "fill.more.radius=0.4", "fill.more.packing=cubic"});
  run_until(world, 0.1);
  EXPECT_EQ(bodies_of(world, "grains").size(), 100);
}

TEST(Pour, IsRefusedIfItsLatticeMissesItsRegion) {
  EXPECT_THAT(message_of<InputError>([] {
                world_of(one_fill, {count_of(5), "fill.grains.rate=10", "fill.grains.packing=cubic",
                                    "fill.grains.region={ base = [0, 0, 0], radius = 0.11, height = 1 }"});
              }),
              AllOf(HasSubstr("scene.toml:"), HasSubstr("no site of the lattice of fill \"grains\"")));
}

TEST(Pour, NextToAPeriodicFaceOverlapsNoImage) {
  for (const std::string region :
       {"{ min = [0, 0, 0], max = [0.25, 1, 1] }", "{ min = [0, 0, 0], max = [1, 1, 0.2] }"}) {
    SCOPED_TRACE(region);
    // They drift out through the face, and lie across it while the next ones come.
    World world = world_of(one_fill, joined(periodic_box, {count_of(300), "fill.grains.rate=2000",
                                                           "fill.grains.region=" + region,
                                                           "fill.grains.velocity=[-1, 0.3, -1]"}));
    run_until(world, 1.5, [&] { ASSERT_LT(deepest_overlap(world), touching); });
    EXPECT_EQ(world.ledger().last_step.bodies, 300);
  }
}

}  // namespace
}  // namespace scree
