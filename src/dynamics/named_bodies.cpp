#include "dynamics/named_bodies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mechanics/joint.hpp"
#include "mechanics/wall.hpp"
#include "scree/error.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

Body body_of(const BodySpec& spec, const Solid* solid, BodyId id) {
  Body body;
  body.id = id;
  body.group = spec.group;
  body.position = spec.pose.position;
  body.orientation = spec.pose.orientation;
  body.velocity = spec.velocity.at(0);
  body.angular_velocity = spec.angular_velocity.at(0);
  body.radius = solid != nullptr ? solid->radius : std::get<Sphere>(spec.shape).radius;
  body.mass = spec.mass;
  body.inertia = spec.inertia.x;
  if (solid != nullptr) {
    body.position = to_world(spec.pose, solid->properties.centre);
    give_solid(body, *solid);
  }
  return body;
}

/// A sink may have taken the body already.
void remove_body(WorldState& state, BodyId id) {
  std::uint64_t removed = 0;
  for (Tile& tile : state.tiling.tiles) {
    for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
      if (tile.bodies[i].id == id && tile.holdings[i].home) {
        tile.holdings[i].home = false;
        ++removed;
      }
    }
  }
  state.ledger.totals.removed += state.ranks.sum(removed);
}

bool is_in_tiles(BodyId id, const WorldState& state) {
  bool found = false;
  for_each_home_body(state.tiling, [&](const Body& body) { found = found || body.id == id; });
  return state.ranks.any(found);
}

}  // namespace

PresenceChange update_presence(WorldState& state, std::vector<Body>& newcomers) {
  PresenceChange change;
  const Clock& clock = state.ledger.clock;
  for (std::size_t i = 0; i < state.scene.bodies.size(); ++i) {
    const BodySpec& spec = state.scene.bodies[i];
    NamedBodyState& named = state.ledger.named_bodies[i];
    if (named.presence != Presence::gone && clock.has_reached(spec.until)) {
      if (named.presence == Presence::present && !spec.fixed) {
        remove_body(state, named.id);
      }
      named.presence = Presence::gone;
      change.vanished = true;
    } else if (named.presence == Presence::waiting && clock.has_reached(spec.from)) {
      named.presence = Presence::present;
      change.appeared = true;
      state.ledger.totals.inserted += spec.fixed ? 0 : 1;
      if (!spec.fixed && state.ranks.is_root()) {
        newcomers.push_back(body_of(spec, state.scene.groups[spec.group].solid.get(), named.id));
      }
    }
  }
  return change;
}

void require_no_return(const WorldState& state) {
  for (std::size_t i = 0; i < state.scene.bodies.size(); ++i) {
    const BodySpec& spec = state.scene.bodies[i];
    if (state.ledger.named_bodies[i].presence == Presence::gone &&
        !state.ledger.clock.has_reached(spec.until)) {
      const Group& group = state.scene.groups[spec.group];
      throw InputError(
          fmt::format("{}: body.{}.until cannot be put off: the body was removed before t = {:.6g}; run "
                      "from an earlier checkpoint",
                      group.where, group.name, state.ledger.clock.time()));
    }
  }
}

bool has_lost_a_body(const JointSpec& joint, const WorldState& state) {
  return std::ranges::any_of(joint.bodies, [&](const BodyChoice& body) {
    if (!body) {
      return false;
    }
    const NamedBodyState& named = state.ledger.named_bodies[*body];
    return named.presence == Presence::gone ||
           (named.presence == Presence::present && !state.scene.bodies[*body].fixed &&
            !is_in_tiles(named.id, state));
  });
}

Pose drawn_pose(const Scene& scene, const Ledger& ledger, std::size_t body) {
  const Pose& pose = ledger.named_bodies[body].pose;
  const bool repeats = repeats_along_periods(scene.bodies[body].shape);
  return {repeats ? ledger.lattice.wrap(pose.position) : pose.position, pose.orientation};
}

Vec3 recorded_centre(const WorldState& state, std::size_t body) {
  // Until a mechanism has recorded a body, the ledger has the origin of its shape.
  const Vec3& recorded = state.ledger.named_bodies[body].pose.position;
  return recorded == state.scene.bodies[body].pose.position ? start_pose(state.scene, body).position
                                                            : recorded;
}

}  // namespace scree
