#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/ids.hpp"
#include "core/quaternion.hpp"
#include "mechanics/joint_state.hpp"
#include "tiles/lattice.hpp"

namespace scree {

/// How a step went, and the state that it left. The same on every rank and for any rank count.
struct StepReport {
  std::uint64_t bodies = 0;    ///< Moving ones.
  std::uint64_t contacts = 0;  ///< All that the solver was given, open ones too.
  std::uint64_t sweeps = 0;
  double residual = 0;
  bool converged = true;
  double max_penetration = 0;  ///< A length.
  double kinetic_energy = 0;
  double potential_energy = 0;
};

/// Maps steps to times. A staged run that changes the step starts a new stretch.
struct Clock {
  std::uint64_t step = 0;
  double step_length = 0;
  std::uint64_t stretch_step = 0;
  double stretch_time = 0;

  [[nodiscard]] double time() const {
    return stretch_time + static_cast<double>(step - stretch_step) * step_length;
  }

  [[nodiscard]] Clock going_on_at(double length) const {
    return length == step_length ? *this : Clock{step, length, step, time()};
  }

  /// Whether this step is at or after `moment`, allowing for rounding.
  [[nodiscard]] bool has_reached(double moment) const { return moment <= time() + slack(); }

  /// Whether the step just taken is the first at or after a multiple of `interval`. It depends on the step
  /// alone, so a restart cannot shift it.
  [[nodiscard]] bool is_due(const std::optional<double>& interval) const {
    Clock before = *this;
    --before.step;
    return interval &&
           (*interval <= step_length || intervals_passed(*interval) > before.intervals_passed(*interval));
  }

 private:
  [[nodiscard]] double intervals_passed(double interval) const {
    return std::floor((time() + slack()) / interval);
  }
  [[nodiscard]] double slack() const { return 1e-6 * step_length + 1e-15 * time(); }
};

enum class Presence : std::uint8_t { waiting, present, gone };

/// A [[body]] of the scene.
struct NamedBodyState {
  BodyId id = 0;
  Presence presence = Presence::waiting;
  Pose pose;  ///< Of a wall. A mechanism keeps its bodies' centres here, never wrapped at periodic faces.
};

struct Wrench {
  Vec3 force;
  Vec3 torque;
};

struct FillState {
  BodyId first_id = 0;
  std::uint64_t count = 0;  ///< Its own bodies in all, which have consecutive ids.
  std::uint64_t placed = 0;
  double placed_mass = 0;
  std::vector<double> returning;  ///< Radii of recycled bodies that wait for room, oldest first.
};

struct SinkState {
  std::uint64_t count = 0;
  double mass = 0;
};

/// Since step 0, over all restarts.
struct RunTotals {
  std::uint64_t inserted = 0;  ///< Every moving body that entered, at the start or later.
  std::uint64_t removed = 0;
  std::uint64_t sweeps = 0;
  std::uint64_t unconverged_steps = 0;
  std::uint64_t contact_updates = 0;
  double max_penetration = 0;
};

/// The part of the state that every rank holds whole. With the scene, the bodies and the stored impulses, it
/// is all that a restart needs.
struct Ledger {
  Clock clock;
  Lattice lattice;
  double typical_diameter = 0;
  double typical_mass = 0;
  BodyId next_id = 1;
  std::vector<NamedBodyState> named_bodies;  ///< In the order of Scene::bodies.
  std::vector<FillState> fills;
  std::vector<SinkState> sinks;
  std::vector<JointState> joints;  ///< In the order of Scene::joints.
  std::vector<Vec3> flutters;      ///< See Mechanism. For each of Scene::bodies and then each joint, or none.
  /// Of the last step's contacts, on each of Scene::bodies that is tracked. Empty if none is.
  std::vector<Wrench> contact_wrenches;
  RunTotals totals;
  StepReport last_step;
};

}  // namespace scree
