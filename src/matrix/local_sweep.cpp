#include "matrix/local_sweep.hpp"

#include "matrix/local_law.hpp"
#include "solver/apgd.hpp"

namespace scree::matrix {
namespace {

/// The share of a step's own length by which it must descend, as for tiles.
constexpr double descent_margin = 1e-3;

/// A SweepMeasure while it is gathered. The order is fixed, so plain sums keep the bits.
struct Tally {
  double squared_residuals = 0;
  double squared_speeds = 0;
  double squared_steps = 0;  ///< Each over its step length.
  std::uint64_t loaded = 0;

  template <std::size_t Width>
  void add(const Components<Width>& before, const Components<Width>& after, const Components<Width>& velocity,
           const PerDirection& mobility) {
    for (std::size_t i = 0; i < Width; ++i) {
      const double speed = mobility[direction_of(i)] * (after[i] - before[i]);
      squared_residuals += speed * speed;
      squared_steps += speed * (after[i] - before[i]);
      squared_speeds += after[0] != 0 ? velocity[i] * velocity[i] : 0;
    }
    loaded += after[0] != 0 ? 1 : 0;
  }

  [[nodiscard]] SweepMeasure measure() const {
    SweepMeasure result;
    result.squared_residuals.add(squared_residuals);
    result.squared_speeds.add(squared_speeds);
    result.loaded = loaded;
    return result;
  }
};

template <std::size_t Width>
Components<Width> velocity_of(const LocalProblem& problem, std::size_t at, std::span<const double> impulses) {
  Components<Width> velocity = problem.row_times<Width>(at, impulses.data());
  for (std::size_t i = 0; i < Width; ++i) {
    velocity[i] += problem.offsets[at * Width + i];
  }
  return velocity;
}

template <std::size_t Width>
Components<Width> stepped(Components<Width> impulse, const Components<Width>& velocity,
                          const PerDirection& inverse_steps) {
  for (std::size_t i = 0; i < Width; ++i) {
    impulse[i] -= velocity[i] / inverse_steps[direction_of(i)];
  }
  return impulse;
}

PerDirection scaled(double factor, const PerDirection& values) {
  return {factor * values[0], factor * values[1], factor * values[2]};
}

/// Coulomb's law solves the normal impulse and then steps in the other directions, and the cone's takes a
/// step that bounds the whole block: what the simulator does at a point of a shape.
template <std::size_t Width>
SweepMeasure relax_in_turn(const LocalProblem& problem, FrictionLaw law, std::span<double> impulses) {
  const LocalLaw local_law(law);
  Tally tally;
  for (std::size_t at = 0; at < problem.constraints.size(); ++at) {
    const Constraint& constraint = problem.constraints[at];
    const Components<Width> impulse = components_of<Width>(impulses, at);
    Components<Width> velocity = velocity_of<Width>(problem, at, impulses);
    PerDirection mobility = constraint.coupled_mobility;
    if (law == FrictionLaw::coulomb) {
      mobility[0] = constraint.mobility[0];
      mobility[1] = Width == 3 ? constraint.mobility[1] : mobility[1];
      const double normal_change = std::max(-velocity[0] / mobility[0], -impulse[0]);
      for (std::size_t i = 1; i < Width; ++i) {
        velocity[i] += problem.at(problem.diagonals[at], i, 0) * normal_change;
      }
    }
    const Components<Width> updated =
        local_law.admit(constraint, stepped(impulse, velocity, mobility), mobility);
    std::ranges::copy(updated, impulses.begin() + at * Width);
    tally.add(impulse, updated, velocity, mobility);
  }
  return tally.measure();
}

/// The step of Anitescu and Tasora, omega x 3 / trace, with dilation under Coulomb's law.
template <std::size_t Width>
Components<Width> papers_update(const LocalProblem& problem, std::size_t at, const SweepRule& rule,
                                const Components<Width>& impulse, Components<Width> velocity, Tally& tally) {
  const Constraint& constraint = problem.constraints[at];
  double trace = 0;
  for (std::size_t i = 0; i < Width; ++i) {
    trace += problem.at(problem.diagonals[at], i, i);
  }
  const double mobility = constraint.equality || trace <= 0 ? constraint.mobility[0] : trace / Width;
  const PerDirection even{mobility, mobility, mobility};
  velocity[0] += rule.law == FrictionLaw::coulomb ? dilation(constraint, velocity) : 0;
  const Components<Width> updated =
      LocalLaw(FrictionLaw::cone)
          .admit(constraint, stepped(impulse, velocity, scaled(1 / rule.omega, even)), even);
  tally.add(impulse, updated, velocity, even);
  return updated;
}

SweepMeasure with_papers_descent(const Tally& tally, const SweepRule& rule, double curvature) {
  SweepMeasure measure = tally.measure();
  measure.descent.add((1 - descent_margin) * tally.squared_steps / rule.omega - curvature / 2);
  return measure;
}

template <std::size_t Width>
SweepMeasure gauss_seidel(const LocalProblem& problem, const SweepRule& rule, std::span<double> impulses) {
  Tally tally;
  double curvature = 0;
  for (std::size_t at = 0; at < problem.constraints.size(); ++at) {
    const Components<Width> impulse = components_of<Width>(impulses, at);
    const Components<Width> updated =
        papers_update(problem, at, rule, impulse, velocity_of<Width>(problem, at, impulses), tally);
    std::ranges::copy(updated, impulses.begin() + at * Width);
    for (std::size_t i = 0; i < Width; ++i) {
      for (std::size_t k = 0; k < Width; ++k) {
        curvature +=
            (updated[i] - impulse[i]) * problem.at(problem.diagonals[at], i, k) * (updated[k] - impulse[k]);
      }
    }
  }
  return with_papers_descent(tally, rule, curvature);
}

/// Sets `carried`, which may be `older`, to latest + momentum x (latest - older).
void extrapolate(const std::vector<double>& latest, const std::vector<double>& older, double momentum,
                 std::vector<double>& carried) {
  carried.resize(latest.size());
  for (std::size_t i = 0; i < latest.size(); ++i) {
    carried[i] = latest[i] + momentum * (latest[i] - older[i]);
  }
}

}  // namespace

LocalBlock::LocalBlock(const LocalProblem& problem, const std::vector<double>& impulses)
    : problem_(problem), latest_{impulses, {}}, older_(latest_) {}

template <std::size_t Width>
SweepMeasure LocalBlock::sweep_at_once(const SweepRule& rule) {
  if (latest_.velocities.empty()) {
    latest_.velocities = older_.velocities = problem_.velocities(latest_.impulses);
  }
  if (!rule.repeated) {
    extrapolate(latest_.impulses, older_.impulses, rule.momentum, start_.impulses);
    extrapolate(latest_.velocities, older_.velocities, rule.momentum, start_.velocities);
  }
  const LocalLaw law(rule.law);
  Iterate& next = older_;
  Tally tally;
  double uphill = 0;
  std::vector<double> change(problem_.size());
  for (std::size_t at = 0; at < problem_.constraints.size(); ++at) {
    const Constraint& constraint = problem_.constraints[at];
    const Components<Width> impulse = components_of<Width>(start_.impulses, at);
    const Components<Width> velocity = components_of<Width>(start_.velocities, at);
    Components<Width> updated;
    if (rule.method == Method::apgd) {
      const PerDirection inverse_steps = scaled(1 / rule.omega, constraint.mobility);
      updated = law.admit(constraint, stepped(impulse, velocity, inverse_steps), constraint.mobility);
      tally.add(impulse, updated, velocity, inverse_steps);
    } else {
      updated = papers_update(problem_, at, rule, impulse, velocity, tally);
    }
    for (std::size_t i = 0, row = at * Width; i < Width; ++i, ++row) {
      change[row] = updated[i] - impulse[i];
      uphill += constraint.mobility[direction_of(i)] * change[row] * (latest_.impulses[row] - updated[i]);
      next.impulses[row] = updated[i];
    }
  }
  const std::vector<double> response = problem_.times(change);
  double curvature = 0;
  for (std::size_t row = 0; row < change.size(); ++row) {
    curvature += change[row] * response[row];
    next.velocities[row] = start_.velocities[row] + response[row];
  }
  if (rule.method == Method::jacobi) {
    return with_papers_descent(tally, rule, curvature);
  }
  SweepMeasure measure = tally.measure();
  measure.descent.add(ApgdControl::descent_slack * tally.squared_steps - curvature);
  measure.uphill.add(uphill);
  return measure;
}

// With nobody to exchange with, the iteration is never asked for several sweeps at a time.
SweepMeasure LocalBlock::sweep_and_exchange(const SweepRule& rule, int /*count*/) {
  const bool narrow = problem_.width == 3;
  SweepMeasure measure;
  if (rule.method == Method::jacobi || rule.method == Method::apgd) {
    measure = narrow ? sweep_at_once<3>(rule) : sweep_at_once<5>(rule);
  } else {
    extrapolate(latest_.impulses, older_.impulses, rule.momentum, older_.impulses);
    measure = rule.method == Method::accelerated
                  ? (narrow ? relax_in_turn<3> : relax_in_turn<5>)(problem_, rule.law, older_.impulses)
                  : (narrow ? gauss_seidel<3> : gauss_seidel<5>)(problem_, rule, older_.impulses);
  }
  std::swap(latest_, older_);
  return measure;
}

void LocalBlock::refresh() {
  for (Iterate* iterate : {&latest_, &older_}) {
    if (!iterate->velocities.empty()) {
      iterate->velocities = problem_.velocities(iterate->impulses);
    }
  }
}

}  // namespace scree::matrix
