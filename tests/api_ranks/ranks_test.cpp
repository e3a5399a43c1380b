// Runs under mpirun on four ranks. No ASSERT: a rank that left a test early would hang the others.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "scratch_folder.hpp"
#include "scree/scree.hpp"

namespace scree {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::uint64_t first_moving = 2;
constexpr std::uint64_t last_moving = 243;
constexpr int steps = 40;

int rank_in(MPI_Comm ranks) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  return rank;
}

int size_of(MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return size;
}

double sum_over(MPI_Comm ranks, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, ranks);
  return value;
}

/// Spheres, boxes and a mechanism, in tiles so small that most bodies have copies, with periodic faces.
SceneBuilder mixture(std::int64_t seed) {
  const spec::BoxRegion region{{0, 0, 0}, {1.2, 1.2, 0.6}};
  SceneBuilder scene({.step = 0.01, .end = 1, .seed = seed, .tile_size = 0.3});
  scene.add_domain({.min = {0, 0, -1}, .max = {1.2, 1.2, 50}, .periodic = {true, true, false}});
  scene.add_material(
      {.name = "stone", .density = 1000, .friction = 0.3, .static_friction = 0.4, .restitution = 0.3});
  scene.add_body({.name = "floor", .shape = spec::Plane{}, .track = true});
  scene.add_body({.name = "paddle", .shape = spec::Box{{0.4, 0.1, 0.1}}, .position = {0.6, 0.6, 0.1}});
  scene.add_body({.name = "float", .shape = spec::Sphere{0.08}, .position = {0.3, 0.3, 0.3}, .track = true});
  scene.add_fill({.shape = spec::Sphere{0.05}, .size_ratio = 1.2, .count = 220, .region = region});
  scene.add_fill({.shape = spec::Box{{0.1, 0.07, 0.05}}, .count = 20, .region = region});
  scene.add_joint({.type = spec::JointType::revolute,
                   .bodies = {"world", "paddle"},
                   .anchor = Vector{0.6, 0.6, 0.1},
                   .axis = Vector{0, 0, 1}});
  scene.add_toml("[[probe]]\nname = 'gate'\ntype = 'flow'\nposition = [0.6, 0, 0]\nnormal = [1, 0, 0]");
  return scene;
}

enum class Givers { owners, last_rank, scattered };

/// Three forces for each body, whose sum depends on their order. Some throw it out of its bounds.
void stir(Simulation& simulation, MPI_Comm ranks, Givers givers) {
  const std::uint64_t step = simulation.last_step().step;
  const auto give = [&](std::uint64_t id, std::uint64_t part) {
    const auto phase = static_cast<double>(id * 7 + part * 3 + step);
    const double size = (id + step) % 97 == 0 ? 150 : 3;
    simulation.apply_force(id, {1 + size * std::sin(phase), size * std::cos(phase), -1},
                           {0.01 * std::cos(phase), 0, 0.01});
  };
  for (std::uint64_t part = 0; part < 3; ++part) {
    if (givers == Givers::owners) {
      for (const BodyState& body : simulation.local_bodies()) {
        give(body.id, 2 - part);
      }
      continue;
    }
    for (std::uint64_t id = first_moving; id <= last_moving; ++id) {
      const int giver =
          givers == Givers::last_rank ? size_of(ranks) - 1 : int(id / 3 + part) % size_of(ranks);
      if (giver == rank_in(ranks)) {
        give(id, part);
      }
    }
  }
}

struct Result {
  std::uint64_t hash = 0;
  double contacts = 0;
  Vector floor_force{};
  Vector float_position{};
  std::map<std::string, double> probes;

  bool operator==(const Result&) const = default;
};

Result go_on(Simulation& simulation, int last_step, MPI_Comm ranks, Givers givers) {
  while (simulation.last_step().step < static_cast<std::uint64_t>(last_step)) {
    stir(simulation, ranks, givers);
    simulation.step(Contacts::keep);
  }
  return {simulation.state_hash(), sum_over(ranks, static_cast<double>(simulation.local_contacts().size())),
          simulation.tracked_body("floor").value().force, simulation.tracked_body("float").value().position,
          simulation.probe_values()};
}

Result stirred(std::int64_t seed, MPI_Comm ranks, Givers givers) {
  Simulation simulation = Simulation::from_scene(mixture(seed), {}, ranks);
  EXPECT_GT(simulation.local_bodies().size(), 0);
  return go_on(simulation, steps, ranks, givers);
}

class OnRanks : public ::testing::Test {
 protected:
  void SetUp() override { MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half); }
  void TearDown() override {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_free(&half);
  }

  /// In the scratch folder of the first of `ranks`.
  [[nodiscard]] std::string shared_file(MPI_Comm ranks) const {
    std::string path = folder.path("state.h5");
    MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, ranks);
    return path;
  }

  int side = rank_in(MPI_COMM_WORLD) % 2;
  MPI_Comm half = MPI_COMM_NULL;
  testing::ScratchFolder folder;
};

TEST_F(OnRanks, ForcesGiveTheSameBitsWhoeverGivesThemAndAcrossACheckpoint) {
  const Result alone = stirred(1, MPI_COMM_SELF, Givers::owners);
  EXPECT_GT(alone.contacts, 100);
  EXPECT_FALSE(alone.probes.empty());
  EXPECT_EQ(stirred(1, MPI_COMM_WORLD, Givers::owners), alone);

  const std::string file = shared_file(MPI_COMM_WORLD);
  Simulation first = Simulation::from_scene(mixture(1));
  go_on(first, steps / 2, MPI_COMM_WORLD, Givers::scattered);
  first.save(file);
  Simulation second = Simulation::from_checkpoint(file, {"time.end=2"}, half);
  EXPECT_EQ(go_on(second, steps, half, Givers::last_rank), alone);
  EXPECT_THAT([&] { Simulation::from_checkpoint(file, {"materials.stone.density=3"}); },
              ThrowsMessage<InputError>(HasSubstr("density")));
}

TEST_F(OnRanks, AControllerThatFeelsForcesKeepsTheBitsAcrossACheckpoint) {
  const auto steer = [](Simulation& simulation, std::uint64_t last_step, bool gives) {
    while (simulation.last_step().step < last_step) {
      const double load = simulation.tracked_body("floor").value().force[2];
      if (gives) {
        simulation.command_motor("joint1",
                                 {.speed = 1e-3 * load - simulation.joint("joint1").value().position});
      }
      simulation.step();
    }
  };
  const std::vector<std::string> driven{"joint.joint1.motor={speed=0,max_effort=50}"};
  Simulation alone = Simulation::from_scene(mixture(1), driven, MPI_COMM_SELF);
  steer(alone, steps, true);
  EXPECT_LT(alone.joint("joint1").value().position, -0.05);

  const std::string file = shared_file(MPI_COMM_WORLD);
  Simulation first = Simulation::from_scene(mixture(1), driven);
  steer(first, steps - 5, rank_in(MPI_COMM_WORLD) == 3);
  first.save(file);
  Simulation second = Simulation::from_checkpoint(file, {}, half);
  steer(second, steps, true);
  EXPECT_EQ(second.state_hash(), alone.state_hash());

  second.command_motor("joint1", {.speed = rank_in(half) == 0 ? 1.0 : NAN});
  EXPECT_THAT([&] { second.step(); }, ThrowsMessage<InputError>(HasSubstr("not finite")));
}

TEST_F(OnRanks, TwoHalvesRunSaveAndFailApart) {
  // They take different numbers of steps, so a call on all four ranks would hang.
  const int last_step = 10 + 5 * side;
  Simulation alone = Simulation::from_scene(mixture(2 + side), {}, MPI_COMM_SELF);
  Simulation shared = Simulation::from_scene(mixture(2 + side), {}, half);
  const Result expected = go_on(alone, last_step, MPI_COMM_SELF, Givers::owners);
  EXPECT_EQ(go_on(shared, last_step, half, Givers::scattered), expected);
  if (side == 1) {
    const std::string file = shared_file(half);
    shared.save(file);
    EXPECT_EQ(Simulation::from_checkpoint(file, {}, half).state_hash(), expected.hash);
  } else {
    if (rank_in(half) == 1) {
      shared.apply_force(last_moving + 1, {1, 0, 0});
    }
    EXPECT_THAT([&] { shared.step(); },
                ThrowsMessage<InputError>(HasSubstr("body 244 finds no moving body")));
  }
  EXPECT_THROW(Simulation::from_scene(mixture(1), {}, MPI_COMM_NULL), InputError);
}

TEST_F(OnRanks, MomentumGrowsByTheImpulseUnderAnyScheme) {
  for (const spec::Scheme scheme : {spec::Scheme::ccp, spec::Scheme::anitescu_potra}) {
    // The first of a row of balls pushes the others across tiles and ranks.
    SceneBuilder scene({.step = 0.01, .end = 0.5, .scheme = scheme, .gravity = {}, .tile_size = 2});
    for (int i = 0; i < 8; ++i) {
      scene.add_body({.shape = spec::Sphere{0.5}, .position = {1.0 * i, 0, 0}, .mass = 2});
    }
    Simulation simulation = Simulation::from_scene(scene);
    while (!simulation.has_reached_end()) {
      simulation.apply_force(1, {40, 0, 0});
      simulation.step();
    }
    double momentum = 0;
    for (const BodyState& ball : simulation.local_bodies()) {
      momentum += ball.mass * ball.velocity[0];
      EXPECT_NEAR(ball.velocity[0], 4 * 40 * 0.5 / 16, 0.05);
    }
    EXPECT_NEAR(sum_over(MPI_COMM_WORLD, momentum), 4 * 40 * 0.5, 1e-9);
  }
}

/// A heavy ram before a long row of balls, with gaps of a diameter. Only the tiles near it are sorted again.
SceneBuilder ram_and_row(spec::Scheme scheme) {
  SceneBuilder scene({.step = 0.01, .end = 2, .scheme = scheme, .gravity = {}, .tile_size = 3});
  scene.add_body({.name = "ram", .shape = spec::Sphere{0.5}, .mass = 2000, .track = true});
  for (int i = 1; i <= 120; ++i) {
    scene.add_body({.shape = spec::Sphere{0.5}, .position = {2.0 * i, 0, 0}, .mass = 1});
  }
  return scene;
}

TEST_F(OnRanks, APushedHeavyBodyGathersAStillRowUnderAnyScheme) {
  constexpr double force = 5500;
  const auto push = [&](Simulation& simulation, std::uint64_t last_step, MPI_Comm ranks) {
    while (simulation.last_step().step < last_step) {
      simulation.apply_force(simulation.id_of("ram"), {rank_in(ranks) == 0 ? force : 0, 0, 0});
      simulation.step();
    }
  };
  for (const spec::Scheme scheme : {spec::Scheme::ccp, spec::Scheme::anitescu_potra}) {
    Simulation alone = Simulation::from_scene(ram_and_row(scheme), {}, MPI_COMM_SELF);
    push(alone, 200, MPI_COMM_SELF);
    // It travels 5.5 diameters, and so has five balls before it.
    const TrackedState ram = alone.tracked_body("ram").value();
    EXPECT_NEAR(ram.velocity[0], 2 * force / 2005, 1e-4);
    for (const BodyState& ball : alone.local_bodies()) {
      const auto place = static_cast<double>(ball.id - 1);
      EXPECT_NEAR(ball.position[0], place <= 5 ? ram.position[0] + place : 2 * place, 0.01);
    }

    const std::string file = shared_file(MPI_COMM_WORLD);
    Simulation first = Simulation::from_scene(ram_and_row(scheme));
    push(first, 150, MPI_COMM_WORLD);
    first.save(file);
    Simulation second = Simulation::from_checkpoint(file, {}, half);
    push(second, 200, half);
    EXPECT_EQ(second.state_hash(), alone.state_hash());
  }
}

}  // namespace
}  // namespace scree

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  ::testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  // A simulation may outlive MPI.
  const auto late = scree::Simulation::from_scene(scree::mixture(1));
  MPI_Finalize();
  return status;
}
