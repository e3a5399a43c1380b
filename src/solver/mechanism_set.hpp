#pragma once

#include "solver/mechanism_exchange.hpp"
#include "tiles/tiling.hpp"

namespace scree {

/// A moving body of a mechanism after a step.
struct MemberReport {
  std::size_t body = 0;  ///< An index into Scene::bodies.
  Pose pose;             ///< Never wrapped at periodic faces.
  Screw contact_impulse;
  Vec3 flutter;
  double spring_energy = 0;  ///< Of the whole mechanism, with its first body.
  bool shifted = false;      ///< Whether the pose differs from where its velocity takes it.
  double shift = 0;          ///< By how much, at most, on its surface.
};

struct JointReport {
  std::size_t joint = 0;  ///< An index into Scene::joints.
  JointState state;
  Vec3 flutter;
  bool unsatisfied = false;
};

/// Of all that are present, in the scene's order, on every rank.
struct MechanismReports {
  std::vector<MemberReport> members;
  std::vector<JointReport> joints;
};

/// What the last step has left.
struct MechanismRecords {
  double time = 0;
  std::span<const JointState> joints;
  std::span<const Vec3> centres;   ///< Roughly where each of Scene::bodies is, had it never been wrapped.
  std::span<const Vec3> flutters;  ///< For each of those, and then each joint.
};

/// The mechanisms of a scene, and where their bodies are among the tiles and ranks.
class MechanismSet {
 public:
  /// The scene must outlast it. Collective.
  MechanismSet(const Scene& scene, const Communicator& ranks, PhaseClock& clock);

  /// Must follow every sorting.
  void locate(const Tiling& tiling);

  /// Readies a solve. Throws Error if a formula has no value. Collective.
  void begin(const Tiling& tiling, const StepContext& context, const MechanismRecords& records);

  [[nodiscard]] MechanismExchange& exchange() { return exchange_; }

  /// Ends the solve, and gives shifted bodies their poses in all tiles. Follows integration. Collective.
  MechanismReports finish(Tiling& tiling);

 private:
  /// One copy, as all ranks hear of it.
  struct Sighting {
    std::uint32_t member = 0;
    std::uint64_t tile_key = 0;
    Holding holding;
    int rank = 0;
    std::uint32_t tile = 0;
    std::uint32_t place = 0;  ///< Among the tile's copies.
  };

  void gather(const Tiling& tiling, const MechanismRecords& records);
  void plan_messages(std::span<const Sighting> sightings);
  void set_loads(double time);
  [[nodiscard]] std::vector<MachinePart> parts_of(std::size_t mechanism, const StepContext& context) const;
  void report(std::size_t mechanism, MechanismReports& reports);

  const Scene& scene_;
  Communicator ranks_;
  std::vector<MechanismPlan> plans_;
  std::vector<std::size_t> first_members_;  ///< Of each mechanism, and then the end.
  std::vector<std::uint32_t> member_of_group_;
  std::vector<std::unique_ptr<Mechanism>> mechanisms_;  ///< Only those that this rank has had a part of.
  MechanismExchange exchange_;

  // For each member.
  std::vector<std::size_t> bodies_;
  std::vector<MachinePart> parts_;
  std::vector<Vec3> unwrappings_;

  std::vector<Sighting> sightings_;  ///< By member and tile. Each has the slot of its index.
  std::vector<std::size_t> led_;     ///< The mechanisms that this rank reports on.
};

}  // namespace scree
