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
HWY_INLINE void rows_to_lanes(const Row<float>* rows, const Lanes<std::uint32_t>& places,
                              RowLanes<float>& out) {
  for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(WholeTag())) {
    transpose_into(out, lane, [&](std::size_t i) HWY_ATTR {
      return load_whole(rows[places[i]], rows[places[i + upper_lane]]);
    });
  }
}

HWY_INLINE void lanes_to_rows(const RowLanes<float>& lanes, const Lanes<std::uint32_t>& places,
                              Row<float>* rows) {
  for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(WholeTag())) {
    const auto number = [&](std::size_t i) HWY_ATTR { return hn::Load(WholeTag(), lanes[i].data() + lane); };
    const auto front = transpose_halves(number(0), number(1), number(2), number(3));
    const auto back = transpose_halves(number(4), number(5), number(6), number(7));
    for (std::size_t i = 0; i < 4; ++i) {
      const std::uint32_t* place = places.data() + lane + i;
      store_whole(even_blocks(front[i], back[i]), rows[place[0]], rows[place[upper_lane]]);
      store_whole(odd_blocks(front[i], back[i]), rows[place[4]], rows[place[4 + upper_lane]]);
    }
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

  using Levers = std::array<std::array<VectorLanes<Real>, 3>, 2>;

  [[nodiscard]] HWY_INLINE Vector speed_of_spins(const Levers& levers, std::size_t lane) const {
    const Tag tag;
    return plus(along(tag, levers[0], load3(tag, &bodies[0][4], lane), lane),
                along(tag, levers[1], load3(tag, &bodies[1][4], lane), lane));
  }

  /// Of the second body's point relative to the first's, along the patch's directions.
  [[nodiscard]] HWY_INLINE Vector velocity(const PointBatch<Real>& point, std::size_t lane) const {
    const Tag tag;
    return plus(plus(load3(tag, sliding.data(), lane), load3(tag, point.drift.data(), lane)),
                speed_of_spins(point.levers, lane));
  }

  HWY_INLINE void push(const PointBatch<Real>& point, const Vector& impulse, std::size_t lane) {
    const Tag tag;
    store3(plus_scaled(load3(tag, sliding.data(), lane), mobility(lane), impulse), tag, sliding.data(), lane);
    store3(plus(load3(tag, pushed.data(), lane), impulse), tag, pushed.data(), lane);
    turn(point.levers, impulse, lane);
  }

  HWY_INLINE void turn(const Levers& levers, const Vector& impulse, std::size_t lane) {
    const Tag tag;
    for (std::size_t side = 0; side < 2; ++side) {
      const Vector parts = scaled(hn::Load(tag, bodies[side][7].data() + lane), impulse);
      store3(plus_combined(tag, load3(tag, &bodies[side][4], lane), levers[side], parts, lane), tag,
             &bodies[side][4], lane);
    }
  }

  template <class Measure, class Rule>
  HWY_INLINE void add_strain(const PatchBatch<Real>& batch, const Rule& rule, Measure& measure) const {
    const Tag tag;
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      measure.add_strain(tag, lane, rule, load3(tag, batch.directions[0].data(), lane), mobility(lane),
                         pushed_in_world(batch, lane));
    }
  }

  [[nodiscard]] HWY_INLINE Vector pushed_in_world(const PatchBatch<Real>& batch, std::size_t lane) const {
    const Tag tag;
    const Vector none{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    return plus_combined(tag, none, batch.directions, load3(tag, pushed.data(), lane), lane);
  }

  HWY_INLINE void write(const PatchBatch<Real>& batch, Row<Real>* rows) {
    const Tag tag;
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const Vector impulse = pushed_in_world(batch, lane);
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

/// The symmetric 3 x 3 block from a point's impulse to its own velocity.
template <class V>
struct Response {
  Wide3<V> to_normal;
  V first_tangent;
  V second_tangent;
  V between_tangents;

  /// Friction opposes the sliding only if both tangents take one step length: this bounds their eigenvalues.
  [[nodiscard]] HWY_INLINE V across() const {
    return hn::Max(first_tangent, second_tangent) + hn::Abs(between_tangents);
  }
};

/// `linear` is what the impulse does without turning either body.
template <class Tag, class Real>
HWY_INLINE Response<hn::Vec<Tag>> response_of(Tag tag, const PatchRows<Real>& rows,
                                              const typename PatchRows<Real>::Levers& both_levers,
                                              hn::Vec<Tag> linear, std::size_t lane) {
  Response<hn::Vec<Tag>> sum{{linear, hn::Zero(tag), hn::Zero(tag)}, linear, linear, hn::Zero(tag)};
  for (std::size_t side = 0; side < 2; ++side) {
    const auto& levers = both_levers[side];
    const auto mobility = hn::Load(tag, rows.bodies[side][7].data() + lane);
    const auto first = load3(tag, levers[1].data(), lane);
    const auto second = load3(tag, levers[2].data(), lane);
    sum.to_normal =
        plus_scaled(sum.to_normal, mobility, along(tag, levers, load3(tag, levers[0].data(), lane), lane));
    sum.first_tangent = fused(mobility, dot(first, first), sum.first_tangent);
    sum.second_tangent = fused(mobility, dot(second, second), sum.second_tangent);
    sum.between_tangents = fused(mobility, dot(first, second), sum.between_tangents);
  }
  return sum;
}

template <class V>
HWY_INLINE V tangential_length(const Wide3<V>& vector) {
  return hn::Sqrt(fused(vector.y, vector.y, vector.z * vector.z));
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
