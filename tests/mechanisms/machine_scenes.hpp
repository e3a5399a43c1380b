#pragma once

#include <numbers>

#include "mechanics/joint.hpp"
#include "shapes/shape_scenes.hpp"

namespace scree::shape_scenes {

inline constexpr double pi = std::numbers::pi;

inline std::string joint(const std::string& keys) { return entry("joint", keys); }

/// A tracked sphere of radius 0.05.
inline std::string ball(const std::string& name, double mass, const Vec3& position,
                        const std::string& more = "") {
  return body(
      fmt::format("name = '{}'; shape = 'sphere'; radius = 0.05; track = true; mass = {}; position = {};{}",
                  name, mass, toml(position), more));
}

inline std::string hinge(const std::string& first, const std::string& second, const Vec3& anchor,
                         const Vec3& axis, const std::string& more = "") {
  return joint(fmt::format("type = 'revolute'; bodies = ['{}', '{}']; anchor = {}; axis = {};{}", first,
                           second, toml(anchor), toml(axis), more));
}

inline std::string slide(const std::string& first, const std::string& second, const Vec3& axis,
                         const std::string& more = "") {
  return joint(fmt::format("type = 'prismatic'; bodies = ['{}', '{}']; axis = {};{}", first, second,
                           toml(axis), more));
}

/// Three hinges and a slide in a tilted plane, which is three rows too many.
inline std::string slider_crank(double step, const std::string& motor, const std::string& slide_keys = "") {
  const Vec3 along = direction({2, 1, 2});
  const Vec3 axis = direction({1, 2, -2});
  return head(step, 0) + ball("crank", 1, 0.05 * along) + ball("rod", 0.3, 0.25 * along) +
         ball("slider", 5, 0.4 * along) +
         hinge("world", "crank", {}, axis, "name = 'drive'; motor = " + motor) +
         hinge("crank", "rod", 0.1 * along, axis) + hinge("rod", "slider", 0.4 * along, axis) +
         slide("world", "slider", along, "name = 'guide';" + slide_keys);
}

inline const JointState& joint_state(const Trial& trial, std::size_t index = 0) {
  return trial.world.ledger().joints.at(index);
}

inline Vec3 position_of(const Trial& trial, const std::string& name) {
  return tracked(trial.world, name).pose.position;
}

inline double energy_of(const Trial& trial) {
  return trial.report().kinetic_energy + trial.report().potential_energy;
}

/// The widest gap between the anchors of a joint that holds them together or at a distance, from the bodies
/// themselves.
inline double widest_gap(const Trial& trial) {
  const Scene& scene = trial.world.scene();
  std::vector<Pose> poses(scene.bodies.size());
  trial.world.for_each_body([&](const Body& each) {
    if (each.group < poses.size()) {
      poses[each.group] = {each.position, each.orientation};
    }
  });
  double widest = 0;
  for (const JointSpec& spec : scene.joints) {
    std::array<Vec3, 2> points = spec.anchors;
    for (std::size_t end = 0; end < 2; ++end) {
      if (const BodyChoice& choice = spec.bodies[end]) {
        points[end] = to_world(poses[*choice], to_local(start_pose(scene, choice), points[end]));
      }
    }
    if (spec.type != JointType::prismatic && spec.type != JointType::cylindrical) {
      widest =
          std::max(widest, std::abs(norm(points[1] - points[0]) - norm(spec.anchors[1] - spec.anchors[0])));
    }
  }
  return widest;
}

/// The mean period of a quantity, from the times at which it rises through zero.
inline double period_of(Trial& trial, double end, const std::function<double()>& quantity) {
  std::vector<double> times;
  double last = quantity();
  trial.run(end, [&] {
    const double now = quantity();
    if (last < 0 && now >= 0) {
      times.push_back(time_of(trial.world) - trial.world.scene().time.step * now / (now - last));
    }
    last = now;
  });
  return times.size() < 2 ? 0 : (times.back() - times.front()) / static_cast<double>(times.size() - 1);
}

}  // namespace scree::shape_scenes
