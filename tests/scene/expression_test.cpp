#include "scene/expression.hpp"

#include <numbers>

#include "scene_samples.hpp"

namespace scree {
namespace {

TEST(Expression, FollowsTheTime) {
  const Expression wave = Expression::parse("t <= 1 ? 0 : 0.3*cos(50*t)", "here");
  EXPECT_FALSE(wave.is_constant());
  EXPECT_EQ(wave.at(1), 0);
  EXPECT_DOUBLE_EQ(wave.at(2), 0.3 * std::cos(100));
}

TEST(Expression, IsConstantWithoutTheTime) {
  const Expression turn = Expression::parse("2*pi", "here");
  EXPECT_TRUE(turn.is_constant());
  EXPECT_EQ(turn.at(5), 2 * std::numbers::pi);
}

TEST(Expression, ReadsLogicAndSpacesAsTheyAreMeant) {
  for (const char* formula : {"1 < t && t <= 2", "(t > 1) == (t < 2)", "t > 1 ? t != 2 : t > 3", "0.5 && 1",
                              "min(t > 0, t < 2)", "sin (pi * t / 3)"}) {
    EXPECT_EQ(Expression::parse(formula, "here").at(1.5), 1) << formula;
  }
}

TEST(Expression, RefusesBadFormulas) {
  for (const char* formula :
       {"", "t = 1", "0,5*t", "sin(", "2*x", "1/0", "1<t<2 ? 1 : 0", "sin(1 <= t + 1 != 2)"}) {
    EXPECT_THAT([&] { Expression::parse(formula, "here"); }, refused_with("here: the formula")) << formula;
  }
}

TEST(Expression, ReportsWhenItStopsBeingFinite) {
  const Expression root = Expression::parse("sqrt(1 - t)", "here");
  EXPECT_THAT([&] { return root.at(2); }, testing::ThrowsMessage<Error>(testing::HasSubstr("at t = 2")));
}

}  // namespace
}  // namespace scree
