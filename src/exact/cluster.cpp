#include "exact/cluster.hpp"

#include "mechanics/rigid_body.hpp"

namespace scree::exact {
namespace {

Screw applied_impulse(const Member& member, const Vec3& gravity, double from, double duration) {
  Screw force{member.mass * gravity, {}};
  for (const LoadSpec* load : member.loads) {
    for (const double time : {from, from + duration}) {
      force += 0.5 * Screw{load->force.at(time), load->torque.at(time)};
    }
  }
  return duration * force;
}

}  // namespace

Screw Member::response(const Quaternion& orientation, const Screw& impulse) const {
  if (!is_free()) {
    return {};
  }
  const Quaternion frame = orientation * principal_axes;
  const Vec3 local = rotate(conjugate(frame), impulse.angular);
  return {impulse.linear / mass,
          rotate(frame, {local.x / moments.x, local.y / moments.y, local.z / moments.z})};
}

double Cluster::top_speed(const State& state) const {
  double speed = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    speed =
        members[i].is_free() ? std::max(speed, members[i].fastest_point(state.motions[i].velocity)) : speed;
  }
  return speed;
}

double Cluster::applied_speed() const {
  double speed = step() * norm(scene->gravity);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (const Member& member = members[i]; !member.loads.empty()) {
      const Screw impulse = applied_impulse(member, scene->gravity, start.time, step());
      speed =
          std::max(speed, member.fastest_point(member.response(start.motions[i].pose.orientation, impulse)));
    }
  }
  return speed;
}

double Cluster::extent() const {
  double farthest = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].is_free()) {
      farthest = std::max(farthest, norm(start.motions[i].pose.position) + members[i].radius);
    }
  }
  return farthest;
}

State drifted(const Cluster& cluster, State state, double duration) {
  state.time += duration;
  state.turns.resize(state.motions.size());
  for (std::size_t i = 0; i < state.motions.size(); ++i) {
    const Member& member = cluster.members[i];
    auto& [pose, velocity] = state.motions[i];
    const Screw path = duration * (velocity + 0.5 * duration * member.acceleration);
    pose.position += path.linear;
    state.turns[i] += path.angular;
    velocity += duration * member.acceleration;
    if (member.moments != all_axes(member.moments.x)) {
      const Rotation end =
          turn_freely({pose.orientation, velocity.angular}, member.principal_axes, member.moments, duration);
      pose.orientation = end.orientation;
      velocity.angular = end.angular_velocity;
    } else if (path.angular != Vec3{}) {
      pose.orientation = turned(pose.orientation, path.angular);
    }
  }
  return state;
}

State kicked(const Cluster& cluster, State state, const std::vector<Screw>& impulses, double part) {
  for (std::size_t i = 0; i < state.motions.size(); ++i) {
    Motion& motion = state.motions[i];
    motion.velocity += cluster.members[i].response(motion.pose.orientation, part * impulses[i]);
  }
  return state;
}

std::vector<Screw> applied_impulses(const Cluster& cluster, double from, double duration) {
  std::vector<Screw> impulses;
  impulses.reserve(cluster.members.size());
  for (const Member& member : cluster.members) {
    impulses.push_back(applied_impulse(member, cluster.scene->gravity, from, duration));
  }
  return impulses;
}

}  // namespace scree::exact
