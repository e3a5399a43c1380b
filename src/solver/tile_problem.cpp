#include "solver/tile_problem.hpp"

#include <algorithm>

#include "solver/ballast.hpp"
#include "solver/law_kernels.hpp"
#include "solver/law_sums.hpp"
#include "solver/mass_splitting.hpp"
#include "solver/mechanism_exchange.hpp"
#include "solver/movers.hpp"
#include "solver/warm_scale.hpp"

namespace scree {
namespace {

template <class Real>
void copy_rows(const Buffer<Row<Real>>& from, Buffer<Row<Real>>& to) {
  to.clear();
  resize_tightly(to, from.size());
  std::copy(from.begin(), from.end(), to.begin());
}

void add(Row<double>& sum, const Row<double>& term) {
  for (std::size_t i = 0; i < sum.values.size(); ++i) {
    sum[i] += term[i];
  }
}

/// Fetches the slots and net impulses ahead, since a tile's are scattered.
template <class Real, class Visit>
void for_each_shared(const Tile& tile, const Buffer<Row<double>>& slots, const Block<Real>& block,
                     Visit visit) {
  for (std::size_t i = 0; i < tile.shared.size(); ++i) {
    const SharedBody& ahead = tile.shared[std::min(i + 3 * lookahead, tile.shared.size() - 1)];
    __builtin_prefetch(&slots[ahead.first_slot]);
    __builtin_prefetch(&slots[ahead.first_slot + 1]);
    __builtin_prefetch(&slots[ahead.first_slot + ahead.holders / 2]);
    __builtin_prefetch(&slots[ahead.first_slot + ahead.holders - 1]);
    __builtin_prefetch(&block.net_impulses[ahead.body]);
    visit(tile.shared[i]);
  }
}

}  // namespace

template <class Real>
void TileProblem<Real>::begin(const Tiling& tiling, const StepContext& context) {
  tiling_ = &tiling;
  context_ = &context;
  blocks_.resize(tiling.tiles.size());
  set_order([](std::size_t /*tile*/) { return true; });
  focus_.begin_solve(has_heavy_body() ? blocks_.size() : 0);
  const auto fit = [&](auto& slots) {
    slots.clear();
    resize_tightly(slots, tiling.halo.slots);
  };
  fit(velocity_slots_[0]);
  fit(velocity_slots_[1]);
  fit(impulse_slots_);
  fit(count_slots_);
  latest_ = 1;
}

template <class Real>
void TileProblem<Real>::set_order(const std::function<bool(std::size_t)>& is_visited) {
  order_.clear();
  for (std::size_t tile = 0; tile < blocks_.size(); ++tile) {
    if (is_visited(tile)) {
      order_.push_back(tile);
    }
  }
  const auto on_border = [&](std::size_t tile) { return tiling_->tiles[tile].on_rank_border; };
  border_tiles_ = std::stable_partition(order_.begin(), order_.end(), on_border) - order_.begin();
}

template <class Real>
void TileProblem<Real>::finish_exchange() {
  if (!tiling_->halo.neighbours.empty()) {
    const auto phase = clock_.enter(Phase::exchange);
    halo_.finish();
  }
}

template <class Real>
template <class T, class Visit>
void TileProblem<Real>::visit_and_send(Buffer<T>& slots, Visit visit) {
  // The tiles that came last are still in the cache, and no result depends on the order.
  const auto inner = order_.begin() + border_tiles_;
  std::reverse(order_.begin(), inner);
  std::reverse(inner, order_.end());
  const auto visit_all = [&](auto from, auto to) {
    for (; from != to; ++from) {
      blocks_[*from].swept_next = from + 1 != order_.end() ? &blocks_[*(from + 1)] : nullptr;
      visit(*from);
      if (from >= inner) {
        halo_.progress();
      }
    }
  };
  finish_exchange();
  if (!tiling_->halo.neighbours.empty()) {
    visit_all(order_.begin(), inner);
    const auto phase = clock_.enter(Phase::exchange);
    halo_.start(focus_.halo(*tiling_), std::span(slots));
  }
  visit_all(inner, order_.end());
}

template <class Real>
void TileProblem<Real>::exchange_contact_counts() {
  visit_and_send(count_slots_, [&](std::size_t tile) {
    const std::vector<SharedBody>& shared = tiling_->tiles[tile].shared;
    for (std::size_t i = 0; i < shared.size(); ++i) {
      count_slots_[shared[i].own_slot] = blocks_[tile].shared_contacts[i];
    }
  });
  finish_exchange();
  // A holder that has no contact publishes nothing.
  for (Buffer<Row<Real>>& slots : velocity_slots_) {
    std::fill_n(reinterpret_cast<Real*>(slots.data()), 8 * slots.size(), Real{0});
  }
}

// A tile's share of a body's mass is its share of the body's contacts.
template <class Real>
void TileProblem<Real>::link(std::size_t tile) {
  const std::vector<SharedBody>& all_shared = tiling_->tiles[tile].shared;
  Buffer<Link<Real>>& links = blocks_[tile].links;
  links.clear();
  resize_tightly(links, all_shared.size());
  std::size_t count = 0;
  for (const SharedBody& shared : all_shared) {
    const std::uint32_t* counts = count_slots_.data() + shared.first_slot;
    std::uint32_t total = counts[0] + counts[1];
    for (std::uint32_t holder = 2; holder < shared.holders; ++holder) {
      total += counts[holder];
    }
    const std::uint32_t own = count_slots_[shared.own_slot];
    links[count] = {shared.body, shared.own_slot, shared.first_slot, shared.holders,
                    static_cast<Real>(own) / static_cast<Real>(std::max(total, 1U))};
    count += static_cast<std::size_t>(own > 0) & static_cast<std::size_t>(own < total);
  }
  links.resize(count);
}

template <class Real>
double TileProblem<Real>::slope(const Block<Real>& block, int velocity_side) const {
  return kernels_.slope(block, 1, velocity_side) +
         (block.laws ? full_law_slope(block, 1, velocity_side) : 0) +
         (block.shapes ? shape_kernels_.slope(block, 1, velocity_side) : 0);
}

template <class Real>
void TileProblem<Real>::impose_mechanisms(std::size_t tile, int side) {
  if (context_->mechanisms != nullptr) {
    context_->mechanisms->impose(tile, blocks_[tile].velocities[side].data());
  }
}

template <class Real>
void TileProblem<Real>::collect_for_mechanisms(std::size_t tile, int side) {
  if (context_->mechanisms != nullptr) {
    context_->mechanisms->collect(tile, blocks_[tile], side);
  }
}

template <class Real>
double TileProblem<Real>::warm_start() {
  exchange_contact_counts();
  WarmScale scale(*context_);
  MechanismExchange* mechanisms = context_->mechanisms;
  visit_and_send(velocity_slots_[1], [&](std::size_t tile) {
    Block<Real>& block = blocks_[tile];
    link(tile);
    impose_mechanisms(tile, 0);
    split_masses(block, 0);
    scale.add_at_zero(slope(block, 0));
    copy_rows(block.velocities[0], block.velocities[1]);
    kernels_.apply_impulses(block, 1);
    if (block.shapes) {
      shape_kernels_.apply_impulses(block, 1);
    }
    if (block.laws) {
      apply_couples(block, 1);
    }
    collect_for_mechanisms(tile, 1);
    average_clones(block, 1);
    kernels_.publish(block.links, block.velocities[1].data(), velocity_slots_[1].data());
  });
  finish_exchange();
  if (mechanisms != nullptr) {
    mechanisms->settle(1);
    mechanisms->aim(1, 0);
  }
  for (std::size_t tile = 0; tile < blocks_.size(); ++tile) {
    Block<Real>& block = blocks_[tile];
    kernels_.absorb(block.links, velocity_slots_[1].data(), block.velocities[1].data());
    impose_mechanisms(tile, 1);
    copy_to_clones(block, 1);
    scale.add_at_one(slope(block, 1), block.contacts);
  }
  latest_is_averaged_ = true;
  const auto phase = clock_.enter(Phase::exchange);
  return ranks_.merged(scale).momentum();
}

template <class Real>
void TileProblem<Real>::reload(std::size_t tile, int side) {
  Block<Real>& block = blocks_[tile];
  unused_motions_.resize(tiling_->tiles[tile].bodies.size() + 1);
  pair_kernels_.load_rows(tiling_->tiles[tile], *context_, block.net_impulses.data(), unused_motions_.data(),
                          block.velocities[side].data());
  load_shaped_rows(tiling_->tiles[tile], *context_, block.net_impulses.data(), block.velocities[side].data());
  if (ballast_.mass_per_load > 0) {
    add_ballast(tiling_->tiles[tile], ballast_, block, side);
  }
  split_masses(block, side);
}

template <class Real>
void TileProblem<Real>::resume() {
  exchange_contact_counts();
  for (std::size_t tile = 0; tile < blocks_.size(); ++tile) {
    link(tile);
    reload(tile, 0);
    copy_rows(blocks_[tile].velocities[0], blocks_[tile].velocities[1]);
  }
  latest_is_averaged_ = true;
}

template <class Real>
void TileProblem<Real>::refresh() {
  // Momentum feeds on the difference of the two iterates, so both must lose their error.
  for (const int side : {1 - latest_, latest_}) {
    sum_side(side, [&](std::size_t tile) { reload(tile, side); });
  }
  latest_is_averaged_ = true;
}

template <class Real>
bool TileProblem<Real>::set_ballast(Ballast ballast) {
  if (ballast.mass_per_load > 0) {
    ballast.most_mass = most_ballast(*tiling_, *context_, ranks_);
    if (ballast.most_mass == 0) {
      return false;
    }
  }
  ballast_ = ballast;
  sum_side(latest_, [&](std::size_t tile) {
    reload(tile, latest_);
    copy_rows(blocks_[tile].velocities[latest_], blocks_[tile].velocities[1 - latest_]);
  });
  ballast_ = {};
  latest_is_averaged_ = true;
  return true;
}

template <class Real>
void TileProblem<Real>::sum_impulses(const std::function<void(std::size_t)>& then) {
  sum_side(latest_, then);
}

template <class Real>
void TileProblem<Real>::sum_side(int side, const std::function<void(std::size_t)>& then) {
  MechanismExchange* mechanisms = context_->mechanisms;
  visit_and_send(impulse_slots_, [&](std::size_t tile) {
    Block<Real>& block = blocks_[tile];
    kernels_.sum_impulses(block, side, context_->mass_unit);
    if (block.shapes) {
      shape_kernels_.sum_impulses(block, side, context_->mass_unit);
    }
    if (block.laws) {
      sum_couples(block, side, context_->mass_unit);
    }
    if (ballast_.mass_per_load > 0) {
      add_loads(block, side);
    }
    for (const Clone& clone : block.clones) {
      add(block.net_impulses[clone.body], block.net_impulses[clone.row]);
    }
    for_each_shared(tiling_->tiles[tile], impulse_slots_, block, [&](const SharedBody& shared) {
      impulse_slots_[shared.own_slot] = block.net_impulses[shared.body];
    });
    if (mechanisms != nullptr) {
      mechanisms->collect_totals(tile, block.net_impulses.data());
    }
  });
  finish_exchange();
  if (mechanisms != nullptr) {
    mechanisms->settle_totals(side, side == latest_);
  }
  for (std::size_t tile = 0; tile < blocks_.size(); ++tile) {
    for_each_shared(tiling_->tiles[tile], impulse_slots_, blocks_[tile], [&](const SharedBody& shared) {
      Row<double> sum = impulse_slots_[shared.first_slot];
      for (std::uint32_t holder = 1; holder < shared.holders; ++holder) {
        add(sum, impulse_slots_[shared.first_slot + holder]);
      }
      blocks_[tile].net_impulses[shared.body] = sum;
    });
    if (mechanisms != nullptr) {
      mechanisms->impose_totals(tile, side, blocks_[tile].net_impulses.data());
    }
    then(tile);
  }
}

template <class Real>
std::optional<QuietBlocks> TileProblem<Real>::focus(
    const std::function<bool(const SweepMeasure&)>& is_quiet) {
  std::optional<QuietBlocks> quiet;
  {
    const auto phase = clock_.enter(Phase::exchange);
    quiet = focus_.choose(blocks_, is_quiet, ranks_);
  }
  if (!quiet) {
    return quiet;
  }
  std::ranges::fill(count_slots_, 0);
  visit_and_send(count_slots_, [&](std::size_t tile) {
    if (!focus_.is_quiet(tile)) {
      for (const SharedBody& shared : tiling_->tiles[tile].shared) {
        count_slots_[shared.own_slot] = 1;
      }
    }
  });
  finish_exchange();
  focus_.start(*tiling_, blocks_, latest_, count_slots_);
  set_order([&](std::size_t tile) { return !focus_.is_quiet(tile) || !focus_.rim_of(tile)->links.empty(); });
  return quiet;
}

template <class Real>
void TileProblem<Real>::end_focus(int sweeps) {
  focus_.end(sweeps);
  set_order([](std::size_t /*tile*/) { return true; });
}

template <class Real>
void TileProblem<Real>::start_sweep(std::array<Buffer<Row<Real>>, 2>& velocities,
                                    std::span<const Link<Real>> links, const SweepRule& rule) {
  if (!latest_is_averaged_) {
    kernels_.absorb(links, velocity_slots_[latest_].data(), velocities[latest_].data());
  }
  if (rule.lag.is_on()) {
    kernels_.catch_up(velocities[latest_], velocities[1 - latest_].data(), rule.lag);
  } else {
    kernels_.extrapolate(velocities[latest_], velocities[1 - latest_].data(),
                         static_cast<Real>(rule.momentum));
  }
}

template <class Real>
void TileProblem<Real>::sweep_tile(std::size_t tile, SweepRule rule, int count, SweepMeasure& measure) {
  Block<Real>& block = blocks_[tile];
  if (block.contacts == 0) {
    return;
  }
  const int next = 1 - latest_;
  start_sweep(block.velocities, block.links, rule);
  impose_mechanisms(tile, next);
  copy_to_clones(block, next);
  block.latest_slots = velocity_slots_[latest_].data();
  const bool measured = rule.measured;
  const auto sweep_all = [&](int from, SweepMeasure& seen) {
    if (rule.method == Method::apgd) {
      apgd_starts_.resize(blocks_.size());
      return apgd_sweep(block, from, next, rule, apgd_starts_[tile], seen);
    }
    if (block.laws) {
      sweep_full_law(block, from, next, rule, seen);
      return;
    }
    sweep(block, from, next, rule, seen);
    if (block.shapes) {
      shape_kernels_.sweep(block, from, next, rule, seen);
    }
  };
  for (int done = 0; done < count; ++done) {
    const int from = done == 0 ? latest_ : next;
    rule.measured = measured && done == 0;
    if (rule.measured || !measured) {
      sweep_all(from, measure);
    } else {
      SweepMeasure inner;
      sweep_all(from, inner);
      measure.descent.merge(inner.descent);
    }
    rule.momentum = 0;
    rule.backward = context_->scene->solver.symmetric && !rule.backward;
  }
  collect_for_mechanisms(tile, next);
  average_clones(block, next);
  kernels_.publish(block.links, block.velocities[next].data(), velocity_slots_[next].data());
}

template <class Real>
SweepMeasure TileProblem<Real>::sweep_and_exchange(const SweepRule& rule, int count) {
  SweepMeasure measure;
  MechanismExchange* mechanisms = context_->mechanisms;
  if (mechanisms != nullptr) {
    mechanisms->aim(latest_, rule.momentum, rule.lag);
  }
  const int next = 1 - latest_;
  visit_and_send(velocity_slots_[next], [&](std::size_t tile) {
    if (auto* rim = focus_.rim_of(tile)) {
      start_sweep(rim->velocities, rim->links, rule);
      kernels_.publish(rim->links, rim->velocities[next].data(), velocity_slots_[next].data());
    } else if (rule.measured && has_heavy_body()) {
      SweepMeasure& own = focus_.new_measure(tile);
      sweep_tile(tile, rule, count, own);
      measure.merge(own);
    } else {
      sweep_tile(tile, rule, count, measure);
    }
  });
  latest_ = 1 - latest_;
  latest_is_averaged_ = false;
  if (mechanisms != nullptr) {
    measure.worst_correction = mechanisms->settle(latest_);
    measure.worst_violation = std::max(measure.worst_violation, measure.worst_correction);
  }
  if (rule.measured && ranks_.size() > 1) {
    const auto phase = clock_.enter(Phase::exchange);
    measure = ranks_.merged(measure);
  }
  return measure;
}

template <class Real>
void TileProblem<Real>::reject() {
  finish_exchange();
  latest_ = 1 - latest_;
  latest_is_averaged_ = true;
}

template class TileProblem<float>;
template class TileProblem<double>;

}  // namespace scree
