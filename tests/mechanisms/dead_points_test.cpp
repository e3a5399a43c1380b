// Linkages that fall through poses in which they lie flat, or just fail to.

#include <map>

#include "core/random.hpp"
#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

/// A hinge in the plane, between bodies that are numbered from 1.
struct Pin {
  int first = 0;
  int second = 0;
  double x = 0;
  double z = 0;
  bool slides = false;  ///< Along x, in place of turning.
};

std::vector<Pin> scissor_lift(int stages) {
  const int foot = 2 * stages + 1;
  std::vector<Pin> pins{{0, 1, 0, 0}, {0, foot, 1, 0, true}, {foot, 2, 1, 0}};
  for (int left = 1; left < foot; left += 2) {
    const double height = 0.2 * left;
    pins.push_back({left, left + 1, 0.5, height});
    if (left + 2 < foot) {
      pins.push_back({left, left + 3, 1, height + 0.2});
      pins.push_back({left + 1, left + 2, 0, height + 0.2});
    }
  }
  return pins;
}

/// Tilted, with point masses for links, and with each pin off by 10^-3 to 10^-9.
std::string roughly_built(std::span<const Pin> pins, Random& random) {
  const Quaternion tilt = rotation_by({0, random.uniform(0, 2 * pi), 0});
  const double misfit = std::pow(10, -random.uniform(3, 9));
  const auto name = [](int part) { return part == 0 ? "world" : fmt::format("part{}", part); };
  std::string joints;
  std::map<int, std::vector<Vec3>> anchors;
  for (const Pin& pin : pins) {
    const Vec3 anchor =
        rotate(tilt, {pin.x + random.uniform(-misfit, misfit), 0, pin.z + random.uniform(-misfit, misfit)});
    joints += pin.slides ? slide(name(pin.first), name(pin.second), rotate(tilt, {1, 0, 0}))
                         : hinge(name(pin.first), name(pin.second), anchor, {0, 1, 0});
    anchors[pin.first].push_back(anchor);
    anchors[pin.second].push_back(anchor);
  }
  anchors.erase(0);
  std::string text = head(random.uniform(0.002, 0.01), 0);
  for (const auto& [part, points] : anchors) {
    text +=
        body(fmt::format("name = '{}'; shape = 'sphere'; radius = 0.005; mass = 1;"
                         "inertia = [0.02, 0.02, 0.02]; position = {}",
                         name(part), toml(0.5 * (points.front() + points.back()) + Vec3{0, 0.02 * part, 0})));
  }
  return text + joints;
}

void expect_no_gain(const std::vector<Pin>& pins, std::uint64_t seeds) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random({seed});
    Trial trial(roughly_built(pins, random));
    EXPECT_THAT(trial.world.warnings(), testing::IsEmpty());
    const double start = energy_of(trial);
    double highest = start;
    double lowest = start;
    trial.run(2.5, [&] {
      highest = std::max(highest, energy_of(trial));
      lowest = std::min(lowest, trial.report().potential_energy);
    });
    EXPECT_LT(highest - start, 0.25 * (start - lowest));
    EXPECT_LT(widest_gap(trial), 1e-7);
  }
}

TEST(DeadPoints, ARoughParallelogramGainsLittleEnergy) {
  expect_no_gain({{0, 1, 0, 0}, {1, 2, 0.2, 0.3}, {2, 3, 1.2, 0.3}, {3, 0, 1, 0}}, 100);
}

TEST(DeadPoints, ARoughRhombusGainsLittleEnergy) {
  expect_no_gain({{0, 1, 0, 0}, {1, 2, 0.6, 0.8}, {2, 3, 1.6, 0.8}, {3, 0, 1, 0}}, 100);
}

TEST(DeadPoints, AScissorLiftThatSnapsTautGainsLittleEnergy) { expect_no_gain(scissor_lift(8), 20); }

TEST(DeadPoints, AreNotMistakenForTheMisfitOfATallLift) {
  Random random({0});
  EXPECT_THAT(Trial(roughly_built(scissor_lift(24), random)).world.warnings(), testing::IsEmpty());
}

TEST(Flywheels, AreNotBrakedUnderASteadyLoad) {
  Trial trial(head(0.005, 0, {}) + ball("lever", 10, {0, 0, -0.25}) +
              hinge("world", "lever", {}, {0, 1, 0}, "motor = { position = '0.3*(1 - cos(4*t))' }") +
              entry("load", "body = 'lever'; force = [0, 0, -1e6]"));
  trial.run(0.05);
  trial.run(2, [&] {
    const double start = time_of(trial.world) - 0.005;
    ASSERT_NEAR(joint_state(trial).effort, 2.5e5 * std::sin(0.3 * (1 - std::cos(4 * start))), 50) << start;
  });
}

}  // namespace
}  // namespace scree::shape_scenes
