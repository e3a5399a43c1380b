#pragma once

#include "solver/contact_solver.hpp"
#include "solver/oracle.hpp"
#include "support/overrides.hpp"

namespace scree {

inline const Vec3 floor_normal = direction({1, -2, 5});

/// A shaken crystal on the floor, of two sizes and two materials, with speeds near 0.1 and one fixed body.
/// Each site is taken with the given chance.
std::vector<Body> random_packing(std::uint64_t seed, double occupancy = 0.8);

/// One cold step of some bodies on the floor, for the solver and for the oracle.
class StepProblem {
 public:
  /// The tolerance is 0, and all bodies share a tile, unless the overrides say otherwise.
  StepProblem(std::vector<Body> bodies, const Overrides& overrides, double heavy_mass = HUGE_VAL);
  StepProblem(const StepProblem&) = delete;
  StepProblem& operator=(const StepProblem&) = delete;

  struct Result {
    Solution solution;
    Impulses impulses;
    std::vector<Body> bodies;  ///< With their velocities at the end of the step.
  };

  [[nodiscard]] Result solve(int max_sweeps) const;
  [[nodiscard]] Oracle oracle() const { return {scene_, bodies_, floor_normal}; }

  /// The contacts that a solve starts with, in the order of a sweep.
  [[nodiscard]] std::vector<ContactKey> sweep_order() const;

  [[nodiscard]] std::size_t tile_count() const { return tiling_.tiles.size(); }

 private:
  Scene scene_;
  std::vector<Body> bodies_;
  std::vector<Wall> walls_;
  Tiling tiling_;
  StepContext context_;
};

}  // namespace scree
