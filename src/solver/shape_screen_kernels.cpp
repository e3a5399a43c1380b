#include "solver/shape_screen.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/shape_screen_kernels.cpp"
#include <hwy/foreach_target.h>

#include "solver/contact_law-inl.hpp"
#include "solver/patch_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

using Tag = hn::ScalableTag<float>;
using V = hn::Vec<Tag>;
using Vector = Wide3<V>;
using Mask = hn::Mask<Tag>;

HWY_INLINE V all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE V length(const Vector& a) { return hn::Sqrt(dot(a, a)); }
HWY_INLINE Vector absolute(const Vector& a) { return {hn::Abs(a.x), hn::Abs(a.y), hn::Abs(a.z)}; }
HWY_INLINE Vector choose(Mask mask, const Vector& yes, const Vector& no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y),
          hn::IfThenElse(mask, yes.z, no.z)};
}

struct Axes {
  std::array<Vector, 3> axes;

  [[nodiscard]] HWY_INLINE Vector inward(const Vector& a) const {
    return {dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)};
  }
  [[nodiscard]] HWY_INLINE Vector outward(const Vector& a) const {
    return plus_scaled(plus_scaled(scaled(a.x, axes[0]), a.y, axes[1]), a.z, axes[2]);
  }
};

HWY_INLINE Axes axes_of(const Vector& q, V w) {
  const Vector twice = plus(q, q);
  const V diagonal = fused(w + w, w, all(-1));
  return {{plus_scaled(Vector{diagonal, w * twice.z, hn::Neg(w * twice.y)}, q.x, twice),
           plus_scaled(Vector{hn::Neg(w * twice.z), diagonal, w * twice.x}, q.y, twice),
           plus_scaled(Vector{w * twice.y, hn::Neg(w * twice.x), diagonal}, q.z, twice)}};
}

/// Up to a batch of pairs. Spare lanes repeat the last.
struct PairBatch {
  std::array<Lanes<std::uint32_t>, 2> places;
  std::array<std::array<RowLanes<float>, 2>, 2> rows;  ///< For each side, its two rows.

  void load(const ShapeScreen::Bodies& bodies, std::span<const ShapePair> pairs,
            std::span<const std::uint32_t> chosen) {
    for (std::size_t lane = 0; lane < batch_size; ++lane) {
      const ShapePair& pair = pairs[chosen[std::min(lane, chosen.size() - 1)]];
      places[0][lane] = pair.first;
      places[1][lane] = pair.second;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      rows_to_lanes(bodies.rows[0].data(), places[side], rows[side][0]);
      rows_to_lanes(bodies.rows[1].data(), places[side], rows[side][1]);
    }
  }
};

/// One vector of pairs, in the first bodies' axes.
struct PairView {
  Axes second;
  Vector offset;
  std::array<Vector, 2> half;
  std::array<V, 2> radius;
  V diameter;
  V slack;   ///< For rounding.
  V margin;  ///< The envelope, and as far as the two surfaces can move.

  HWY_INLINE PairView(const PairBatch& batch, std::size_t lane) {
    const Tag tag;
    const auto& [a, b] = batch.rows;
    const auto number = [&](const Lanes<float>& lanes)
                            HWY_ATTR { return hn::Load(tag, lanes.data() + lane); };
    const Axes first = axes_of(load3(tag, &a[1][0], lane), number(a[1][3]));
    second = axes_of(load3(tag, &b[1][0], lane), number(b[1][3]));
    for (Vector& axis : second.axes) {
      axis = first.inward(axis);
    }
    const Vector place = load3(tag, &a[0][0], lane);
    offset = first.inward(minus(load3(tag, &b[0][0], lane), place));
    half = {load3(tag, &a[1][4], lane), load3(tag, &b[1][4], lane)};
    radius = {number(a[0][3]), number(b[0][3])};
    diameter = all(4) * number(a[1][7]) * (number(b[1][7]) / (number(a[1][7]) + number(b[1][7])));
    slack = all(4e-6F) * (length(place) + radius[0] + radius[1]);
    margin = fused(all(envelope), diameter, number(a[0][7]) + number(b[0][7])) +
             length(minus(load3(tag, &b[0][4], lane), load3(tag, &a[0][4], lane)));
  }

  [[nodiscard]] HWY_INLINE V clearance(V gap) const {
    return hn::IfThenElseZero(gap - slack > margin, gap - slack);
  }
};

/// The widest gap along the boxes' fifteen axes.
HWY_INLINE V gap_of_boxes(const PairView& pair) {
  const V zero = all(0);
  const V one = all(1);
  const auto scaled_gap = [&](const Vector& axis) HWY_ATTR {
    return hn::Abs(dot(pair.offset, axis)) - dot(pair.half[0], absolute(axis)) -
           dot(pair.half[1], absolute(pair.second.inward(axis)));
  };
  const std::array<Vector, 3> own{{{one, zero, zero}, {zero, one, zero}, {zero, zero, one}}};
  V gap = all(-HUGE_VALF);
#pragma GCC unroll 1
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector& edge = pair.second.axes[i];
    gap = hn::Max(gap, hn::Max(scaled_gap(own[i]), scaled_gap(edge)));
    for (const Vector& axis : {Vector{zero, hn::Neg(edge.z), edge.y}, Vector{edge.z, zero, hn::Neg(edge.x)},
                               Vector{hn::Neg(edge.y), edge.x, zero}}) {
      // Dividing by too much only narrows a gap, and keeps parallel edges harmless.
      gap = hn::Max(gap, scaled_gap(axis) / hn::Max(length(axis), all(0.1F)));
    }
  }
  for (std::size_t side = 0; side < 2; ++side) {
    gap -= hn::IfThenElseZero(pair.half[side].x == zero, pair.radius[side]);
  }
  return gap;
}

/// The corners of each lane's hull. A short list repeats its last.
struct CornerTable {
  std::array<VectorLanes<float>, most_screened_corners> corners;
  std::array<const ShapeScreen::Form*, batch_size> forms{};
  std::size_t count = 0;

  void load(const ShapeScreen::Bodies& bodies, const Lanes<std::uint32_t>& places) {
    count = 0;
    for (std::size_t lane = 0; lane < batch_size; ++lane) {
      const ShapeScreen::Form* form = bodies.forms[places[lane]];
      count = std::max(count, form->corners.size());
      for (std::size_t i = 0; form != forms[lane] && i < most_screened_corners; ++i) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
          corners[i][axis][lane] = form->corners[std::min(i, form->corners.size() - 1)][axis];
        }
      }
      forms[lane] = form;
    }
  }

  /// Returns the corner that lies farthest along `heading`, and gives its index.
  HWY_INLINE Vector farthest(const Vector& heading, std::size_t lane, V& index) const {
    const Tag tag;
    Vector best = load3(tag, corners[0].data(), lane);
    V height = dot(best, heading);
    V next = all(0);
    index = next;
    for (std::size_t i = 1; i < count; ++i) {
      const Vector corner = load3(tag, corners[i].data(), lane);
      const V candidate = dot(corner, heading);
      const Mask higher = candidate > height;
      next += all(1);
      height = hn::Max(height, candidate);
      best = choose(higher, corner, best);
      index = hn::IfThenElse(higher, next, index);
    }
    return best;
  }
};

/// A corner of the difference of two hulls. Its name is 256 times the first's corner, plus the second's.
struct Corner {
  Vector at;
  V name;
};

HWY_INLINE Corner choose(Mask mask, const Corner& yes, const Corner& no) {
  return {choose(mask, yes.at, no.at), hn::IfThenElse(mask, yes.name, no.name)};
}

/// A simplex and its point nearest the origin. One of fewer than three corners repeats them.
struct Simplex {
  std::array<Corner, 3> corners;
  Vector nearest;
  V squared_distance;

  HWY_INLINE void offer(Mask valid, const Vector& point, const Corner& a, const Corner& b, const Corner& c) {
    const V squared = dot(point, point);
    const Mask better = hn::And(valid, squared < squared_distance);
    corners = {choose(better, a, corners[0]), choose(better, b, corners[1]), choose(better, c, corners[2])};
    nearest = choose(better, point, nearest);
    squared_distance = hn::IfThenElse(better, squared, squared_distance);
  }

  /// Tries every face that has the new corner. Returns where that came nearer.
  HWY_INLINE Mask grow(Mask active, const Corner& tip) {
    const V zero = all(0);
    const std::array<Corner, 3> old = corners;
    const V before = squared_distance;
    offer(active, tip.at, tip, tip, tip);
#pragma GCC unroll 1
    for (std::size_t i = 0; i < 3; ++i) {
      const Corner& other = old[i == 2 ? 0 : i + 1];
      const Vector u = minus(old[i].at, tip.at);
      const Vector v = minus(other.at, tip.at);
      const V part = hn::Neg(dot(tip.at, u)) / at_least_tiny(dot(u, u));
      offer(hn::And(active, hn::And(part > zero, part < all(1))), plus_scaled(tip.at, part, u), tip, old[i],
            tip);
      const Vector normal = cross(u, v);
      const V area = dot(normal, normal);
      const V of_u = dot(cross(v, tip.at), normal);
      const V of_v = dot(cross(tip.at, u), normal);
      const Mask inside = hn::And(hn::And(of_u > zero, of_v > zero), of_u + of_v < area);
      offer(hn::And(hn::And(active, inside), area > all(1e-9F)),
            scaled(dot(tip.at, normal) / at_least_tiny(area), normal), tip, old[i], other);
    }
    return squared_distance < before;
  }
};

/// Returns a lower bound on the gap.
HWY_INLINE V approach_hulls(const PairView& pair, const std::array<CornerTable, 2>& tables, std::size_t lane,
                            int steps, std::array<Lanes<float>, 3>& names) {
  // Lengths here are in the two radii together. Hulls at rest overlap a little, so they are first drawn
  // apart.
  const V size = pair.radius[0] + pair.radius[1];
  const V unit = all(1) / size;
  const Vector offset = scaled(unit, pair.offset);
  const Vector lift =
      scaled(all(0.005F) * pair.diameter / hn::Max(length(pair.offset), pair.diameter), offset);
  const Vector lifted = plus(offset, lift);
  const V limit = (pair.margin + pair.slack) * unit;
  Simplex simplex{{}, scaled(all(-1), lifted), all(HUGE_VALF)};
  V gap = all(-HUGE_VALF);
  Mask active = gap < limit;
  for (int step = 0; step < steps && !hn::AllFalse(Tag(), active); ++step) {
    const V distance = at_least_tiny(length(simplex.nearest));
    const Vector normal = scaled(all(-1) / distance, simplex.nearest);
    V first_index;
    V second_index;
    const Vector first = tables[0].farthest(normal, lane, first_index);
    const Vector second = tables[1].farthest(pair.second.inward(scaled(all(-1), normal)), lane, second_index);
    const Corner tip{minus_scaled(minus(scaled(pair.radius[0] * unit, first), lifted), pair.radius[1] * unit,
                                  pair.second.outward(second)),
                     fused(all(256), first_index, second_index)};
    const V lifted_gap = hn::Neg(dot(tip.at, normal));
    // A vector of next to no length has lost its direction.
    active = hn::And(active, distance > all(1e-6F));
    gap = hn::IfThenElse(active, hn::Max(gap, lifted_gap - dot(lift, normal)), gap);
    if (step == 0) {
      simplex = {{tip, tip, tip}, tip.at, dot(tip.at, tip.at)};
      active = hn::And(active, gap <= limit);
    } else {
      active = simplex.grow(hn::And(active, hn::And(gap <= limit, distance - lifted_gap > all(2e-7F))), tip);
    }
  }
  for (std::size_t i = 0; i < 3; ++i) {
    hn::Store(simplex.corners[i].name, Tag(), names[i].data() + lane);
  }
  return gap * size;
}

NearestCorners guess_from(const std::array<Lanes<float>, 3>& names, std::size_t lane) {
  NearestCorners guess;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto name = static_cast<std::uint32_t>(names[i][lane]);
    guess.first[i] = static_cast<std::uint8_t>(name / 256);
    guess.second[i] = static_cast<std::uint8_t>(name % 256);
    guess.count += i == 0 || names[i][lane] != names[0][lane] ? 1 : 0;
  }
  return guess;
}

}  // namespace

void screen_boxes_on_target(const ShapeScreen::Bodies& bodies, std::span<const ShapePair> pairs,
                            std::span<const std::uint32_t> chosen, ShapeScreen::Verdict* verdicts) {
  PairBatch batch;
  Lanes<float> clearances;
  for (; !chosen.empty(); chosen = chosen.subspan(std::min(batch_size, chosen.size()))) {
    batch.load(bodies, pairs, chosen);
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(Tag())) {
      const PairView pair(batch, lane);
      const V gap = hn::Max(gap_of_boxes(pair), length(pair.offset) - pair.radius[0] - pair.radius[1]);
      hn::Store(pair.clearance(gap), Tag(), clearances.data() + lane);
    }
    for (std::size_t lane = 0; lane < std::min(batch_size, chosen.size()); ++lane) {
      verdicts[chosen[lane]].clearance = clearances[lane];
    }
  }
}

void screen_hulls_on_target(const ShapeScreen::Bodies& bodies, std::span<const ShapePair> pairs,
                            std::span<const std::uint32_t> chosen, int steps,
                            ShapeScreen::Verdict* verdicts) {
  PairBatch batch;
  std::array<CornerTable, 2> tables;
  Lanes<float> clearances;
  std::array<Lanes<float>, 3> names;
  for (; !chosen.empty(); chosen = chosen.subspan(std::min(batch_size, chosen.size()))) {
    batch.load(bodies, pairs, chosen);
    tables[0].load(bodies, batch.places[0]);
    tables[1].load(bodies, batch.places[1]);
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(Tag())) {
      const PairView pair(batch, lane);
      hn::Store(pair.clearance(approach_hulls(pair, tables, lane, steps, names)), Tag(),
                clearances.data() + lane);
    }
    for (std::size_t lane = 0; lane < std::min(batch_size, chosen.size()); ++lane) {
      verdicts[chosen[lane]] = {clearances[lane], guess_from(names, lane)};
    }
  }
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(screen_boxes_on_target);
HWY_EXPORT(screen_hulls_on_target);

void screen_boxes(const ShapeScreen::Bodies& bodies, std::span<const ShapePair> pairs,
                  std::span<const std::uint32_t> chosen, ShapeScreen::Verdict* verdicts) {
  HWY_DYNAMIC_DISPATCH(screen_boxes_on_target)(bodies, pairs, chosen, verdicts);
}

void screen_hulls(const ShapeScreen::Bodies& bodies, std::span<const ShapePair> pairs,
                  std::span<const std::uint32_t> chosen, int steps, ShapeScreen::Verdict* verdicts) {
  HWY_DYNAMIC_DISPATCH(screen_hulls_on_target)(bodies, pairs, chosen, steps, verdicts);
}

}  // namespace scree
#endif
