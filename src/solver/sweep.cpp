#include "solver/sweep.hpp"

#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/sweep.cpp"
#include <hwy/foreach_target.h>

#include "solver/contact_law-inl.hpp"
#include "solver/lane_measure-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

/// Batches of one colour go through gather, solve and scatter this many at a time. Each stage's chains of
/// dependent operations are then short enough for the processor to overlap.
constexpr std::size_t batches_at_once = 4;

/// Brings what the next block reads first into the second-level cache: a part for each batch of this one.
template <class Real>
class UpcomingRows {
 public:
  UpcomingRows(const Block<Real>& block) {
    if (const Block<Real>* next = block.swept_next) {
      sides_ = {next->velocities[0].data(), next->velocities[1].data()};
      rows_ = next->velocities[0].size();
      links_ = next->links;
      slots_ = block.latest_slots;
      rows_in_part_ = rows_ / block.batches.size() / 2 * 2 + 2;
      links_in_part_ = links_.size() / block.batches.size() + 1;
    }
  }

  HWY_INLINE void fetch_part() {
    for (const std::size_t end = std::min(rows_, row_ + rows_in_part_); row_ < end;
         row_ += 64 / sizeof(Row<Real>)) {
      __builtin_prefetch(sides_[0] + row_, 0, 2);
      __builtin_prefetch(sides_[1] + row_, 0, 2);
    }
    for (const std::size_t end = std::min(links_.size(), link_ + links_in_part_); link_ < end; ++link_) {
      __builtin_prefetch(links_.data() + link_ + 32);
      __builtin_prefetch(slots_ + links_[link_].first_slot, 0, 2);
    }
  }

 private:
  std::array<const Row<Real>*, 2> sides_{};
  std::span<const Link<Real>> links_;
  const Row<Real>* slots_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t row_ = 0;
  std::size_t rows_in_part_ = 0;
  std::size_t link_ = 0;
  std::size_t links_in_part_ = 0;
};

/// `Exact` solves each contact's 3 x 3 block; otherwise it takes the paper's step of omega x 3 / trace.
/// Only if it `Coasts` does it take momentum.
template <class Real, FrictionLaw Law, bool Exact, bool Measured, bool Coasts>
HWY_INLINE void solve_batch(const Batch<Real>& batch, const Lanes<Real>& frictions,
                            const RowLanes<Real>& pair, const VectorLanes<Real>& latest,
                            VectorLanes<Real>& next, const SweepRule& rule, ImpulseLanes<Real>& changes,
                            LaneMeasure<Real>& measure) {
  const hn::ScalableTag<Real> tag;
  const auto zero = hn::Zero(tag);
  const auto one = hn::Set(tag, 1);
  const auto momentum = hn::Set(tag, static_cast<Real>(rule.momentum));
  for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
    const auto normal_mobility = at_least_tiny(hn::Load(tag, pair[3].data() + lane));
    const auto tangential_mobility = normal_mobility + hn::Load(tag, pair[7].data() + lane);
    auto normal_step = one / normal_mobility;
    auto tangential_step = one / tangential_mobility;
    if constexpr (!Exact) {
      normal_step = hn::Set(tag, static_cast<Real>(3 * rule.omega)) /
                    fused(hn::Set(tag, 2), tangential_mobility, normal_mobility);
      tangential_step = normal_step;
    }

    const auto normal = load3(tag, batch.normal.data(), lane);
    const auto last = load3(tag, latest.data(), lane);
    const auto last_change = minus(last, load3(tag, next.data(), lane));
    const auto impulse = Coasts ? plus_scaled(last, momentum, last_change) : last;
    const auto velocity = relative_velocity(tag, pair, normal, lane);
    const auto normal_speed = dot(load3(tag, &pair[0], lane), normal);
    const auto normal_impulse = dot(impulse, normal);
    const auto opening = normal_speed + hn::Load(tag, batch.bias.data() + lane);
    const auto friction = hn::Load(tag, frictions.data() + lane);

    auto trial_normal = fused_less(normal_step, opening, normal_impulse);
    const auto trial_tangential =
        minus_scaled(minus_scaled(impulse, tangential_step, velocity),
                     fused_less(tangential_step, normal_speed, normal_impulse), normal);
    const auto trial_length = hn::Sqrt(dot(trial_tangential, trial_tangential));
    if constexpr (!Exact && Law == FrictionLaw::coulomb) {
      const auto sliding = minus_scaled(velocity, normal_speed, normal);
      trial_normal = fused_less(normal_step * friction, hn::Sqrt(dot(sliding, sliding)), trial_normal);
    }
    auto solved = Exact && Law == FrictionLaw::coulomb
                      ? clamp_to_disc(trial_normal, trial_length, friction)
                      : project_on_cone(trial_normal, trial_length, friction, Exact ? normal_mobility : one,
                                        Exact ? tangential_mobility : one);
    auto updated = plus_scaled(scaled(solved.normal, normal), solved.tangential_part, trial_tangential);
    auto lawful_change = minus(updated, impulse);
    if constexpr (Exact && Measured) {
      if (rule.friction_growth < 1) {
        const auto held = cross(last, normal);
        const auto part =
            restrained(solved, trial_length, friction, hn::Sqrt(dot(held, held)), rule.friction_growth);
        updated = plus_scaled(scaled(solved.normal, normal), part, trial_tangential);
      }
    }
    if constexpr (!Exact) {
      const auto lambda = hn::Set(tag, static_cast<Real>(rule.lambda));
      updated = plus_scaled(impulse, lambda, lawful_change);
      lawful_change = minus(updated, impulse);
      solved.normal = fused(lambda, solved.normal - normal_impulse, normal_impulse);
    }
    const auto change =
        Coasts ? unrounded_change(updated, last, momentum, last_change) : minus(updated, last);
    store3(updated, tag, next.data(), lane);
    store3(change, tag, changes.linear.data(), lane);
    store3(cross(change, normal), tag, changes.angular.data(), lane);

    if constexpr (Measured) {
      const auto normal_change = solved.normal - normal_impulse;
      const auto squared_change = dot(lawful_change, lawful_change);
      const auto normal_work = normal_mobility * normal_change * normal_change;
      const auto tangential_work =
          tangential_mobility * hn::Max(fused_less(normal_change, normal_change, squared_change), zero);
      measure.add(tag, lane, fused(normal_mobility, normal_work, tangential_mobility * tangential_work),
                  dot(velocity, velocity), solved.normal, opening);
      measure.add_strain(tag, lane, rule, normal, normal_mobility, lawful_change);
      if constexpr (Exact) {
        measure.add_uphill(tag, lane, normal_mobility, change, minus(updated, last));
      } else {
        // Jacobi's curvature couples contacts, so the caller takes it from the velocities.
        const auto curvature = rule.method == Method::jacobi ? zero : normal_work + tangential_work;
        measure.add_descent(tag, lane, rule, squared_change, normal_step, curvature);
      }
    }
  }
}

template <class Real, FrictionLaw Law, bool Exact, bool Measured, bool Coasts = true>
HWY_NOINLINE void sweep_block(Block<Real>& block, const Row<Real>* read_rows, int from, int side,
                              const SweepRule rule, SweepMeasure& measure) {
  Row<Real>* rows = block.velocities[side].data();
  const Batch<Real>* batches = block.batches.data();
  const Lanes<Real>* frictions = block.friction.data();
  const std::size_t friction_stride = block.same_friction ? 0 : 1;
  const VectorLanes<Real>* latest = block.impulses[from].data();
  VectorLanes<Real>* next = block.impulses[side].data();
  LaneMeasure<Real> lanes;
  UpcomingRows<Real> upcoming(block);
  std::array<RowLanes<Real>, batches_at_once> pairs;
  std::array<ImpulseLanes<Real>, batches_at_once> changes;

  const std::size_t colours = block.colour_starts.size() - 1;
  for (std::size_t turn = 0; turn < colours; ++turn) {
    const std::size_t colour = rule.backward ? colours - 1 - turn : turn;
    const std::size_t end = block.colour_starts[colour + 1];
    for (std::size_t start = block.colour_starts[colour]; start < end; start += batches_at_once) {
      const std::size_t count = std::min(batches_at_once, end - start);
#pragma GCC unroll 1
      for (std::size_t i = 0; i < count; ++i) {
        gather(read_rows, batches[start + i].first.data(), batches[start + i].second.data(),
               velocity_signs<Real>, pairs[i]);
      }
#pragma GCC unroll 1
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t at = start + i;
        fetch_early(batches + at + batches_ahead);
        fetch_early(latest + at + batches_ahead);
        fetch_early(next + at + batches_ahead);
        upcoming.fetch_part();
        solve_batch<Real, Law, Exact, Measured, Coasts>(batches[at], frictions[at * friction_stride],
                                                        pairs[i], latest[at], next[at], rule, changes[i],
                                                        lanes);
      }
#pragma GCC unroll 1
      for (std::size_t i = 0; i < count; ++i) {
        scatter(changes[i], batches[start + i], rows);
      }
    }
  }
  if constexpr (Measured) {
    lanes.add_to_total(measure);
  }
}

/// Twice the kinetic energy of the change from one set of velocities to another.
template <class Real>
double curvature_between(const Buffer<Row<Real>>& before, const Buffer<Row<Real>>& after) {
  double sum = 0;
  for (std::size_t row = 0; row < before.size(); ++row) {
    if (before[row][3] > 0) {
      sum += squared_norm(after[row].front() - before[row].front()) / before[row][3] +
             squared_norm(after[row].back() - before[row].back()) / before[row][7];
    }
  }
  return sum;
}

template <class Real, FrictionLaw Law>
void sweep_by_method(Block<Real>& block, int from, int side, const SweepRule& rule, SweepMeasure& measure) {
  const Buffer<Row<Real>>& rows = block.velocities[side];
  if (rule.method == Method::jacobi) {
    const Buffer<Row<Real>> before =
        rows;  // NOLINT(performance-unnecessary-copy-initialization): rows change
    sweep_block<Real, Law, false, true>(block, before.data(), from, side, rule, measure);
    measure.descent.add(-0.5 * curvature_between(before, rows));
  } else if (rule.method == Method::gauss_seidel) {
    sweep_block<Real, Law, false, true>(block, rows.data(), from, side, rule, measure);
  } else if (rule.measured || rule.friction_growth < 1) {
    sweep_block<Real, Law, true, true>(block, rows.data(), from, side, rule, measure);
  } else if (rule.lag.is_on()) {
    sweep_block<Real, FrictionLaw::coulomb, true, false, false>(block, rows.data(), from, side, rule,
                                                                measure);
  } else {
    sweep_block<Real, Law, true, false>(block, rows.data(), from, side, rule, measure);
  }
}

template <class Real>
void sweep_by_law(Block<Real>& block, int from, int side, const SweepRule& rule, SweepMeasure& measure) {
  if (rule.law == FrictionLaw::coulomb) {
    sweep_by_method<Real, FrictionLaw::coulomb>(block, from, side, rule, measure);
  } else {
    sweep_by_method<Real, FrictionLaw::cone>(block, from, side, rule, measure);
  }
}

}  // namespace

auto sweep_functions() { return std::pair(&sweep_by_law<float>, &sweep_by_law<double>); }

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(sweep_functions);

template <class Real>
void sweep(Block<Real>& block, int from, int side, const SweepRule& rule, SweepMeasure& measure) {
  std::get<decltype(&sweep<Real>)>(HWY_DYNAMIC_DISPATCH(sweep_functions)())(block, from, side, rule, measure);
}

template void sweep(Block<float>&, int, int, const SweepRule&, SweepMeasure&);
template void sweep(Block<double>&, int, int, const SweepRule&, SweepMeasure&);

}  // namespace scree
#endif
