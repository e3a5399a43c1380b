// Loops with redundant rows, written with no more digits than people use.

#include "mechanics/loops.hpp"

#include <map>

#include "core/random.hpp"
#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string steady = "motor = { speed = 5 }";

/// Turns a scene into a general position, and rounds it.
struct Writer {
  int decimals = 0;

  [[nodiscard]] Vec3 operator()(const Vec3& exact) const {
    const Vec3 turned = rotate(rotation_by({0.3, -0.7, 0.4}), exact);
    const double scale = std::pow(10.0, decimals);
    return (1 / scale) *
           Vec3{std::round(scale * turned.x), std::round(scale * turned.y), std::round(scale * turned.z)};
  }
};

class RoundedLoop : public testing::TestWithParam<int> {
 protected:
  /// Over two turns of the first joint.
  static void follow(const std::string& machine, const std::function<void(const Trial&)>& check) {
    Trial trial(head(0.005, 0) + machine);
    EXPECT_THAT(trial.world.warnings(), ElementsAre(HasSubstr("out of true")));
    trial.run(2.6, [&] {
      check(trial);
      for (const JointState& state : trial.world.ledger().joints) {
        ASSERT_LT(state.error, 1e-9);
        ASSERT_LT(norm(state.force), time_of(trial.world) < 0.02 ? 1e4 : 500);
      }
    });
    EXPECT_NEAR(joint_state(trial).position, 13, 1e-6);
  }

  const Writer write{GetParam()};
  const double slack = 20 * std::pow(10.0, -GetParam());
};

TEST_P(RoundedLoop, ACardanShaftLeadsAndLags) {
  const double bend = radians(30);
  const Vec3 out{std::cos(bend), std::sin(bend), 0};
  const std::string machine =
      ball("in", 1, write({-0.5, 0, 0})) + ball("out", 1, write(0.5 * out)) +
      hinge("world", "in", write({-0.8, 0, 0}), write({1, 0, 0}), steady) +
      joint(fmt::format("type = 'universal'; bodies = ['in', 'out']; anchor = [0, 0, 0]; axis = {};"
                        "second_axis = {}",
                        toml(write({0, 0, 1})), toml(write({-out.y, out.x, 0})))) +
      hinge("world", "out", write(0.7 * out), write(out));
  follow(machine, [&](const Trial& trial) {
    const double in = joint_state(trial).position;
    const double expected = std::atan2(std::cos(bend) * std::sin(in), std::cos(in));
    ASSERT_NEAR(std::remainder(joint_state(trial, 2).position - expected, 2 * pi), 0, slack);
  });
}

TEST_P(RoundedLoop, ThreeCoupledCranksTurnTogether) {
  const Vec3 throw_of_crank{0.3, 0, 0.4};
  const Vec3 axis = write({0, 1, 0});
  const std::array<Vec3, 3> axles{{{0, 0, 0}, {1.5, 0, 0}, {0.7, 0, 1.3}}};
  std::string machine = ball("plate", 1, write({1, 0.3, 0.8}));
  for (std::size_t i = 0; i < axles.size(); ++i) {
    const std::string name = fmt::format("crank{}", i);
    machine += ball(name, 1, write(axles[i])) +
               hinge("world", name, write(axles[i]), axis, i == 0 ? steady : "") +
               hinge(name, "plate", write(axles[i] + throw_of_crank), axis);
  }
  follow(machine, [&](const Trial& trial) {
    ASSERT_NEAR(joint_state(trial, 4).position, joint_state(trial).position, slack);
  });
}

// Four hinges on skew axes move only if their distances are as the sines of their twists (Bennett 1903). Any
// four with a half turn's symmetry, and with square links, are such.
TEST_P(RoundedLoop, BennettsLinkageMoves) {
  const std::array<Vec3, 4> corners{{{1, 0, 0.4}, {0.3, 0.7, -0.4}, {-1, 0, 0.4}, {-0.3, -0.7, -0.4}}};
  const std::array<std::string, 4> links{"world", "a", "b", "c"};
  std::string machine;
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec3& next = corners[(i + 1) % 4];
    const Vec3 axis = direction(cross(corners[i] - corners[(i + 3) % 4], next - corners[i]));
    machine += i < 3 ? ball(links[i + 1], 0.1, write(0.5 * (corners[i] + next))) : "";
    machine += hinge(links[i], links[(i + 1) % 4], write(corners[i]), write(axis), i == 0 ? steady : "");
  }
  follow(machine, [&](const Trial& trial) {
    ASSERT_NEAR(std::abs(joint_state(trial, 2).position), joint_state(trial).position, slack);
  });
}

TEST_P(RoundedLoop, AShaftTurnsInBlocksThatAreBoltedDown) {
  const Vec3 axis = write({1, 0, 0});
  std::string machine = ball("shaft", 1, {});
  for (const int side : {-1, 1}) {
    const std::string name = side < 0 ? "left" : "right";
    machine += ball(name, 1, write({1.0 * side, 0, -0.2})) +
               hinge(name, "shaft", write({1.0 * side, 0.1, 0.2}), axis, side < 0 ? steady : "") +
               joint(fmt::format("type = 'fixed'; bodies = ['world', '{}']", name));
  }
  follow(machine, [&](const Trial& trial) {
    ASSERT_NEAR(joint_state(trial, 2).position, joint_state(trial).position, 1e-8);
  });
}

INSTANTIATE_TEST_SUITE_P(Decimals, RoundedLoop, testing::Values(3, 4, 6));

TEST(Loops, BearingsWrittenToThreeDigitsDoNotLockTheirShaft) {
  const Vec3 axis = direction({1, 2, 3});
  const std::string first = hinge("world", "shaft", {}, {1, 2, 3}, "name = 'first'");
  const std::string place = "bodies = ['shaft', 'world']; anchor = [0.267, 0.535, 0.802];";
  const std::string socket = joint(place + "type = 'spherical'");
  const std::string rounded = place + "axis = [-0.267, -0.535, -0.802];";
  const std::array cases{first + joint(rounded + "type = 'revolute'"),
                         first + joint(rounded + "type = 'cylindrical'"), first + socket, socket + first};
  for (const std::string& joints : cases) {
    Trial trial(head(0.01, 0, {}) + ball("shaft", 1, 0.5 * axis, "angular_velocity = " + toml(5 * axis)) +
                joints);
    trial.run(2);
    EXPECT_NEAR(norm(trial.last().angular_velocity), 5, 5e-3) << joints;
  }
}

TEST(Loops, AnUprightDoorStaysUprightAndTheWarningNamesTheHingeThatMoved) {
  const Trial trial(head(0.01, 0) + ball("door", 1, {0.5, 0, 0}) +
                    hinge("world", "door", {0, 0, 1}, {0, 0, 1}) +
                    hinge("world", "door", {0.001, 0, -1}, {0, 0, 1}, "name = 'lower'"));
  EXPECT_EQ(trial.world.scene().joints[0].axis, (Vec3{0, 0, 1}));
  EXPECT_NEAR(trial.world.scene().joints[1].anchors[0].x, 0, 1e-12);
  EXPECT_THAT(trial.world.warnings(),
              ElementsAre(testing::ContainsRegex(
                  "scene.toml:[0-9]+: the loop of joint \"lower\" .* by 0.0005 radians")));
}

/// Returns the warnings.
std::vector<std::string> expect_as_written(const std::string& text) {
  const Trial trial(text);
  const Scene written = parse_scene(text, "scene.toml", {}, {});
  for (std::size_t i = 0; i < written.joints.size(); ++i) {
    EXPECT_EQ(trial.world.scene().joints[i].anchors, written.joints[i].anchors) << text;
    EXPECT_EQ(trial.world.scene().joints[i].axis, written.joints[i].axis) << text;
  }
  return trial.world.warnings();
}

const Vec3 up{0, 0, 1};
const std::string wheel = head(0.01, 0) + ball("wheel", 1, {}) + hinge("world", "wheel", {}, up);

TEST(Loops, ThatAreTrueOrRigidStayAsWritten) {
  const auto toggle = [&](double sag) {
    return wheel + ball("link", 1, {1.5, 0, 0}) + hinge("wheel", "link", {1, sag, 0}, up) +
           hinge("link", "world", {2, 0, 0}, up);
  };
  for (const std::string& text :
       {slider_crank(0.01, "{ speed = 1 }"), toggle(0), toggle(1e-4),
        wheel + hinge("world", "wheel", {0.1, 0, -2}, up),
        wheel +
            joint(
                "type = 'distance'; bodies = ['wheel', 'world']; anchors = [[0.01, 0, 0], [0.01, 20, 0]]")}) {
    EXPECT_THAT(expect_as_written(text), IsEmpty()) << text;
  }
}

TEST(Loops, ThatAreTooFarOutOfTrueStayAsWrittenAndAreWarnedOf) {
  EXPECT_THAT(expect_as_written(wheel + hinge("world", "wheel", {0.006, 0, -1}, up)),
              ElementsAre(HasSubstr("and binds")));
}

TEST(Loops, BearingsRunFreeWhateverElseTheirShaftIsPartOf) {
  const auto bearings = [](const std::string& name, double x, const std::string& drive) {
    return ball(name, 1, {x, 0, 0.5}) + hinge("world", name, {x, 0, 0}, up, drive) +
           hinge("world", name, {x + 1e-4, 0, 1}, up);
  };
  const auto rod = [](const std::string& from, const std::string& to, const Vec3& start, const Vec3& end) {
    return joint(fmt::format("type = 'distance'; bodies = ['{}', '{}']; anchors = [{}, {}]", from, to,
                             toml(start), toml(end)));
  };
  const std::string shaft =
      head(0.01, 0) + bearings("shaft", 0, "motor = { speed = 'max(0, min(1, 10*(t - 0.2)))' }");
  const std::string latch =
      body("name = 'pin'; shape = 'sphere'; radius = 0.01; position = [5, 0, 0]; fixed = true; until = 0.1") +
      joint("type = 'spherical'; bodies = ['pin', 'shaft']; anchor = [0.5, 0, 0.5]");
  const std::string eccentric =
      bearings("rocker", 1, "") + rod("shaft", "rocker", {0, 0.003, 1}, {1, 0.5, 1});
  std::string louvre;
  for (int i = 1; i <= 40; ++i) {
    const std::string slat = fmt::format("slat{}", i);
    louvre += bearings(slat, i, "") + rod("shaft", slat, {0, 0.3, 0.5}, {1.0 * i, 0.3, 0.5});
  }
  for (const std::string& more : {latch, eccentric, louvre}) {
    Trial trial(shaft + more);
    EXPECT_THAT(trial.world.warnings(), ElementsAre(HasSubstr("moved to fit")));
    trial.run(0.75);
    EXPECT_NEAR(joint_state(trial).position, 0.5, 0.01);
  }
}

TEST(Loops, CloseThroughFixedBodiesThatTravelAlike) {
  std::string text = head(0.01, 0) + ball("shaft", 1, {});
  for (const int side : {-1, 1}) {
    const std::string block = side < 0 ? "low" : "high";
    text += body(fmt::format("name = '{}'; shape = 'sphere'; radius = 0.01; position = [0, 0, {}]; fixed = "
                             "true; velocity = ['sin(9*t)', 0, 0]",
                             block, side)) +
            hinge(block, "shaft", {1e-4 * side, 0, 1.0 * side}, up, side < 0 ? steady : "");
  }
  Trial trial(text);
  trial.run(1);
  EXPECT_NEAR(joint_state(trial, 1).position, 5, 1e-6);
}

/// The sets of ties that are single loops: each node has two of them or none, and they hang together.
std::vector<unsigned> all_loops(std::span<const TiedNodes> ties) {
  std::vector<unsigned> loops;
  for (unsigned chosen = 1; chosen < 1U << ties.size(); ++chosen) {
    std::map<std::size_t, int> degrees;
    for (std::size_t tie = 0; tie < ties.size(); ++tie) {
      for (const std::size_t node : ties[tie]) {
        degrees[node] += static_cast<int>((chosen >> tie) & 1U);
      }
    }
    if (std::ranges::all_of(degrees, [](const auto& node) { return node.second % 2 == 0; }) &&
        std::ranges::none_of(loops, [&](unsigned part) { return (part & chosen) == part; })) {
      loops.push_back(chosen);
    }
  }
  return loops;
}

TEST(Loops, AreFoundAsByBruteForce) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random({seed});
    std::vector<TiedNodes> ties(1 + seed % 9);
    for (TiedNodes& tie : ties) {
      tie[0] = random.bits() % 8;
      tie[1] = (tie[0] + 1 + random.bits() % 7) % 8;
    }
    std::vector<unsigned> expected(ties.size());
    for (const unsigned loop : all_loops(ties)) {
      for (std::size_t tie = 0; tie < ties.size(); ++tie) {
        expected[tie] |= ((loop >> tie) & 1U) * loop;
      }
    }
    std::vector<unsigned> found(ties.size());
    for (const std::vector<std::size_t>& set : loops_among(ties)) {
      for (const std::size_t tie : set) {
        for (const std::size_t other : set) {
          found[tie] |= 1U << other;
        }
      }
    }
    ASSERT_EQ(found, expected) << seed;
  }
}

}  // namespace
}  // namespace scree::shape_scenes
