#include "dynamics/exact_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <limits>

#include "core/periods.hpp"
#include "dynamics/applied_forces.hpp"
#include "dynamics/balance.hpp"
#include "dynamics/departures.hpp"
#include "dynamics/named_bodies.hpp"
#include "dynamics/preparation.hpp"
#include "dynamics/tracking.hpp"
#include "exact/system.hpp"
#include "scree/error.hpp"
#include "solver/contact_memory.hpp"
#include "tiles/bounds.hpp"
#include "tiles/wall_pairs.hpp"

namespace scree {
namespace {

using exact::ContactImpulse;

void require_few_bodies(const WorldState& state) {
  std::uint64_t own = 0;
  for_each_home_body(state.tiling, [&](const Body& /*body*/) { ++own; });
  if (const std::uint64_t count = state.ranks.sum(own); count > exact::most_bodies) {
    throw InputError(
        fmt::format(R"({}: an exact scheme takes at most {} bodies, and at t = {:.6g} there are {}; )"
                    R"(use time.scheme = "ccp")",
                    state.scene.file, exact::most_bodies, state.ledger.clock.time(), count));
  }
}

/// Stored impulses need a pair to be stored with.
void find_walls(WorldState& state) {
  state.walls = present_walls(state, WallMotion::prescribed);
  update_wall_pairs(state.tiling, state.walls, state.scene.time.step);
}

template <class Bodies>
auto* find_body(Bodies& bodies, BodyId id) {
  const auto found = std::ranges::lower_bound(bodies, id, {}, &Body::id);
  return found != bodies.end() && found->id == id ? &*found : nullptr;
}

/// The places in Scene::bodies of the moving bodies at the ends of joints and springs.
std::vector<std::size_t> connected_bodies(const Scene& scene) {
  std::vector<std::size_t> places;
  const auto add_ends = [&](const auto& entries) {
    for (const auto& entry : entries) {
      for (const BodyChoice& end : entry.bodies) {
        if (end && !scene.bodies[*end].fixed) {
          places.push_back(*end);
        }
      }
    }
  };
  add_ends(scene.joints);
  add_ends(scene.springs);
  return places;
}

std::vector<Body> gather_bodies(const WorldState& state) {
  std::vector<Body> bodies;
  for_each_home_body(state.tiling, [&](const Body& body) { bodies.push_back(body); });
  bodies = state.ranks.gather_all(bodies);
  std::ranges::sort(bodies, {}, &Body::id);
  // A mechanism must not be cut where one of its bodies has crossed a periodic face.
  for (const std::size_t place : connected_bodies(state.scene)) {
    if (Body* body = find_body(bodies, state.ledger.named_bodies[place].id)) {
      body->position +=
          whole_periods_in(recorded_centre(state, place) - body->position, state.ledger.lattice.period);
    }
  }
  return bodies;
}

std::vector<ContactImpulse> gather_impulses(const WorldState& state) {
  const Scheme scheme = state.scene.time.scheme;
  if (scheme != Scheme::full_rank && scheme != Scheme::box_friction) {
    return {};
  }
  std::vector<ContactImpulse> all;
  for (const Tile& tile : state.tiling.tiles) {
    MemoryReader reader(tile);
    const auto add = [&](const ShapePair& pair, const StoredImpulse& stored) {
      if (!is_loaded(stored.impulse)) {
        return;
      }
      const bool reversed = pair.wall_id == 0 && tile.bodies[pair.first].id > tile.bodies[pair.second].id;
      ContactMemory memory;
      for (const FeatureImpulse& record : reader.records_of(pair)) {
        if (belongs_to(record, stored.feature)) {
          read_memory(record, 1, memory);
        }
      }
      // A contact that had no bristle gets one that carries its friction.
      const Vec3 bristle = memory.bristle == Vec3{}
                               ? vector_of(stored.impulse)
                               : (reversed ? -1 : 1) * state.scene.time.step * memory.bristle;
      all.push_back(
          {.first = stored.first,
           .second = stored.second,
           .feature = stored.feature == 0 ? exact::sole_feature : stored.feature & ~FeatureImpulse::mark,
           .impulse = vector_of(stored.impulse),
           .bristle = bristle,
           .held = was_held(memory)});
    };
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      add({0, tile.pairs.first[pair], tile.pairs.second[pair]}, stored_impulse(tile, pair));
    }
    for (const WallPair& pair : tile.wall_pairs) {
      add({pair.wall_id, pair.wall, pair.body}, stored_impulse(tile, pair));
    }
    for (const FeatureImpulse& point : tile.feature_impulses) {
      add(point.pair, stored_impulse(tile, point));
    }
  }
  // Without a focus, the order of the ranks is that of the tiles.
  all = state.ranks.gather_all(all);
  std::ranges::stable_sort(all, {}, &ContactImpulse::key);
  return all;
}

/// Gives a tile's pairs their impulses, and lists its loaded points. Its bodies must not have moved yet.
class ImpulseStore {
 public:
  ImpulseStore(const WorldState& state, const std::vector<ContactImpulse>& contacts, Tile& tile,
               std::vector<ExactPoint>& points)
      : state_(state), contacts_(contacts), tile_(tile), points_(points) {}

  void store() {
    points_.clear();
    tile_.feature_impulses.clear();
    tile_.memories.clear();
    for (std::size_t pair = 0; pair < tile_.pairs.size(); ++pair) {
      tile_.pairs.impulses[pair] =
          floats_of(add_points({0, tile_.pairs.first[pair], tile_.pairs.second[pair]}, false));
    }
    for (WallPair& pair : tile_.wall_pairs) {
      pair.impulse = floats_of(add_points({pair.wall_id, pair.wall, pair.body}, false));
    }
    for (const ShapePair& pair : tile_.shape_pairs) {
      add_points(pair, true);
    }
    sort_impulses(tile_.feature_impulses);
    sort_memories(tile_);
  }

 private:
  [[nodiscard]] Vec3 centre_of(std::uint32_t body) const {
    return tile_.bodies[body].position + image_shift(tile_, body, state_.ledger.lattice);
  }

  /// Whether its impulse moves neither body by more than the error of its position.
  [[nodiscard]] bool is_mere_rounding(const ExactPoint& point) const {
    const auto is_unmoved = [&](std::uint32_t place) {
      const Body& body = tile_.bodies[place];
      const double error = 8 * std::numeric_limits<double>::epsilon() * (norm(body.position) + body.radius);
      return body.fixed || state_.scene.time.step * norm(point.impulse) < body.mass * error;
    };
    return is_unmoved(point.pair.second) && (point.pair.wall_id != 0 || is_unmoved(point.pair.first));
  }

  /// Returns the sum of their impulses.
  Vec3 add_points(const ShapePair& pair, bool by_feature) {
    const BodyId first = pair.wall_id != 0 ? pair.wall_id : tile_.bodies[pair.first].id;
    const BodyId second = tile_.bodies[pair.second].id;
    const bool reversed = pair.wall_id == 0 && first > second;
    const auto ids = [](const ContactImpulse& contact) { return std::pair(contact.first, contact.second); };
    Vec3 sum;
    bool starts_pair = true;
    for (const ContactImpulse& contact : std::ranges::equal_range(
             contacts_, reversed ? std::pair(second, first) : std::pair(first, second), {}, ids)) {
      const double sign = reversed ? -1 : 1;
      const ExactPoint point{pair,
                             sign * contact.normal,
                             contact.arms[reversed ? 1 : 0],
                             contact.arms[reversed ? 0 : 1],
                             sign * contact.impulse,
                             sign * contact.bending,
                             starts_pair};
      const bool is_other_image =
          pair.wall_id == 0 && whole_periods_in(centre_of(pair.second) + point.second_arm -
                                                    centre_of(pair.first) - point.first_arm,
                                                state_.ledger.lattice.period) != Vec3{};
      if (is_other_image || !is_loaded(floats_of(point.impulse))) {
        continue;
      }
      sum += point.impulse;
      if (!is_mere_rounding(point)) {
        starts_pair = false;
        points_.push_back(point);
      }
      write_memory(pair, by_feature ? contact.feature : 0,
                   {.bristle = sign * contact.bristle / state_.scene.time.step,
                    .static_slip = contact.held ? any_slip : 0},
                   tile_);
      if (by_feature) {
        tile_.feature_impulses.push_back(
            {pair, contact.feature | FeatureImpulse::mark, floats_of(point.impulse)});
      }
    }
    return sum;
  }

  const WorldState& state_;
  const std::vector<ContactImpulse>& contacts_;
  Tile& tile_;
  std::vector<ExactPoint>& points_;
};

/// Moves every copy.
void store_bodies(const exact::System& system, const exact::Outcome& outcome, Tile& tile) {
  for (Body& body : tile.bodies) {
    const Body* moved = find_body(outcome.bodies, body.id);
    if (moved == nullptr || body.fixed) {
      continue;
    }
    body.position =
        moved->position -
        whole_periods_in(find_body(system.bodies, body.id)->position - body.position, system.period);
    body.orientation = moved->orientation;
    body.velocity = moved->velocity;
    body.angular_velocity = moved->angular_velocity;
  }
  tile.cost = {.besides_sweeps = tile.bodies.size()};
}

void store_ledger(WorldState& state, const exact::Outcome& outcome) {
  const Scene& scene = state.scene;
  Ledger& ledger = state.ledger;
  ledger.joints = outcome.joints;
  auto wall = state.walls.begin();
  for (std::size_t place = 0; place < scene.bodies.size(); ++place) {
    if (NamedBodyState& named = ledger.named_bodies[place];
        wall != state.walls.end() && wall->id == named.id) {
      named.pose = (wall++)->end;
    }
    const Screw& impulse = outcome.contact_impulses[scene.bodies[place].group];
    record_contact_impulse(state, place, impulse);
  }
  for (const std::size_t place : connected_bodies(scene)) {
    if (const Body* body = find_body(outcome.bodies, ledger.named_bodies[place].id)) {
      ledger.named_bodies[place].pose = {body->position, body->orientation};
    }
  }
  ++ledger.clock.step;
}

exact::System gather_system(WorldState& state) {
  const auto phase = state.clock.enter(Phase::exchange);
  require_few_bodies(state);
  find_walls(state);
  const Ledger& ledger = state.ledger;
  return {&state.scene,          ledger.clock.step,      ledger.clock.time(),
          ledger.lattice.period, gather_bodies(state),   state.walls,
          ledger.joints,         gather_impulses(state), applied_loads(state)};
}

exact::Outcome solve_system(WorldState& state, const exact::System& system) {
  const auto phase = state.clock.enter(Phase::solve);
  exact::Outcome outcome;
  state.ranks.together([&] { outcome = exact::advance(system); });
  return outcome;
}

}  // namespace

ExactStep move_exactly(WorldState& state) {
  const exact::System system = gather_system(state);
  const exact::Outcome outcome = solve_system(state, system);

  const auto phase = state.clock.enter(Phase::integrate);
  state.exact_points.resize(state.tiling.tiles.size());
  for (std::size_t index = 0; index < state.tiling.tiles.size(); ++index) {
    Tile& tile = state.tiling.tiles[index];
    ImpulseStore(state, outcome.contacts, tile, state.exact_points[index]).store();
    store_bodies(system, outcome, tile);
  }
  for (const Body& moved : outcome.bodies) {
    state.bent_paths[moved.id] = moved.position - find_body(system.bodies, moved.id)->position;
  }
  store_ledger(state, outcome);
  count_work(state, {}, 1);

  ExactStep taken{.census = take_census(state), .spring_energy = outcome.spring_energy};
  taken.census.any_departure = find_departures(state);
  Solution& solution = taken.solution;
  solution.contacts = outcome.contacts.size();
  solution.sweeps = static_cast<int>(std::min<std::uint64_t>(outcome.effort.pivots, INT_MAX));
  solution.residual = outcome.effort.residual;
  solution.converged = outcome.effort.converged;
  solution.overlap.length = outcome.max_penetration;
  return taken;
}

void check_exact_scheme(WorldState& state) {
  if (!state.scene.lcp) {
    return;
  }
  require_few_bodies(state);
  if (state.ranks.size() > 1) {
    state.warnings.push_back(fmt::format("an exact scheme uses 1 rank; the other {} only repeat its work",
                                         state.ranks.size() - 1));
  }
}

}  // namespace scree
