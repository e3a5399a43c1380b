#pragma once

#include <span>

#include "mechanics/rigid_body.hpp"
#include "mechanics/wall.hpp"
#include "solver/block.hpp"
#include "solver/contact_rules.hpp"
#include "tiles/body.hpp"

namespace scree {

class MechanismExchange;
struct Pushes;

/// What keeps its place while overlap is relaxed, besides joints and stiff springs. A stalled motor never
/// does.
enum class Restraint { unlimited_motors, motors, motors_and_springs };

/// What one solve needs besides the tiles.
struct StepContext {
  const Scene* scene = nullptr;
  Lattice lattice;
  std::span<const Wall> walls;
  double step = 0;
  double typical_diameter = 0;
  double typical_mass = 1;
  double heavy_mass = HUGE_VAL;  ///< From which a body is heavy. Infinite unless a named one is.
  int last_sweeps = 0;           ///< Of the step before.
  double last_energy = 0;        ///< Kinetic, of all bodies after it.
  double mass_unit = 1;          ///< A power of two, so that scaling by it is exact.
  Vec3 gravity_kick;             ///< Gravity times the step.
  PushOut push_out;
  MechanismExchange* mechanisms = nullptr;  ///< Only in a scene with joints, springs or loads.
  const Pushes* pushes = nullptr;           ///< Only in a step with forces from outside the scene.

  /// A solve that only moves overlapping bodies apart: all start at rest, without friction or warm start.
  bool relaxing = false;
  double last_step = 0;                ///< If so, the length of the step that the stored impulses are of.
  std::span<const Wall> moving_walls;  ///< Likewise: `walls` with their true velocities.
  Restraint restraint = Restraint::motors;  ///< Likewise.
  bool hardens = false;  ///< Likewise: whether stiffer springs must lose all of their excess overlap.

  /// The part of their motion that bodies bring into the solve. A factor, since a branch would not vectorise.
  [[nodiscard]] double coasting() const { return relaxing ? 0 : 1; }

  /// The velocity of a movable body at the end of the step.
  [[nodiscard]] Vec3 velocity(const Vec3& before, double mass, const Vec3& impulse) const {
    return coasting() * (before + gravity_kick) + (1 / mass) * impulse;
  }

  /// The same for any body, given its row of net impulses.
  [[nodiscard]] Vec3 velocity(const Body& body, const Row<double>& net) const {
    return body.fixed ? Vec3{} : velocity(body.velocity, body.mass, net.front());
  }

  /// Likewise for turning, before any gyroscopic change.
  [[nodiscard]] Vec3 angular_velocity(const Body& body, const Gyration& gyration,
                                      const Row<double>& net) const {
    const double mobility = body.shaped ? 1 / body.mass : body.radius * body.radius / body.inertia;
    return body.fixed ? Vec3{}
                      : (relaxing ? Vec3{} : body.angular_velocity) +
                            gyration.angular_velocity(mobility * net.back());
  }
};

}  // namespace scree
