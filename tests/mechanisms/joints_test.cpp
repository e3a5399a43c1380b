#include "mechanisms/machine_scenes.hpp"

namespace scree::shape_scenes {
namespace {

TEST(Joints, RowsAreTheGradientsOfTheirValues) {
  Random random{1};
  for (const std::string keys :
       {"type = 'spherical'; anchor = [0.3, 0.1, 0.2]", "type = 'fixed'",
        "type = 'revolute'; anchor = [0.3, 0.1, 0.2]; axis = [1, 2, 3]",
        "type = 'prismatic'; axis = [1, 2, 3]",
        "type = 'cylindrical'; anchor = [0.3, 0.1, 0.2]; axis = [1, 2, 3]",
        "type = 'universal'; anchor = [0.3, 0.1, 0.2]; axis = [1, 2, 3]; second_axis = [2, -1, 0]",
        "type = 'distance'; anchors = [[0.1, 0.2, 0], [0.7, 0, 0.3]]"}) {
    const Scene scene = parse_scene(head(0.01, 0) + ball("a", 1, {}, "orientation = [1, 2, 3, 4]") +
                                        ball("b", 1, {1, 0, 0}, "orientation = [4, -1, 0, 2]") +
                                        joint("bodies = ['a', 'b'];" + keys),
                                    "scene.toml");
    const Joint made = joint_of(scene.joints[0], scene);
    const std::array<Screw, 2> speeds{{{random_vector(random, 1), random_vector(random, 1)},
                                       {random_vector(random, 1), random_vector(random, 1)}}};
    const auto rows_at = [&](double time) {
      PosePair poses{start_pose(scene, 0), start_pose(scene, 1)};
      for (std::size_t end = 0; end < 2; ++end) {
        poses[end] = {poses[end].position + time * speeds[end].linear,
                      turned(poses[end].orientation, time * speeds[end].angular)};
      }
      const JointRows closing = joint_rows(made, poses);
      std::vector<JointRow> rows(closing.all().begin(), closing.all().end());
      rows.push_back(coordinate_row(made, poses, 0));
      rows.back().value -= made.start;
      return rows;
    };
    const std::vector<JointRow> rows = rows_at(0);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      EXPECT_NEAR(rows[i].value, 0, 1e-14) << keys;
      EXPECT_NEAR((rows_at(1e-6)[i].value - rows_at(-1e-6)[i].value) / 2e-6,
                  rows[i].rate(speeds[0], speeds[1]), 1e-8)
          << keys;
    }
  }
}

TEST(Joints, EachTypeFreesOnlyItsOwnMotions) {
  const std::string place = "anchor = [0, 0, 0]; axis = [1, 0, 0]";
  const std::vector<std::tuple<std::string, Vec3, Vec3>> cases{
      {"type = 'spherical'; anchor = [0, 0, 0]", {}, {4, 5, 6}},
      {"type = 'revolute';" + place, {}, {4, 0, 0}},
      {"type = 'prismatic';" + place, {1, 0, 0}, {}},
      {"type = 'cylindrical';" + place, {1, 0, 0}, {4, 0, 0}},
      {"type = 'universal'; second_axis = [0, 0, 1];" + place, {}, {4, 0, 6}},
      {"type = 'fixed'", {}, {}},
      {"type = 'distance'; anchors = [[0, -1, 0], [0, 0, 0]]", {1, 0, 3}, {4, 5, 6}}};
  for (const auto& [keys, velocity, spin] : cases) {
    Trial trial(head(1e-5, 0, {}) + ball("b", 2, {}, "velocity = [1, 2, 3]; angular_velocity = [4, 5, 6]") +
                joint("bodies = ['world', 'b'];" + keys));
    trial.run(1e-5);
    EXPECT_TRUE(is_near(trial.last().velocity, velocity, 1e-3)) << keys;
    EXPECT_TRUE(is_near(trial.last().angular_velocity, spin, 1e-3)) << keys;
  }
}

TEST(Joints, ACompoundPendulumHasItsPeriodAndKeepsItsSwing) {
  for (const double length : {1.0, 0.01, 30.0}) {
    const double inertia = (length * length + 0.01 * length * length) / 12 + 0.25 * length * length;
    const double period = 2 * pi * std::sqrt(inertia / (g * 0.5 * length));
    const double rate = 0.02 * 2 * pi / period;
    Trial trial(head(period / 200, 0) +
                body(fmt::format("name = 'bar'; shape = 'box'; size = {}; position = {}; velocity = {};"
                                 "angular_velocity = [0, {}, 0]",
                                 toml(length * Vec3{0.1, 0.2, 1}), toml({0, 0, -0.5 * length}),
                                 toml({-0.5 * length * rate, 0, 0}), rate)) +
                hinge("world", "bar", {}, {0, 1, 0}));
    EXPECT_NEAR(period_of(trial, 10 * period, [&] { return joint_state(trial).position; }), period,
                1e-3 * period);
    double swing = 0;
    trial.run(11 * period, [&] { swing = std::max(swing, joint_state(trial).position); });
    EXPECT_NEAR(swing, 0.02, 2e-5);
    EXPECT_NEAR(joint_state(trial).force.z, trial.last().mass * g, 1e-3 * trial.last().mass * g);
  }
}

/// 100 links of 0.1 m and 1 kg, and 1000 kg at the end, let go at an angle from the vertical.
std::string heavy_chain(double degrees) {
  const Vec3 link = 0.1 * Vec3{std::sin(radians(degrees)), 0, -std::cos(radians(degrees))};
  std::string text = head(0.01, 0.5);
  for (int i = 0; i <= 100; ++i) {
    text +=
        i == 100
            ? ball("link100", 1000, 100.5 * link)
            : body(fmt::format("name = 'link{}'; shape = 'capsule'; radius = 0.005; length = 0.08; mass = 1;"
                               "position = {}; orientation = {{ axis = [0, 1, 0], degrees = {} }}",
                               i, toml((i + 0.5) * link), -degrees));
    text += joint(fmt::format("type = 'spherical'; bodies = ['{}', 'link{}']; anchor = {}",
                              i == 0 ? "world" : fmt::format("link{}", i - 1), i, toml(i * link)));
  }
  return text;
}

TEST(Joints, AChainWithAHeavyEndStaysTightAndKeepsSwinging) {
  Trial trial(heavy_chain(60));
  const double start = energy_of(trial);
  const double swing = 1050 * g * 10 * 0.5;
  std::array<double, 2> widest{};
  trial.run(60, [&] {
    if (trial.world.ledger().clock.step % 10 == 0) {
      double& half = widest[time_of(trial.world) < 30 ? 0 : 1];
      half = std::max(half, widest_gap(trial));
      ASSERT_NEAR(energy_of(trial), start, 0.02 * swing);
    }
  });
  EXPECT_LT(widest[0], 1e-9 * 0.1);
  EXPECT_LT(widest[1], 1e-9 * 0.1);
}

TEST(Joints, ASliderCrankKeepsToItsPathForAThousandTurns) {
  Trial trial(slider_crank(0.004, "{ speed = '20*pi' }"));
  trial.run(100, [&] {
    const double angle = 20 * pi * time_of(trial.world);
    const double reach = 0.1 * std::cos(angle) + std::sqrt(0.09 - std::pow(0.1 * std::sin(angle), 2));
    ASSERT_TRUE(is_near(trial.last().position, reach * direction({2, 1, 2}), 1e-6 * 0.1));
  });
  EXPECT_NEAR(joint_state(trial).position, 2000 * pi, 1e-7);
  EXPECT_NEAR(joint_state(trial).speed, 20 * pi, 1e-9);
}

TEST(Joints, HoldABodyThatStartsBeyondAPeriodicFace) {
  Trial trial(head(0.01, 0) + "[domain]\nmin = [0, -1, -1]\nmax = [1, 1, 1]\nperiodic = ['x']\n" +
              ball("near", 1, {0.9, 0, 0}) + ball("beyond", 1, {1.1, 0, 0}) +
              hinge("near", "beyond", {1, 0, 0}, {0, 1, 0}, "motor = { speed = 0 }") +
              joint("type = 'fixed'; bodies = ['world', 'near']"));
  trial.run(0.1);
  EXPECT_NEAR(joint_state(trial).effort, -0.1 * g, 1e-6);
}

TEST(Joints, AnAnchorThatMayLieAnywhereChangesNoMotion) {
  const Vec3 axis{0, 1, 0};
  for (const double far : {0.0, 10.0, 100.0}) {
    const std::string aside = "anchor = " + toml({far, 0, 0});
    for (const std::string& coupling :
         {joint("type = 'fixed'; bodies = ['a', 'b'];" + aside), slide("a", "b", axis, aside)}) {
      Trial trial(head(0.005, 0) + ball("a", 1, {}) + ball("b", 1, 0.2 * axis) +
                  hinge("world", "a", far * axis, axis) + coupling +
                  entry("load", "body = 'a'; torque = [0, '0.01*sin(6*t)', 0]"));
      trial.run(2);
      EXPECT_NEAR(joint_state(trial).position, (2 - std::sin(12) / 6) / 1.2, 1e-3) << coupling;
      // The anchor turns with the shaft, and the torque is reported about it.
      const double lever = far * std::cos(joint_state(trial).position);
      EXPECT_NEAR(joint_state(trial, 1).torque.y, lever * g, 0.01 + 0.01 * far) << coupling;
    }
  }
}

/// Where a box on a strut is after it has whipped through a dead point, seen from a base that drifts along y.
Vec3 place_after_dead_point(double drift, bool on_rail) {
  const std::string drifting = fmt::format("velocity = [0, {}, 0];", drift);
  const std::string base = "name = 'base'; shape = 'sphere'; radius = 0.05; position = [0, 0, 5];" + drifting;
  const std::string ends = "bodies = ['base', 'b'];";
  Trial trial(head(0.004, 0) +
              (on_rail ? body(base + "mass = 1e4") + slide("world", "base", {0, 1, 0})
                       : body(base + "fixed = true")) +
              body(drifting +
                   "name = 'b'; shape = 'box'; size = [0.1, 0.04, 0.02]; position = [0.2, 0, 0]; mass = 18") +
              joint(ends + "type = 'spherical'; anchor = [0, 0, 0]") +
              joint(ends + "type = 'distance'; anchors = [[0.1, -0.18, -0.37], [0.19, 0.056, -0.02]]"));
  trial.run(2);
  return trial.last().position - Vec3{0, drift * time_of(trial.world), 0};
}

TEST(Joints, ADeadPointIsPassedAlikeOnAMovingBase) {
  for (const bool on_rail : {false, true}) {
    EXPECT_TRUE(is_near(place_after_dead_point(10, on_rail), place_after_dead_point(0, on_rail), 1e-5))
        << on_rail;
  }
}

TEST(Joints, AFreeCrankLosesNoEnergyWhereItsPistonTurnsBack) {
  const Vec3 z{0, 0, 1};
  for (const double piston : {1, 10}) {
    Trial trial(
        head(0.002, 0, {}) +
        body("name = 'wheel'; shape = 'cylinder'; radius = 0.15; length = 0.02; mass = 20;"
             "angular_velocity = [0, 0, 50]") +
        body("name = 'rod'; shape = 'box'; size = [0.3, 0.02, 0.02]; mass = 0.3; position = [0.25, 0, 0.2];"
             "velocity = [0, 2.5, 0]; angular_velocity = [0, 0, -16.6667]") +
        ball("piston", piston, {0.4, 0, 0}) + hinge("world", "wheel", {}, z) +
        hinge("wheel", "rod", {0.1, 0, 0}, z) + hinge("rod", "piston", {0.4, 0, 0}, z) +
        slide("world", "piston", {1, 0, 0}));
    const auto top_speed_until = [&](double end) {
      double top = 0;
      trial.run(end, [&] { top = std::max(top, joint_state(trial).speed); });
      return top;
    };
    const double early = top_speed_until(0.3);
    trial.run(1.7);
    EXPECT_NEAR(top_speed_until(2) / early, 1, 2e-3) << piston;
  }
}

TEST(Joints, AFreeMechanismKeepsItsMomentumAcrossPeriodicFaces) {
  Trial trial(head(0.005, 0, {}) +
              "[domain]\nmin = [0, 0, 0]\nmax = [1, 1, 1]\nperiodic = ['x', 'y', 'z']\n" +
              ball("a", 1, {0.2, 0.5, 0.5}, "velocity = [3, 2, 1]") +
              ball("b", 3, {0.9, 0.5, 0.5}, "velocity = [3, 0, 0]") +
              joint("type = 'distance'; bodies = ['a', 'b']; anchors = [[0.2, 0.5, 0.5], [0.9, 0.5, 0.5]]"));
  const double energy = energy_of(trial);
  trial.run(5);
  EXPECT_TRUE(is_near(trial.bodies()[0].velocity + 3 * trial.last().velocity, {12, 2, 1}, 1e-10));
  EXPECT_NEAR(energy_of(trial), energy, 1e-4 * energy);
  EXPECT_NEAR(norm(joint_state(trial).force), 0.75 * 5 / 0.7, 1e-2);
}

TEST(Joints, FollowAWallUntilItGoes) {
  Trial trial(head(0.01, 0, {}) +
              body("name = 'table'; shape = 'box'; size = [1, 1, 1]; fixed = true; until = 1;"
                   "velocity = [0, 0, '2*t']; angular_velocity = [0, 0, 'pi/2']") +
              ball("b", 1, {0.5, 0, 0}) + joint("type = 'fixed'; bodies = ['table', 'b']"));
  trial.run(1);
  EXPECT_TRUE(is_near(position_of(trial, "b"), {0, 0.5, 1}, 1e-9));
  const Vec3 velocity = trial.last().velocity;
  trial.run(2);
  EXPECT_FALSE(joint_state(trial).present);
  EXPECT_TRUE(is_near(trial.last().velocity, velocity, 1e-12));
}

TEST(Joints, JoinedBodiesCollideOnlyIfAsked) {
  for (const std::string shape :
       {"shape = 'sphere'; radius = 0.05", "shape = 'box'; size = [0.1, 0.1, 0.1]"}) {
    for (const std::string base : {"fixed = true", "mass = 1e9"}) {
      for (const bool collide : {false, true}) {
        Trial trial(head(0.005, 0, {}) + body(fmt::format("name = 'a';{};{}", shape, base)) +
                    ball("b", 1, {0.5, 0, 0}, "velocity = [-1, 0, 0]") +
                    slide("a", "b", {1, 0, 0}, fmt::format("collide = {}", collide)) +
                    slide("b", "a", {1, 0, 0}));
        trial.run(1);
        EXPECT_NEAR(position_of(trial, "b").x, collide ? 0.1 : -0.5, 1e-3) << shape << base;
      }
    }
  }
}

TEST(Joints, ALightFootCarriesAHeavyBodyOnTheFloor) {
  Trial trial(head(0.005, 0.5) + ground + ball("foot", 1, {0, 0, 0.1}) + ball("load", 1000, {0, 0, 1}) +
              slide("world", "load", {0, 0, 1}) + joint("type = 'fixed'; bodies = ['load', 'foot']"));
  trial.run(1);
  double mean_load = 0;
  trial.run(2, [&] {
    mean_load -= trial.force().z / 200;
    ASSERT_NEAR(trial.force().z, -1001 * g, 10 * g);
  });
  EXPECT_NEAR(mean_load, 1001 * g, 0.1 * g);
  EXPECT_NEAR(tracked(trial.world, "foot").force.z, -trial.force().z, 1e-6);
  EXPECT_NEAR(tracked(trial.world, "load").force.z, 0, 1e-9);
  EXPECT_NEAR(joint_state(trial, 1).force.z, trial.force().z * 1000 / 1001, 1e-3);
  EXPECT_LT(trial.worst_overlap(), 0.002 * 0.1);
  EXPECT_EQ(trial.world.ledger().totals.unconverged_steps, 0);
}

TEST(Joints, RelaxingAnOverlapLeavesThemClosed) {
  Trial trial(head(0.005, 0.5) + body("name = 'ground'; shape = 'plane'") + ball("elbow", 1, {0.3, 0, 0.2}) +
              ball("hand", 1, {0.6, 0, 0.02}) + hinge("world", "elbow", {0, 0, 0.3}, {0, 1, 0}) +
              hinge("elbow", "hand", {0.3, 0, 0.2}, {0, 1, 0}));
  EXPECT_GT(position_of(trial, "hand").z, 0.0498);
  EXPECT_LT(widest_gap(trial), 1e-10);
  EXPECT_EQ(trial.report().kinetic_energy, 0);
}

}  // namespace
}  // namespace scree::shape_scenes
