#include "dynamics/departures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/exact_sum.hpp"
#include "dynamics/faults.hpp"
#include "dynamics/fills.hpp"

namespace scree {
namespace {

enum class Fate { stays, sinks, escapes, breaks };

struct Verdict {
  Fate fate = Fate::stays;
  std::size_t sink = 0;
};

bool is_outside(const Domain& domain, const Vec3& low, const Vec3& high) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.periodic[axis] && (low[axis] < domain.min[axis] || high[axis] > domain.max[axis])) {
      return true;
    }
  }
  return false;
}

Verdict judge(const WorldState& state, const Body& body) {
  if (body.fixed) {
    return {};
  }
  if (!is_finite(body.position) ||
      !std::isfinite(squared_norm(body.velocity) + squared_norm(body.angular_velocity))) {
    return {Fate::breaks};
  }
  const Vec3 path = last_path_of(state, body);
  const Vec3 start = body.position - path;
  // A path across a periodic face has a part on either side of the box.
  const Vec3 wrapped_start = state.ledger.lattice.wrap(start);
  const Vec3 wrapped_end = state.ledger.lattice.wrap(body.position);
  for (std::size_t sink = 0; sink < state.scene.sinks.size(); ++sink) {
    const Region& region = state.scene.sinks[sink].region;
    if (meets_path(region, wrapped_start, wrapped_start + path) ||
        (state.ledger.lattice.is_periodic() && meets_path(region, wrapped_end - path, wrapped_end))) {
      return {Fate::sinks, sink};
    }
  }
  return {is_outside(state.scene.domain, body.position, body.position) ? Fate::escapes : Fate::stays};
}

std::string place_of(const Body& body) {
  return fmt::format("({:.6g}, {:.6g}, {:.6g})", body.position.x, body.position.y, body.position.z);
}

struct Taken {
  std::uint64_t count = 0;
  ExactSum mass;

  void merge(const Taken& other) {
    count += other.count;
    mass.merge(other.mass);
  }
};

struct Recycled {
  BodyId id = 0;
  std::size_t fill = 0;
  double radius = 0;
};

void warn_of_misfit(WorldState& state, const FillSpec& fill) {
  const Group& group = state.scene.groups[fill.group];
  std::string warning = fmt::format(
      "{}: a sink has taken a body that is too large for the region of fill \"{}\"; such bodies are not "
      "recycled",
      group.where, group.name);
  if (std::ranges::count(state.warnings, warning) == 0) {
    state.warnings.push_back(std::move(warning));
  }
}

void queue_recycled(WorldState& state, const std::vector<Recycled>& local) {
  const auto& sinks = state.scene.sinks;
  if (std::none_of(sinks.begin(), sinks.end(),
                   [](const SinkSpec& sink) { return sink.recycle.has_value(); })) {
    return;
  }
  std::vector<Recycled> all = state.ranks.gather_all(local);
  std::sort(all.begin(), all.end(), [](const Recycled& a, const Recycled& b) { return a.id < b.id; });
  for (const Recycled& body : all) {
    if (const FillSpec& fill = state.scene.fills[body.fill];
        has_room_for(fill, state.ledger.lattice, body.radius)) {
      state.ledger.fills[body.fill].returning.push_back(body.radius);
    } else {
      warn_of_misfit(state, fill);
    }
  }
}

}  // namespace

bool may_depart(const Scene& scene, const Region& swept) {
  const auto touches = [&](const SinkSpec& sink) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool apart = swept.max[axis] < sink.region.min[axis] || swept.min[axis] > sink.region.max[axis];
      if (apart && !scene.domain.periodic[axis]) {
        return false;
      }
    }
    return true;
  };
  return is_outside(scene.domain, swept.min, swept.max) ||
         std::any_of(scene.sinks.begin(), scene.sinks.end(), touches);
}

bool has_departure(const WorldState& state, const Tile& tile) {
  for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
    if (tile.holdings[i].home && judge(state, tile.bodies[i]).fate != Fate::stays) {
      return true;
    }
  }
  return false;
}

bool find_departures(WorldState& state) {
  for (Tile& tile : state.tiling.tiles) {
    tile.has_departure = has_departure(state, tile);
  }
  return state.ranks.any(std::ranges::any_of(state.tiling.tiles, &Tile::has_departure));
}

std::optional<std::size_t> sink_that_takes(const WorldState& state, const Body& body) {
  const Verdict verdict = judge(state, body);
  return verdict.fate == Fate::sinks ? std::optional(verdict.sink) : std::nullopt;
}

void remove_departures(WorldState& state) {
  const auto phase = state.clock.enter(Phase::integrate);
  const Scene& scene = state.scene;
  std::vector<Taken> taken(scene.sinks.size() + 1);  // The last is for escapes.
  std::vector<Recycled> recycled;
  std::optional<Communicator::Complaint> complaint;
  for (Tile& tile : state.tiling.tiles) {
    for (std::size_t i = 0; tile.has_departure && i < tile.bodies.size(); ++i) {
      const Body& body = tile.bodies[i];
      const Verdict verdict = tile.holdings[i].home ? judge(state, body) : Verdict{};
      if (verdict.fate == Fate::breaks) {
        keep_first(complaint,
                   fault_of(state, body, "is no longer finite; look for extreme masses, sizes or speeds"));
      } else if (verdict.fate == Fate::escapes && scene.domain.escape == Escape::error) {
        keep_first(complaint,
                   fault_of(state, body,
                            fmt::format("left the domain at {}; enlarge [domain], or set escape = \"remove\"",
                                        place_of(body))));
      } else if (verdict.fate != Fate::stays) {
        tile.holdings[i].home = false;
        Taken& tally = verdict.fate == Fate::sinks ? taken[verdict.sink] : taken.back();
        ++tally.count;
        tally.mass.add(body.mass);
        const auto fill = verdict.fate == Fate::sinks ? scene.sinks[verdict.sink].recycle : std::nullopt;
        if (fill) {
          recycled.push_back({body.id, *fill, body.radius});
        }
      }
    }
  }
  state.ranks.raise(complaint);
  state.ranks.merge_each(std::span(taken));
  for (std::size_t sink = 0; sink < taken.size(); ++sink) {
    state.ledger.totals.removed += taken[sink].count;
    if (sink < scene.sinks.size()) {
      state.ledger.sinks[sink].count += taken[sink].count;
      state.ledger.sinks[sink].mass += taken[sink].mass.value();
    }
  }
  queue_recycled(state, recycled);
}

void require_inside_domain(const WorldState& state, const std::vector<Body>& newcomers) {
  std::optional<Communicator::Complaint> complaint;
  for (const Body& body : newcomers) {
    if (!body.fixed && state.scene.domain.escape == Escape::error &&
        is_outside(state.scene.domain, body.position, body.position)) {
      const Group& group = state.scene.groups[body.group];
      keep_first(
          complaint,
          {body.id,
           fmt::format("{}: body {} of \"{}\" starts outside the domain, at {}; enlarge [domain], or set "
                       "escape = \"remove\"",
                       group.where, body.id, group.name, place_of(body)),
           true});
    }
  }
  state.ranks.raise(complaint);
}

}  // namespace scree
