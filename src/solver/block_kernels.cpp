#include "solver/block_kernels.hpp"

#include <cstring>

#include "core/upcoming.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/block_kernels.cpp"
#include <hwy/foreach_target.h>

#include "solver/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

/// As much of a row as fits in a vector.
template <class Real>
using RowPart = hn::CappedTag<Real, 32 / sizeof(Real)>;

template <class Real>
HWY_INLINE void with_moments(const Batch<Real>& batch, const VectorLanes<Real>& impulses, Real scale,
                             ImpulseLanes<Real>& out) {
  const hn::ScalableTag<Real> tag;
  for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
    const auto impulse = scaled(hn::Set(tag, scale), load3(tag, impulses.data(), lane));
    store3(impulse, tag, out.linear.data(), lane);
    store3(cross(impulse, load3(tag, batch.normal.data(), lane)), tag, out.angular.data(), lane);
  }
}

template <class Real>
HWY_INLINE void fetch_batch_early(const Block<Real>& block, int side, std::size_t batch) {
  fetch_early(block.batches.data() + batch + batches_ahead);
  fetch_early(block.impulses[side].data() + batch + batches_ahead);
}

template <class Real>
void apply_impulses(Block<Real>& block, int side) {
  Row<Real>* rows = block.velocities[side].data();
  ImpulseLanes<Real> impulses;
  for (std::size_t i = 1; i < block.batches.size(); ++i) {
    fetch_batch_early(block, side, i);
    with_moments(block.batches[i], block.impulses[side][i], Real{1}, impulses);
    scatter(impulses, block.batches[i], rows);
  }
}

template <class Real>
double slope(const Block<Real>& block, int side, int velocity_side) {
  const hn::ScalableTag<Real> tag;
  const Row<Real>* rows = block.velocities[velocity_side].data();
  Lanes<Real> sums{};
  RowLanes<Real> pair;
  for (std::size_t i = 1; i < block.batches.size(); ++i) {
    fetch_batch_early(block, side, i);
    const Batch<Real>& batch = block.batches[i];
    gather(rows, batch.first.data(), batch.second.data(), velocity_signs<Real>, pair);
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const auto normal = load3(tag, batch.normal.data(), lane);
      const auto gradient = plus_scaled(relative_velocity(tag, pair, normal, lane),
                                        hn::Load(tag, batch.bias.data() + lane), normal);
      add_to(sums, lane, tag, dot(load3(tag, block.impulses[side][i].data(), lane), gradient));
    }
  }
  return total(sums);
}

template <class Real>
void sum_impulses(Block<Real>& block, int side, double mass_unit) {
  block.net_impulses.clear();
  resize_tightly(block.net_impulses, block.velocities[side].size());
  Row<double>* totals = block.net_impulses.data();
  std::memset(totals, 0, block.net_impulses.size() * sizeof(Row<double>));
  Upcoming next_totals =
      block.swept_next != nullptr ? Upcoming(std::span(block.swept_next->net_impulses)) : Upcoming();
  ImpulseLanes<Real> impulses;
  for (std::size_t i = 1; i < block.batches.size(); ++i) {
    fetch_batch_early(block, side, i);
    next_totals.fetch(7);
    with_moments(block.batches[i], block.impulses[side][i], static_cast<Real>(mass_unit), impulses);
    accumulate(impulses, block.batches[i], totals);
  }
}

template <class Real>
void store_impulses(const Block<Real>& block, int side, Real mass_unit, Buffer<PaddedImpulse>& by_slot,
                    std::span<PairImpulse> stored) {
  const hn::ScalableTag<float> tag;
  by_slot.resize(block.batches.size() * batch_size);
  for (std::size_t i = 0; i < block.batches.size(); ++i) {
    fetch_early(block.impulses[side].data() + i + batches_ahead);
    VectorLanes<float> impulses;
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t lane = 0; lane < batch_size; ++lane) {
        impulses[axis][lane] = static_cast<float>(mass_unit * block.impulses[side][i][axis][lane]);
      }
    }
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const auto [x, y, z] = load3(tag, impulses.data(), lane);
      hn::StoreInterleaved4(x, y, z, z, tag, by_slot[i * batch_size + lane].data());
    }
  }
  if (stored.empty()) {
    return;
  }
  // One move carries all three parts, and the next pair's overwrites the fourth.
  const std::uint32_t* slots = block.slot_of_pair.data();
  const PaddedImpulse* from = by_slot.data();
  for (std::size_t pair = 0; pair + 1 < stored.size(); ++pair) {
    __builtin_prefetch(stored.data() + pair + 256);
    __builtin_prefetch(slots + pair + 256);
    std::memcpy(stored.data() + pair, from + slots[pair], sizeof(PaddedImpulse));
  }
  std::memcpy(&stored.back(), from + slots[stored.size() - 1], sizeof(PairImpulse));
}

template <class Tag, class Real>
HWY_INLINE void extrapolate_part(Tag tag, const Real* latest, Real* older, Real momentum) {
  const auto now = hn::LoadU(tag, latest);
  hn::StoreU(fused(hn::Set(tag, momentum), now - hn::LoadU(tag, older), now), tag, older);
}

template <class Real>
void extrapolate(std::span<const Row<Real>> latest, Row<Real>* older, Real momentum) {
  const hn::ScalableTag<Real> whole;
  const auto* from = reinterpret_cast<const Real*>(latest.data());
  auto* to = reinterpret_cast<Real*>(older);
  const std::size_t count = 8 * latest.size();
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done < count / 16 * 16; done += hn::Lanes(whole)) {
    extrapolate_part(whole, from + done, to + done, momentum);
  }
  for (; done < count; done += hn::Lanes(RowPart<Real>())) {
    extrapolate_part(RowPart<Real>(), from + done, to + done, momentum);
  }
}

// The lag is (last stride - 1) x (latest - older), which `latest` is moved to keep true.
template <class Real>
void catch_up(std::span<Row<Real>> latest, Row<Real>* older, const Lag& lag) {
  const auto for_rows = [](double of_velocities, double of_masses) {
    const Row<Real> row =
        Row<Real>::of(all_axes(of_velocities), of_masses, all_axes(of_velocities), of_masses);
    return std::array{row, row};
  };
  const auto scales = for_rows(1, lag.last_stride / lag.stride);
  const auto leads = for_rows(lag.made_up() * (lag.last_stride - 1), 0);
  const auto carries =
      for_rows(lag.stride == 1 ? 0 : (Lag::haste - 1) * (lag.last_stride - 1) / (lag.stride - 1), 0);
  auto* from = reinterpret_cast<Real*>(latest.data());
  auto* to = reinterpret_cast<Real*>(older);
  const auto move_part = [&](auto tag, std::size_t at) HWY_ATTR {
    const auto factor = [&](const auto& rows) HWY_ATTR {
      return hn::LoadU(tag, reinterpret_cast<const Real*>(&rows) + at % 16);
    };
    const auto now = hn::LoadU(tag, from + at);
    const auto change = now - hn::LoadU(tag, to + at);
    hn::StoreU(fused(factor(leads), change, factor(scales) * now), tag, to + at);
    hn::StoreU(fused(factor(carries), change, now), tag, from + at);
  };
  const hn::ScalableTag<Real> whole;
  const std::size_t count = 8 * latest.size();
  std::size_t done = 0;
  for (; done < count / 16 * 16; done += hn::Lanes(whole)) {
    move_part(whole, done);
  }
  for (; done < count; done += hn::Lanes(RowPart<Real>())) {
    move_part(RowPart<Real>(), done);
  }
}

template <class Real>
void publish(std::span<const Link<Real>> links, const Row<Real>* rows, Row<Real>* slots) {
  const RowPart<Real> tag;
  for (const Link<Real>& link : links) {
    for (std::size_t i = 0; i < 8; i += hn::Lanes(tag)) {
      hn::Store(hn::Set(tag, link.share) * hn::Load(tag, &rows[link.row].values[i]), tag,
                &slots[link.own_slot][i]);
    }
  }
}

template <class Real>
void absorb(std::span<const Link<Real>> links, const Row<Real>* slots, Row<Real>* rows) {
  const RowPart<Real> tag;
  static constexpr Row<Real> is_mass{{0, 0, 0, 1, 0, 0, 0, 1}};
  for (std::size_t i = 0; i < 8; i += hn::Lanes(tag)) {
    const auto keep = hn::Load(tag, &is_mass.values[i]) > hn::Zero(tag);
    for (std::size_t index = 0; index < links.size(); ++index) {
      const Link<Real> link = links[index];
      const Link<Real>& ahead = links[std::min(index + 16, links.size() - 1)];
      __builtin_prefetch(slots + ahead.first_slot);
      __builtin_prefetch(rows + ahead.row);
      const Row<Real>* parts = slots + link.first_slot;
      auto sum = hn::Load(tag, &parts[0].values[i]) + hn::Load(tag, &parts[1].values[i]);
      for (std::uint32_t holder = 2; holder < link.holders; ++holder) {
        sum += hn::Load(tag, &parts[holder].values[i]);
      }
      hn::Store(hn::IfThenElse(keep, hn::Load(tag, &rows[link.row][i]), sum), tag, &rows[link.row][i]);
    }
  }
}

template <class Real>
BlockKernels<Real> table() {
  return {&apply_impulses<Real>, &slope<Real>,    &sum_impulses<Real>, &store_impulses<Real>,
          &extrapolate<Real>,    &catch_up<Real>, &publish<Real>,      &absorb<Real>};
}

}  // namespace

auto block_tables() { return std::pair(table<float>(), table<double>()); }

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(block_tables);

template <class Real>
BlockKernels<Real> block_kernels() {
  return std::get<BlockKernels<Real>>(HWY_DYNAMIC_DISPATCH(block_tables)());
}

template BlockKernels<float> block_kernels();
template BlockKernels<double> block_kernels();

}  // namespace scree
#endif
