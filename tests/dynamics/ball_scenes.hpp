#pragma once

#include "support/worlds.hpp"

namespace scree {

/// A sphere of mass 2 and radius 0.1, at the origin. Tests add what it meets.
inline const std::string lone_ball = R"(
[time]
step = 0.005
end = 10

[materials.stone]
density = 2500
friction = 0.5

[[body]]
name = "ball"
shape = "sphere"
radius = 0.1
mass = 2
track = true
)";

inline constexpr double ball_radius = 0.1;
inline constexpr double ball_mass = 2;
inline const std::string no_gravity = "gravity=[0, 0, 0]";

inline const std::string ball_on_floor = lone_ball + R"(
[[body]]
name = "floor"
shape = "plane"
position = [0, 0, -0.1]
track = true
)";

/// A ball with a tracked body of the given keys, named "other".
inline std::string ball_with(const std::string& keys) {
  return lone_ball + "[[body]]\nname = \"other\"\ntrack = true\n" + keys + "\n";
}

/// Of the named body, over the next `steps`.
inline Vec3 mean_acceleration(World& world, const std::string& name, int steps) {
  const Vec3 before = tracked(world, name).velocity;
  run_steps(world, steps);
  return (tracked(world, name).velocity - before) / (steps * world.scene().time.step);
}

}  // namespace scree
