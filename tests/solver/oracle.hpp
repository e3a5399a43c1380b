#pragma once

#include <map>
#include <span>
#include <vector>

#include "scene/scene.hpp"
#include "tiles/body.hpp"

namespace scree {

/// Two ids, the lower first. A wall has id 0.
using ContactKey = std::pair<BodyId, BodyId>;

/// On the second body of each contact.
using Impulses = std::map<ContactKey, Vec3>;

/// One step's contact problem and Anitescu and Tasora's sweep, in plain doubles. It shares no code with the
/// solver, and is meant for bodies so slow that only pairs within the envelope can touch.
class Oracle {
 public:
  /// Body `id` must be at place `id - 1`. The floor is a plane through the origin.
  Oracle(const Scene& scene, const std::vector<Body>& bodies, const Vec3& floor_normal);

  [[nodiscard]] std::vector<ContactKey> contacts() const;

  /// Visits the contacts in this order, by the scene's law, lambda, and Jacobi's method or else Gauss-Seidel.
  void sweep(std::span<const ContactKey> order, double omega);

  /// Takes these impulses as its own.
  void adopt(const Impulses& impulses);

  /// With their velocities at the end of the step.
  [[nodiscard]] std::span<const Body> bodies() const { return std::span(bodies_).subspan(1); }

  /// What the cone law minimises, up to a constant.
  [[nodiscard]] double objective() const;

  /// The worst breach of the scene's law by any contact, as a speed.
  [[nodiscard]] double worst_breach() const;

  /// How many contacts carry no load, stick, and slide.
  [[nodiscard]] std::array<int, 3> states() const;

 private:
  struct Contact {
    Vec3 normal;
    double closing_speed = 0;  ///< The most that the gap allows.
    double friction = 0;
    Vec3 impulse;
  };

  [[nodiscard]] Vec3 relative_velocity(const ContactKey& key, const Contact& contact) const;
  [[nodiscard]] double normal_mobility(const ContactKey& key) const;
  void set_impulse(const ContactKey& key, const Vec3& impulse);

  SolverSettings settings_;
  std::vector<Body> bodies_;  ///< The floor comes first.
  std::map<ContactKey, Contact> contacts_;
};

}  // namespace scree
