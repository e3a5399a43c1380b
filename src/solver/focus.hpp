#pragma once

#include <span>
#include <vector>

#include "parallel/communicator.hpp"
#include "solver/block_problem.hpp"
#include "tiles/tiling.hpp"

namespace scree {

/// Which of a rank's tiles are left out of the sweeps for a while; see BlockProblem::focus().
template <class Real>
class Focus {
 public:
  /// The bodies that a quiet tile shares with those still swept. It must hand its share of their velocities
  /// on from sweep to sweep.
  struct Rim {
    std::array<Buffer<Row<Real>>, 2> velocities;
    Buffer<Link<Real>> links;
  };

  void begin_solve(std::size_t tiles);

  /// For the tile's next measured sweep to fill.
  SweepMeasure& new_measure(std::size_t tile) { return tiles_[tile].seen = {}; }

  /// Finds the quiet tiles. Returns nothing if they are too few to pay for a focus, or all. Collective.
  std::optional<QuietBlocks> choose(std::span<const Block<Real>> blocks,
                                    const std::function<bool(const SweepMeasure&)>& is_quiet,
                                    const Communicator& ranks);
  [[nodiscard]] bool is_quiet(std::size_t tile) const { return tiles_[tile].is_quiet; }

  /// Leaves the quiet tiles out. `swept` is 0 in their slots and 1 in all others.
  void start(const Tiling& tiling, std::span<const Block<Real>> blocks, int side,
             std::span<const std::uint32_t> swept);
  void end(int sweeps);

  /// The messages that a sweep needs. In a focus, they carry only the bodies that a swept tile holds.
  [[nodiscard]] const HaloPlan& halo(const Tiling& tiling) const { return is_on_ ? halo_ : tiling.halo; }

  /// Null unless the tile is left out.
  [[nodiscard]] Rim* rim_of(std::size_t tile) {
    return is_on_ && is_quiet(tile) ? &tiles_[tile].rim : nullptr;
  }

  /// How many of the solve's sweeps had a focus, and the part of those that the tile was in.
  [[nodiscard]] int sweeps() const { return sweeps_; }
  [[nodiscard]] double part_in_focus(std::size_t tile) const {
    return sweeps_ > 0 ? static_cast<double>(tiles_[tile].sweeps_in_focus) / sweeps_ : 0;
  }

 private:
  struct Watched {
    SweepMeasure seen;
    bool is_quiet = false;
    int sweeps_in_focus = 0;
    Rim rim;
  };

  std::vector<Watched> tiles_;
  HaloPlan halo_;
  int sweeps_ = 0;
  bool is_on_ = false;
};

}  // namespace scree
