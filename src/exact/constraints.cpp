#include "exact/constraints.hpp"

#include <algorithm>

#include "geometry/contact.hpp"

namespace scree::exact {
namespace {

/// In diameters. The first is above what contact generation leaves as noise.
constexpr double closed_gap = 1e-5;
constexpr double near_gap = 0.02;

PlacedShape placed(const Member& member, const Pose& pose, const Vec3& shift) {
  return {member.shape, {to_world(pose, member.origin) + shift, pose.orientation}, member.scale};
}

/// How the second of a pair moves as the first sees it, at the smaller's centre. Turning a ball changes
/// nothing.
Screw relative_velocity(const Cluster& cluster, const State& state, const Pair& pair) {
  const bool first_is_larger = cluster.members[pair.ends[0]].radius >= cluster.members[pair.ends[1]].radius;
  const Member& larger = cluster.members[pair.ends[first_is_larger ? 0 : 1]];
  const Member& smaller = cluster.members[pair.ends[first_is_larger ? 1 : 0]];
  const auto& [first_pose, first] = state.motions[pair.ends[0]];
  const auto& [second_pose, second] = state.motions[pair.ends[1]];
  const Vec3 frame_spin = larger.is_round() ? Vec3{} : (first_is_larger ? first : second).angular;
  const Vec3 spin = (first_is_larger ? second : first).angular - frame_spin;
  const Vec3 offset = second_pose.position - first_pose.position - pair.shift;
  return {second.linear - first.linear - cross(frame_spin, offset),
          smaller.is_round() ? Vec3{} : smaller.radius * spin};
}

JointRow reversed(const JointRow& row) {
  return {-row.value, -row.linear, {-row.angular[0], -row.angular[1]}};
}

Constraint carried(const Cluster& cluster, Constraint contact, const State& from, const State& to) {
  std::array<Vec3, 2> paths;
  Vec3 normal = contact.row.linear;
  for (std::size_t end = 0; end < 2; ++end) {
    const Pose& before = from.motions[contact.ends[end]].pose;
    const Pose& after = to.motions[contact.ends[end]].pose;
    const Quaternion turn = cluster.members[contact.ends[end]].is_round()
                                ? Quaternion{}
                                : after.orientation * conjugate(before.orientation);
    const Vec3 arm = rotate(turn, contact.arms[end]);
    paths[end] = (after.position - before.position) + (arm - contact.arms[end]);
    contact.arms[end] = arm;
    normal = end == 0 ? rotate(turn, normal) : normal;
  }
  const double gap = contact.row.value + dot(normal, paths[1] - paths[0]);
  contact.row = slip_row(contact.arms, normal);
  contact.row.value = gap;
  return contact;
}

}  // namespace

const Constraint* find_key(const Constraints& constraints, const Key& key) {
  const auto found = std::ranges::find(constraints, key, &Constraint::key);
  return found == constraints.end() ? nullptr : &*found;
}

double active_distance(const Cluster& cluster, const Constraint& constraint) {
  const double usual = closed_gap * constraint.scale;
  return constraint.key.kind == Kind::contact ? cluster.settings().active_distance.value_or(usual) : usual;
}

double closing_speed(const Cluster& cluster, const State& state, const Pair& pair) {
  const Screw relative = relative_velocity(cluster, state, pair);
  return norm(relative.linear) + norm(relative.angular);
}

void add_contacts(const Cluster& cluster, const State& state, std::size_t pair, double margin,
                  double lookahead, Constraints& out) {
  const Pair& both = cluster.pairs[pair];
  const Member& first = cluster.members[both.ends[0]];
  const Member& second = cluster.members[both.ends[1]];
  const PosePair poses = poses_of(state, both.ends);
  const Vec3 first_centre = poses[0].position + both.shift;
  if (!(norm(poses[1].position - first_centre) <= first.radius + second.radius + margin)) {
    return;
  }
  std::vector<ContactPoint> points;
  find_contacts(placed(first, poses[0], both.shift), placed(second, poses[1], {}), margin,
                {lookahead * relative_velocity(cluster, state, both).linear}, points);
  for (const ContactPoint& point : points) {
    const Vec3 half_gap = 0.5 * point.gap * point.normal;
    const std::array arms{point.point - half_gap - first_centre, point.point + half_gap - poses[1].position};
    out.push_back({{Kind::contact, pair, point.feature},
                   both.ends,
                   slip_row(arms, point.normal),
                   both.diameter,
                   arms,
                   point.leeway});
    out.back().row.value = point.gap + point.leeway;
  }
}

PosePair poses_of(const State& state, const Ends& ends) {
  return {state.motions[ends[0]].pose, state.motions[ends[1]].pose};
}

JointRow coordinate_of(const State& state, const Link& link) {
  const PosePair poses = poses_of(state, link.ends);
  const Vec3 turn = state.turns.empty() ? Vec3{} : state.turns[link.ends[1]] - state.turns[link.ends[0]];
  return coordinate_row(link.joint, poses,
                        link.last.position + dot(rotate(poses[0].orientation, link.joint.axes[0]), turn));
}

Spring spring_along(const Cluster& cluster, const Constraint& constraint) {
  Spring spring = cluster.ties[constraint.key.source].spring;
  if (spring.rest_length == 0) {
    (constraint.key.feature == 0 ? spring.stiffness : spring.damping) = 0;
  }
  return spring;
}

Constraints mechanism_constraints(const Cluster& cluster, const State& state) {
  Constraints all;
  for (std::size_t place = 0; place < cluster.links.size(); ++place) {
    const Link& link = cluster.links[place];
    const JointSpec& spec = cluster.scene->joints[link.index];
    const auto add = [&](Kind kind, std::uint32_t feature, const JointRow& row, double zero) {
      all.push_back({{kind, place, feature}, link.ends, row, row.is_angle() ? 1 : cluster.size});
      all.back().row.value -= zero;
    };
    const JointRows bonds = joint_rows(link.joint, poses_of(state, link.ends));
    for (std::uint32_t row = 0; row < bonds.count; ++row) {
      add(Kind::bond, row, bonds.rows[row], 0);
    }
    const JointRow coordinate = coordinate_of(state, link);
    // An unlimited motor stops by itself. Rows for its limits could only contradict it.
    if (spec.limits && !spec.has_unlimited_motor()) {
      add(Kind::limit, 0, coordinate, (*spec.limits)[0]);
      add(Kind::limit, 1, reversed(coordinate), -(*spec.limits)[1]);
    }
    if (spec.motor) {
      add(Kind::motor, 0, coordinate, 0);
    }
    if (spec.friction > 0) {
      add(Kind::brake, 0, coordinate, 0);
    }
  }
  for (std::size_t place = 0; place < cluster.ties.size(); ++place) {
    const Tie& tie = cluster.ties[place];
    const PosePair poses = poses_of(state, tie.ends);
    all.push_back({{Kind::spring, place}, tie.ends, length_row(tie.spring.anchors, poses), cluster.size});
    all.back().row.value -= tie.spring.rest_length;
    for (int axis = 0; axis < 3 && tie.spring.rest_length == 0; ++axis) {
      Vec3 along;
      along[axis] = 1;
      all.push_back({{Kind::spring, place, static_cast<std::uint32_t>(1 + axis)},
                     tie.ends,
                     offset_row(tie.spring.anchors, poses, along),
                     cluster.size});
    }
  }
  return all;
}

Constraints nearby_constraints(const Cluster& cluster, const State& state, double lookahead) {
  Constraints all = mechanism_constraints(cluster, state);
  for (std::size_t place = 0; place < cluster.pairs.size(); ++place) {
    const Pair& pair = cluster.pairs[place];
    const double margin = std::max(near_gap * pair.diameter, cluster.settings().active_distance.value_or(0));
    add_contacts(cluster, state, place, margin + lookahead * closing_speed(cluster, state, pair), lookahead,
                 all);
  }
  return all;
}

Constraints followed(const Cluster& cluster, const Constraints& constraints, const State& from,
                     const State& to) {
  Constraints found = mechanism_constraints(cluster, to);
  std::vector<bool> searched(cluster.pairs.size());
  Constraints moved;
  for (const Constraint& old : constraints) {
    if (old.key.kind != Kind::contact) {
      moved.push_back(*find_key(found, old.key));
      continue;
    }
    const Constraint guess = carried(cluster, old, from, to);
    if (!searched[old.key.source]) {
      searched[old.key.source] = true;
      add_contacts(cluster, to, old.key.source, 0.1 * old.scale + 2 * std::abs(guess.row.value), 0, found);
    }
    // A normal that has swung far round belongs to the other side of the obstacle.
    const Constraint* same = find_key(found, old.key);
    moved.push_back(same != nullptr && dot(same->row.linear, guess.row.linear) > 0.9 ? *same : guess);
  }
  return moved;
}

}  // namespace scree::exact
