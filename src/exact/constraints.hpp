#pragma once

#include <compare>

#include "exact/cluster.hpp"

namespace scree::exact {

enum class Kind {
  contact,
  limit,  ///< Of a joint's coordinate.
  bond,   ///< One of the rows that a joint holds at zero.
  motor,
  brake,  ///< A joint's friction.
  spring,
};

/// Names a constraint from one configuration to the next.
struct Key {
  Kind kind = Kind::contact;
  std::size_t source = 0;  ///< The place of its pair, link or tie.
  std::uint32_t feature = 0;

  friend auto operator<=>(const Key&, const Key&) = default;
};

/// A scalar function of two members' poses, and its gradient, in one configuration.
struct Constraint {
  Key key;
  Ends ends{};
  JointRow row;              ///< Its value is a gap, an error, a coordinate or a stretch.
  double scale = 1;          ///< What tolerances on the value are relative to.
  std::array<Vec3, 2> arms;  ///< Of a contact: from each centre to that body's own surface.
  double leeway = 0;         ///< What a seam has added to a contact's gap.

  [[nodiscard]] bool is_unilateral() const { return key.kind == Kind::contact || key.kind == Kind::limit; }
  [[nodiscard]] double rate(const State& state) const {
    return row.rate(state.motions[ends[0]].velocity, state.motions[ends[1]].velocity);
  }
};

using Constraints = std::vector<Constraint>;

const Constraint* find_key(const Constraints& constraints, const Key& key);

inline bool is_compliant(const Cluster& cluster, const Constraint& constraint) {
  return constraint.key.kind == Kind::contact && cluster.pairs[constraint.key.source].law->stiffness != never;
}

/// The gap up to which a unilateral constraint counts as closed.
double active_distance(const Cluster& cluster, const Constraint& constraint);

/// The most that the pair's surfaces move toward each other per unit time.
double closing_speed(const Cluster& cluster, const State& state, const Pair& pair);

/// Appends a pair's points of contact whose gaps are at most `margin`. Where the bodies would pass each other
/// in `lookahead` at their velocities, the normal is the one that lets them.
void add_contacts(const Cluster& cluster, const State& state, std::size_t pair, double margin,
                  double lookahead, Constraints& out);

/// What acts on one of a spring's rows. With no rest length, the first row only damps, and three more pull
/// along the world's axes: the line itself has no direction to speak of.
Spring spring_along(const Cluster& cluster, const Constraint& constraint);

/// Those of every joint and spring, limits however far off.
Constraints mechanism_constraints(const Cluster& cluster, const State& state);

/// The same, and then the contacts that are near or could close within `lookahead`.
Constraints nearby_constraints(const Cluster& cluster, const State& state, double lookahead = 0);

/// The same constraints in another configuration. A contact whose feature has gone is carried along.
Constraints followed(const Cluster& cluster, const Constraints& constraints, const State& from,
                     const State& to);

PosePair poses_of(const State& state, const Ends& ends);
JointRow coordinate_of(const State& state, const Link& link);

/// The gradient of a contact's slip along a direction.
inline JointRow slip_row(const std::array<Vec3, 2>& arms, const Vec3& along) {
  return {0, along, {cross(along, arms[0]), cross(arms[1], along)}};
}

/// What a unit impulse along a row does to one of its ends.
inline Screw unit_impulse(const JointRow& gradient, std::size_t end) {
  return {end == 0 ? -gradient.linear : gradient.linear, gradient.angular[end]};
}

}  // namespace scree::exact
