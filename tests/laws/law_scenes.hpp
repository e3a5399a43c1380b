#pragma once

#include "shapes/shape_scenes.hpp"

namespace scree::shape_scenes {

/// The start of a scene whose one material has these further keys, separated by semicolons.
inline std::string head_with(std::string keys, double step, double friction, const Vec3& pull = {0, 0, -g}) {
  std::ranges::replace(keys, ';', '\n');
  return head(step, friction, pull) + keys + "\n";
}

/// A fan of six triangles about the origin, in the plane z = 0.
inline TriangleSoup hexagon(double radius) {
  TriangleSoup soup;
  soup.vertices.emplace_back();
  for (std::uint32_t i = 0; i < 6; ++i) {
    soup.vertices.push_back(radius * Vec3{std::cos(radians(60.0 * i)), std::sin(radians(60.0 * i)), 0});
    soup.triangles.push_back({0, i + 1, (i + 1) % 6 + 1});
  }
  return soup;
}

inline const std::string mesh_ground =
    body("shape = 'mesh'; file = 'made.obj'; name = 'ground'; track = true");

/// A plane takes the kernel for spheres, and a mesh the one for patches.
inline const std::array<std::string, 2> grounds{ground, mesh_ground};

inline std::string ball(double radius, const Vec3& position, const std::string& keys = "") {
  return body(fmt::format("shape = 'sphere'; radius = {}; position = {};{}", radius, toml(position), keys));
}

inline const std::vector<Overrides> precisions{{}, {"solver.precision=double"}};
inline const std::vector<Overrides> solvers{{},
                                            {"solver.precision=double"},
                                            {"solver.friction_law=cone"},
                                            {"solver.precision=double", "solver.friction_law=cone"}};

/// Of the last body, over the next `time`.
inline Vec3 acceleration_over(Trial& trial, double time) {
  const Vec3 before = trial.last().velocity;
  const double start = time_of(trial.world);
  trial.run(start + time);
  return (trial.last().velocity - before) / (time_of(trial.world) - start);
}

}  // namespace scree::shape_scenes
