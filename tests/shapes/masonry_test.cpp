// Structures that stand or fall, and a crowd with one very large body.

#include <set>

#include "shapes/shape_scenes.hpp"

namespace scree::shape_scenes {
namespace {

std::string block(const Vec3& size, const Vec3& position) {
  return body("shape = 'box'; size = " + toml(size) + "; position = " + toml(position));
}

/// Of centre-line radius 1.
std::string arch(double thickness) {
  constexpr int blocks = 36;
  std::string text = head(0.005, 0.7) + ground;
  for (int i = 0; i < blocks; ++i) {
    std::string points;
    for (int corner = 0; corner < 8; ++corner) {
      const double angle = radians(180.0 * (i + corner % 2) / blocks);
      const double radius = 1 + (corner / 2 % 2 - 0.5) * thickness;
      points += toml({radius * std::cos(angle), corner < 4 ? -0.15 : 0.15, radius * std::sin(angle)}) + ",";
    }
    text += body("shape = 'convex'; points = [" + points + "]");
  }
  return text;
}

TEST(Masonry, ATowerOfTwentyCubesStands) {
  std::string text = head(0.005, 0.5) + ground;
  for (int level = 0; level < 20; ++level) {
    text += block(all_axes(0.1), {0, 0, 0.05 + 0.1 * level});
  }
  Trial trial(text);
  EXPECT_LT(trial.shift_until(60), 0.005);
  EXPECT_NEAR(trial.force().z, -20 * g, 0.02 * g);
}

TEST(Masonry, AWallOfFiveHundredBricksStands) {
  std::string text = head(0.01, 0.6) + ground;
  for (int course = 0; course < 20; ++course) {
    for (int brick = 0; brick < 25; ++brick) {
      text += block({0.2, 0.1, 0.06}, {0.2 * brick + 0.1 * (course % 2), 0, 0.03 + 0.06 * course});
    }
  }
  Trial trial(text);
  EXPECT_LT(trial.shift_until(60), 0.005);
}

TEST(Masonry, AnArchStandsAboveItsLeastThickness) { EXPECT_LT(Trial(arch(0.115)).shift_until(10), 0.005); }

TEST(Masonry, AnArchFallsBelowItsLeastThickness) { EXPECT_GT(Trial(arch(0.100)).shift_until(4), 0.5); }

TEST(Masonry, ASlabWiderThanATileRestsOnEveryGrain) {
  std::string grains;
  for (int row = 0; row < 40; ++row) {
    for (int column = 0; column < 40; ++column) {
      grains += body("shape = 'sphere'; radius = 0.01; position = " +
                     toml({0.021 * (row - 19.5), 0.021 * (column - 19.5), 0.01}));
    }
  }
  Trial trial(
      head(0.002, 0.5) + ground + grains +
      body("shape = 'box'; size = [0.9, 0.9, 0.05]; position = [0, 0, 0.045]; name = 'slab'; track = true"));
  EXPECT_LT(trial.shift_until(0.4), 1e-4);
  const Body slab = trial.last();
  EXPECT_NEAR(trial.world.tracked_bodies()[1].force.z, slab.mass * g, 0.005 * slab.mass * g);
  EXPECT_EQ(trial.report().contacts, 3200);
  EXPECT_GT(trial.world.tile_count(), 8);
}

TEST(Masonry, AHugeSphereHasTheContactsThatBruteForceFinds) {
  // Ten thousand grains lie in four layers on a sphere 50 times their size, and each moves toward its centre.
  constexpr int grains = 10000;
  for (const std::string inertia : {"", "; inertia = [50, 52, 54]"}) {
    std::string text = head(0.001, 0.5, {}) + body("shape = 'sphere'; radius = 0.5" + inertia);
    std::set<BodyId> touching;
    for (int i = 0; i < grains; ++i) {
      const int layer = i % 4;
      const double height = 1 - (2.0 * i + 1) / grains;
      const double ring = std::sqrt(1 - height * height);
      const double angle = 0.25 * (i - layer) * std::numbers::pi * (3 - std::sqrt(5.0));
      const Vec3 outward{ring * std::cos(angle), ring * std::sin(angle), height};
      const double distance = 0.51 + 0.025 * layer;
      text += body("shape = 'sphere'; radius = 0.01; position = " + toml(distance * outward) +
                   "; velocity = " + toml(-0.1 * outward));
    }
    Trial trial(text);
    const std::vector<Body> bodies = trial.bodies();
    for (const Body& grain : std::span(bodies).subspan(1)) {
      if (norm(grain.position - bodies[0].position) < 0.51 + 1e-4) {
        touching.insert(grain.id);
      }
    }
    trial.world.advance();
    std::set<BodyId> loaded;
    trial.world.for_each_impulse([&](const StoredImpulse& impulse) {
      if (impulse.first == 1) {
        EXPECT_TRUE(loaded.insert(impulse.second).second);
      }
    });
    EXPECT_GT(touching.size(), 2000);
    EXPECT_EQ(loaded, touching);
    EXPECT_GT(trial.world.tile_count(), 64);
  }
}

}  // namespace
}  // namespace scree::shape_scenes
