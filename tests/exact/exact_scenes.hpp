#pragma once

#include <fmt/format.h>

#include <functional>

#include "support/source_text.hpp"
#include "support/worlds.hpp"

namespace scree {

inline std::string paper_scene(const std::string& name) {
  return source_text("examples/papers/" + name + ".toml");
}

/// The scene less the table that has this heading.
inline std::string without_table(std::string scene, const std::string& heading) {
  const std::size_t start = scene.find(heading);
  return scene.erase(start, scene.find("\n\n", start) - start);
}

inline std::string set_step(double step) { return fmt::format("time.step={}", step); }

inline World run_to(const std::string& scene, double time, const Overrides& overrides = {}) {
  World world = world_of(scene, overrides);
  run_until(world, time);
  return world;
}

/// The slope of the best line through the logarithms of errors whose steps halve.
inline double observed_order(const std::vector<double>& errors) {
  const double middle = 0.5 * static_cast<double>(errors.size() - 1);
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const double offset = static_cast<double>(i) - middle;
    covariance -= offset * std::log2(errors[i]);
    variance += offset * offset;
  }
  return covariance / variance;
}

/// For steps of 2^-first, 2^-(first + 1) and so on.
inline std::vector<double> errors_by_step(const std::string& scene, double time, Overrides overrides,
                                          int first, int count,
                                          const std::function<double(const World&)>& error) {
  std::vector<double> errors;
  overrides.emplace_back();
  for (int power = first; power < first + count; ++power) {
    overrides.back() = set_step(std::ldexp(1.0, -power));
    errors.push_back(error(run_to(scene, time, overrides)));
  }
  return errors;
}

/// The largest difference of a position or an orientation between two runs of a scene.
inline double pose_distance(const World& one, const World& other) {
  const std::vector<Body> these = bodies_of(one);
  const std::vector<Body> those = bodies_of(other);
  double distance = 0;
  for (std::size_t i = 0; i < these.size(); ++i) {
    const Quaternion turn = these[i].orientation * conjugate(those.at(i).orientation);
    distance = std::max({distance, norm(these[i].position - those[i].position),
                         2 * these[i].radius * norm({turn.x, turn.y, turn.z})});
  }
  return distance;
}

inline double energy_of(const World& world) {
  return world.ledger().last_step.kinetic_energy + world.ledger().last_step.potential_energy;
}

}  // namespace scree
