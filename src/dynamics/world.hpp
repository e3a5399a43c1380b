#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/phase_clock.hpp"
#include "dynamics/burden.hpp"
#include "dynamics/ledger.hpp"
#include "parallel/communicator.hpp"
#include "parallel/row_places.hpp"
#include "scene/packing.hpp"
#include "scene/scene.hpp"
#include "tiles/body.hpp"

namespace scree {

class CommandedMotors;
struct MotorCommand;

/// A stored state. The ledger is whole on every rank; the rest may be shared out in any way.
struct Snapshot {
  Ledger ledger;
  std::vector<Body> bodies;
  std::vector<StoredImpulse> impulses;
  const Scene* scene = nullptr;  ///< The one that it was stored with, if a new stage may differ from that.
};

/// A [[body]] with `track = true`, after the last step.
struct TrackedBody {
  GroupId group = 0;
  bool present = false;  ///< If not, the rest means nothing.
  Pose pose;
  Vec3 velocity;
  Vec3 angular_velocity;
  Vec3 force;   ///< Net contact force over the last step.
  Vec3 torque;  ///< About its position.
};

/// From outside the scene. At the body's centre of mass, in world axes.
struct AppliedForce {
  BodyId id = 0;
  Vec3 force;
  Vec3 torque;
};

/// What balancing knows. It never changes a result.
struct Load {
  std::uint64_t work = 0;  ///< Of this rank in the last step, in contact updates or their equal.
  RankWork all_work;
  std::uint64_t rebalances = 0;  ///< Since this process started.
};

/// The simulated system, spread over ranks. Constructors, advance() and tracked_bodies() are collective.
class World {
 public:
  /// Step 0 of a scene: places fills and imports, and relaxes overlaps. Throws InputError.
  World(Scene scene, const Communicator& ranks, const PackingLoader& load_packing);

  /// Continues from a stored state. `scene` may differ from the stored one as staged_changes() allows.
  World(Scene scene, const Communicator& ranks, Snapshot snapshot);

  ~World();
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;

  /// Takes one step. If it throws Error, the state is no longer fit to store.
  /// `before_migration` sees the bodies at the end of the step with its contacts, before any leave or enter.
  const StepReport& advance(const std::function<void()>& before_migration = {});

  /// Sets the forces of the next step alone, which are the sums of what all ranks give for each body.
  /// Collective. Throws InputError, having changed nothing.
  void apply(std::vector<AppliedForce> forces);

  /// Commands motors for as long as the result lives. Collective. Throws InputError, having changed nothing.
  [[nodiscard]] CommandedMotors command(const std::vector<MotorCommand>& commands);

  [[nodiscard]] const Scene& scene() const;
  [[nodiscard]] const Communicator& ranks() const;
  [[nodiscard]] const Ledger& ledger() const;
  [[nodiscard]] PhaseClock& phase_clock();
  [[nodiscard]] std::vector<TrackedBody> tracked_bodies() const;

  /// What the user should know about the set-up, or has come up since. The same on every rank.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// The tiles on this rank.
  [[nodiscard]] std::size_t tile_count() const;
  [[nodiscard]] const Load& load() const;

  /// Visit what this rank owns, fixed bodies in tiles too.
  void for_each_body(const std::function<void(const Body&)>& visit) const;
  void for_each_impulse(const std::function<void(const StoredImpulse&)>& visit) const;
  void for_each_run_of_impulses(const std::function<void(std::span<const StoredImpulse>)>& visit) const;

  /// Where those visits lie in one sequence that no rank count changes. A body takes one row, or as many as
  /// `rows_of` says. Collective.
  [[nodiscard]] RowPlaces place_bodies(const std::function<std::uint64_t(const Body&)>& rows_of = {}) const;
  [[nodiscard]] RowPlaces place_impulses() const;

  struct State;
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace scree
