#pragma once

#include <map>
#include <memory>
#include <vector>

#include "dynamics/recut.hpp"
#include "dynamics/world.hpp"
#include "solver/contact_solver.hpp"
#include "tiles/tiling.hpp"

namespace scree {

struct AppliedForces;
struct Mechanisms;

/// A point of contact that an exact scheme loaded, between a pair of a tile.
struct ExactPoint {
  ShapePair pair;
  Vec3 normal;
  Vec3 first_arm;
  Vec3 second_arm;
  Vec3 impulse;  ///< On the second.
  Vec3 bending;  ///< Its velocity that only bends the bristle.
  bool starts_pair = true;
};

struct TileHistory {
  std::uint64_t key = 0;
  std::uint64_t sweep_cost = 0;    ///< In the last step.
  std::uint64_t focused_work = 0;  ///< A running mean over steps.
};

/// What this rank keeps for dynamics/balance.hpp. The lists are of its tiles, in the order of their keys.
struct Balancing {
  Burden own;
  std::vector<TileHistory> histories;
  std::vector<TileWork> forecast;
  std::uint64_t next_free_search = 0;  ///< The earliest step, of those that sort anyway.
  std::uint64_t next_paid_search = 0;  ///< Likewise of the others.
};

struct World::State {
  State(Scene described, const Communicator& communicator);

  Scene scene;
  Communicator ranks;
  PhaseClock clock;
  Ledger ledger;
  Tiling tiling;
  std::unique_ptr<ContactSolver> solver;
  std::shared_ptr<Mechanisms> mechanisms;  ///< Only in a scene with joints, springs or loads.
  std::shared_ptr<AppliedForces> applied;  ///< Only in a step with forces from outside the scene.
  std::vector<std::string> warnings;

  std::vector<Wall> walls;  ///< Those present, over the step being taken.

  std::vector<std::vector<ExactPoint>> exact_points;  ///< Of each tile, from a step until its migration.
  /// Of the bodies that the last step has moved by more than their velocities. The same on every rank.
  std::map<BodyId, Vec3> bent_paths;
  Balancing balancing;
  Load load;
};

/// The phases of a step work on this.
using WorldState = World::State;

/// From where the body was at the start of the step just taken.
inline Vec3 last_path_of(const WorldState& state, const Body& body) {
  const auto bent = state.bent_paths.find(body.id);
  return bent != state.bent_paths.end() ? bent->second : state.scene.time.step * body.velocity;
}

template <class Visit>
void for_each_home_body(const Tile& tile, Visit&& visit) {
  for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
    if (tile.holdings[i].home) {
      visit(tile.bodies[i]);
    }
  }
}

/// Visits the bodies whose home is on this rank.
template <class Visit>
void for_each_home_body(const Tiling& tiling, Visit visit) {
  for (const Tile& tile : tiling.tiles) {
    for_each_home_body(tile, visit);
  }
}

}  // namespace scree
