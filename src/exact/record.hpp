#pragma once

#include <map>

#include "exact/impulse_problem.hpp"

namespace scree::exact {

/// A cluster on its way through a step, and what has happened to it so far.
struct Record {
  explicit Record(const Cluster& cluster);

  /// Notes `part` of the impulses that solved a problem in the configuration `at`.
  void add(const Cluster& cluster, const State& at, const ImpulseProblem& problem, const Impulses& impulses,
           double part = 1);

  /// Makes this the current state.
  void move_to(const Cluster& cluster, State next);

  State state;
  std::map<Key, ContactImpulse> contacts;
  std::vector<Screw> contact_impulses;  ///< On each member.
  std::vector<JointState> joints;       ///< For each link; only the forces are kept up.
  std::vector<double> excursions;       ///< The farthest that each member has been from its start.
  Effort effort;
};

/// Moves the bodies by the least that closes joints and undoes overlap, and leaves their velocities alone.
/// The unilateral constraints in `closed` are drawn shut too.
void project_positions(const Cluster& cluster, const std::vector<Key>& closed, Record& record);

/// Takes the record to the end of the step by a scheme of first order.
void finish_by_euler(const Cluster& cluster, Scheme scheme, Record& record);

/// Takes it there by the trapezoidal scheme.
void finish_by_trapezoids(const Cluster& cluster, Record& record);

}  // namespace scree::exact
