#pragma once

#include <span>
#include <vector>

#include "parallel/communicator.hpp"
#include "solver/block_problem.hpp"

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
  void start(std::span<const Block<Real>> blocks, int side, std::span<const std::uint32_t> swept);
  void end(int sweeps);

  /// Null unless the tile is left out.
  [[nodiscard]] Rim* rim_of(std::size_t tile) {
    return is_on_ && is_quiet(tile) ? &tiles_[tile].rim : nullptr;
  }

  /// How many of the solve's sweeps the tile was left out of.
  [[nodiscard]] int sweeps_spared(std::size_t tile) const { return tiles_[tile].sweeps_spared; }

 private:
  struct Watched {
    SweepMeasure seen;
    bool is_quiet = false;
    int sweeps_spared = 0;
    Rim rim;
  };

  std::vector<Watched> tiles_;
  bool is_on_ = false;
};

}  // namespace scree
