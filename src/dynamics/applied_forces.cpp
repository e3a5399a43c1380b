#include "dynamics/applied_forces.hpp"

#include <algorithm>
#include <utility>

#include "dynamics/force_delivery.hpp"
#include "solver/pushes.hpp"
#include "tiles/directory.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {

struct AppliedForces {
  std::vector<Kick> home_kicks;  ///< By id.
  Pushes pushes;
  bool kicked = false;
  std::vector<AppliedForce> all;  ///< Only under an exact scheme.
};

namespace {

constexpr std::size_t no_member = SIZE_MAX;

/// For each group, its place in Scene::bodies if it belongs to a mechanism.
std::vector<std::size_t> mechanism_members(const Scene& scene) {
  std::vector<std::size_t> places(scene.groups.size(), no_member);
  const auto add_ends = [&](const auto& entries) {
    for (const auto& entry : entries) {
      for (const BodyChoice& end : entry.bodies) {
        if (end) {
          places[scene.bodies[*end].group] = *end;
        }
      }
    }
  };
  add_ends(scene.joints);
  add_ends(scene.springs);
  for (const LoadSpec& load : scene.loads) {
    places[scene.bodies[load.body].group] = load.body;
  }
  return places;
}

Kick kick_from(const AppliedForce& given, const Body& body, const Scene& scene) {
  const double step = scene.time.step;
  Kick kick{body.id, {(step / body.mass) * given.force, (step / body.inertia) * given.torque}};
  if (body.shaped) {
    const Gyration gyration = gyration_of(body, scene);
    Vec3 spin;
    for (int axis = 0; axis < 3; ++axis) {
      spin[axis] = step / body.mass * dot(gyration.axes[axis], given.torque) / gyration.radii[axis];
    }
    kick.change.angular = gyration.angular_velocity(spin);
  }
  return kick;
}

/// The kicks of this rank's own bodies, and of those that it holds a copy of.
std::vector<Kick> share_kicks(const WorldState& state, std::vector<Kick> home_kicks) {
  const Lattice& lattice = state.tiling.lattice;
  Directory directory(state.tiling.partition);
  Mail<Kick> mail;
  for (const Tile& tile : state.tiling.tiles) {
    for (std::size_t i = 0; tile.on_rank_border && i < tile.bodies.size(); ++i) {
      const Body& body = tile.bodies[i];
      const auto kick = std::ranges::lower_bound(home_kicks, body.id, {}, &Kick::id);
      if (!tile.holdings[i].home || kick == home_kicks.end() || kick->id != body.id) {
        continue;
      }
      lattice.range_of(body.anchor, body.reach).for_each([&](const TileIndex& index) {
        const int holder = directory[lattice.wrap(index).tile].rank;
        if (holder != state.ranks.rank() && (mail[holder].empty() || mail[holder].back().id != body.id)) {
          mail[holder].push_back(*kick);
        }
      });
    }
  }
  const auto own = static_cast<std::ptrdiff_t>(home_kicks.size());
  for (const auto& [sender, kicks] : state.ranks.deliver(std::move(mail))) {
    home_kicks.insert(home_kicks.end(), kicks.begin(), kicks.end());
  }
  std::ranges::sort(home_kicks.begin() + own, home_kicks.end(), {}, &Kick::id);
  std::ranges::inplace_merge(home_kicks, home_kicks.begin() + own, {}, &Kick::id);
  return home_kicks;
}

VectorExpression constant(const Vec3& vector) {
  return {{Expression(vector.x), Expression(vector.y), Expression(vector.z)}};
}

}  // namespace

void accept_forces(WorldState& state, std::vector<AppliedForce> forces) {
  if (!state.ranks.any(!forces.empty())) {
    state.applied.reset();
    return;
  }
  struct MemberLoad {
    std::size_t place;
    Screw load;
  };
  const Scene& scene = state.scene;
  const std::vector<std::size_t> members = mechanism_members(scene);
  auto applied = std::make_shared<AppliedForces>();
  std::vector<MemberLoad> member_loads;
  for (const auto& [sum, body] : deliver_forces(state, std::move(forces))) {
    if (scene.lcp) {
      applied->all.push_back(sum);
    } else if (members[body->group] != no_member) {
      member_loads.push_back({members[body->group], {sum.force, sum.torque}});
    } else {
      applied->home_kicks.push_back(kick_from(sum, *body, scene));
    }
  }
  if (scene.lcp) {
    applied->all = state.ranks.gather_all(applied->all);
  } else if (scene.has_mechanisms()) {
    applied->pushes.member_loads.resize(scene.bodies.size());
    for (const auto& [place, load] : state.ranks.gather_all(member_loads)) {
      applied->pushes.member_loads[place] = load;
    }
  }
  state.applied = std::move(applied);
}

const Pushes* push_bodies(WorldState& state) {
  if (!state.applied) {
    return nullptr;
  }
  Pushes& pushes = state.applied->pushes;
  pushes.kicks = share_kicks(state, state.applied->home_kicks);
  if (!std::exchange(state.applied->kicked, true)) {
    for (Tile& tile : state.tiling.tiles) {
      for (Body& body : tile.bodies) {
        const Screw kick = pushes.kick_of(body.id);
        body.velocity += kick.linear;
        body.angular_velocity += kick.angular;
      }
    }
  }
  return &pushes;
}

std::map<BodyId, LoadSpec> applied_loads(const WorldState& state) {
  std::map<BodyId, LoadSpec> loads;
  if (state.applied) {
    for (const AppliedForce& given : state.applied->all) {
      loads[given.id] = {.force = constant(given.force), .torque = constant(given.torque)};
    }
  }
  return loads;
}

}  // namespace scree
