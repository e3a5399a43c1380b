#include "laws/law_scenes.hpp"

// Static friction on supports that speed up or turn.

namespace scree::shape_scenes {
namespace {

/// The most acceleration that static friction gives in these scenes, and what kinetic friction gives.
constexpr double grip = 5;
constexpr double drag = 3;

class MovingSupport : public testing::TestWithParam<std::string> {
 protected:
  static Trial block_on(const std::string& support, double step) {
    return Trial(head_with("static_friction = 0.5", step, 0.3, {0, 0, -10}) + support +
                     body("shape = 'box'; size = [0.04, 0.04, 0.01]; position = [0.5, 0, 0.005]"),
                 {}, {"time.scheme=" + GetParam()});
  }

  static std::string plane(const std::string& key, const std::string& speed) {
    return body(fmt::format("shape = 'plane'; {} = ['{}', 0, 0]", key, speed));
  }
};

INSTANTIATE_TEST_SUITE_P(Schemes, MovingSupport, testing::Values("ccp", "full-rank"));

TEST_P(MovingSupport, HoldsAShakenBlockUpToItsBound) {
  for (const std::string key : {"velocity", "surface_velocity"}) {
    for (const double step : {0.002, 0.0005}) {
      for (const double part : {0.8, 0.98, 1.05}) {
        const double mean_speed = part * grip / 10;
        Trial trial = block_on(plane(key, fmt::format("{} * (1 - cos(10 * t))", mean_speed)), step);
        double slip = 0;
        trial.run(0.7, [&] {
          const double speed = mean_speed * (1 - std::cos(10 * (time_of(trial.world) - step / 2)));
          slip = std::max(slip, std::abs(trial.last().velocity.x - speed));
        });
        EXPECT_EQ(slip > 0.002, part > 1) << key << ' ' << step << ' ' << part << ' ' << slip;
      }
    }
  }
}

/// How far a point has slipped by `end` on a support with this acceleration, by brute force.
double slip_of_point(double (*acceleration)(double), double end) {
  constexpr double step = 1e-6;
  double speed = 0;
  double slip = 0;
  for (int i = 0; i * step < end; ++i) {
    const double push = -acceleration(i * step);
    if (speed != 0 || std::abs(push) > grip) {
      const double next = speed + step * (push - std::copysign(drag, speed != 0 ? speed : push));
      speed = next * speed < 0 ? 0 : next;
      slip += step * speed;
    }
  }
  return slip;
}

TEST_P(MovingSupport, AVibratingConveyorFeedsAtItsRate) {
  const double fed = slip_of_point([](double t) { return 4 * std::sin(20 * t) - 2 * std::cos(40 * t); }, 1);
  const double carried = 0.2 * (1 - std::sin(20.0) / 20) + 0.05 * (std::cos(40.0) - 1) / 40;
  const std::string prompt = GetParam() == "ccp" ? "" : "[lcp]\nstick_speed = 1e-6\n";
  Trial trial = block_on(prompt + plane("velocity", "0.2 * (1 - cos(20 * t)) - 0.05 * sin(40 * t)"), 1e-4);
  trial.run(1);
  EXPECT_NEAR(trial.last().position.x - 0.5 - carried, fed, 0.03 * std::abs(fed));
}

TEST_P(MovingSupport, ATurntableHoldsABlockUpToItsBound) {
  const std::string disc =
      "name = 'disc'; shape = 'cylinder'; radius = 1; length = 0.1; position = [0, 0, -0.05];";
  const std::string fixed = body(disc + "fixed = true; angular_velocity = [0, 0, '0.5 * t']");
  const std::string driven =
      body(disc + "mass = 50") +
      entry("joint",
            "type = 'revolute'; bodies = ['world', 'disc']; anchor = [0, 0, 0]; axis = [0, 0, 1];"
            "motor = { speed = '0.5 * t' }");
  const auto time_to_need = [](double part) { return 2 * std::sqrt(part * grip / 0.5); };
  for (const std::string& turntable : {fixed, driven}) {
    for (const double step : {0.004, 0.001}) {
      Trial trial = block_on(turntable, step);
      const auto slip_when = [&](double part) {
        trial.run(time_to_need(part));
        return norm(trial.last().velocity - cross({0, 0, 0.5 * time_of(trial.world)}, trial.last().position));
      };
      EXPECT_LT(slip_when(0.95), 2 * step * grip) << turntable << step;
      EXPECT_GT(slip_when(1.06), 0.1) << turntable << step;
    }
  }
}

TEST_P(MovingSupport, ABallThatSpinsOnAJointedPlateStillRolls) {
  for (const double size : {0.12, 0.3}) {
    // Rolling takes 0.4 of its weight.
    Trial trial(head_with("static_friction = 0.5", 0.002, 0.3, {14, 0, -10}) +
                    body("name = 'plate'; shape = 'box'; mass = 100; position = [0.03, 0, -0.005]; size = " +
                         toml({size, size, 0.01})) +
                    entry("joint", "type = 'fixed'; bodies = ['world', 'plate']") +
                    ball(0.1, {0, 0, 0.1}, "angular_velocity = [0, 0, 5]"),
                {}, {"time.scheme=" + GetParam()});
    trial.run(0.1);
    EXPECT_NEAR(trial.last().velocity.x, 1, 1e-3) << size;
  }
}

TEST_P(MovingSupport, ASlidingBallsSpinDoesNotChangeItsFriction) {
  for (const double spin : {-50, 50}) {
    Trial trial(head_with("static_friction = 0.6", 0.002, 0.3, {0, 0, -10}) + ground +
                    ball(0.05, {0, 0, 0.05},
                         "mass = 1; velocity = [3, 0.5, 0]; angular_velocity = " + toml({0, 50, spin})),
                {}, {"time.scheme=" + GetParam()});
    trial.run(0.004);
    trial.run(0.06, [&] { ASSERT_NEAR(std::hypot(trial.force().x, trial.force().y), drag, 0.01) << spin; });
  }
}

TEST_P(MovingSupport, ABallOfAnySpinRollsRoundOnATurntable) {
  // It circles at 2/7 of the table's rate, which takes a force between the two bounds.
  for (const double spin : {0, 30}) {
    Trial trial(head_with("static_friction = 0.5", 0.001, 0.3, {0, 0, -10}) + ground +
                    "angular_velocity = [0, 0, 5]\n" +
                    ball(0.5, {0.56, 0, 0.5},
                         "mass = 1; velocity = [0, 2.8, 0]; angular_velocity = " + toml({0, 0, spin})),
                {}, {"time.scheme=" + GetParam()});
    trial.run(0.02);
    trial.run(0.5, [&] {
      ASSERT_NEAR(std::hypot(trial.force().x, trial.force().y), 2.0 / 7 * 5 * 2.8, 0.05) << spin;
    });
  }
}

TEST_P(MovingSupport, APlateTopplesAboutAnEdgeThatStaysPut) {
  // Up to 45 degrees that takes a coefficient of 0.37.
  const Vec3 edge{0.01, 0, -0.25};
  const Vec3 centre = -rotate(rotation_by({0, radians(5), 0}), edge);
  for (const double step : {0.002, 0.0002}) {
    Trial trial(head_with("static_friction = 0.6", step, 0.2, {0, 0, -10}) + ground +
                    body("shape = 'box'; size = [0.02, 0.1, 0.5]; position = " + toml(centre) +
                         "; orientation = { axis = [0, 1, 0], degrees = 5 }"),
                {}, {"time.scheme=" + GetParam()});
    for (int count = 0; trial.last().position.x < trial.last().position.z; ++count) {
      ASSERT_LT(count * step, 1);
      trial.world.advance();
      const Body plate = trial.last();
      ASSERT_NEAR((plate.position + rotate(plate.orientation, edge)).x, 0, 0.15 * step) << step;
    }
  }
}

TEST_P(MovingSupport, ItsFormulaNeedsNoValueBeforeItAppears) {
  Trial trial = block_on(ground + body("shape = 'plane'; position = [0, 0, -1]; from = 0.5;"
                                       "velocity = ['sqrt(t - 0.5)', 0, 0]"),
                         0.01);
  EXPECT_NO_THROW(trial.run(0.6));
}

}  // namespace
}  // namespace scree::shape_scenes
