// Holds the two bodies of each patch in lanes while its points are solved. Included once for each vector
// target.
#if defined(SCREE_SOLVER_PATCH_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SOLVER_PATCH_ROWS_INL
#undef SCREE_SOLVER_PATCH_ROWS_INL
#else
#define SCREE_SOLVER_PATCH_ROWS_INL
#endif

#include "solver/rows-inl.hpp"
#include "solver/shape_block.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {

template <class Real>
HWY_INLINE void rows_to_lanes(const Row<Real>* rows, const Lanes<std::uint32_t>& places,
                              RowLanes<Real>& out) {
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    for (std::size_t i = 0; i < 8; ++i) {
      out[i][lane] = rows[places[lane]][i];
    }
  }
}

template <class Real>
HWY_INLINE void lanes_to_rows(const RowLanes<Real>& lanes, const Lanes<std::uint32_t>& places,
                              Row<Real>* rows) {
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    for (std::size_t i = 0; i < 8; ++i) {
      rows[places[lane]][i] = lanes[i][lane];
    }
  }
}

#if HWY_CAP_GE256
/// Transposes the 8 x 8 square whose rows `from(i)` points at, into those that `to(i)` points at.
template <class From, class To>
HWY_INLINE void transpose(From from, To to) {
  const RowTag tag;
  const FourVectors low = transpose_halves(hn::Load(tag, from(0)), hn::Load(tag, from(1)),
                                           hn::Load(tag, from(2)), hn::Load(tag, from(3)));
  const FourVectors high = transpose_halves(hn::Load(tag, from(4)), hn::Load(tag, from(5)),
                                            hn::Load(tag, from(6)), hn::Load(tag, from(7)));
  for (std::size_t i = 0; i < 4; ++i) {
    hn::Store(hn::ConcatLowerLower(tag, high[i], low[i]), tag, to(i));
    hn::Store(hn::ConcatUpperUpper(tag, high[i], low[i]), tag, to(4 + i));
  }
}

HWY_INLINE void rows_to_lanes(const Row<float>* rows, const Lanes<std::uint32_t>& places,
                              RowLanes<float>& out) {
  for (std::size_t lane = 0; lane < batch_size; lane += 8) {
    transpose([&](std::size_t i) { return rows[places[lane + i]].values.data(); },
              [&](std::size_t i) { return out[i].data() + lane; });
  }
}

HWY_INLINE void lanes_to_rows(const RowLanes<float>& lanes, const Lanes<std::uint32_t>& places,
                              Row<float>* rows) {
  for (std::size_t lane = 0; lane < batch_size; lane += 8) {
    transpose([&](std::size_t i) { return lanes[i].data() + lane; },
              [&](std::size_t i) { return rows[places[lane + i]].values.data(); });
  }
}
#endif

/// A vector's components along three others.
template <class Tag, class Real>
HWY_INLINE Wide3<hn::Vec<Tag>> along(Tag tag, const std::array<VectorLanes<Real>, 3>& axes,
                                     const Wide3<hn::Vec<Tag>>& vector, std::size_t lane) {
  return {dot(load3(tag, axes[0].data(), lane), vector), dot(load3(tag, axes[1].data(), lane), vector),
          dot(load3(tag, axes[2].data(), lane), vector)};
}

/// `sum` plus the three axes, weighted by `parts`.
template <class Tag, class Real>
HWY_INLINE Wide3<hn::Vec<Tag>> plus_combined(Tag tag, Wide3<hn::Vec<Tag>> sum,
                                             const std::array<VectorLanes<Real>, 3>& axes,
                                             const Wide3<hn::Vec<Tag>>& parts, std::size_t lane) {
  sum = plus_scaled(sum, parts.x, load3(tag, axes[0].data(), lane));
  sum = plus_scaled(sum, parts.y, load3(tag, axes[1].data(), lane));
  return plus_scaled(sum, parts.z, load3(tag, axes[2].data(), lane));
}

template <class V>
HWY_INLINE Wide3<V> plus(const Wide3<V>& a, const Wide3<V>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

/// The rows of a batch's bodies. Their linear velocities change only when they are written back.
template <class Real>
struct PatchRows {
  using Tag = hn::ScalableTag<Real>;
  using Vector = Wide3<hn::Vec<Tag>>;

  std::array<RowLanes<Real>, 2> bodies;
  VectorLanes<Real> sliding;  ///< The centres' relative velocity, along the patch's directions.
  VectorLanes<Real> pushed;   ///< The sum of the impulses so far, likewise.

  HWY_INLINE void read(const Row<Real>* rows, const PatchBatch<Real>& batch) {
    const Tag tag;
    rows_to_lanes(rows, batch.first, bodies[0]);
    rows_to_lanes(rows, batch.second, bodies[1]);
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const Vector relative = minus(load3(tag, &bodies[1][0], lane), load3(tag, &bodies[0][0], lane));
      store3(along(tag, batch.directions, relative, lane), tag, sliding.data(), lane);
      store3(Vector{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)}, tag, pushed.data(), lane);
    }
  }

  [[nodiscard]] HWY_INLINE hn::Vec<Tag> mobility(std::size_t lane) const {
    return hn::Load(Tag(), bodies[0][3].data() + lane) + hn::Load(Tag(), bodies[1][3].data() + lane);
  }

  /// Of the second body's point relative to the first's, along the patch's directions.
  [[nodiscard]] HWY_INLINE Vector velocity(const PointBatch<Real>& point, std::size_t lane) const {
    const Tag tag;
    return plus(plus(load3(tag, sliding.data(), lane), load3(tag, point.drift.data(), lane)),
                plus(along(tag, point.levers[0], load3(tag, &bodies[0][4], lane), lane),
                     along(tag, point.levers[1], load3(tag, &bodies[1][4], lane), lane)));
  }

  HWY_INLINE void push(const PointBatch<Real>& point, const Vector& impulse, std::size_t lane) {
    const Tag tag;
    store3(plus_scaled(load3(tag, sliding.data(), lane), mobility(lane), impulse), tag, sliding.data(), lane);
    store3(plus(load3(tag, pushed.data(), lane), impulse), tag, pushed.data(), lane);
    for (std::size_t side = 0; side < 2; ++side) {
      const Vector parts = scaled(hn::Load(tag, bodies[side][7].data() + lane), impulse);
      store3(plus_combined(tag, load3(tag, &bodies[side][4], lane), point.levers[side], parts, lane), tag,
             &bodies[side][4], lane);
    }
  }

  HWY_INLINE void write(const PatchBatch<Real>& batch, Row<Real>* rows) {
    const Tag tag;
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const Vector none{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
      const Vector impulse =
          plus_combined(tag, none, batch.directions, load3(tag, pushed.data(), lane), lane);
      store3(
          minus_scaled(load3(tag, &bodies[0][0], lane), hn::Load(tag, bodies[0][3].data() + lane), impulse),
          tag, &bodies[0][0], lane);
      store3(plus_scaled(load3(tag, &bodies[1][0], lane), hn::Load(tag, bodies[1][3].data() + lane), impulse),
             tag, &bodies[1][0], lane);
    }
    lanes_to_rows(bodies[0], batch.first, rows);
    lanes_to_rows(bodies[1], batch.second, rows);
  }
};

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
