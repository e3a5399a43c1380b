#include "solver/shape_screen.hpp"

#include "core/random.hpp"
#include "geometry/proximity.hpp"
#include "support/simd_targets.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

Vec3 random_vector(Random& random) { return {random.normal(), random.normal(), random.normal()}; }

Shape off_centre_stone(Random& random, int corners) {
  std::vector<Vec3> points(corners);
  for (Vec3& point : points) {
    const Vec3 unit = direction(random_vector(random));
    point = {0.3 + 0.7 * unit.x, 0.6 * unit.y, 0.4 * unit.z};
  }
  return make_convex(points, "stone");
}

/// Pairs of resting bodies of every kind, from slightly overlapping to well apart.
class ScreenedPairs : public testing::Test {
 protected:
  static constexpr std::uint32_t pairs = 1500;

  void SetUp() override {
    Random random{3};
    const std::vector<Shape> shapes{
        off_centre_stone(random, 8),
        off_centre_stone(random, 16),
        off_centre_stone(random, 40),
        off_centre_stone(random, 90),
        Box{{1, 0.7, 0.4}},
        Cylinder{0.3, 1},
        make_compound({{Capsule{0.2, 1}, {}}, {Box{{1, 0.3, 0.3}}, {{0.4, 0, 0.3}, {}}}}, "compound")};
    for (const Shape& shape : shapes) {
      scene.groups.push_back({.solid = std::make_shared<Solid>(make_solid(shape, mass_properties(shape)))});
    }
    scene.groups.emplace_back();
    for (std::uint32_t pair = 0; pair < pairs; ++pair) {
      add_pair(random, pair % 2 == 0 ? 3 : scene.groups.size());
    }
    movers.load(tile, context, nullptr);
  }

  void add_pair(Random& random, std::size_t groups) {
    const auto first = static_cast<std::uint32_t>(tile.bodies.size());
    for (std::uint32_t side = 0; side < 2; ++side) {
      Body body{
          .position = 3 * random_vector(random), .radius = random.uniform(0.4, 1), .mass = 1, .inertia = 1};
      body.orientation = rotation_by(3 * random_vector(random));
      body.id = first + side + 1;
      body.group = static_cast<GroupId>(random.bits() % groups);
      body.shaped = scene.groups[body.group].solid != nullptr;
      tile.bodies.push_back(body);
    }
    tile.shape_pairs.push_back({0, first, first + 1});
    const double wanted = random.uniform() < 0.5 ? random.uniform(-1e-3, 1e-3) : random.uniform(0, 0.3);
    const Vec3 away = direction(random_vector(random));
    double near = 0;
    double far = 3;
    for (int halving = 0; halving < 18; ++halving) {
      const double middle = (near + far) / 2;
      tile.bodies.back().position = tile.bodies[first].position + middle * away;
      movers.load(tile, context, nullptr);
      (gap_of(tile.shape_pairs.back()) < wanted ? near : far) = middle;
    }
  }

  double gap_of(const ShapePair& pair) {
    return distance(movers.body(pair.first).placed, movers.body(pair.second).placed, 10);
  }

  Scene scene;
  StepContext context{.scene = &scene, .step = 1};
  Tile tile;
  Movers movers;
};

TEST_F(ScreenedPairs, ClearancesAreTrueAndTheSameOnEveryTarget) {
  std::vector<float> reference;
  on_every_simd_target([&] {
    ShapeScreen screen;
    std::vector<float> clearances;
    for (const ShapeScreen::Verdict& verdict : screen.judge(tile, movers)) {
      clearances.push_back(verdict.clearance);
    }
    reference = reference.empty() ? clearances : reference;
    EXPECT_EQ(clearances, reference);
  });
  for (std::uint32_t pair = 0; pair < pairs; ++pair) {
    if (reference[pair] > 0) {
      EXPECT_LE(reference[pair], gap_of(tile.shape_pairs[pair]));
      EXPECT_GT(reference[pair], envelope * movers.sides_of(tile.shape_pairs[pair]).diameter());
    }
  }
  EXPECT_GT(std::ranges::count_if(reference, [](float clearance) { return clearance > 0; }), pairs / 4);
}

TEST_F(ScreenedPairs, AGuessRightOrWrongLeavesTheGapAsItIs) {
  ShapeScreen screen;
  const std::span<const ShapeScreen::Verdict> verdicts = screen.judge(tile, movers);
  std::uint32_t guessed = 0;
  for (std::uint32_t pair = 0; pair < pairs; ++pair) {
    if (verdicts[pair].guess.count == 0) {
      continue;
    }
    ++guessed;
    const Sides sides = movers.sides_of(tile.shape_pairs[pair]);
    for (const NearestCorners& guess : {verdicts[pair].guess, NearestCorners{3, {0, 3, 5}, {1, 2, 7}}}) {
      std::vector<ContactPoint> found;
      find_contacts(sides.first.placed, sides.second.placed, 1, {}, found, guess);
      ASSERT_FALSE(found.empty());
      EXPECT_NEAR(std::ranges::min(found, {}, &ContactPoint::gap).gap, gap_of(tile.shape_pairs[pair]), 2e-4);
    }
  }
  EXPECT_GT(guessed, pairs / 3);
}

}  // namespace
}  // namespace scree
