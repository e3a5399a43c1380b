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
// The same three in single precision, where a row is one 256-bit vector. No gather instruction is as quick.

using RowTag = hn::FixedTag<float, 8>;
using RowVector = hn::Vec<RowTag>;
using FourVectors = std::array<RowVector, 4>;

/// Transposes the 4 x 4 square in each half.
HWY_INLINE FourVectors transpose_halves(RowVector a, RowVector b, RowVector c, RowVector d) {
  const RowTag tag;
  const hn::FixedTag<double, 4> pairs;
  const auto ab_low = hn::BitCast(pairs, hn::InterleaveLower(tag, a, b));
  const auto ab_high = hn::BitCast(pairs, hn::InterleaveUpper(tag, a, b));
  const auto cd_low = hn::BitCast(pairs, hn::InterleaveLower(tag, c, d));
  const auto cd_high = hn::BitCast(pairs, hn::InterleaveUpper(tag, c, d));
  return {hn::BitCast(tag, hn::InterleaveLower(pairs, ab_low, cd_low)),
          hn::BitCast(tag, hn::InterleaveUpper(pairs, ab_low, cd_low)),
          hn::BitCast(tag, hn::InterleaveLower(pairs, ab_high, cd_high)),
          hn::BitCast(tag, hn::InterleaveUpper(pairs, ab_high, cd_high))};
}

HWY_INLINE void gather(const Row<float>* rows, const std::uint32_t* first, const std::uint32_t* second,
                       const Row<float>& signs, RowLanes<float>& out) {
  const RowTag tag;
  const RowVector sign = hn::Load(tag, signs.values.data());
  std::array<RowVector, 8> pair;
  for (std::size_t lane = 0; lane < batch_size; lane += 8) {
    for (std::size_t i = 0; i < 8; ++i) {
      pair[i] = fused(sign, hn::Load(tag, rows[first[lane + i]].values.data()),
                      hn::Load(tag, rows[second[lane + i]].values.data()));
    }
    const FourVectors low = transpose_halves(pair[0], pair[1], pair[2], pair[3]);
    const FourVectors high = transpose_halves(pair[4], pair[5], pair[6], pair[7]);
    for (std::size_t i = 0; i < 4; ++i) {
      hn::Store(hn::ConcatLowerLower(tag, high[i], low[i]), tag, out[i].data() + lane);
      hn::Store(hn::ConcatUpperUpper(tag, high[i], low[i]), tag, out[4 + i].data() + lane);
    }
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

HWY_INLINE void scatter(const ImpulseLanes<float>& impulses, const Batch<float>& batch, Row<float>* rows) {
  const RowTag tag;
  alignas(32) static constexpr std::array<float, 8> linear_sign_bits{-0.0F, -0.0F, -0.0F, 0, 0, 0, 0, 0};
  const RowVector reaction = hn::Load(tag, linear_sign_bits.data());
  for (std::size_t lane = 0; lane < batch_size; lane += 4) {
    const FourVectors impulse = impulse_rows(impulses, lane);
    for (std::size_t i = 0; i < 4; ++i) {
      float* first = rows[batch.first[lane + i]].values.data();
      float* second = rows[batch.second[lane + i]].values.data();
      const RowVector a = hn::Load(tag, first);
      const RowVector b = hn::Load(tag, second);
      hn::Store(fused(hn::Broadcast<3>(a), hn::Xor(impulse[i], reaction), a), tag, first);
      hn::Store(fused(hn::Broadcast<3>(b), impulse[i], b), tag, second);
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
