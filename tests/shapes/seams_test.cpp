#include "geometry/tessellation.hpp"
#include "shapes/shape_scenes.hpp"

namespace scree::shape_scenes {
namespace {

const std::string cube = "shape = 'box'; size = [0.2, 0.2, 0.2]";

/// The same box as a hull.
std::string hull_of(const Vec3& half) {
  std::string points;
  for (int corner = 0; corner < 8; ++corner) {
    points += toml({corner % 2 == 0 ? half.x : -half.x, corner % 4 < 2 ? half.y : -half.y,
                    corner < 4 ? half.z : -half.z}) +
              ",";
  }
  return "shape = 'convex'; points = [" + points + "]";
}

const TriangleSoup slab_mesh = tessellate(Box{{4, 2, 1}});

/// Two slabs that meet at x = 0, with their tops at z = 0 and at `step`.
std::vector<std::string> floors(double step = 0) {
  const std::string slab = "shape = 'box'; size = [4, 2, 1]";
  const auto apart = [&](const std::string& shape) {
    return body(shape + "; fixed = true; position = [-2, 0, -0.5]") +
           body(shape + "; fixed = true; position = " + toml({2, 0, step - 0.5}));
  };
  return {apart(slab), apart("shape = 'mesh'; file = 'made.obj'"), apart(hull_of({2, 1, 0.5})),
          body(fmt::format("shape = 'compound'; fixed = true; parts = [{{ shape = 'box', size = [4, 2, 1], "
                           "position = [-2, 0, -0.5] }},"
                           "{{ shape = 'box', size = [4, 2, 1], position = [2, 0, {}] }}]",
                           step - 0.5))};
}

TEST(Seams, DoNotSlowABlockAtAnySpeed) {
  const std::string puck = "shape = 'cylinder'; radius = 0.1; length = 0.2";
  for (const std::string& floor : floors()) {
    for (const std::string& block : {cube, hull_of(all_axes(0.1)), puck}) {
      for (const double speed : {0.01, 0.05, 0.2, 0.3, 1.0}) {
        // The slope makes up for friction.
        Trial trial(
            head(0.002, 0.1, {1, 0, -10}) + floor +
                body(block + fmt::format("; position = [-0.1031, 0, 0.1]; velocity = [{}, 0, 0]", speed)),
            slab_mesh);
        trial.run(0.6);
        EXPECT_TRUE(is_near(trial.last().velocity, {speed, 0, 0}, 1e-3)) << floor << block << speed;
      }
    }
  }
}

TEST(Seams, DoNotStopABlockThatHasSunkIntoASoftFloor) {
  for (const std::string& floor : floors()) {
    for (const std::string& block : {cube, hull_of(all_axes(0.1))}) {
      for (const double step : {0.002, 0.0002}) {
        Trial trial(head(step, 0) + "stiffness = 1e4\ndamping = 200\n" + floor +
                        body(block + "; mass = 1; position = [-0.15, 0, 0.1]; velocity = [0.5, 0, 0]"),
                    slab_mesh);
        trial.run(0.7);
        EXPECT_NEAR(trial.last().velocity.x, 0.5, 0.005) << floor << block << step;
      }
    }
  }
}

TEST(Seams, LeaveASoftBlockOnLedgesThatAreNarrowerThanItWouldSinkOnOnePoint) {
  const std::string ledge = "shape = 'box'; size = [1, 1, 1]; fixed = true; position = ";
  Trial trial(head(0.002, 0.5) + "stiffness = 4e3\ndamping = 100\n" + body(ledge + "[-0.598, 0, -0.5]") +
              body(ledge + "[0.598, 0, -0.5]") + body(cube + "; mass = 1; position = [0, 0, 0.1]"));
  trial.run(1);
  EXPECT_NEAR(trial.last().position.z, 0.1 - g / (8 * 2e3), 1e-5);
}

TEST(Seams, DoNotSlowABlockUnderAnExactScheme) {
  for (const char* scheme :
       {"stewart-trinkle", "anitescu-potra", "trapezoidal", "full-rank", "box-friction"}) {
    for (const double speed : {0.03, 0.2, 1.0}) {
      Trial trial(head(0.002, 0.1, {1, 0, -10}) + floors()[0] +
                      body(fmt::format("{}; position = [-0.13, 0, 0.1]; velocity = [{}, 0, 0]", cube, speed)),
                  {}, {fmt::format("time.scheme={}", scheme)});
      trial.run(0.04 / speed);
      EXPECT_TRUE(is_near(trial.last().velocity, {speed, 0, 0}, 1e-6)) << scheme << speed;
    }
  }
}

TEST(Seams, LetABlockStartFromRestAgainstThem) {
  for (const std::string& floor : floors()) {
    Trial trial(head(0.002, 0.1, {1.2, 0, -10}) + floor + body(cube + "; position = [-0.1, 0, 0.1]"),
                slab_mesh);
    trial.run(1);
    EXPECT_NEAR(trial.last().velocity.x, 0.2, 2e-3) << floor;
  }
}

TEST(Seams, DoNotTripABlockThatIsStruckBeforeThem) {
  for (const std::string& floor : floors()) {
    for (const double gap : {0.0, 3e-4, 1e-3, 3e-3}) {
      Trial trial(head(0.002, 0) + floor +
                      body(fmt::format("shape = 'sphere'; radius = 0.1; mass = 1; position = [{}, 0, 0.1];"
                                       "velocity = [4, 0, 0]",
                                       -0.34001 - gap)) +
                      body(fmt::format("{}; mass = 1; position = [{}, 0, 0.1]", cube, -0.1 - gap)),
                  slab_mesh);
      trial.run(0.04);
      EXPECT_TRUE(is_near(trial.last().velocity, {2, 0, 0}, 1e-3)) << floor << gap;
    }
  }
}

TEST(Seams, DoNotThrowUpWhatRollsOverThem) {
  const std::string roller =
      "shape = 'cylinder'; radius = 0.1; length = 0.3; orientation = { axis = [1, 0, 0], degrees = 90 }";
  for (const std::string& floor : floors()) {
    for (const std::string& wheel : {std::string("shape = 'sphere'; radius = 0.1"), roller}) {
      // The rim of a closed mesh still bumps a cylinder that leaves it: see the limits in docs/shapes.md.
      if (wheel == roller && floor.find("mesh") != std::string::npos) {
        continue;
      }
      for (const double step : {0.002, 0.0005}) {
        Trial trial(head(step, 0.5, {7, 0, -10}) + floor + body(wheel + "; position = [-1, 0, 0.1]"),
                    slab_mesh);
        trial.run(0.9, [&] { ASSERT_LT(trial.last().velocity.z, 1e-3) << floor << wheel << step; });
        EXPECT_GT(trial.last().position.x, 0.5);
      }
    }
  }
}

TEST(Seams, DoNotTakeTheSpinOfAFastBallForAnApproach) {
  for (const std::string& floor : floors()) {
    for (const double speed : {6.0, 10.0, 20.0}) {
      for (const double phase : {0.1, 0.5, 0.9}) {
        Trial trial(head(0.002, 0.5) + floor +
                        body(fmt::format("shape = 'sphere'; radius = 0.1; position = [{}, 0, 0.1];"
                                         "velocity = [{}, 0, 0]; angular_velocity = [0, {}, 0]",
                                         -(3 + phase) * 0.002 * speed, speed, 10 * speed)),
                    slab_mesh);
        trial.run(0.02, [&] { ASSERT_LT(trial.last().velocity.z, 1e-3) << floor << speed << " " << phase; });
      }
    }
  }
}

TEST(Seams, LeavePlanksThatLeanEdgeToEdgeAtRest) {
  for (const double degrees : {25, 30, 40, 45, 50, 60}) {
    for (const double thickness : {0.02, 0.1}) {
      const double sine = std::sin(radians(degrees));
      const double cosine = std::cos(radians(degrees));
      std::string scene = head(0.005, 1.2) + ground;
      for (const double side : {-1, 1}) {
        scene += body(fmt::format(
            "shape = 'box'; size = [{}, 0.5, 1]; position = {}; orientation = {{ axis = [0, 1, 0], degrees = "
            "{} }}",
            thickness, toml({0.5 * side * (sine + thickness * cosine), 0, 0.5 * (cosine + thickness * sine)}),
            -side * degrees));
      }
      Trial trial(scene);
      EXPECT_LT(trial.shift_until(2), 0.01 * thickness) << degrees << " " << thickness;
      trial.run(2.1, [&] { EXPECT_LT(trial.report().kinetic_energy, 1e-8) << degrees << " " << thickness; });
    }
  }
}

TEST(Seams, AreNoExcuseToPassThroughALowStep) {
  for (const std::string& floor : floors(0.002)) {
    for (const std::string softness : {"", "stiffness = 4e5\ndamping = 4e3\n"}) {
      Trial trial(head(0.002, 0.1, {1.2, 0, -10}).append(softness) + floor +
                      body(cube + "; position = [-0.11, 0, 0.1]"),
                  slab_mesh);
      trial.run(1);
      EXPECT_NEAR(trial.last().position.x, -0.1, 1e-4) << floor << softness;
    }
  }
}

}  // namespace
}  // namespace scree::shape_scenes
