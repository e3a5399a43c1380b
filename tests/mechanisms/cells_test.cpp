// Test cells: walls that cross each other, and lids that span a period.

#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

const std::string periodic = "[domain]\nmin = [0, 0, -inf]\nmax = [0.4, 0.4, inf]\nperiodic = ['x', 'y']\n";

TEST(Ignores, LetsTwoBodiesPassAndNoOthers) {
  for (const std::string scheme : {"ccp", "anitescu-potra"}) {
    for (const std::string shape :
         {"shape = 'sphere'; radius = 0.05;", "shape = 'box'; size = [0.1, 0.1, 0.1];"}) {
      for (const std::string base : {"fixed = true;", "mass = 1e9;"}) {
        SCOPED_TRACE(fmt::format("{} {} {}", scheme, shape, base));
        Trial trial(head(0.005, 0, {}) + body(fmt::format("name = 'a';{}{}ignores = ['b']", shape, base)) +
                        body(fmt::format("{}{}position = [-0.3, 0, 0]", shape, base)) +
                        ball("b", 1, {0.5, 0, 0}, "velocity = [-1, 0, 0]"),
                    {}, {"time.scheme=" + scheme});
        trial.run(1);
        EXPECT_NEAR(position_of(trial, "b").x, -0.2, 1e-3);
      }
    }
  }
}

TEST(Ignores, RefusesWhatWouldHaveNoEffect) {
  const std::string others =
      head(0.01, 0) + body("name = 'floor'; shape = 'plane'") + ball("b", 1, {0, 0, 1}) +
      entry("fill", "name = 'bed'; radius = 0.01; count = 1; region = { min = [0, 0, 0], max = [1, 1, 1] }");
  for (const auto& [text, message] : std::vector<std::array<std::string, 2>>{
           {ball("a", 1, {}, "ignores = ['a']"), "another [[body]]"},
           {ball("a", 1, {}, "ignores = ['world']"), "another [[body]]"},
           {ball("a", 1, {}, "ignores = ['bed']"), "is many bodies"},
           {ball("a", 1, {}, "ignores = ['flor']"), "floor"},
           {ball("a", 1, {}, "ignores = 'b'"), "body.a.ignores"},
           {body("shape = 'plane'; ignores = ['floor']"), "two fixed bodies"},
           {ball("a", 1, {}, "ignores = ['b']") + slide("b", "a", {1, 0, 0}, "name = 'j'; collide = true"),
            R"(contradicts joint "j")"}}) {
    EXPECT_THAT(message_of<Error>([&] { Trial(others + text).run(0); }),
                AllOf(HasSubstr("scene.toml:"), HasSubstr(message)));
  }
}

TEST(WideBodies, ALidSlidesLevelOverOneBallAndItsOwnSeams) {
  Trial trial(head(0.002, 0) + periodic + body("name = 'floor'; shape = 'plane'; track = true") +
                  ball("b", 1, {0.1, 0.39, 0.05}) + slide("world", "b", {0, 0, 1}) +
                  body("name = 'lid'; shape = 'box'; size = [0.4, 0.4, 0.05]; position = [0.2, 0.2, 0.125]; "
                       "mass = 3") +
                  ball("carriage", 1, {0.2, 0.2, 1}) +
                  slide("world", "carriage", {2, 1, 0}, "motor = { speed = 0.5 }") +
                  slide("carriage", "lid", {0, 0, 1}),
              {}, {"body.lid.track=true"});
  double impulse = 0;
  trial.run(2, [&] {
    ASSERT_NEAR(position_of(trial, "lid").z, 0.125, 2e-4);
    impulse -= 0.002 * trial.force().z;
  });
  EXPECT_NEAR(impulse, 2 * 4 * g, 0.05);
}

TEST(WideBodies, ALongRodTouchesABallOnceInEachPeriodThatItPasses) {
  // Its ends lie three periods apart, and it passes over the ball at its middle and 0.4 to either side.
  Trial trial(
      head(0.002, 0) + periodic + body("shape = 'plane'") + ball("b", 1, {0.2, 0.2, 0.05}) +
      body("name = 'rod'; shape = 'box'; size = [1.1, 0.05, 0.05]; position = [0.2, 0.2, 0.125]; mass = 3;"
           "track = true"));
  trial.run(0.5);
  EXPECT_EQ(trial.report().contacts, 1 + 3);
  EXPECT_NEAR(tracked(trial.world, "rod").force.z, 3 * g, 0.01);
}

TEST(WideBodies, AFillKeepsClearOfEveryImage) {
  const Trial trial(
      head(0.002, 0) + periodic +
      body("name = 'rod'; shape = 'capsule'; radius = 0.02; length = 2; position = [0, 0, 0.05];"
           "orientation = { axis = [1, 5, 0], degrees = 90 }") +
      entry("fill",
            "name = 'bed'; radius = 0.01; count = 150;"
            "region = { min = [0, 0, 0.04], max = [0.4, 0.4, 0.08] }"));
  const Vec3 along = direction({5, -1, 0});
  EXPECT_EQ(bodies_of(trial.world, "rod").at(0).position.z, 0.05) << "an overlap has moved it";
  for (const Body& grain : bodies_of(trial.world, "bed")) {
    TileRange{{-4, -4, 0}, {4, 4, 0}}.for_each([&](const TileIndex& image) {
      const Vec3 offset = grain.position + Vec3{0.4 * image[0], 0.4 * image[1], -0.05};
      ASSERT_GT(norm(offset - std::clamp(dot(offset, along), -1.0, 1.0) * along), 0.03 - 1e-9);
    });
  }
}

TEST(WideBodies, AreRefusedPastTheirLimit) {
  const auto refusal = [](double length, const std::string& scheme) {
    return message_of<Error>([&] {
      Trial(head(0.01, 0) + periodic +
                body(fmt::format("shape = 'capsule'; radius = 0.01; length = {}", length)),
            {}, {"time.scheme=" + scheme})
          .run(0);
    });
  };
  EXPECT_THAT(refusal(13, "ccp"), HasSubstr("along x allows 12.8"));
  EXPECT_THAT(refusal(0.3, "trapezoidal"), HasSubstr("allows 0.2 under an exact scheme"));
}

}  // namespace
}  // namespace scree::shape_scenes
