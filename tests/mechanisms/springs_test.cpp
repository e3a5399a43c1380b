#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

std::string spring_to(const Vec3& from, const Vec3& to, const std::string& keys) {
  return entry("spring",
               fmt::format("bodies = ['world', 'b']; anchors = [{}, {}];{}", toml(from), toml(to), keys));
}

TEST(Springs, ASoftOneHasItsPeriodAndDecay) {
  for (const double damping : {0.0, 0.4}) {
    Trial trial(head(0.005, 0, {}) + ball("b", 2, {}, "velocity = [0.5, 0, 0]") +
                spring_to({-1, 0, 0}, {}, fmt::format("stiffness = 50; damping = {}", damping)));
    const double period = 2 * pi / std::sqrt(25 - damping * damping / 16);
    EXPECT_NEAR(period_of(trial, 8 * period, [&] { return trial.last().position.x; }), period, 2e-4 * period);
    EXPECT_NEAR(energy_of(trial), 0.25 * std::exp(-0.5 * damping * time_of(trial.world)), 5e-4);
  }
}

TEST(Springs, EnergyStaysBoundedHoweverStiffTheyAre) {
  for (const double stiffness : {1e3, 4e4, 1e6, 1e9, 1e15}) {
    for (const char* keys : {"rest_length = 0.9", "rest_length = 1", "rest_length = 0", "damping = 1e6"}) {
      for (const Vec3& anchor : {Vec3{}, Vec3{0, 0.04, 0}}) {
        Trial trial(head(0.01, 0) + "[solver]\ntile_size = 10\n" + ball("b", 1, {}, "velocity = [1, 1, 0]") +
                    spring_to({-1, 0, 0}, anchor, fmt::format("stiffness = {};{}", stiffness, keys)));
        const double start = energy_of(trial);
        trial.run(3, [&] { ASSERT_LT(energy_of(trial), 1.5 * start + 1) << stiffness << keys << anchor.y; });
      }
    }
  }
}

// The hinge keeps these stretched, so they must be softer than its own rows.
TEST(Springs, EnergyStaysBoundedOnALinkage) {
  for (const double stiffness : {1e3, 4e4, 1e6, 1e9, 1e12}) {
    for (const char* keys : {"rest_length = 0.9", "rest_length = 0", "damping = 1e6"}) {
      for (const char* rubs : {"", "friction = 0.5"}) {
        // The crank can come to where the spring has no lever.
        Trial trial(head(0.01, 0, {}) + "[solver]\ntile_size = 10\n" +
                    ball("b", 1, {}, "velocity = [1, 0, 0]") +
                    hinge("world", "b", {0, 0.3, 0}, {0, 0, 1}, rubs) +
                    spring_to({-1, 0, 0}, {}, fmt::format("stiffness = {};{}", stiffness, keys)));
        const double start = energy_of(trial);
        trial.run(3, [&] { ASSERT_LT(energy_of(trial), 1.5 * start + 1) << stiffness << keys << rubs; });
      }
    }
  }
}

TEST(Springs, ASoftOneOnALightLugLosesNoEnergy) {
  const std::string moving = "velocity = [1, 0, 0]";
  for (const std::string& fastening :
       {joint("type = 'fixed'; bodies = ['cart', 'b']"), slide("cart", "b", {1, 0, 0}, "friction = 1e4")}) {
    Trial trial(head(0.005, 0, {}) + ball("cart", 99.99, {0.2, 0, 0}, moving) + ball("b", 0.01, {}, moving) +
                fastening + spring_to({-2, 0, 0}, {}, "stiffness = 4000"));
    trial.run(10, [&] { ASSERT_NEAR(energy_of(trial), 50, 1); });
  }
}

TEST(Springs, ASoftOneOnAShortLeverLosesLittleEnergy) {
  for (const double lever : {0.1, 0.03}) {
    Trial trial(
        head(0.01, 0, {}) +
        ball("b", 1, {1, 0, 0}, "velocity = [0, 0.1, 0]; angular_velocity = [0, 0, 0.1]") +
        hinge("world", "b", {}, {0, 0, 1}) +
        spring_to({lever, -1, 0}, {lever, 0, 0}, fmt::format("stiffness = {}", 40 / (lever * lever))));
    trial.run(9);
    double swing = 0;
    trial.run(10, [&] { swing = std::max(swing, joint_state(trial).position); });
    EXPECT_NEAR(swing * std::sqrt(40 / 1.001) / 0.1, 1, 0.01) << lever;
  }
}

TEST(Springs, AWeightOnALightHookKeepsSwinging) {
  const std::string moving = "velocity = [0.3, 0, 0]";
  Trial trial(head(0.005, 0) + ball("weight", 100, {0, 0, -0.1}, moving) + ball("b", 0.01, {}, moving) +
              joint("type = 'fixed'; bodies = ['weight', 'b']") + slide("world", "weight", {1, 0, 0}) +
              spring_to({0, 0, 1}, {}, "stiffness = 2000; rest_length = 0.5"));
  const double start = energy_of(trial);
  trial.run(20, [&] { ASSERT_NEAR(energy_of(trial), start, 0.02 * 4.5); });
}

TEST(Springs, AVeryStiffOneSwingsAsAJointDoes) {
  const Vec3 bob{0.5, 0.1, -0.866};
  for (const Vec3& anchor : {Vec3{}, bob, 0.96 * bob}) {
    const std::string pendulum = head(0.005, 0) + "[solver]\ntile_size = 10\n" + ball("b", 1, bob);
    const std::string ends = anchor == Vec3{}
                                 ? "type = 'spherical'; anchor = [0, 0, 0]"
                                 : fmt::format("type = 'distance'; anchors = [[0, 0, 0], {}]", toml(anchor));
    Trial rigid(pendulum + joint(fmt::format("bodies = ['world', 'b']; {}", ends)));
    rigid.run(3.5);
    for (const double stiffness : {1e9, 1e12, 1e15, 1e20}) {
      Trial trial(pendulum + spring_to({}, anchor, fmt::format("stiffness = {}", stiffness)));
      trial.run(3.5);
      EXPECT_TRUE(is_near(trial.last().position, rigid.last().position, 1e-3)) << stiffness << toml(anchor);
    }
  }
}

// The box whips round as the strut passes its dead point, and has to be moved to close the joint.
TEST(Springs, AStrutGainsLittleEnergyAtItsDeadPoint) {
  const std::string hung =
      head(0.004, 0) +
      body("name = 'b'; shape = 'box'; size = [0.1, 0.04, 0.02]; position = [0.2, 0, 0]; mass = 18") +
      joint("type = 'spherical'; bodies = ['world', 'b']; anchor = [0, 0, 0]");
  const std::string ends = "bodies = ['world', 'b']; anchors = [[0.1, -0.18, -0.39], [0.19, 0.056, -0.02]];";
  const std::string rod = joint(ends + "type = 'distance'");
  const auto spring = [&](double stiffness) {
    return entry("spring", fmt::format("{} stiffness = {}", ends, stiffness));
  };
  for (const std::string& strut :
       {rod, spring(1e8), spring(1e10), spring(1e12), rod + spring(1e8), rod + spring(2e10)}) {
    Trial trial(hung + strut);
    trial.run(2, [&] { ASSERT_LT(energy_of(trial), 0.15 * 18 * g * 0.2) << strut; });
  }
}

TEST(Springs, AStiffOneIsCarriedAlongWhenAnOverlapIsRelaxed) {
  Trial trial(head(0.002, 0, {}) + ground + ball("a", 1, {0, 0, 0.03}) + ball("b", 1, {0, 0, 0.3}) +
              entry("spring", "bodies = ['a', 'b']; anchors = [[0, 0, 0.03], [0, 0, 0.3]]; stiffness = 1e9"));
  EXPECT_NEAR(trial.last().position.z, 0.32, 3e-4);
  trial.run(0.1, [&] { ASSERT_LT(energy_of(trial), 1e-3); });
}

TEST(Springs, AStiffOneCarriesTheWeight) {
  Trial trial(head(0.01, 0) + ball("b", 1, {}) + spring_to({0, 0, 1}, {}, "stiffness = 1e9"));
  trial.run(1);
  EXPECT_NEAR(trial.last().position.z, -g / 1e9, 1e-3 * g / 1e9);
}

}  // namespace
}  // namespace scree::shape_scenes
