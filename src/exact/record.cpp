#include "exact/record.hpp"

#include "exact/reactions.hpp"
#include "geometry/frame.hpp"

namespace scree::exact {

Record::Record(const Cluster& cluster)
    : state(cluster.start),
      contact_impulses(cluster.members.size()),
      joints(cluster.links.size()),
      excursions(cluster.members.size()) {}

void Record::add(const Cluster& cluster, const State& at, const ImpulseProblem& problem,
                 const Impulses& impulses, double part) {
  effort.merge(impulses.effort);
  const std::vector<double> evened = evened_impulses(cluster, at, problem, impulses);
  const std::vector<bool> held = held_contacts(problem, impulses);
  for (std::size_t index = 0; index < problem.rows.size(); ++index) {
    const ImpulseRow& row = problem.rows[index];
    const Constraint& owner = problem.owners[row.owner];
    const double impulse = part * evened[index];
    const Kind kind = owner.key.kind;
    if (kind == Kind::contact) {
      ContactImpulse& contact = contacts[owner.key];
      const double bending = row.softness * (row.resting_impulse.value_or(impulse) - impulse);
      const ContactProperties& law = *cluster.pairs[owner.key.source].law;
      const Vec3 across = law.tangential_stiffness != never
                              ? geometry::without(row.gradient.linear, owner.row.linear)
                              : Vec3{};
      contact = {cluster.members[row.ends[0]].id,
                 cluster.members[row.ends[1]].id,
                 owner.key.feature,
                 contact.impulse + impulse * row.gradient.linear,
                 owner.row.linear,
                 owner.arms,
                 contact.bending + bending * row.gradient.linear,
                 contact.bristle + (impulse + cluster.step() * law.tangential_damping * bending) * across,
                 held[row.owner]};
      for (std::size_t end = 0; end < 2; ++end) {
        contact_impulses[row.ends[end]] += impulse * unit_impulse(row.gradient, end);
      }
    } else if (kind != Kind::spring) {
      JointState& joint = joints[owner.key.source];
      const double force = impulse / cluster.step();
      add_reaction(cluster.links[owner.key.source].joint, poses_of(at, row.ends), row.gradient, force, joint);
      joint.effort += kind == Kind::motor ? force : 0;
      joint.drive += kind == Kind::bond ? 0 : (owner.key.feature == 0 ? force : -force);
    }
  }
}

void Record::move_to(const Cluster& cluster, State next) {
  state = std::move(next);
  for (std::size_t i = 0; i < excursions.size(); ++i) {
    const Vec3 path = state.motions[i].pose.position - cluster.start.motions[i].pose.position;
    excursions[i] = std::max(excursions[i], norm(path));
  }
}

}  // namespace scree::exact
