#pragma once

#include <optional>

#include "exact/constraints.hpp"

namespace scree::exact {

/// One unknown impulse p, and its speed: `speed`, plus what all impulses add along the gradient, plus
/// softness p. Unless the row is in a cone, the two are complementary as in an Lcp.
struct ImpulseRow {
  std::size_t owner = 0;  ///< The place of its constraint.
  Ends ends{};
  JointRow gradient;
  double speed = 0;
  double lower = -HUGE_VAL;
  double upper = HUGE_VAL;
  double softness = 0;
  std::optional<double> resting_impulse;  ///< Of a bristle: that at which it would bend no further.
  std::optional<double> stick_speed;      ///< Of rigid sliding friction that has a static coefficient.

  void switch_off() { lower = upper = 0; }
  [[nodiscard]] bool is_off() const { return lower == 0 && upper == 0; }
  [[nodiscard]] bool is_equality() const { return std::isinf(lower) && std::isinf(upper); }
};

/// Limits the impulses of one or two consecutive rows by a multiple of another row's.
struct Cone {
  std::size_t normal = 0;
  std::size_t first = 0;
  std::size_t count = 2;
  double coefficient = 0;
  int directions = 4;  ///< Evenly spread, starting along the first row. 2 if there is one row.
  /// Whether the directions are the normals of the polygon's sides, with a phantom inertia, or its corners.
  bool by_sides = false;

  [[nodiscard]] std::array<double, 2> direction(int index) const;
};

/// Replaces the law of a row without bounds: its impulse is a multiple of an earlier row's.
struct Follower {
  std::size_t row = 0;
  std::size_t leader = 0;
  double ratio = 0;
};

/// What every scheme solves, for the members in one configuration.
struct ImpulseProblem {
  Constraints owners;
  std::vector<ImpulseRow> rows;
  std::vector<Cone> cones;
  std::vector<Follower> followers;
  double least_speed = 0;  ///< See LcpOptions::least_offset.

  /// Adds a constraint's own row, at its speed in `state`, and returns that row's place.
  std::size_t add(const Constraint& constraint, const State& state);
};

/// The work of some solves, and how good the worst was.
struct Effort {
  std::uint64_t pivots = 0;
  double residual = 0;
  bool converged = true;

  void merge(const Effort& other) {
    pivots += other.pivots;
    residual = std::max(residual, other.residual);
    converged = converged && other.converged;
  }
};

struct Impulses {
  std::vector<double> of_rows;
  std::vector<double> speeds;  ///< Of the rows, after the impulses.
  std::vector<Screw> on_members;
  Effort effort;
};

/// For each owner, whether these impulses hold it: see ContactImpulse::held.
std::vector<bool> held_contacts(const ImpulseProblem& problem, const Impulses& impulses);

/// Solves each island apart. One that has no solution is solved with its rows made slightly soft, which the
/// effort shows. Throws InputError for an island that is too large, and Error if the chosen solver fails.
Impulses solve(const Cluster& cluster, const State& state, const ImpulseProblem& problem);

}  // namespace scree::exact
