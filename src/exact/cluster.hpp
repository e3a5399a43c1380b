#pragma once

#include <array>
#include <vector>

#include "mechanics/joint.hpp"
#include "scene/lcp_settings.hpp"

namespace scree::exact {

/// A body, a wall or the world: what stays the same about it through a step.
struct Member {
  BodyId id = 0;  ///< 0 for the world.
  GroupId group = 0;
  const Shape* shape = nullptr;
  double scale = 1;
  Vec3 origin;      ///< Of the shape, from the centre of mass, in the body's axes.
  double mass = 0;  ///< 0 if no force moves it.
  Vec3 moments;
  Quaternion principal_axes;
  double radius = HUGE_VAL;  ///< Bounding. All radii are infinite for a wall.
  double inner_radius = HUGE_VAL;
  double rolling_radius = HUGE_VAL;
  Vec3 surface_velocity;
  Screw acceleration;  ///< Of a wall.
  Screw kick;          ///< See Wall.
  std::vector<const LoadSpec*> loads;

  [[nodiscard]] bool is_free() const { return mass > 0; }
  [[nodiscard]] bool is_round() const { return shape != nullptr && std::holds_alternative<Sphere>(*shape); }

  /// The change of velocity that an impulse gives.
  [[nodiscard]] Screw response(const Quaternion& orientation, const Screw& impulse) const;

  /// The most that a velocity moves any point of a free body.
  [[nodiscard]] double fastest_point(const Screw& velocity) const {
    return norm(velocity.linear) + radius * norm(velocity.angular);
  }
};

struct Motion {
  Pose pose;
  Screw velocity;
};

struct State {
  double time = 0;
  std::vector<Motion> motions;  ///< One for each member.
  std::vector<Vec3> turns;  ///< Of each member since the step began, whole ones too. Empty until it drifts.
};

/// Two members, by their places.
using Ends = std::array<std::size_t, 2>;

/// Two members that may touch. A wall, or else the lower id, is first.
struct Pair {
  Ends ends{};
  Vec3 shift;  ///< Whole periods, which bring the first to the second.
  const ContactProperties* law = nullptr;
  double diameter = 0;        ///< The harmonic mean of their least thicknesses, or the body's own at a wall.
  double rolling_radius = 0;  ///< The lever of rolling and spinning friction.
};

struct Link {
  Ends ends{};
  std::size_t index = 0;  ///< In Scene::joints.
  Joint joint;
  JointState last;                     ///< At the start of the step.
  double braking_mobility = HUGE_VAL;  ///< See plan_braking().
};

struct Tie {
  Ends ends{};
  Spring spring;
};

/// Stands for the one point between two spheres, or a sphere and a plain wall. No true feature is so large.
inline constexpr std::uint32_t sole_feature = UINT32_MAX;

/// What passed through one point of contact in a step.
struct ContactImpulse {
  BodyId first = 0;
  BodyId second = 0;
  std::uint32_t feature = 0;
  Vec3 impulse;  ///< On `second`.
  Vec3 normal;
  std::array<Vec3, 2> arms;
  Vec3 bending;  ///< The velocity of `second` that only bends the bristle.
  Vec3 bristle;  ///< The part of the impulse that its spring gave.
  /// Whether its bristle stayed under its bound, or static friction kept it from slipping.
  bool held = false;

  [[nodiscard]] auto key() const { return std::tuple(first, second, feature); }
};

/// Bodies that could affect each other within one step, and the walls that they could reach. Clusters are
/// stepped apart, so an impact in one does not cut the step of another.
struct Cluster {
  const Scene* scene = nullptr;
  std::span<const ContactImpulse> last_impulses;  ///< Sorted by key.
  std::uint64_t step_number = 0;
  std::vector<Member> members;
  std::vector<Pair> pairs;
  std::vector<Link> links;
  std::vector<Tie> ties;
  State start;
  double size = 0;  ///< The least diameter of a free member.

  [[nodiscard]] double step() const { return scene->time.step; }
  [[nodiscard]] const LcpSettings& settings() const { return *scene->lcp; }

  /// The speed of the fastest point of a free member.
  [[nodiscard]] double top_speed(const State& state) const;

  /// The most that gravity and loads change such a speed in the step.
  [[nodiscard]] double applied_speed() const;

  /// The length that rounding in positions is relative to.
  [[nodiscard]] double extent() const;
};

/// The state after each member has moved freely, and each wall as prescribed.
State drifted(const Cluster& cluster, State state, double duration);

/// The state after `part` of an impulse on each member.
State kicked(const Cluster& cluster, State state, const std::vector<Screw>& impulses, double part = 1);

/// Of gravity and loads, by the trapezoidal rule.
std::vector<Screw> applied_impulses(const Cluster& cluster, double from, double duration);

}  // namespace scree::exact
