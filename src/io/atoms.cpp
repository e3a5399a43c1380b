#include "io/atoms.hpp"

#include <algorithm>
#include <cmath>

namespace scree {
namespace {

struct Seen {
  bool any = false;
  void merge(const Seen& other) { any = any || other.any; }
};

bool is_uniform_sphere(const Body& body, const Scene& scene) {
  const double uniform = solid_sphere_inertia(body.mass, body.radius);
  return !scene.groups.at(body.group).solid &&
         (body.fixed || std::abs(body.inertia - uniform) <= 1e-6 * uniform);
}

}  // namespace

AtomTypes atom_types(std::span<const Body> bodies, const Scene& scene, const Communicator& ranks) {
  const std::size_t groups = scene.groups.size();
  std::vector<Seen> kinds(2 * groups);
  for (const Body& body : bodies) {
    kinds.at((body.fixed ? groups : 0) + body.group).any = true;
  }
  ranks.merge_each(std::span(kinds));
  AtomTypes types;
  int next = 1;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    if (kinds[kind].any) {
      types[{kind >= groups, static_cast<GroupId>(kind % groups)}] = next++;
    }
  }
  return types;
}

const Group* group_unlike_atoms(std::span<const Body> bodies, const Scene& scene, const Communicator& ranks) {
  std::vector<Seen> unlike(scene.groups.size());
  for (const Body& body : bodies) {
    unlike.at(body.group).merge({!is_uniform_sphere(body, scene)});
  }
  ranks.merge_each(std::span(unlike));
  const auto first = std::ranges::find(unlike, true, &Seen::any);
  return first != unlike.end() ? &scene.groups[first - unlike.begin()] : nullptr;
}

}  // namespace scree
