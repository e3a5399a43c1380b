#pragma once

#include <memory>

#include "core/phase_clock.hpp"
#include "solver/hidden_parts.hpp"
#include "solver/pair_kernels.hpp"
#include "tiles/tiling.hpp"

namespace scree {

struct ContactPatch;
struct PatchPoint;

/// How a solve went. The same on every rank.
struct Solution {
  std::uint64_t contacts = 0;
  int sweeps = 0;
  int focused_sweeps = 0;  ///< Those of the sweeps that left quiet tiles out.
  std::uint64_t contact_updates = 0;
  double residual = 0;
  bool converged = true;
  Overlap overlap;  ///< At the end of the step.

  /// If not, an impact has thrown a body out of its bounds, and pairs may be missing.
  bool within_bounds = true;

  /// The solve broke off, as the small speed at which overlap is pushed out may be throwing a jammed machine
  /// back.
  bool levers_a_machine = false;
};

/// Finds the contacts of a step and their impulses. Every call but net_impulses() is collective.
class ContactSolver {
 public:
  ContactSolver() = default;
  virtual ~ContactSolver() = default;
  ContactSolver(const ContactSolver&) = delete;
  ContactSolver& operator=(const ContactSolver&) = delete;

  /// Takes at most `max_sweeps`, and unless it is relaxing leaves the impulses in the tiles' pairs.
  virtual Solution solve(Tiling& tiling, const StepContext& context, int max_sweeps) = 0;

  /// Leaves in the tiles what the contact laws carry on to the next step. Follows a step's last solve.
  virtual void remember(Tiling& tiling, const StepContext& context) = 0;

  /// The overlap of the bodies as they stand, less what compliant contacts keep. The context must be a
  /// relaxing one.
  virtual Overlap measure_overlap(const Tiling& tiling, const StepContext& context) = 0;

  /// An impulse row for each body of a tile, from the last solve.
  [[nodiscard]] virtual const Row<double>* net_impulses(std::size_t tile) const = 0;

  /// Visits the tile's wall contacts of the last solve, with the impulse on the body.
  using WallContactVisit = std::function<void(const WallContact&, const Vec3&, const HiddenParts&)>;
  virtual void for_each_wall_contact(std::size_t tile, const WallContactVisit& visit) const = 0;

  /// The same for shape pairs: each point's pair, its place from the body's centre, and the impulse.
  using WallPointVisit = std::function<void(const ShapePair&, const Vec3&, const Vec3&)>;
  virtual void for_each_wall_point(const Tile& tile, std::size_t index,
                                   const WallPointVisit& visit) const = 0;

  /// The same for rolling and spinning friction: the wall's index, and the angular impulse on the body.
  using WallCoupleVisit = std::function<void(std::uint32_t, const Vec3&)>;
  virtual void for_each_wall_couple(const Tile& tile, std::size_t index, const Scene& scene,
                                    const WallCoupleVisit& visit) const = 0;

  /// Visits the points of all the tile's shape pairs, with the impulse on the second body.
  using PatchPointVisit =
      std::function<void(const ContactPatch&, const PatchPoint&, const Vec3&, const HiddenParts&)>;
  virtual void for_each_patch_point(std::size_t tile, const PatchPointVisit& visit) const = 0;
};

std::unique_ptr<ContactSolver> make_contact_solver(Precision precision, const Communicator& ranks,
                                                   PhaseClock& clock);

}  // namespace scree
