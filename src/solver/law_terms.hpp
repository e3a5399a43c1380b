#pragma once

#include "solver/contact_memory.hpp"
#include "solver/law_block.hpp"
#include "solver/step_context.hpp"

// The physics of the full law, one contact at a time: what it asks of a step, and what it keeps after it.
// All is in the scene's units. docs/contact-laws.md derives it.

namespace scree {

/// In contact diameters: the gap across which cohesion pulls, and up to which a point counts as touching.
inline constexpr double touching_gap = 0.002;

LawsInUse laws_in_use(const Scene& scene);

/// How a contact stands at the start of a step. Velocities are the second body's relative to the first's.
struct ContactStart {
  Vec3 normal;
  double gap = 0;   ///< Needs to be right below zero only if the contact is compliant.
  double bend = 0;  ///< See PatchPoint.
  double bias = 0;  ///< That of a plain contact.
  double diameter = 0;
  double thickness = 0;  ///< The least of the thinner body.
  Vec3 velocity;         ///< Of the surfaces. Between spheres, without their turning unless that matters.
  Vec3 kick;             ///< What gravity adds to it in the step.
  double last_kick = 0;  ///< The pair's last impulse times its inverse masses; only for static friction.
  double held_slip = 0;  ///< The fastest slip at a point of the pair that friction has held.
  Vec3 last_impulse;     ///< This point's own, on the second body.
  Vec3 mean_spin;        ///< The mean angular velocity of the two, with which a bristle turns.
  double share = 1;      ///< Of the pair's cohesion.
};

/// See LawLanes and LawContact.
struct LawTerms {
  double bias = 0;
  double friction = 0;
  double rebound = 0;
  double rebound_limit = 0;
  double cohesion = 0;
  double softness = 0;
  double shear_softness = 0;
  Vec3 bristle;
  double approach = 0;
  double next_rebound = 0;
  double next_static_slip = 0;
};

/// What a solve has left at a contact.
struct ContactEnd {
  double load = 0;
  Vec3 friction;
  Vec3 couple;
  Vec3 first_slip;  ///< See LawContact::slip.
};

class ContactLaws {
 public:
  explicit ContactLaws(const StepContext& context);

  [[nodiscard]] LawTerms terms_of(const ContactProperties& properties, const ContactStart& start,
                                  const ContactMemory& memory) const;

  /// For a contact that carries a load.
  [[nodiscard]] ContactMemory memory_after(const ContactProperties& properties, const LawTerms& terms,
                                           const ContactEnd& end) const;

 private:
  void add_static_friction(double coefficient, const ContactStart& start, const ContactMemory& memory,
                           LawTerms& terms) const;
  void add_rebound(double restitution, const ContactStart& start, const ContactMemory& memory,
                   LawTerms& terms) const;

  double step_;
  double threshold_;  ///< Slower impacts do not bounce.
};

}  // namespace scree
