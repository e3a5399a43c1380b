#pragma once

#include "core/exact_sum.hpp"
#include "scene/scene.hpp"
#include "solver/block.hpp"
#include "solver/lag.hpp"

namespace scree {

/// How one sweep updates the contacts.
struct SweepRule {
  FrictionLaw law = FrictionLaw::coulomb;
  Method method = Method::accelerated;
  double momentum = 0;  ///< Start from the latest iterate plus this times its last change.
  double omega = 1;
  double lambda = 1;
  bool backward = false;
  bool measured = false;
  double friction_growth = 1;  ///< Under 1, the accelerated method lets friction rise only slowly.
  bool repeated = false;       ///< Whether apgd starts where its rejected sweep did.
  Vec3 up;                     ///< Against gravity, or zero.
  Lag lag;                     ///< In place of momentum.
};

/// What a measured sweep saw. Speeds are taken before each contact's update.
struct SweepMeasure {
  ExactSum squared_residuals;
  ExactSum squared_speeds;   ///< At loaded contacts.
  ExactSum roots_of_loads;   ///< Of the normal impulses: a few heavy ones must not set the mean.
  ExactSum squared_strains;  ///< The part of the squared residuals that all contacts of a block share.
  ExactSum descent;          ///< Negative if omega is too large; not for the accelerated method.
  ExactSum uphill;           ///< Positive if momentum has carried the impulses against the gradient.
  std::uint64_t loaded = 0;
  double worst_violation = 0;
  double heaviest_load = 0;
  double worst_work = 0;        ///< A normal impulse times its contact's opening speed: zero in a solution.
  double worst_correction = 0;  ///< The speed by which joints changed a touching body after the sweep.

  void merge(const SweepMeasure& other) {
    squared_residuals.merge(other.squared_residuals);
    squared_speeds.merge(other.squared_speeds);
    roots_of_loads.merge(other.roots_of_loads);
    squared_strains.merge(other.squared_strains);
    descent.merge(other.descent);
    uphill.merge(other.uphill);
    loaded += other.loaded;
    worst_violation = std::max(worst_violation, other.worst_violation);
    heaviest_load = std::max(heaviest_load, other.heaviest_load);
    worst_work = std::max(worst_work, other.worst_work);
    worst_correction = std::max(worst_correction, other.worst_correction);
  }
};

/// Updates every contact of the block once, in the impulses and velocities numbered `side`. It starts from
/// the impulses numbered `from`; the velocities must already belong to those, momentum included.
template <class Real>
void sweep(Block<Real>& block, int from, int side, const SweepRule& rule, SweepMeasure& measure);

}  // namespace scree
