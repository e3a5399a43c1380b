#include "dynamics/tracking.hpp"

#include "core/exact_sum.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

constexpr std::size_t untracked = SIZE_MAX;

/// The tracked bodies, and each group's place among them.
struct Tracked {
  std::vector<std::size_t> bodies;
  std::vector<std::size_t> place_of_group;
  GroupBits moving = 0;
  bool any_fixed = false;

  explicit Tracked(const Scene& scene) : place_of_group(scene.groups.size(), untracked) {
    for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
      if (scene.bodies[i].track) {
        place_of_group[scene.bodies[i].group] = bodies.size();
        bodies.push_back(i);
        moving |= scene.bodies[i].fixed ? 0 : bit_of(scene.bodies[i].group);
        any_fixed = any_fixed || scene.bodies[i].fixed;
      }
    }
  }

  /// Calls `visit` with the row of each tracked body whose home the tile is, and its place among those.
  template <class Visit>
  void for_each_at_home(const Tile& tile, Visit visit) const {
    for (std::size_t row = 0, end = tile.contents.end_of(moving); row < end; ++row) {
      const std::size_t place = place_of_group[tile.bodies[row].group];
      if (place != untracked && tile.holdings[row].home) {
        visit(row, place);
      }
    }
  }
};

struct ImpulseSum {
  std::array<ExactSum, 3> linear;
  std::array<ExactSum, 3> angular;

  void add(const Vec3& impulse, const Vec3& moment) {
    for (int axis = 0; axis < 3; ++axis) {
      linear[axis].add(impulse[axis]);
      angular[axis].add(moment[axis]);
    }
  }
  void merge(const ImpulseSum& other) {
    for (int axis = 0; axis < 3; ++axis) {
      linear[axis].merge(other.linear[axis]);
      angular[axis].merge(other.angular[axis]);
    }
  }
};

Vec3 value_of(const std::array<ExactSum, 3>& sums) {
  return {sums[0].value(), sums[1].value(), sums[2].value()};
}

/// Only the home's rank finds a moving body.
struct Sighting : TrackedBody {
  void merge(const Sighting& other) {
    if (other.present) {
      *this = other;
    }
  }
};

void add_wall_impulses(const WorldState& state, std::size_t index, const Tracked& tracked,
                       std::span<ImpulseSum> sums) {
  const Tile& tile = state.tiling.tiles[index];
  const auto add = [&](const Wall& wall, const Body& body, const Vec3& arm, const Vec3& impulse) {
    if (const std::size_t place = tracked.place_of_group[wall.group]; place != untracked) {
      const Vec3 point = wall.nearest_image(state.ledger.lattice.wrap(body.position)) + arm;
      sums[place].add(-impulse, cross(impulse, point - wall.start.position));
    }
  };
  state.solver->for_each_wall_contact(
      index, [&](const WallContact& contact, const Vec3& impulse, const HiddenParts&) {
        const WallPair& pair = tile.wall_pairs[contact.pair];
        const Body& body = tile.bodies[pair.body];
        add(state.walls[pair.wall], body, -body.radius * contact.separation.normal, impulse);
      });
  state.solver->for_each_wall_point(tile, index,
                                    [&](const ShapePair& pair, const Vec3& arm, const Vec3& impulse) {
                                      add(state.walls[pair.first], tile.bodies[pair.second], arm, impulse);
                                    });
  state.solver->for_each_wall_couple(tile, index, state.scene, [&](std::uint32_t wall, const Vec3& couple) {
    const std::size_t place = tracked.place_of_group[state.walls[wall].group];
    if (place != untracked) {
      sums[place].add({}, -couple);
    }
  });
}

}  // namespace

void record_contact_wrenches(WorldState& state) {
  const Tracked tracked(state.scene);
  if (tracked.bodies.empty()) {
    return;
  }
  const auto phase = state.clock.enter(Phase::io);
  std::vector<ImpulseSum> sums(tracked.bodies.size());
  for (std::size_t index = 0; index < state.tiling.tiles.size(); ++index) {
    const Tile& tile = state.tiling.tiles[index];
    if (tracked.any_fixed) {
      add_wall_impulses(state, index, tracked, sums);
    }
    const Row<double>* net = state.solver->net_impulses(index);
    tracked.for_each_at_home(tile, [&](std::size_t row, std::size_t place) {
      sums[place].add(net[row].front(), gyration_of(tile.bodies[row], state.scene).moment(net[row].back()));
    });
  }
  state.ranks.merge_each(std::span(sums));
  for (std::size_t place = 0; place < sums.size(); ++place) {
    record_contact_impulse(state, tracked.bodies[place],
                           {value_of(sums[place].linear), value_of(sums[place].angular)});
  }
}

void record_contact_impulse(WorldState& state, std::size_t body, const Screw& impulse) {
  if (state.scene.bodies[body].track) {
    const double step = state.scene.time.step;
    state.ledger.contact_wrenches.resize(state.scene.bodies.size());
    state.ledger.contact_wrenches[body] = {impulse.linear / step, impulse.angular / step};
  }
}

std::vector<TrackedBody> tracked_bodies(const WorldState& state) {
  const Tracked tracked(state.scene);
  std::vector<Sighting> sightings(tracked.bodies.size());
  if (tracked.moving != 0) {
    for (const Tile& tile : state.tiling.tiles) {
      tracked.for_each_at_home(tile, [&](std::size_t row, std::size_t place) {
        const Body& body = tile.bodies[row];
        const Pose pose{state.ledger.lattice.wrap(body.position), body.orientation};
        sightings[place] = {{body.group, true, pose, body.velocity, body.angular_velocity}};
      });
    }
    state.ranks.merge_each(std::span(sightings));
  }
  std::vector<TrackedBody> bodies(sightings.begin(), sightings.end());
  for (std::size_t place = 0; place < bodies.size(); ++place) {
    const std::size_t index = tracked.bodies[place];
    const BodySpec& spec = state.scene.bodies[index];
    const NamedBodyState& named = state.ledger.named_bodies[index];
    TrackedBody& body = bodies[place];
    if (spec.fixed && named.presence == Presence::present) {
      const double time = state.ledger.clock.time();
      const double step = state.scene.time.step;
      body = {spec.group, true, named.pose, spec.velocity.around(time, step),
              spec.angular_velocity.around(time, step)};
    }
    body.group = spec.group;
    if (const std::vector<Wrench>& wrenches = state.ledger.contact_wrenches; index < wrenches.size()) {
      body.force = wrenches[index].force;
      body.torque = wrenches[index].torque;
    }
  }
  return bodies;
}

}  // namespace scree
