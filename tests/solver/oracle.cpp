#include "solver/oracle.hpp"

#include "solver/contact_rules.hpp"
#include "support/brute_force.hpp"

namespace scree {
namespace {

double inverse_mass(const Body& body) { return body.fixed ? 0 : 1 / body.mass; }
double inverse_inertia(const Body& body) { return body.fixed ? 0 : 1 / body.inertia; }
Vec3 tangential(const Vec3& v, const Vec3& normal) { return v - dot(v, normal) * normal; }

Vec3 nearest_in_cone(const Vec3& impulse, const Vec3& normal, double friction) {
  const double pressing = dot(impulse, normal);
  const Vec3 shear = tangential(impulse, normal);
  if (pressing >= 0 && norm(shear) <= friction * pressing) {
    return impulse;
  }
  const double on_surface = std::max(0.0, (pressing + friction * norm(shear)) / (1 + friction * friction));
  return on_surface * (normal + friction * direction(shear));
}

}  // namespace

Oracle::Oracle(const Scene& scene, const std::vector<Body>& bodies, const Vec3& floor_normal)
    : settings_(scene.solver), bodies_{Body{.fixed = true}} {
  const auto consider = [&](const Body& first, const Body& second, const Vec3& normal, double gap,
                            double diameter) {
    if (gap < envelope * diameter) {
      const double approach = allowed_approach(gap, diameter, PushOut{}.part, PushOut{}.most);
      contacts_[{first.id, second.id}] = {normal, approach / scene.time.step,
                                          scene.contact(first.group, second.group).friction};
    }
  };
  for_each_gap(bodies, {}, [&](const Body& first, const Body& second, double gap) {
    consider(first, second, direction(second.position - first.position), gap,
             contact_diameter(first, second));
  });
  for (Body body : bodies) {
    if (!body.fixed) {
      consider(bodies_[0], body, floor_normal, dot(body.position, floor_normal) - body.radius,
               2 * body.radius);
      body.velocity += scene.time.step * scene.gravity;
    }
    bodies_.push_back(body);
  }
}

std::vector<ContactKey> Oracle::contacts() const {
  std::vector<ContactKey> keys;
  keys.reserve(contacts_.size());
  for (const auto& [key, contact] : contacts_) {
    keys.push_back(key);
  }
  return keys;
}

Vec3 Oracle::relative_velocity(const ContactKey& key, const Contact& contact) const {
  const Body& first = bodies_[key.first];
  const Body& second = bodies_[key.second];
  return second.velocity + cross(second.angular_velocity, -second.radius * contact.normal) - first.velocity -
         cross(first.angular_velocity, first.radius * contact.normal);
}

double Oracle::normal_mobility(const ContactKey& key) const {
  return inverse_mass(bodies_[key.first]) + inverse_mass(bodies_[key.second]);
}

void Oracle::set_impulse(const ContactKey& key, const Vec3& impulse) {
  Contact& contact = contacts_.at(key);
  const Vec3 change = impulse - contact.impulse;
  contact.impulse = impulse;
  for (const auto& [id, sign] : {std::pair(key.first, -1.0), std::pair(key.second, 1.0)}) {
    Body& body = bodies_[id];
    body.velocity += inverse_mass(body) * (sign * change);
    body.angular_velocity +=
        inverse_inertia(body) * cross(-sign * body.radius * contact.normal, sign * change);
  }
}

void Oracle::sweep(std::span<const ContactKey> order, double omega) {
  Impulses postponed;
  for (const ContactKey& key : order) {
    const Contact& contact = contacts_.at(key);
    const Vec3 velocity = relative_velocity(key, contact);
    const double sliding =
        settings_.friction_law == FrictionLaw::coulomb ? norm(tangential(velocity, contact.normal)) : 0;
    const Vec3 gradient = velocity + (contact.closing_speed + contact.friction * sliding) * contact.normal;
    // The block of two solid spheres is diag(1, 3.5, 3.5) times the normal mobility.
    const double step = 3 * omega / (8 * normal_mobility(key));
    const Vec3 projected =
        nearest_in_cone(contact.impulse - step * gradient, contact.normal, contact.friction);
    const Vec3 impulse = settings_.lambda * projected + (1 - settings_.lambda) * contact.impulse;
    if (settings_.method == Method::jacobi) {
      postponed[key] = impulse;
    } else {
      set_impulse(key, impulse);
    }
  }
  adopt(postponed);
}

void Oracle::adopt(const Impulses& impulses) {
  for (const auto& [key, impulse] : impulses) {
    set_impulse(key, impulse);
  }
}

double Oracle::objective() const {
  double sum = 0;
  for (const Body& body : bodies()) {
    sum +=
        0.5 * (body.mass * squared_norm(body.velocity) + body.inertia * squared_norm(body.angular_velocity));
  }
  for (const auto& [key, contact] : contacts_) {
    sum += contact.closing_speed * dot(contact.impulse, contact.normal);
  }
  return sum;
}

double Oracle::worst_breach() const {
  double worst = 0;
  for (const auto& [key, contact] : contacts_) {
    const Vec3 velocity = relative_velocity(key, contact);
    const Vec3 slip = tangential(velocity, contact.normal);
    const double lift = settings_.friction_law == FrictionLaw::cone ? contact.friction * norm(slip) : 0;
    const double opening = dot(velocity, contact.normal) + contact.closing_speed - lift;
    const double pressing = normal_mobility(key) * dot(contact.impulse, contact.normal);
    const Vec3 shear = normal_mobility(key) * tangential(contact.impulse, contact.normal);
    const double limit = contact.friction * pressing;
    // A contact is closed or unloaded, and no shear within the limit opposes the slip better than its own.
    const Vec3 better_shear = std::min(norm(shear - slip), limit) * direction(shear - slip);
    worst = std::max({worst, std::abs(std::min(opening, pressing)), norm(shear - better_shear)});
  }
  return worst;
}

std::array<int, 3> Oracle::states() const {
  std::array<int, 3> counts{};
  for (const auto& [key, contact] : contacts_) {
    const double limit = contact.friction * dot(contact.impulse, contact.normal);
    ++counts[contact.impulse == Vec3{}
                 ? 0
                 : (norm(tangential(contact.impulse, contact.normal)) < 0.999 * limit ? 1 : 2)];
  }
  return counts;
}

}  // namespace scree
