#include "exact/system.hpp"

#include <algorithm>

#include "exact/euler_step.hpp"
#include "exact/servos.hpp"
#include "exact/trapezoidal_step.hpp"

namespace scree::exact {
namespace {

/// In radii: the travel that every body is allowed, which also covers the gaps that count as near.
constexpr double least_travel = 0.1;

constexpr int most_widenings = 16;

/// In radians, or of a link's length: a joint that projection leaves this far open has not been solved.
constexpr double broken_opening = 0.01;

std::size_t place_of(const std::vector<Body>& bodies, BodyId id) {
  return std::ranges::lower_bound(bodies, id, {}, &Body::id) - bodies.begin();
}

void note_members(const Cluster& cluster, const Record& record, Outcome& outcome) {
  for (std::size_t i = 0; i < cluster.members.size(); ++i) {
    const Member& member = cluster.members[i];
    if (member.id != 0) {
      outcome.contact_impulses[member.group] += record.contact_impulses[i];
    }
    if (member.is_free()) {
      Body& body = outcome.bodies[place_of(outcome.bodies, member.id)];
      const auto& [pose, velocity] = record.state.motions[i];
      body.position = pose.position;
      body.orientation = pose.orientation;
      body.velocity = velocity.linear;
      body.angular_velocity = velocity.angular;
    }
  }
}

/// Light links under heavy loads flutter faster than these schemes can follow, and then come apart.
bool has_come_apart(const Cluster& cluster, const Link& link, const JointRows& rows) {
  double reach = cluster.size;
  for (std::size_t end = 0; end < 2; ++end) {
    reach =
        cluster.members[link.ends[end]].is_free() ? std::max(reach, norm(link.joint.anchors[end])) : reach;
  }
  reach = std::max(reach, link.joint.start);
  return cluster.settings().project_drift && std::ranges::any_of(rows.all(), [&](const JointRow& row) {
           return std::abs(row.value) > broken_opening * (row.is_angle() ? 1 : reach);
         });
}

/// Near no length, a ram's line swings faster than these schemes can follow.
bool has_swung_round(const Cluster& cluster, const Link& link, const JointRow& coordinate) {
  constexpr double least_cosine = 0.5;
  return link.joint.type == JointType::distance && cluster.scene->joints[link.index].motor &&
         dot(coordinate.linear, coordinate_of(cluster.start, link).linear) < least_cosine;
}

void note_constraints(const Cluster& cluster, const Record& record, Outcome& outcome) {
  const State& state = record.state;
  for (std::size_t place = 0; place < cluster.links.size(); ++place) {
    const Link& link = cluster.links[place];
    const JointRow coordinate = coordinate_of(state, link);
    JointState& joint = outcome.joints[link.index] = record.joints[place];
    joint.position = coordinate.value;
    joint.speed = coordinate.rate(state.motions[link.ends[0]].velocity, state.motions[link.ends[1]].velocity);
    const JointRows rows = joint_rows(link.joint, poses_of(state, link.ends));
    joint.error = opening_of(rows);
    outcome.effort.converged = outcome.effort.converged && !has_come_apart(cluster, link, rows) &&
                               !has_swung_round(cluster, link, coordinate);
  }
  for (const Tie& tie : cluster.ties) {
    outcome.spring_energy +=
        tie.spring.energy(length_row(tie.spring.anchors, poses_of(state, tie.ends)).value);
  }
  for (const auto& [key, contact] : record.contacts) {
    outcome.contacts.push_back(contact);
  }
  Constraints overlaps;
  for (std::size_t pair = 0; pair < cluster.pairs.size(); ++pair) {
    add_contacts(cluster, state, pair, 0, 0, overlaps);
  }
  for (const Constraint& contact : overlaps) {
    outcome.max_penetration = std::max(outcome.max_penetration, contact.leeway - contact.row.value);
  }
}

/// Allows more travel to the bodies that went farther than they were allowed, and says whether any did.
bool widen(const System& system, const Cluster& cluster, const Record& record, std::vector<double>& travel) {
  bool widened = false;
  for (std::size_t i = 0; i < cluster.members.size(); ++i) {
    const Member& member = cluster.members[i];
    if (!member.is_free()) {
      continue;
    }
    double& allowed = travel[place_of(system.bodies, member.id)];
    const double spare = least_travel * member.radius;
    if (std::isfinite(record.excursions[i]) && record.excursions[i] > allowed - 0.5 * spare) {
      allowed = 2 * record.excursions[i] + spare;
      widened = true;
    }
  }
  return widened;
}

}  // namespace

Outcome advance(const System& system) {
  const Scene& scene = *system.scene;
  const double step = scene.time.step;
  std::vector<double> travel;
  travel.reserve(system.bodies.size());
  for (const Body& body : system.bodies) {
    const double speed = body.fixed ? 0 : norm(body.velocity) + step * norm(scene.gravity);
    travel.push_back(least_travel * body.radius + 1.5 * step * speed +
                     scene.lcp->active_distance.value_or(0));
  }
  // An impact can throw a body at one that was not expected to meet it. Then the step is taken again.
  for (int widenings = 0;; ++widenings) {
    Outcome outcome{system.bodies, system.joints, {}, std::vector<Screw>(scene.groups.size())};
    for (JointState& joint : outcome.joints) {
      joint = {.position = joint.position, .present = false};
    }
    bool widened = false;
    for (Cluster& cluster : clusters_of(system, travel)) {
      plan_braking(cluster);
      Record record(cluster);
      if (scene.time.scheme == Scheme::trapezoidal) {
        finish_by_trapezoids(cluster, record);
      } else {
        finish_by_euler(cluster, scene.time.scheme, record);
      }
      widened = widen(system, cluster, record, travel) || widened;
      note_members(cluster, record, outcome);
      note_constraints(cluster, record, outcome);
      outcome.effort.merge(record.effort);
    }
    if (!widened || widenings == most_widenings) {
      outcome.effort.converged = outcome.effort.converged && !widened;
      std::ranges::stable_sort(outcome.contacts, {}, &ContactImpulse::key);
      return outcome;
    }
  }
}

}  // namespace scree::exact
