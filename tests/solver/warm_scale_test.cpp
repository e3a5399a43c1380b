#include "solver/warm_scale.hpp"

#include <gtest/gtest.h>

namespace scree {
namespace {

/// One tile of 1000 contacts replays an impact, and calls for the given cut. The others are at rest.
double momentum_for(double cut, int still_tiles, bool heavy, std::size_t contacts_of_each = 200) {
  const StepContext context{.heavy_mass = heavy ? 100 : HUGE_VAL, .gravity_kick = {0, 0, -1}};
  WarmScale struck(context);
  struck.add_at_zero(1000 * (cut - 1));
  struck.add_at_one(1000 * cut, 1000);
  WarmScale still(context);
  for (int tile = 0; tile < still_tiles; ++tile) {
    still.add_at_one(0, contacts_of_each);
  }
  struck.merge(still);
  return struck.momentum();
}

TEST(WarmScale, IsWhereTheSlopeVanishes) {
  EXPECT_DOUBLE_EQ(momentum_for(0.125, 20, false), -0.125);
  EXPECT_EQ(momentum_for(-0.5, 0, false), 0);
  EXPECT_EQ(momentum_for(1.5, 0, false), -1);
}

TEST(WarmScale, SparesAWideStillBedTheKnocksOfAHeavyBodyButNotItsLanding) {
  EXPECT_EQ(momentum_for(0.125, 20, true), 0);
  EXPECT_DOUBLE_EQ(momentum_for(0.125, 6, true), -0.125);
  EXPECT_DOUBLE_EQ(momentum_for(0.125, 20, true, 40), -0.125);
  EXPECT_DOUBLE_EQ(momentum_for(0.5, 20, true), -0.5);
}

}  // namespace
}  // namespace scree
