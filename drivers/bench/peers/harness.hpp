#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

// What the peer programs share: reading a job, timing its steps and writing the result.

namespace bench {

using Triple = std::array<double, 3>;

struct Sphere {
  Triple position{};
  double radius = 0;
  Triple velocity{};
  Triple angular_velocity{};
  std::array<double, 4> orientation{1, 0, 0, 0};  ///< w, x, y, z.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Sphere, position, radius, velocity, angular_velocity,
                                                orientation)

/// If it has vertices, this shape takes the place of every sphere, with that sphere's mass.
struct Grain {
  std::vector<Triple> vertices;  ///< In principal axes. A box's last is its positive corner.
  bool is_box = false;
  Triple moments{};  ///< For a mass of 1.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grain, vertices, is_box, moments)

/// A fixed box along the axes.
struct Wall {
  Triple centre{};
  Triple size{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wall, centre, size)

struct Job {
  std::vector<Sphere> spheres;
  Grain grain;
  std::vector<Wall> walls;
  double gravity = 0;  ///< Downward.
  double density = 0;
  double friction = 0;
  double step = 0;
  int iterations = 0;
  int untimed_steps = 0;
  int timed_steps = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Job, spheres, grain, walls, gravity, density, friction, step,
                                                iterations, untimed_steps, timed_steps)

inline double mass_of(const Sphere& sphere, const Job& job) {
  return job.density * 4 / 3 * std::numbers::pi * sphere.radius * sphere.radius * sphere.radius;
}

struct SolverWork {
  std::uint64_t contact_updates = 0;
  double seconds = 0;
};

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A World is built from a Job, and has `SolverWork advance(double step)` and `spheres()`.
template <class World>
nlohmann::json run_job(World& world, const Job& job) {
  for (int i = 0; i < job.untimed_steps; ++i) {
    world.advance(job.step);
  }
  SolverWork total;
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < job.timed_steps; ++step) {
    const SolverWork work = world.advance(job.step);
    total.contact_updates += work.contact_updates;
    total.seconds += work.seconds;
  }
  const double step_seconds = seconds_since(start);
  return {{"step_seconds", step_seconds},
          {"solve_seconds", total.seconds},
          {"contact_updates", total.contact_updates},
          {"spheres", world.spheres()}};
}

template <class World>
int peer_main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: " << argv[0] << " JOB.json RESULT.json\n";
    return 2;
  }
  try {
    const Job job = nlohmann::json::parse(std::ifstream(argv[1])).get<Job>();
    World world(job);
    std::ofstream result(argv[2]);
    if (!(result << run_job(world, job) << std::flush)) {
      throw std::runtime_error(std::string("cannot write ") + argv[2]);
    }
    // Skips the world's destructor, which may take time quadratic in the number of bodies.
    std::_Exit(0);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace bench
