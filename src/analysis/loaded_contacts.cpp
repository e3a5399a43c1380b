#include "analysis/loaded_contacts.hpp"

#include <algorithm>

#include "core/periods.hpp"
#include "solver/law_terms.hpp"
#include "solver/shape_block.hpp"

namespace scree {
namespace {

bool are_bonded(const Body& first, const Body& second, double distance, const Scene& scene) {
  const double radii = first.radius + second.radius;
  return scene.contact(first.group, second.group).cohesion > 0 &&
         distance - radii < touching_gap * 4 * first.radius * second.radius / radii;
}

void add_sphere_pairs(const WorldState& state, const Tile& tile, std::vector<LoadedContact>& contacts) {
  const Lattice& lattice = state.ledger.lattice;
  const double per_step = 1 / state.scene.time.step;
  const bool has_cohesion = laws_in_use(state.scene).cohesion;
  for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
    const PairImpulse& impulse = tile.pairs.impulses[pair];
    if (!is_loaded(impulse) && !has_cohesion) {
      continue;
    }
    const std::uint32_t one = tile.pairs.first[pair];
    const std::uint32_t other = tile.pairs.second[pair];
    const Body& first = tile.bodies[one];
    const Body& second = tile.bodies[other];
    const Vec3 branch = second.position + image_shift(tile, other, lattice) - first.position -
                        image_shift(tile, one, lattice);
    if (!is_loaded(impulse) && !are_bonded(first, second, norm(branch), state.scene)) {
      continue;
    }
    const Vec3 first_arm = (first.radius / (first.radius + second.radius)) * branch;
    // The force is split along the normal that the step began with.
    const Vec3 normal =
        direction(branch - last_path_of(state, second) + last_path_of(state, first), {0, 0, 1});
    contacts.push_back(
        {nullptr, &first, &second, normal, first_arm, first_arm - branch, per_step * vector_of(impulse)});
  }
}

bool is_wanted(const Wall* wall, std::optional<GroupId> only_wall) {
  return !only_wall || (wall != nullptr && wall->group == *only_wall);
}

void add_exact_points(const WorldState& state, std::size_t index, std::optional<GroupId> only_wall,
                      std::vector<LoadedContact>& contacts) {
  const Tile& tile = state.tiling.tiles[index];
  for (const auto& [pair, normal, first_arm, second_arm, impulse, bending, starts_pair] :
       state.exact_points[index]) {
    const Wall* const wall = pair.wall_id != 0 ? &state.walls[pair.first] : nullptr;
    if (is_wanted(wall, only_wall)) {
      contacts.push_back({wall,
                          wall != nullptr ? nullptr : &tile.bodies[pair.first],
                          &tile.bodies[pair.second],
                          normal,
                          first_arm,
                          second_arm,
                          impulse / state.scene.time.step,
                          starts_pair,
                          {.bending = bending}});
    }
  }
}

}  // namespace

const std::vector<LoadedContact>& ContactLister::of_tile(const WorldState& state, std::size_t tile,
                                                         std::optional<GroupId> only_wall) {
  contacts_.clear();
  if (state.scene.lcp) {
    add_exact_points(state, tile, only_wall, contacts_);
    return contacts_;
  }
  if (!only_wall) {
    add_sphere_pairs(state, state.tiling.tiles[tile], contacts_);
  }
  add_wall_contacts(state, tile, only_wall);
  add_patch_points(state, tile, only_wall);
  return contacts_;
}

void ContactLister::add_wall_contacts(const WorldState& state, std::size_t tile,
                                      std::optional<GroupId> only_wall) {
  const Tile& owner = state.tiling.tiles[tile];
  const auto wall_is_wanted = [&](const WallPair& pair) {
    return is_wanted(&state.walls[pair.wall], only_wall);
  };
  if (std::ranges::none_of(owner.wall_pairs, wall_is_wanted)) {
    return;
  }
  seen_.assign(owner.wall_pairs.size(), 0);
  const double per_step = 1 / state.scene.time.step;
  const auto add = [&](const WallContact& contact, const Vec3& impulse, const HiddenParts& hidden) {
    const WallPair& pair = owner.wall_pairs[contact.pair];
    if (wall_is_wanted(pair) && (impulse != Vec3{} || hidden.pull > 0)) {
      const Body& body = owner.bodies[pair.body];
      const Vec3& normal = contact.separation.normal;
      contacts_.push_back({&state.walls[pair.wall], nullptr, &body, normal, Vec3{}, -body.radius * normal,
                           per_step * impulse, is_new(contact.pair), hidden});
    }
  };
  // By reference, or std::function would allocate.
  state.solver->for_each_wall_contact(tile, std::cref(add));
}

void ContactLister::add_patch_points(const WorldState& state, std::size_t tile,
                                     std::optional<GroupId> only_wall) {
  const Tile& owner = state.tiling.tiles[tile];
  if (owner.shape_pairs.empty()) {
    return;
  }
  seen_.assign(owner.shape_pairs.size(), 0);
  const double per_step = 1 / state.scene.time.step;
  const auto add = [&](const ContactPatch& patch, const PatchPoint& point, const Vec3& impulse,
                       const HiddenParts& hidden) {
    const ShapePair& pair = owner.shape_pairs[patch.pair];
    const Wall* const wall = pair.wall_id != 0 ? &state.walls[pair.first] : nullptr;
    if ((impulse != Vec3{} || hidden.pull > 0) && is_wanted(wall, only_wall)) {
      contacts_.push_back({wall, wall != nullptr ? nullptr : &owner.bodies[pair.first],
                           &owner.bodies[pair.second], patch.normal, point.first_arm, point.second_arm,
                           per_step * impulse, is_new(patch.pair), hidden});
    }
  };
  state.solver->for_each_patch_point(tile, std::cref(add));
}

void ContactLister::add_links(const WorldState& state, std::size_t tile, std::vector<NetworkLink>& links) {
  for (const LoadedContact& contact : of_tile(state, tile)) {
    const bool on_wall = contact.wall != nullptr;
    const Vec3 centre = state.ledger.lattice.wrap(contact.second->position);
    const Vec3 point = centre + contact.second_arm;
    Vec3 first_end = point;
    if (!on_wall) {
      const Vec3& position = contact.first->position;
      first_end =
          position + whole_periods_in(point - contact.first_arm - position, state.ledger.lattice.period);
    }
    links.push_back({on_wall ? contact.wall->id : contact.first->id,
                     contact.second->id,
                     point,
                     contact.normal,
                     contact.force,
                     {floats_of(first_end), floats_of(centre)},
                     on_wall});
  }
}

std::vector<NetworkLink> own_links(const WorldState& state) {
  std::vector<NetworkLink> links;
  ContactLister contacts;
  for (std::size_t tile = 0; tile < state.tiling.tiles.size(); ++tile) {
    contacts.add_links(state, tile, links);
  }
  return links;
}

ContactNetwork contact_network(const WorldState& state) {
  ContactNetwork network;
  ContactLister contacts;
  network.places = place_rows(state.tiling, state.ranks, [&](std::size_t tile) {
    const std::size_t earlier = network.links.size();
    contacts.add_links(state, tile, network.links);
    return network.links.size() - earlier;
  });
  return network;
}

}  // namespace scree
