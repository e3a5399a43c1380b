// Moves numbers between bodies' rows and contacts' lanes. Included once for each vector target.
#if defined(SCREE_SOLVER_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SOLVER_ROWS_INL
#undef SCREE_SOLVER_ROWS_INL
#else
#define SCREE_SOLVER_ROWS_INL
#endif

#include <hwy/highway.h>

#include <cmath>

#include "solver/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// a * b + c with one rounding on every target.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  const hn::DFromV<V> tag;
  std::array<std::array<hn::TFromV<V>, hn::MaxLanes(tag)>, 3> lanes{};
  hn::StoreU(a, tag, lanes[0].data());
  hn::StoreU(b, tag, lanes[1].data());
  hn::StoreU(c, tag, lanes[2].data());
  for (std::size_t i = 0; i < lanes[0].size(); ++i) {
    lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  }
  return hn::LoadU(tag, lanes[0].data());
#endif
}

/// c - a * b, likewise.
template <class V>
HWY_INLINE V fused_less(V a, V b, V c) {
#if HWY_NATIVE_FMA
  return hn::NegMulAdd(a, b, c);
#else
  return fused(hn::Neg(a), b, c);
#endif
}

/// A 3-vector in each lane.
template <class V>
struct Wide3 {
  V x;
  V y;
  V z;
};

template <class Tag, class Real>
HWY_INLINE Wide3<hn::Vec<Tag>> load3(Tag tag, const Lanes<Real>* from, std::size_t lane) {
  return {hn::Load(tag, from[0].data() + lane), hn::Load(tag, from[1].data() + lane),
          hn::Load(tag, from[2].data() + lane)};
}
template <class Tag, class Real>
HWY_INLINE void store3(const Wide3<hn::Vec<Tag>>& v, Tag tag, Lanes<Real>* to, std::size_t lane) {
  hn::Store(v.x, tag, to[0].data() + lane);
  hn::Store(v.y, tag, to[1].data() + lane);
  hn::Store(v.z, tag, to[2].data() + lane);
}
template <class V>
HWY_INLINE Wide3<V> minus(const Wide3<V>& a, const Wide3<V>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class V>
HWY_INLINE Wide3<V> scaled(V s, const Wide3<V>& a) {
  return {s * a.x, s * a.y, s * a.z};
}
template <class V>
HWY_INLINE Wide3<V> plus_scaled(const Wide3<V>& a, V s, const Wide3<V>& b) {
  return {fused(s, b.x, a.x), fused(s, b.y, a.y), fused(s, b.z, a.z)};
}
template <class V>
HWY_INLINE Wide3<V> minus_scaled(const Wide3<V>& a, V s, const Wide3<V>& b) {
  return {fused_less(s, b.x, a.x), fused_less(s, b.y, a.y), fused_less(s, b.z, a.z)};
}
template <class V>
HWY_INLINE V dot(const Wide3<V>& a, const Wide3<V>& b) {
  return fused(a.z, b.z, fused(a.y, b.y, a.x * b.x));
}
template <class V>
HWY_INLINE Wide3<V> cross(const Wide3<V>& a, const Wide3<V>& b) {
  return {fused_less(a.z, b.y, a.y * b.z), fused_less(a.x, b.z, a.z * b.x), fused_less(a.y, b.x, a.x * b.y)};
}
/// c + a x b.
template <class V>
HWY_INLINE Wide3<V> plus_cross(const Wide3<V>& c, const Wide3<V>& a, const Wide3<V>& b) {
  return {fused_less(a.z, b.y, fused(a.y, b.z, c.x)), fused_less(a.x, b.z, fused(a.z, b.x, c.y)),
          fused_less(a.y, b.x, fused(a.x, b.y, c.z))};
}

/// The eight numbers of a row, for each contact of a batch.
template <class Real>
using RowLanes = std::array<Lanes<Real>, 8>;

/// An impulse on `second` and its moment, for each contact of a batch.
template <class Real>
struct ImpulseLanes {
  VectorLanes<Real> linear;
  VectorLanes<Real> angular;
};

/// How the first body's row enters a pair's: the spins of two spheres add up, but their paths subtract.
template <class Real>
inline constexpr Row<Real> velocity_signs{{-1, -1, -1, 1, 1, 1, 1, 1}};
template <class Real>
inline constexpr Row<Real> motion_signs{{-1, -1, -1, 1, -1, -1, -1, 1}};

/// Starts loading what a loop will soon reach. The processor's own prefetcher gets half the speed from
/// memory.
template <class T>
HWY_INLINE void fetch_early(const T* item) {
  for (std::size_t offset = 0; offset < sizeof(T); offset += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(item) + offset);
  }
}

/// How many batches ahead to fetch. Prefetching past the end of an array is harmless.
inline constexpr std::size_t batches_ahead = 8;

/// Combines the two rows of each pair. Doing so before transposing halves the shuffles.
template <class Real>
HWY_INLINE void gather(const Row<Real>* rows, const std::uint32_t* first, const std::uint32_t* second,
                       const Row<Real>& signs, RowLanes<Real>& out) {
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    for (std::size_t i = 0; i < 8; ++i) {
      out[i][lane] = signs[i] * rows[first[lane]][i] + rows[second[lane]][i];
    }
  }
}

/// Changes both bodies' velocities by each contact's impulse.
template <class Real>
HWY_INLINE void scatter(const ImpulseLanes<Real>& impulses, const Batch<Real>& batch, Row<Real>* rows) {
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    Row<Real>& first = rows[batch.first[lane]];
    Row<Real>& second = rows[batch.second[lane]];
    for (std::size_t i = 0; i < 3; ++i) {
      first[i] = std::fma(first[3], -impulses.linear[i][lane], first[i]);
      first[4 + i] = std::fma(first[7], impulses.angular[i][lane], first[4 + i]);
      second[i] = std::fma(second[3], impulses.linear[i][lane], second[i]);
      second[4 + i] = std::fma(second[7], impulses.angular[i][lane], second[4 + i]);
    }
  }
}

/// Adds each contact's impulse to both bodies' totals.
template <class Real>
HWY_INLINE void accumulate(const ImpulseLanes<Real>& impulses, const Batch<Real>& batch,
                           Row<double>* totals) {
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    for (std::size_t i = 0; i < 3; ++i) {
      totals[batch.first[lane]][i] -= impulses.linear[i][lane];
      totals[batch.first[lane]][4 + i] += impulses.angular[i][lane];
      totals[batch.second[lane]][i] += impulses.linear[i][lane];
      totals[batch.second[lane]][4 + i] += impulses.angular[i][lane];
    }
  }
}

#if HWY_CAP_GE256
// The same three in single precision, where a row is 256 bits. No gather instruction is as quick.

using RowTag = hn::FixedTag<float, 8>;
using RowVector = hn::Vec<RowTag>;
using FourVectors = std::array<RowVector, 4>;

/// Transposes the 4 x 4 square in each 128-bit block.
template <class V>
HWY_INLINE std::array<V, 4> transpose_halves(V a, V b, V c, V d) {
  const hn::DFromV<V> tag;
  const hn::Repartition<double, decltype(tag)> pairs;
  const auto ab_low = hn::BitCast(pairs, hn::InterleaveLower(tag, a, b));
  const auto ab_high = hn::BitCast(pairs, hn::InterleaveUpper(tag, a, b));
  const auto cd_low = hn::BitCast(pairs, hn::InterleaveLower(tag, c, d));
  const auto cd_high = hn::BitCast(pairs, hn::InterleaveUpper(tag, c, d));
  return {hn::BitCast(tag, hn::InterleaveLower(pairs, ab_low, cd_low)),
          hn::BitCast(tag, hn::InterleaveUpper(pairs, ab_low, cd_low)),
          hn::BitCast(tag, hn::InterleaveLower(pairs, ab_high, cd_high)),
          hn::BitCast(tag, hn::InterleaveUpper(pairs, ab_high, cd_high))};
}

/// A whole vector holds one row or, with 512 bits, the rows of two lanes that are eight apart.
using WholeTag = hn::FixedTag<float, HWY_CAP_GE512 ? 16 : 8>;
using WholeVector = hn::Vec<WholeTag>;
inline constexpr std::size_t upper_lane = HWY_CAP_GE512 ? 8 : 0;

#if HWY_CAP_GE512
HWY_INLINE WholeVector load_whole(const Row<float>& lower, const Row<float>& upper) {
  return hn::Combine(WholeTag(), hn::Load(RowTag(), upper.values.data()),
                     hn::Load(RowTag(), lower.values.data()));
}
HWY_INLINE void store_whole(WholeVector values, Row<float>& lower, Row<float>& upper) {
  hn::Store(hn::LowerHalf(RowTag(), values), RowTag(), lower.values.data());
  hn::Store(hn::UpperHalf(RowTag(), values), RowTag(), upper.values.data());
}
HWY_INLINE WholeVector even_blocks(WholeVector a, WholeVector b) {
  return hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), a);
}
HWY_INLINE WholeVector odd_blocks(WholeVector a, WholeVector b) {
  return hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(a));
}
#else
HWY_INLINE WholeVector load_whole(const Row<float>& row, const Row<float>& /*same*/) {
  return hn::Load(RowTag(), row.values.data());
}
HWY_INLINE void store_whole(WholeVector values, Row<float>& row, Row<float>& /*same*/) {
  hn::Store(values, RowTag(), row.values.data());
}
HWY_INLINE WholeVector even_blocks(WholeVector a, WholeVector b) {
  return hn::ConcatLowerLower(WholeTag(), b, a);
}
HWY_INLINE WholeVector odd_blocks(WholeVector a, WholeVector b) {
  return hn::ConcatUpperUpper(WholeTag(), b, a);
}
#endif

/// Writes the rows that `row_of` gives for eight lanes as lanes of `out`, from `lane` on.
template <class RowOf>
HWY_INLINE void transpose_into(RowLanes<float>& out, std::size_t lane, RowOf row_of) {
  const auto low = transpose_halves(row_of(lane), row_of(lane + 1), row_of(lane + 2), row_of(lane + 3));
  const auto high = transpose_halves(row_of(lane + 4), row_of(lane + 5), row_of(lane + 6), row_of(lane + 7));
  for (std::size_t i = 0; i < 4; ++i) {
    hn::Store(even_blocks(low[i], high[i]), WholeTag(), out[i].data() + lane);
    hn::Store(odd_blocks(low[i], high[i]), WholeTag(), out[4 + i].data() + lane);
  }
}

/// The other way: writes each lane as a row.
HWY_INLINE void transpose_out(const RowLanes<float>& lanes, Row<float>* rows) {
  for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(WholeTag())) {
    std::array<WholeVector, 4> low;
    std::array<WholeVector, 4> high;
    for (std::size_t i = 0; i < 4; ++i) {
      const WholeVector front = hn::Load(WholeTag(), lanes[i].data() + lane);
      const WholeVector back = hn::Load(WholeTag(), lanes[4 + i].data() + lane);
      low[i] = even_blocks(front, back);
      high[i] = odd_blocks(front, back);
    }
    low = transpose_halves(low[0], low[1], low[2], low[3]);
    high = transpose_halves(high[0], high[1], high[2], high[3]);
    for (std::size_t i = 0; i < 4; ++i) {
      store_whole(low[i], rows[lane + i], rows[lane + i + upper_lane]);
      store_whole(high[i], rows[lane + 4 + i], rows[lane + 4 + i + upper_lane]);
    }
  }
}

HWY_INLINE void gather(const Row<float>* rows, const std::uint32_t* first, const std::uint32_t* second,
                       const Row<float>& signs, RowLanes<float>& out) {
  const WholeVector sign = load_whole(signs, signs);
  for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(WholeTag())) {
    transpose_into(out, lane, [&](std::size_t i) HWY_ATTR {
      return fused(sign, load_whole(rows[first[i]], rows[first[i + upper_lane]]),
                   load_whole(rows[second[i]], rows[second[i + upper_lane]]));
    });
  }
}

/// The impulse rows of four contacts, starting at `lane`.
HWY_INLINE FourVectors impulse_rows(const ImpulseLanes<float>& impulses, std::size_t lane) {
  const RowTag tag;
  const hn::Half<RowTag> half;
  std::array<RowVector, 3> axes;
  for (std::size_t i = 0; i < 3; ++i) {
    axes[i] = hn::Combine(tag, hn::Load(half, impulses.angular[i].data() + lane),
                          hn::Load(half, impulses.linear[i].data() + lane));
  }
  return transpose_halves(axes[0], axes[1], axes[2], hn::Zero(tag));
}

/// The same for a whole vector's contacts. `lane` is 0 or 4 where it holds two rows.
HWY_INLINE std::array<WholeVector, 4> whole_impulse_rows(const ImpulseLanes<float>& impulses,
                                                         std::size_t lane) {
#if HWY_CAP_GE512
  const WholeTag tag;
  const auto axis = [&](std::size_t i) HWY_ATTR {
    const auto linear = hn::Load(tag, impulses.linear[i].data());
    const auto angular = hn::Load(tag, impulses.angular[i].data());
    return lane == 0 ? even_blocks(linear, angular) : odd_blocks(linear, angular);
  };
  return transpose_halves(axis(0), axis(1), axis(2), hn::Zero(tag));
#else
  return impulse_rows(impulses, lane);
#endif
}

HWY_INLINE void scatter(const ImpulseLanes<float>& impulses, const Batch<float>& batch, Row<float>* rows) {
  static constexpr Row<float> linear_sign_bits{{-0.0F, -0.0F, -0.0F, 0, 0, 0, 0, 0}};
  const WholeVector reaction = load_whole(linear_sign_bits, linear_sign_bits);
#pragma GCC unroll 4
  for (std::size_t lane = 0; lane < batch_size - upper_lane; lane += 4) {
    const auto impulse = whole_impulse_rows(impulses, lane);
    for (std::size_t i = 0; i < 4; ++i) {
      Row<float>& first = rows[batch.first[lane + i]];
      Row<float>& upper_first = rows[batch.first[lane + i + upper_lane]];
      Row<float>& second = rows[batch.second[lane + i]];
      Row<float>& upper_second = rows[batch.second[lane + i + upper_lane]];
      const WholeVector a = load_whole(first, upper_first);
      const WholeVector b = load_whole(second, upper_second);
      store_whole(fused(hn::Broadcast<3>(a), hn::Xor(impulse[i], reaction), a), first, upper_first);
      store_whole(fused(hn::Broadcast<3>(b), impulse[i], b), second, upper_second);
    }
  }
}

HWY_INLINE void accumulate(const ImpulseLanes<float>& impulses, const Batch<float>& batch,
                           Row<double>* totals) {
  const hn::Half<RowTag> half;
  const hn::FixedTag<double, 4> tag;
  for (std::size_t lane = 0; lane < batch_size; lane += 4) {
    const FourVectors impulse = impulse_rows(impulses, lane);
    for (std::size_t i = 0; i < 4; ++i) {
      const auto linear = hn::PromoteTo(tag, hn::LowerHalf(half, impulse[i]));
      const auto angular = hn::PromoteTo(tag, hn::UpperHalf(half, impulse[i]));
      double* first = totals[batch.first[lane + i]].values.data();
      double* second = totals[batch.second[lane + i]].values.data();
      hn::Store(hn::Load(tag, first) - linear, tag, first);
      hn::Store(hn::Load(tag, first + 4) + angular, tag, first + 4);
      hn::Store(hn::Load(tag, second) + linear, tag, second);
      hn::Store(hn::Load(tag, second + 4) + angular, tag, second + 4);
    }
  }
}
#endif

/// The velocity of the second body's contact point relative to the first's, from gathered velocity rows.
template <class Tag, class Real>
HWY_INLINE Wide3<hn::Vec<Tag>> relative_velocity(Tag tag, const RowLanes<Real>& pair,
                                                 const Wide3<hn::Vec<Tag>>& normal, std::size_t lane) {
  return plus_cross(load3(tag, &pair[0], lane), normal, load3(tag, &pair[4], lane));
}

/// Adds the lanes in one fixed order.
template <class Real>
HWY_INLINE double total(const Lanes<Real>& lanes) {
  double sum = 0;
  for (const Real value : lanes.values) {
    sum += value;
  }
  return sum;
}

template <class Real>
HWY_INLINE double largest(const Lanes<Real>& lanes) {
  return *std::max_element(lanes.values.begin(), lanes.values.end());
}

template <class Tag, class Real>
HWY_INLINE void add_to(Lanes<Real>& sums, std::size_t lane, Tag tag, hn::Vec<Tag> terms) {
  hn::Store(hn::Load(tag, sums.data() + lane) + terms, tag, sums.data() + lane);
}

template <class Tag, class Real>
HWY_INLINE void raise_to(Lanes<Real>& maxima, std::size_t lane, Tag tag, hn::Vec<Tag> values) {
  hn::Store(hn::Max(hn::Load(tag, maxima.data() + lane), values), tag, maxima.data() + lane);
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
