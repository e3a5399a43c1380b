#include "laws/law_scenes.hpp"

namespace scree::shape_scenes {
namespace {

/// The height of the last body's centre at the top of its next flight.
double next_peak(Trial& trial) {
  const auto advance_while = [&](bool rising) {
    for (int step = 0; step < 5000 && (trial.last().velocity.z > 0) == rising; ++step) {
      trial.world.advance();
    }
  };
  advance_while(false);
  advance_while(true);
  return trial.last().position.z;
}

TEST(Restitution, GivesTheSameHeightWhereverInAStepTheImpactFalls) {
  const std::array<std::pair<std::string, Vec3>, 4> targets{
      {{ground, {}}, {mesh_ground, {0.3, 0.2, 0}}, {mesh_ground, {0.4, 0, 0}}, {mesh_ground, {}}}};
  for (const auto& [floor, place] : targets) {
    for (int phase = 0; phase < 8; ++phase) {
      const double height = 1 + 0.00056 * phase;
      Trial trial(
          head_with("restitution = 0.8", 1e-3, 0.5) + floor + ball(0.05, place + Vec3{0, 0, height + 0.05}),
          hexagon(1), solvers[phase % 4]);
      EXPECT_NEAR(next_peak(trial) - 0.05, 0.64 * height, 2e-4) << floor << toml(place) << phase;
      EXPECT_LT(trial.worst_overlap(), 1e-5);
    }
  }
}

TEST(Restitution, GivesThatHeightOnASoftFloorToo) {
  for (const auto& [restitution, spring] : {std::pair{1.0, "stiffness = 1e5"},
                                            {0.95, "stiffness = 1e6"},
                                            {0.8, "stiffness = 1e4; damping = 50"},
                                            {0.8, "stiffness = 1e5; damping = 400"}}) {
    for (const char* shape : {"shape = 'sphere'; radius = 0.1", "shape = 'box'; size = [0.2, 0.2, 0.2]"}) {
      for (int phase = 0; phase < 12; ++phase) {
        const double height = 1 + 0.00075 * phase;
        Trial trial(head_with(fmt::format("restitution = {}; {}", restitution, spring), 0.002, 0) + ground +
                        body(fmt::format("{}; mass = 1; position = [0, 0, {}]", shape, height + 0.1)),
                    {}, solvers[phase % 4]);
        // It rebounds from up to a step's fall under the surface.
        EXPECT_NEAR(next_peak(trial) - 0.1, restitution * restitution * height - 0.0045, 0.006)
            << spring << shape << phase;
      }
    }
  }
}

TEST(Restitution, KeepsTheSpeedOfAnObliqueImpactThatLandsLateOrSoftly) {
  for (const char* keys :
       {"restitution = 1", "restitution = 1; stiffness = 1e4", "restitution = 1; stiffness = 1e6"}) {
    for (const auto& [offset, phase, least] : {std::array{0.03, 0.1, 0.96},
                                               {0.03, 0.5, 0.96},
                                               {0.03, 0.9, 0.96},
                                               {0.03, 0.99, 0.96},
                                               {0.03, 0.999, 0.96},
                                               {0.07, 0.9, 0.94}}) {
      const Vec3 start{-std::sqrt(0.01 - offset * offset) - 0.001 * (5 + phase), offset, 0};
      Trial trial(head_with(keys, 0.001, 0, {}) + ball(0.05, {}, "fixed = true") +
                  ball(0.05, start, "mass = 1; velocity = [1, 0, 0]"));
      trial.run(0.05);
      // The normal turns between the two steps, which costs a little.
      EXPECT_THAT(norm(trial.last().velocity), testing::AllOf(testing::Gt(least), testing::Lt(1.0001)))
          << keys << " " << offset << " " << phase;
    }
  }
}

TEST(Restitution, LeavesASqueezedSoftBallToItsSprings) {
  for (const double restitution : {0.5, 1.0}) {
    Trial trial(
        head_with(fmt::format("restitution = {}; stiffness = 2e5", restitution), 0.001, 0) + ground +
        body("shape = 'plane'; position = [0, 0, 0.1]; normal = [0, 0, -1]; velocity = [0, 0, -0.1]") +
        ball(0.05, {0, 0, 0.05}, "mass = 1"));
    trial.run(0.1);
    trial.run(0.11, [&] {
      EXPECT_NEAR(-trial.force().z, 0.5 * (1e4 * time_of(trial.world) + g), 1) << restitution;
    });
  }
}

TEST(Restitution, GivesAHingedLidNoEnergy) {
  Trial trial(head_with("restitution = 1", 5e-4, 0) + ground +
              body("name = 'lid'; shape = 'box'; size = [0.4, 0.4, 0.2]; mass = 1; position = [0, 0, 0.1013];"
                   "velocity = [0, 0, 0.5]") +
              entry("joint",
                    "type = 'revolute'; bodies = ['world', 'lid']; anchor = [-1, 0, 0.1]; axis = [0, 1, 0]"));
  const double first = next_peak(trial) - 0.1;
  trial.run(5);
  next_peak(trial);
  EXPECT_NEAR((next_peak(trial) - 0.1) / first, 1, 0.01);
}

TEST(Restitution, IsRightOffALightPaddleThatAMotorDrives) {
  for (const double step : {1e-3, 1e-4, 1e-5}) {
    for (const double mass : {0.01, 0.001}) {
      Trial trial(
          head_with("restitution = 0.8", step, 0, {}) +
          body(fmt::format("name = 'paddle'; shape = 'box'; size = [0.1, 0.3, 0.3]; mass = {};"
                           "position = [-0.1013, 0, 0]",
                           mass)) +
          ball(0.05, {}, "mass = 1") +
          entry("joint",
                "type = 'prismatic'; bodies = ['world', 'paddle']; axis = [1, 0, 0]; motor = { speed = 1 }"));
      trial.run(0.005);
      EXPECT_NEAR(trial.last().velocity.x, 1.8, 0.002) << step << ' ' << mass;
    }
  }
}

TEST(Restitution, GivesARodNoEnergyWhenFrictionTurnsItsSlipRound) {
  const std::string tilt = "orientation = { axis = [0, 1, 0], degrees = 45 };";
  const double reach = 0.1 * std::sqrt(0.5);
  for (const double restitution : {0.9, 1.0}) {
    const std::string start = head_with(fmt::format("restitution = {}", restitution), 1e-4, 0.8, {}) + ground;
    for (const double phase : {0.01, 0.1, 0.5, 0.8, 0.9, 0.99}) {
      const double height = 0.01 + 1e-4 * (2 + phase);
      const std::string falling = "velocity = [0.5, 0, -1]";
      const std::string rod = body(fmt::format(
          "shape = 'capsule'; radius = 0.01; length = 0.2; mass = 1; {} position = [0, 0, {}]; {}", tilt,
          height + reach, falling));
      const std::string dumbbell =
          ball(0.01, {-reach, 0, height}, "name = 'foot'; mass = 0.1;" + falling) +
          ball(0.01, {0, 0, height + reach}, "name = 'waist'; mass = 0.8;" + falling) +
          ball(0.01, {reach, 0, height + 2 * reach}, "name = 'head'; mass = 0.1;" + falling) +
          entry("joint", "type = 'fixed'; bodies = ['foot', 'waist']") +
          entry("joint", "type = 'fixed'; bodies = ['waist', 'head']");
      for (const std::string& thing : {rod, dumbbell}) {
        Trial trial(start + thing);
        trial.run(0.001);
        EXPECT_LT(trial.report().kinetic_energy, 1.002 * 0.625) << thing << restitution;
        EXPECT_GT(trial.report().kinetic_energy, 0.7 * 0.625) << thing << restitution;
      }
    }
  }
}

TEST(Restitution, LeavesAFollowerOnItsCam) {
  const std::string disc =
      "shape = 'cylinder', radius = 0.04, length = 0.02, orientation = { axis = [1, 0, 0], degrees = 90 }";
  Trial trial(head_with("restitution = 0.9", 2.5e-4, 0) +
              body("name = 'cam'; shape = 'compound'; parts = [{ " + disc +
                   ", position = [0, 0, -0.01] }, { " + disc + ", position = [0, 0.1, 0.01] }]") +
              body("name = 'follower'; shape = 'box'; size = [0.06, 0.03, 0.02]; position = [0, 0, 0.04]; "
                   "mass = 1; track = true") +
              entry("joint",
                    "type = 'revolute'; bodies = ['world', 'cam']; anchor = [0, 0, 0]; axis = [0, 1, 0]; "
                    "motor = { speed = 60 }") +
              entry("joint", "type = 'prismatic'; bodies = ['world', 'follower']; axis = [0, 0, 1]") +
              entry("spring",
                    "bodies = ['world', 'follower']; anchors = [[0, 0, 0.24], [0, 0, 0.04]]; rest_length = "
                    "0.28; stiffness = 1000"));
  trial.run(0.2);
  std::vector<double> forces;
  trial.run(0.5, [&] { forces.push_back(trial.force().z); });
  const double swing = 0.01 * (60 * 60 - 1000);
  EXPECT_NEAR(std::ranges::min(forces), 90 + g - swing, 0.5);
  EXPECT_NEAR(std::ranges::max(forces), 90 + g + swing, 0.5);
}

TEST(Restitution, HoldsAtOtherSizesAndSpeeds) {
  struct Drop {
    double radius, height, step, restitution;
  };
  // The last falls by 30 radii in a step.
  for (const auto& [radius, height, step, restitution] :
       {Drop{1e-4, 0.01, 1e-4, 0.5}, Drop{1, 20, 0.01, 0.3}, Drop{0.05, 0.3, 0.004, 1},
        Drop{0.002, 20, 0.003, 0.9}}) {
    for (const std::string& floor : grounds) {
      Trial trial(head_with(fmt::format("restitution = {}", restitution), step, 0.5) + floor +
                      ball(radius, {0, 0, height + radius}),
                  hexagon(3));
      const double first = next_peak(trial) - radius;
      EXPECT_NEAR(first / height, restitution * restitution, 0.002) << radius << floor;
      EXPECT_NEAR((next_peak(trial) - radius) / first, restitution * restitution, 0.002) << radius << floor;
    }
  }
}

TEST(Restitution, HoldsUpToTheLimitsOfUnitsAndIsRefusedPastThem) {
  // A diameter in a step is a speed of 100, so the energy is 1e4 times the mass and the force 1e5 times.
  const auto drop = [](double mass) {
    return head_with("restitution = 0.8", 1e-3, 0.5) + ground +
           ball(0.05, {0, 0, 1.05}, fmt::format("mass = {:e}", mass));
  };
  for (const double mass : {2e-31, 9e26}) {
    Trial trial(drop(mass), hexagon(1));
    EXPECT_NEAR(next_peak(trial) - 0.05, 0.64, 2e-4) << mass;
  }
  for (const double mass : {5e-32, 2e27, 1e38}) {
    EXPECT_THROW(Trial(drop(mass), hexagon(1)), InputError) << mass;
  }
}

TEST(Restitution, EndsInRestAndSparesSlowImpacts) {
  for (const std::string& floor : grounds) {
    const std::string scene = head_with("restitution = 0.8", 1e-3, 0.5) + floor + ball(0.05, {0, 0, 1.05});
    Trial trial(scene, hexagon(1));
    trial.run(4.2);
    EXPECT_LT(trial.shift_until(4.4), 1e-7);
    EXPECT_NEAR(trial.force().z, -trial.last().mass * g, 1e-3);

    Trial deadened(scene, hexagon(1), {"solver.restitution_threshold=4"});
    EXPECT_NEAR(next_peak(deadened), 0.69, 0.002);
    deadened.run(1.2);
    EXPECT_LT(deadened.shift_until(1.3), 1e-7);
  }
}

TEST(Restitution, PartsTwoBodiesAtItsShareOfTheirSpeed) {
  for (const std::string shape :
       {"shape = 'sphere'; radius = 0.1", "shape = 'box'; size = [0.2, 0.2, 0.2]"}) {
    for (const auto& [restitution, mass, speed] :
         {std::tuple{1.0, 1.0, 1.0}, {1.0, 1.0, 37.0}, {0.6, 50.0, 3.3}, {0.2, 0.1, 0.7}}) {
      Trial trial(head_with(fmt::format("restitution = {}", restitution), 0.01, 0.5, {}) +
                  body(fmt::format("{}; mass = 1; velocity = [{}, 0, 0]", shape, speed)) +
                  body(fmt::format("{}; mass = {}; position = [0.6137, 0, 0]", shape, mass)));
      trial.run(0.5 / speed + 0.03);
      const double second = (1 + restitution) * speed / (1 + mass);
      EXPECT_TRUE(is_near(trial.last().velocity, {second, 0, 0}, 1e-3 * speed)) << shape << speed;
      EXPECT_TRUE(is_near(trial.bodies()[0].velocity, {speed - mass * second, 0, 0}, 1e-3 * speed));
    }
  }
}

TEST(Restitution, BouncesAFlatBoxStraightUpAndABallOffARisingWall) {
  Trial box(head_with("restitution = 0.7", 1e-3, 0.5) + ground +
            body("shape = 'box'; size = [0.3, 0.2, 0.1]; position = [0, 0, 0.55]"));
  EXPECT_NEAR(next_peak(box) - 0.05, 0.49 * 0.5, 0.002);
  EXPECT_LT(norm(box.last().angular_velocity), 0.01);

  for (const std::string& floor : grounds) {
    Trial struck(head_with("restitution = 0.5", 0.01, 0.5, {}) + floor + "velocity = [0, 0, 2]\n" +
                     ball(0.1, {0, 0, 0.333}),
                 hexagon(1));
    struck.run(0.3);
    EXPECT_NEAR(struck.last().velocity.z, 3, 1e-4);
  }
}

TEST(Restitution, NeverGivesADenseGasEnergy) {
  for (const auto& [keys, friction, grain] :
       {std::tuple{"restitution = 1", 0.0, "radius = [0.035, 0.055]"},
        {"restitution = 1", 0.5, "radius = [0.035, 0.055]"},
        {"restitution = 0.95; rolling_friction = 0.1", 0.1, "radius = 0.046"},
        {"restitution = 1", 0.0, "shape = 'box'; size = [0.06, 0.05, 0.04]"}}) {
    for (const double step : {0.0005, 0.01}) {
      std::string scene = head_with(keys, step, friction, {}) +
                          "[domain]\nmin = [0, 0, 0]\nmax = [0.5, 0.5, 0.5]\nperiodic = ['x', 'y', 'z']\n";
      for (const char* velocity : {"[1, 0.3, 0]", "[-1, 0, 0.3]", "[0, -0.3, -0.3]"}) {
        scene +=
            entry("fill", fmt::format("{}; count = {}; velocity = {}; region = {{ min = [0, 0, 0], max = "
                                      "[0.5, 0.5, 0.5] }}",
                                      grain, grain[0] == 's' ? 30 : 34, velocity));
      }
      Trial trial(scene);
      const double start = trial.report().kinetic_energy;
      double most = 0;
      trial.run(200 * step, [&] { most = std::max(most, trial.report().kinetic_energy); });
      EXPECT_LE(most, start * (1 + 1e-5)) << keys << grain << step;
      if (friction == 0 && step < 0.001) {
        EXPECT_GT(trial.report().kinetic_energy, 0.8 * start) << grain;
      }
    }
  }
}

TEST(Restitution, ConvergesWhileABedLands) {
  Trial trial(
      head_with("restitution = 0.5; rolling_friction = 0.1", 0.005, 0.6) + ground +
      "[domain]\nmin = [0, 0, -1]\nmax = [0.36, 0.36, 9]\nperiodic = ['x', 'y']\n" +
      entry("fill", "radius = 0.03; count = 300; region = { min = [0, 0, 0], max = [0.36, 0.36, 1] }"));
  trial.run(0.6);
  EXPECT_EQ(trial.world.ledger().totals.unconverged_steps, 0);
}

TEST(Restitution, FindsNoSeamBetweenTheFlushPartsOfACompound) {
  const std::string floor = body(
      "shape = 'compound'; fixed = true; position = [0, 0, -0.05];"
      "parts = [{ shape = 'box', size = [1, 1, 0.1], position = [-0.5, 0, 0] },"
      "{ shape = 'box', size = [1, 1, 0.1], position = [0.5, 0, 0] }]");
  for (int place = -10; place <= 10; ++place) {
    const std::string thrown = ball(0.05, {-0.1 + 0.002 * place, 0, 0.147}, "velocity = [1, 0, -1]");
    for (const std::string& bodies : {floor + thrown, thrown + floor}) {
      Trial trial(head_with("restitution = 0.9", 0.01, 0, {}) + bodies);
      trial.run(0.2);
      EXPECT_TRUE(is_near(trial.last().velocity, {1, 0, 0.9}, 1e-4)) << bodies;
    }
  }
}

TEST(Restitution, DoesNotShootABallOutOfAWedge) {
  for (const double slope : {0.002, 0.02, 0.2}) {
    const auto side = [&](double sign) {
      return body(fmt::format("shape = 'plane'; position = [{}, 0, 0]; normal = [{}, 0, {}]",
                              -0.1001 * sign * std::hypot(1, slope), sign, slope));
    };
    Trial trial(head_with("restitution = 1", 0.01, 0, {}) + side(1) + side(-1) +
                ball(0.1, {}, "velocity = [1, 0, 0]"));
    const double start = trial.report().kinetic_energy;
    trial.run(0.5, [&] { ASSERT_LE(trial.report().kinetic_energy, start * 1.001) << slope; });
  }
}

}  // namespace
}  // namespace scree::shape_scenes
