#include "solver/law_terms.hpp"

#include <algorithm>

#include "geometry/frame.hpp"
#include "solver/rebounds.hpp"

namespace scree {
namespace {

// By default a bounce must follow a fall of some steps, and of some part of a typical diameter.
constexpr double steps_of_least_fall = 2;
constexpr double diameters_of_least_fall = 1e-3;

// A solve leaves some slip at contacts that stick. It is under this part of what the pair's impulse does
// to its bodies, and under this many diameters a step.
constexpr double sticking_part = 0.25;
constexpr double sticking_slip = 4e-4;

// Later solves clear that slip, and not a real one. So while friction stays at its bound, the allowance fades
// by this factor a step, to this part.
constexpr double fading = 0.8;
constexpr double lasting_part = 0.004;

/// Where friction holds a point, its slip shows the solve's error. Another of the pair may have this much
/// more.
constexpr double shared_error = 100;

/// Points that go round together seem to slip, as their velocities are a step old. That is much alike all
/// over a pair, and may exceed any error of the solve.
constexpr double shared_lag = 2;

/// Real sliding has friction straight against it. A slip that lies further askew may be the solve's error,
/// and the allowance for it fades more slowly.
constexpr double cosine_of_sliding = 0.999;
constexpr double slow_fading = 0.98;

/// A slip that a step has cut to this part would pass through zero in the next, and must be able to stop
/// there.
constexpr double stopping_part = 0.6;

/// Of the thinner body's thickness. Its centre must stay on its own side of a mesh.
constexpr double deepest_yield = 0.4;

/// Of a step's approach.
constexpr double pressed_part = 0.01;

/// Friction above this part of its bound is at it.
constexpr double saturation = 0.999;

/// The softness of a damped spring under the implicit Euler rule, after Peiret et al. Zero if rigid.
double softness_of(double stiffness, double damping, double step) {
  return 1 / (step * (step * stiffness + damping));
}

/// The part of a change of force that the spring takes up in one step; the damper takes the rest.
double spring_part(double stiffness, double damping, double step) {
  return step * stiffness / (step * stiffness + damping);
}

/// The energy that a spring which closed in this step still has after the step of its rebound. It gives that
/// back by itself.
double energy_left(const ContactProperties& properties, const LawTerms& terms, double load, double step) {
  const double depth = step * (terms.softness * load - terms.next_rebound);
  return depth > 0 ? 0.5 * properties.stiffness * depth * depth : 0;
}

}  // namespace

LawsInUse laws_in_use(const Scene& scene) {
  LawsInUse used;
  for (const ContactProperties& contact : scene.contacts) {
    used.any |= !contact.is_plain();
    used.rebound |= contact.restitution > 0;
    used.turning |= contact.rolling_friction > 0 || contact.spinning_friction > 0;
    used.cohesion |= contact.cohesion > 0;
    used.compliance |= contact.stiffness != never || contact.tangential_stiffness != never;
  }
  return used;
}

ContactLaws::ContactLaws(const StepContext& context) : step_(context.step) {
  const double gravity = norm(context.scene->gravity);
  threshold_ = context.scene->solver.restitution_threshold.value_or(
      std::max(steps_of_least_fall * step_ * gravity,
               std::sqrt(2 * gravity * diameters_of_least_fall * context.typical_diameter)));
}

void ContactLaws::add_static_friction(double coefficient, const ContactStart& start,
                                      const ContactMemory& memory, LawTerms& terms) const {
  const double per_speed = step_ / start.diameter;
  const Vec3 sliding = geometry::without(start.velocity, start.normal);
  const Vec3 friction = geometry::without(start.last_impulse, start.normal);
  const double slip = per_speed * norm(sliding);
  const double unresolved = std::min(per_speed * sticking_part * start.last_kick, sticking_slip);
  const double load = dot(start.last_impulse, start.normal) + terms.cohesion;
  const bool had_it = saturation * norm(friction) > terms.friction * load;
  const double held = had_it ? per_speed * start.held_slip : 0;
  const double error = std::max(std::min(shared_error * held, unresolved), shared_lag * held);
  const double static_slip = memory.static_slip > 0 ? std::max(memory.static_slip, error) : unresolved;
  if (slip <= static_slip) {
    terms.friction = coefficient;
  }
  const bool is_askew = -dot(friction, sliding) < cosine_of_sliding * norm(friction) * norm(sliding);
  terms.next_static_slip =
      std::max({stopping_part * slip, (is_askew ? slow_fading : fading) * std::min(static_slip, unresolved),
                lasting_part * unresolved});
}

void ContactLaws::add_rebound(double restitution, const ContactStart& start, const ContactMemory& memory,
                              LawTerms& terms) const {
  const double pull = -dot(start.kick, start.normal);
  terms.approach = pull - dot(start.velocity, start.normal);
  if (memory.rebound > 0) {
    const ReboundTerms allowed = scree::terms_of({memory.rebound, memory.credit, terms.approach});
    terms.rebound = memory.rebound;
    terms.rebound_limit = terms.cohesion + allowed.limit;
    if (allowed.bias) {
      terms.bias = *allowed.bias;
      terms.softness = 0;
    }
    return;
  }
  // A spring that is already pressed is being squeezed, not struck.
  if (terms.softness > 0 && -start.gap > pressed_part * step_ * terms.approach) {
    return;
  }
  // A step's velocity is that of its middle. Gravity acts over the rest of the gap, and against the rebound.
  // But a gap between two that pressed on each other only comes of their curved paths.
  const double closing = start.last_impulse != Vec3{} ? 0 : std::max(start.gap, 0.0) / step_;
  const double at_start = std::max(terms.approach - 0.5 * pull, 0.0);
  const double squared_speed = std::max(at_start * at_start + 2 * pull * closing, closing * closing);
  if (squared_speed > threshold_ * threshold_) {
    terms.next_rebound = std::max(restitution * std::sqrt(squared_speed) - 0.5 * pull, 0.0);
  }
}

LawTerms ContactLaws::terms_of(const ContactProperties& properties, const ContactStart& start,
                               const ContactMemory& memory) const {
  LawTerms terms{.bias = start.bias, .friction = properties.friction};
  if (properties.cohesion > 0 && start.gap < touching_gap * start.diameter) {
    terms.cohesion = start.share * properties.cohesion * step_;
  }
  if (properties.static_friction > properties.friction) {
    add_static_friction(properties.static_friction, start, memory, terms);
  }
  if (properties.stiffness != never) {
    terms.softness = softness_of(properties.stiffness, properties.damping, step_);
    if (start.gap < 0) {
      terms.bias =
          (spring_part(properties.stiffness, properties.damping, step_) * start.gap + start.bend) / step_;
    }
    terms.rebound = -std::max(start.gap + deepest_yield * start.thickness, 0.0) / step_;
    terms.rebound_limit = HUGE_VAL;
  }
  if (properties.tangential_stiffness != never) {
    terms.shear_softness = softness_of(properties.tangential_stiffness, properties.tangential_damping, step_);
    terms.bristle = step_ * carried_bristle(memory.bristle, start.normal, start.mean_spin, step_);
  }
  if (properties.restitution > 0) {
    add_rebound(properties.restitution, start, memory, terms);
  }
  return terms;
}

ContactMemory ContactLaws::memory_after(const ContactProperties& properties, const LawTerms& terms,
                                        const ContactEnd& end) const {
  ContactMemory memory{.couple = end.couple};
  if (properties.static_friction > properties.friction) {
    const bool held = norm(end.friction) < saturation * terms.friction * end.load;
    memory.static_slip = held ? any_slip : terms.next_static_slip;
  }
  if (properties.tangential_stiffness != never) {
    const double part = spring_part(properties.tangential_stiffness, properties.tangential_damping, step_);
    memory.bristle = (terms.bristle + part * (end.friction - terms.bristle)) / step_;
  }
  if (terms.next_rebound > 0) {
    const double closing = terms.bias + terms.softness * end.load;
    const double credit = 0.5 * end.load * (terms.approach + closing) -
                          energy_left(properties, terms, end.load, step_) -
                          std::max(0.5 * dot(end.friction, end.first_slip), 0.0);
    if (credit > 0) {
      memory.rebound = terms.next_rebound;
      memory.credit = credit;
    }
  }
  return memory;
}

}  // namespace scree
