#pragma once

#include <algorithm>
#include <stdexcept>

#include "dynamics/world.hpp"
#include "scene/parse.hpp"
#include "scree/error.hpp"
#include "support/brute_force.hpp"
#include "support/overrides.hpp"
#include "support/vectors.hpp"

namespace scree {

inline constexpr double g = 9.81;

/// Every [[import]] of the scene gets `imported`.
inline World world_of(const std::string& text, const Overrides& overrides = {},
                      const std::vector<PackedSphere>& imported = {}) {
  return {parse_scene(text, "scene.toml", overrides), Communicator::world(),
          [&](const ImportSpec&) { return imported; }};
}

inline double time_of(const World& world) { return world.ledger().clock.time(); }

/// Calls `after_step` after each step on the way.
template <class AfterStep>
void run_until(World& world, double time, AfterStep after_step) {
  while (!world.ledger().clock.has_reached(time)) {
    world.advance();
    after_step();
  }
}

inline void run_until(World& world, double time) {
  run_until(world, time, [] {});
}

inline void run_steps(World& world, int steps) {
  for (int step = 0; step < steps; ++step) {
    world.advance();
  }
}

/// In the order of their ids, and inside the periodic box.
inline std::vector<Body> bodies_of(const World& world) {
  std::vector<Body> bodies;
  world.for_each_body([&](const Body& body) {
    bodies.push_back(body);
    bodies.back().position = world.ledger().lattice.wrap(body.position);
  });
  std::sort(bodies.begin(), bodies.end(), [](const Body& a, const Body& b) { return a.id < b.id; });
  return bodies;
}

inline std::vector<Body> bodies_of(const World& world, const std::string& name) {
  std::vector<Body> bodies = bodies_of(world);
  std::erase_if(bodies, [&](const Body& body) { return world.scene().groups[body.group].name != name; });
  return bodies;
}

inline TrackedBody tracked(const World& world, const std::string& name) {
  for (const TrackedBody& body : world.tracked_bodies()) {
    if (world.scene().groups[body.group].name == name) {
      return body;
    }
  }
  throw std::invalid_argument("the scene does not track " + name);
}

inline double mass_of(const std::vector<Body>& bodies) {
  double mass = 0;
  for (const Body& body : bodies) {
    mass += body.mass;
  }
  return mass;
}

/// Between bodies, in diameters, by brute force.
inline double deepest_overlap(const World& world) {
  double deepest = 0;
  for_each_gap(bodies_of(world), world.ledger().lattice.period,
               [&](const Body& first, const Body& second, double gap) {
                 deepest = std::max(deepest, -gap / contact_diameter(first, second));
               });
  return deepest;
}

/// The message of the `Failure` that `action` throws.
template <class Failure, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "nothing was thrown";
}

}  // namespace scree
