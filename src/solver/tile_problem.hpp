#pragma once

#include "core/phase_clock.hpp"
#include "solver/apgd_sweep.hpp"
#include "solver/block_kernels.hpp"
#include "solver/focus.hpp"
#include "solver/pair_kernels.hpp"
#include "solver/shape_kernels.hpp"
#include "tiles/tiling.hpp"

namespace scree {

/// The blocks of this rank's tiles, joined by mass splitting: a body that several tiles touch acts in each
/// with a share of its mass, and its copies are averaged by those shares after every sweep.
template <class Real>
class TileProblem final : public BlockProblem {
 public:
  TileProblem(const Communicator& ranks, PhaseClock& clock) : ranks_(ranks), clock_(clock), halo_(ranks) {}

  /// Both must outlast the solve. The blocks are then to be filled, one for each tile.
  void begin(const Tiling& tiling, const StepContext& context);
  [[nodiscard]] Block<Real>& block(std::size_t tile) { return blocks_[tile]; }
  [[nodiscard]] const Block<Real>& block(std::size_t tile) const { return blocks_[tile]; }

  /// Splits the masses of freshly assembled blocks and applies their warm start. Returns the momentum that
  /// scales it by the best factor between 0 and 1: an impact's impulse must not be replayed.
  double warm_start();

  /// Splits the masses again after contacts were appended. Needs the net impulses of the latest iterate.
  void resume();

  /// Gives every holder of a body its net impulse from all tiles, in double precision. `then` is called for
  /// each tile as soon as it is ready, while it is still in the cache.
  void sum_impulses(const std::function<void(std::size_t)>& then);

  [[nodiscard]] int latest_side() const { return latest_; }

  SweepMeasure sweep_and_exchange(const SweepRule& rule, int count) override;
  void reject() override;
  void refresh() override;
  bool set_ballast(Ballast ballast) override;
  [[nodiscard]] bool has_heavy_body() const override { return context_->heavy_mass < HUGE_VAL; }
  std::optional<QuietBlocks> focus(const std::function<bool(const SweepMeasure&)>& is_quiet) override;
  void end_focus(int sweeps) override;

  [[nodiscard]] const Focus<Real>& focusing() const { return focus_; }

 private:
  void set_order(const std::function<bool(std::size_t)>& is_visited);
  void start_sweep(std::array<Buffer<Row<Real>>, 2>& velocities, std::span<const Link<Real>> links,
                   const SweepRule& rule);
  void exchange_contact_counts();
  [[nodiscard]] double slope(const Block<Real>& block, int velocity_side) const;
  void link(std::size_t tile);
  void impose_mechanisms(std::size_t tile, int side);
  void collect_for_mechanisms(std::size_t tile, int side);
  void reload(std::size_t tile, int side);
  void sum_side(int side, const std::function<void(std::size_t)>& then);
  void sweep_tile(std::size_t tile, SweepRule rule, int count, SweepMeasure& measure);
  void finish_exchange();

  /// Visits the tiles on the rank's border, starts to exchange `slots`, and visits the others meanwhile.
  template <class T, class Visit>
  void visit_and_send(Buffer<T>& slots, Visit visit);

  Communicator ranks_;
  PhaseClock& clock_;
  HaloExchange halo_;
  BlockKernels<Real> kernels_ = block_kernels<Real>();
  PairKernels<Real> pair_kernels_ = pair_kernels<Real>();
  ShapeKernels<Real> shape_kernels_ = shape_kernels<Real>();
  const Tiling* tiling_ = nullptr;
  const StepContext* context_ = nullptr;
  std::vector<Block<Real>> blocks_;
  std::vector<std::size_t> order_;  ///< Of visiting the tiles: first those on the rank's border.
  std::ptrdiff_t border_tiles_ = 0;
  std::array<Buffer<Row<Real>>, 2> velocity_slots_;  ///< For each side.
  Buffer<Row<double>> impulse_slots_;
  Buffer<std::uint32_t> count_slots_;
  Buffer<Row<Real>> unused_motions_;
  std::vector<ApgdStart<Real>> apgd_starts_;
  Focus<Real> focus_;  ///< Only used with a heavy body.
  Ballast ballast_;    ///< Only while it is being set.
  int latest_ = 1;
  bool latest_is_averaged_ = false;
};

}  // namespace scree
