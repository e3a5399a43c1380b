#include "solver/contact_solver.hpp"

#include "solver/assembly.hpp"
#include "solver/iteration.hpp"
#include "solver/law_stage.hpp"
#include "solver/mechanism_exchange.hpp"
#include "solver/rebounds.hpp"
#include "solver/shape_stage.hpp"
#include "solver/soft_overlap.hpp"
#include "solver/solved_block.hpp"
#include "solver/tile_problem.hpp"

namespace scree {
namespace {

constexpr int sweeps_between_reviews = 384;

/// Closing a mechanism's joints can change its velocities under its contacts, which then have to answer. More
/// turns than these tend to cycle.
constexpr int most_jolts = 3;

/// Likewise for rebounds that friction would make too strong. The first turn nearly always does.
constexpr int most_tamings = 3;

/// What following the solved paths has shown, over all tiles.
struct Review {
  Overlap overlap;
  std::uint64_t missed = 0;
  bool within_bounds = true;
  double jolt = 0;
  bool is_levered = false;
  bool has_tamed = false;

  void merge(const Review& other) {
    overlap.merge(other.overlap);
    missed += other.missed;
    within_bounds = within_bounds && other.within_bounds;
    jolt = std::max(jolt, other.jolt);
    is_levered = is_levered || other.is_levered;
    has_tamed = has_tamed || other.has_tamed;
  }
};

Upcoming bodies_after(std::size_t tile, const Tiling& tiling) {
  return tile + 1 < tiling.tiles.size() ? Upcoming(std::span(tiling.tiles[tile + 1].bodies)) : Upcoming();
}

/// By the measured times of the parts of a step.
template <class Real>
TileCost cost_of(const Block<Real>& block) {
  const std::size_t lanes = (block.batches.size() - 1) * batch_size;
  const std::size_t rows = block.velocities[0].size();
  TileCost cost{block.contacts > 0 ? lanes + rows / 4 + block.links.size() : 0, 6 * lanes + 16 * rows};
  if (block.shapes) {
    const std::size_t point_lanes = batch_size * block.shapes->points.size();
    cost.of_sweep += 2 * point_lanes;
    cost.besides_sweeps += 40 * point_lanes + 200 * block.shapes->contacts.watches.size();
  }
  return cost;
}

template <class Real>
class TiledSolver final : public ContactSolver {
 public:
  TiledSolver(const Communicator& ranks, PhaseClock& clock)
      : ranks_(ranks), clock_(clock), problem_(ranks, clock) {}

  Solution solve(Tiling& tiling, const StepContext& context, int max_sweeps) override {
    mass_unit_ = context.mass_unit;
    SolverSettings settings = context.scene->solver;
    if (context.relaxing) {
      settings = SolverSettings{.precision = settings.precision};
    }
    Iteration iteration(settings, context.typical_diameter / context.step, !context.scene->joints.empty());
    if (!context.relaxing) {
      iteration.test().expect_weight((context.typical_mass / context.mass_unit) * context.gravity_kick,
                                     context.last_sweeps);
    }
    Solution solution;
    solution.contacts = assemble(tiling, context, iteration);

    // A long solve stops short now and then, so that missed pairs can still join.
    const int last_pause = max_sweeps - max_sweeps / 4;
    for (int jolts = 0, tamings = 0;;) {
      const int before = iteration.sweeps();
      const int limit =
          before < last_pause ? std::min(last_pause, before + sweeps_between_reviews) : max_sweeps;
      if (solution.contacts > 0) {
        const auto phase = clock_.enter(Phase::solve);
        iteration.run(problem_, limit);
      }
      solution.contact_updates += solution.contacts * (iteration.sweeps() - before);
      const bool can_go_on = iteration.sweeps() < max_sweeps && iteration.has_hope();
      const Review found =
          review(tiling, context, can_go_on, can_go_on && iteration.may_stop() && tamings < most_tamings);
      tamings += found.has_tamed ? 1 : 0;
      const bool is_jolted = iteration.may_stop() && found.jolt > iteration.allowed_violation();
      const bool answers_jolt = is_jolted && ++jolts <= most_jolts;
      if (answers_jolt && jolts == most_jolts) {
        context.mechanisms->stop_bending();
      }
      const bool settled = solution.contacts == 0 || (iteration.converged() && !is_jolted);
      solution.overlap = found.overlap;
      solution.within_bounds = found.within_bounds;
      solution.converged = (settled || settings.tolerance == 0) && found.missed == 0;
      solution.levers_a_machine = found.is_levered;
      const bool has_changed = found.missed > 0 || answers_jolt || found.has_tamed;
      if (!can_go_on || !found.within_bounds || found.is_levered ||
          ((solution.contacts == 0 || iteration.may_stop()) && !has_changed)) {
        break;
      }
      if (has_changed) {
        const auto phase = clock_.enter(Phase::assemble);
        solution.contacts += found.missed;
        problem_.resume();
        iteration.restart(0);
      }
    }
    solution.sweeps = iteration.sweeps();
    solution.focused_sweeps = problem_.focusing().sweeps();
    solution.contact_updates -= iteration.spared_updates();
    solution.residual = iteration.residual();
    if (!context.relaxing) {
      const auto phase = clock_.enter(Phase::assemble);
      for (std::size_t index = 0; index < tiling.tiles.size(); ++index) {
        Tile& tile = tiling.tiles[index];
        assembler_.store_impulses(problem_.block(index), problem_.latest_side(), context, tile);
        ShapeAssembler<Real>::store_impulses(problem_.block(index), problem_.latest_side(), context, tile);
        tile.cost = cost_of(problem_.block(index));
        tile.cost.part_in_focus = problem_.focusing().part_in_focus(index);
      }
    }
    return solution;
  }

  void remember(Tiling& tiling, const StepContext& context) override {
    const auto phase = clock_.enter(Phase::assemble);
    for (std::size_t index = 0; index < tiling.tiles.size(); ++index) {
      LawStage<Real>::remember(problem_.block(index), problem_.latest_side(), context, tiling.tiles[index]);
    }
  }

  Overlap measure_overlap(const Tiling& tiling, const StepContext& context) override {
    const auto phase = clock_.enter(Phase::detect);
    Overlap overlap;
    if (keeps_soft_overlap(context)) {
      problem_.begin(tiling, context);
      for (std::size_t index = 0; index < tiling.tiles.size(); ++index) {
        overlap.merge(assemble_tile(tiling, index, context));
      }
      return ranks_.merged(overlap);
    }
    for (const Tile& tile : tiling.tiles) {
      overlap.merge(detector_.measure(tile, context));
      overlap.merge(shapes_.measure(tile, context));
    }
    return ranks_.merged(overlap);
  }

  [[nodiscard]] const Row<double>* net_impulses(std::size_t tile) const override {
    return problem_.block(tile).net_impulses.data();
  }

  [[nodiscard]] const Block<Real>& block(std::size_t tile) const { return problem_.block(tile); }

  void for_each_wall_contact(std::size_t tile, const WallContactVisit& visit) const override {
    const Block<Real>& block = problem_.block(tile);
    for (const WallContact& contact : block.wall_contacts) {
      const Vec3 impulse = impulse_at(block.impulses[problem_.latest_side()], contact.slot);
      visit(contact, mass_unit_ * impulse,
            block.laws ? block.laws->spheres.hidden_parts(contact.slot, impulse, mass_unit_) : HiddenParts{});
    }
  }

  void for_each_wall_point(const Tile& tile, std::size_t index, const WallPointVisit& visit) const override {
    const ShapeBlock<Real>* shapes = problem_.block(index).shapes.get();
    for (std::size_t i = 0; shapes != nullptr && i < shapes->packed; ++i) {
      const ContactPatch& patch = shapes->contacts.patches[i];
      const ShapePair& pair = tile.shape_pairs[patch.pair];
      for (std::uint32_t point = 0; pair.wall_id != 0 && point < patch.points; ++point) {
        visit(pair, shapes->contacts.points_of(patch)[point].second_arm,
              mass_unit_ * shapes->impulse(patch, point, problem_.latest_side()));
      }
    }
  }

  void for_each_patch_point(std::size_t tile, const PatchPointVisit& visit) const override {
    const ShapeBlock<Real>* shapes = problem_.block(tile).shapes.get();
    const LawBlock<Real>* laws = problem_.block(tile).laws.get();
    for (std::size_t i = 0; shapes != nullptr && i < shapes->packed; ++i) {
      const ContactPatch& patch = shapes->contacts.patches[i];
      for (std::uint32_t point = 0; point < patch.points; ++point) {
        HiddenParts parts;
        if (laws != nullptr) {
          const std::size_t slot = shapes->slot_of(patch, point);
          parts = laws->points.hidden_parts(slot, impulse_at(shapes->impulses[problem_.latest_side()], slot),
                                            mass_unit_);
          const auto axes = axes_of(shapes->batches[patch.slot / batch_size].directions, slot % batch_size);
          parts.bending = combination(axes, parts.bending);
        }
        visit(patch, shapes->contacts.points_of(patch)[point],
              mass_unit_ * shapes->impulse(patch, point, problem_.latest_side()), parts);
      }
    }
  }

  void for_each_wall_couple(const Tile& tile, std::size_t index, const Scene& scene,
                            const WallCoupleVisit& visit) const override {
    LawStage<Real>::for_each_wall_couple(tile, scene, problem_.block(index), problem_.latest_side(),
                                         mass_unit_, visit);
  }

 private:
  /// Returns the overlap that is to be removed, if the solve relaxes compliant contacts.
  Overlap assemble_tile(const Tiling& tiling, std::size_t index, const StepContext& context) {
    const Tile& tile = tiling.tiles[index];
    Block<Real>& block = problem_.block(index);
    {
      const auto inner = clock_.enter(Phase::detect);
      detector_.detect(tile, context, block);
      shapes_.detect(tile, context, block);
    }
    assembler_.append(tile, context, detector_.found(), detector_.motions(), !context.relaxing, block,
                      bodies_after(index, tiling));
    shapes_.append(tile, context, block);
    if (context.mechanisms != nullptr) {
      context.mechanisms->impose(index, block.velocities[0].data());
    }
    laws_.open(tile, context, block);
    return keeps_soft_overlap(context) ? keep_soft_overlap(tile, context, block) : Overlap{};
  }

  /// Returns the number of contacts on all ranks.
  std::uint64_t assemble(const Tiling& tiling, const StepContext& context, Iteration& iteration) {
    const auto phase = clock_.enter(Phase::assemble);
    problem_.begin(tiling, context);
    std::uint64_t contacts = 0;
    bool stacked = false;
    double rebound = 0;
    for (std::size_t index = 0; index < tiling.tiles.size(); ++index) {
      const Tile& tile = tiling.tiles[index];
      const Block<Real>& block = problem_.block(index);
      assemble_tile(tiling, index, context);
      contacts += block.contacts;
      stacked = stacked || (block.shapes && joins_shaped_bodies(tile, block.shapes->contacts));
      rebound = std::max(rebound, block.laws ? block.laws->rebound_of_machine : 0);
    }
    if (context.mechanisms != nullptr && laws_in_use(*context.scene).rebound) {
      iteration.test().expect_machine_to_bounce(ranks_.max(rebound));
    }
    if (!context.relaxing && context.scene->has_solids() && ranks_.any(stacked)) {
      iteration.test().expect_stacks();
    }
    iteration.restart(problem_.warm_start());
    const auto inner = clock_.enter(Phase::exchange);
    return ranks_.sum(contacts);
  }

  Review review(const Tiling& tiling, const StepContext& context, bool add_missed, bool tame) {
    const auto phase = clock_.enter(Phase::integrate);
    Review found;
    problem_.sum_impulses([&](std::size_t index) {
      const auto inner = clock_.enter(Phase::detect);
      const Tile& tile = tiling.tiles[index];
      Block<Real>& block = problem_.block(index);
      const auto verdict = detector_.check(tile, context, block, bodies_after(index, tiling));
      found.merge({verdict.overlap, detector_.found().size(), verdict.within_bounds});
      found.missed += shapes_.check(tile, context, block, found.overlap);
      found.has_tamed |= tame && tame_rebounds(block, problem_.latest_side(), context.mass_unit);
      if (add_missed) {
        assembler_.append(tile, context, detector_.found(), detector_.motions(), false, block);
        shapes_.append(tile, context, block);
        laws_.extend(tile, context, block);
      }
    });
    if (context.mechanisms != nullptr) {
      found.jolt = context.mechanisms->jolt();
      found.is_levered = context.push_out.part > 0 && context.mechanisms->is_levered(context.last_energy);
    }
    const auto inner = clock_.enter(Phase::exchange);
    return ranks_.merged(found);
  }

  Communicator ranks_;
  PhaseClock& clock_;
  TileProblem<Real> problem_;
  Detector<Real> detector_;
  Assembler<Real> assembler_;
  ShapeStage<Real> shapes_;
  LawStage<Real> laws_;
  double mass_unit_ = 1;
};

}  // namespace

const Block<double>& solved_block(const ContactSolver& solver, std::size_t tile) {
  return dynamic_cast<const TiledSolver<double>&>(solver).block(tile);
}

std::unique_ptr<ContactSolver> make_contact_solver(Precision precision, const Communicator& ranks,
                                                   PhaseClock& clock) {
  if (precision == Precision::mixed) {
    return std::make_unique<TiledSolver<float>>(ranks, clock);
  }
  return std::make_unique<TiledSolver<double>>(ranks, clock);
}

}  // namespace scree
