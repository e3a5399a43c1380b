// Test cells: walls that cross each other, and lids that span a period.

#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::DoubleNear;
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

/// A plate of 3 kg, with its underside at z = 0.1.
std::string lid(const std::string& size = "0.52, 0.52", const std::string& spans = "'x', 'y'") {
  return body(
      fmt::format("name = 'lid'; shape = 'box'; size = [{}, 0.05]; position = [0.2, 0.2, 0.125]; mass = 3;"
                  "track = true; spans = [{}]",
                  size, spans));
}

/// Drags the lid along a diagonal, and leaves it free to rise.
const std::string carriage = ball("carriage", 1, {0.2, 0.2, 1}) +
                             slide("world", "carriage", {1, 1, 0}, "motor = { speed = 0.5 }") +
                             slide("carriage", "lid", {0, 0, 1});

TEST(Spans, ALidSlidesOverACubeWithoutASeam) {
  const std::string scene =
      head(0.002, 0.3) + periodic + lid() + carriage +
      body("name = 'cube'; shape = 'box'; size = [0.1, 0.1, 0.1]; position = [0.1, 0.1, 0.05]") +
      joint("type = 'fixed'; bodies = ['world', 'cube']");
  for (const auto& [setting, pull] :
       {std::pair("time.scheme=ccp", 0.0), std::pair("time.scheme=full-rank", 0.0),
        std::pair("materials.stone.stiffness=1e5", 0.0), std::pair("materials.stone.cohesion=7", 7.0)}) {
    SCOPED_TRACE(setting);
    Trial trial(scene, {}, {setting});
    trial.run(0.2);
    const double drag = 0.3 * (3 * g + pull);
    trial.run(1.5,
              [&] { ASSERT_NEAR(joint_state(trial).effort, drag, 0.02 * drag) << time_of(trial.world); });
  }
}

TEST(Spans, BallsReboundAlikeAllOverAPlate) {
  for (int place = -10; place <= 10; ++place) {
    Trial trial(head(0.002, 0, {}) + "restitution = 0.9\n" + periodic + lid() +
                joint("type = 'fixed'; bodies = ['world', 'lid']") +
                ball("b", 1, {0.35 + 0.005 * place, 0.01, 0}, "velocity = [1, 0, 1]"));
    trial.run(0.1);
    // The one that passes to the next image between the two steps of its impact does not bounce.
    EXPECT_NEAR(trial.last().velocity.x, 1, 1e-5) << place;
    EXPECT_THAT(trial.last().velocity.z,
                AnyOf(DoubleNear(-0.9, 1e-3), DoubleNear(place == 0 ? 0 : -0.9, 1e-3)))
        << place;
  }
}

TEST(Spans, ALidThatAppearsInABedTrapsNoGrain) {
  Trial trial(head(0.002, 0.5) + periodic + body("shape = 'plane'") + lid() + "from = 0.01\n" +
              slide("world", "lid", {0, 0, 1}) + ball("a", 1, {0, 0, 0.07}) +
              ball("b", 1, {0.39, 0.2, 0.07}));
  trial.run(0.3);
  EXPECT_EQ(trial.world.ledger().totals.unconverged_steps, 0);
  EXPECT_NEAR(position_of(trial, "lid").z, 0.125, 1e-3);
  EXPECT_NEAR(trial.force().z, 3 * g, 0.01);
}

TEST(Spans, AFillAvoidsOnlyTheNearestImage) {
  const auto cap = [](double y) {
    return fmt::format("{{ shape = 'box', size = [0.1, 0.02, 0.1], position = [0, {}, 0.1] }}", y);
  };
  const Trial trial(
      head(0.002, 0) + periodic +
      body(fmt::format("shape = 'compound'; spans = ['x', 'y']; mass = 1; position = [0.2, 0.2, 0];"
                       "parts = [{{ shape = 'box', size = [0.1, 0.7, 0.02] }}, {}, {}]",
                       cap(-0.3), cap(0.3))) +
      entry("fill",
            "name = 'bed'; radius = 0.01; count = 300; region = { min = [0.15, 0, -0.05], max = [0.25, 0.4, "
            "0.15] }"));
  int where_a_cap_would_be = 0;
  for (const Body& grain : bodies_of(trial.world, "bed")) {
    EXPECT_GT(std::abs(grain.position.z), 0.02 - 1e-9);
    where_a_cap_would_be += grain.position.z > 0.05 && std::abs(grain.position.y - 0.1) < 0.015 ? 1 : 0;
  }
  EXPECT_GT(where_a_cap_would_be, 3);
}

TEST(Spans, AreRefusedWhereTheyWouldMissContacts) {
  const std::string bed =
      head(0.01, 0) + periodic +
      entry("fill", "radius = 0.02; count = 1; region = { min = [0, 0, 0], max = [0.4, 0.4, 0.1] }");
  for (const auto& [text, message] : std::vector<std::array<std::string, 2>>{
           {lid("0.52, 0.52", "'y'"), R"(allows 0.2; lengthen it, or add "x" to the body's spans)"},
           {lid("13, 0.52"), "along x allows 12.8"},
           {lid("0.52, 0.4"), "to reach 0.22 from its centre both ways along y"},
           {lid("0.52, 0.52", "'z'"), "not in domain.periodic"},
           {ball("a", 1, {}, "spans = ['x']"), "not a sphere"},
           {body("shape = 'plane'; spans = ['x']"), "only to a moving body"}}) {
    EXPECT_THAT(message_of<Error>([&] { Trial(bed + text).run(0); }),
                AllOf(HasSubstr("scene.toml:"), HasSubstr(message)));
  }
  EXPECT_EQ(Trial(bed + lid("0.44, 0.36")).bodies().size(), 2);
}

}  // namespace
}  // namespace scree::shape_scenes
