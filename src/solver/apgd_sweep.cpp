#include "solver/apgd_sweep.hpp"

#include "solver/apgd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/apgd_sweep.cpp"
#include <hwy/foreach_target.h>

#include "solver/contact_law-inl.hpp"
#include "solver/lane_measure-inl.hpp"
#include "solver/patch_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

/// Takes one block's step. Velocities are read from the start, and their changes gather in rows of their own,
/// where small ones are not lost to rounding.
template <class Real>
class GradientStep {
  using Tag = hn::ScalableTag<Real>;
  using V = hn::Vec<Tag>;

  /// A contact in each lane. Its vectors may be in any axes.
  struct Contacts {
    Wide3<V> normal;
    Wide3<V> velocity;
    V bias;
    V friction;
    V normal_mobility;
    V tangential_mobility;
  };

  /// A batch's impulses.
  struct Iterates {
    const VectorLanes<Real>& latest;
    VectorLanes<Real>& start;
    VectorLanes<Real>& next;  ///< Until it is written, the one before the latest.
  };

 public:
  GradientStep(Block<Real>& block, int from, int side, const SweepRule& rule, ApgdStart<Real>& start)
      : block_(block), from_(from), side_(side), rule_(rule), start_(start) {}

  void take(SweepMeasure& measure) {
    Buffer<Row<Real>>& rows = block_.velocities[side_];
    if (!rule_.repeated) {
      start_.velocities.assign(rows.begin(), rows.end());
    }
    for (Row<Real>& row : rows) {
      row = {{0, 0, 0, row[3], 0, 0, 0, row[7]}};
    }
    step_spheres();
    if (block_.shapes) {
      step_patches(*block_.shapes);
    }
    double curvature = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Row<Real>& row = rows[i];
      if (row[3] > 0) {
        curvature += squared_norm(row.front()) / row[3] + squared_norm(row.back()) / row[7];
      }
      for (std::size_t axis = 0; axis < 3; ++axis) {
        row[axis] += start_.velocities[i][axis];
        row[4 + axis] += start_.velocities[i][4 + axis];
      }
    }
    seen_.add_to_total(measure);
    measure.descent.add(ApgdControl::descent_slack * total(squared_steps_) / rule_.omega - curvature);
    measure.uphill.add(total(uphill_));
  }

 private:
  /// Returns the change from the start.
  HWY_INLINE Wide3<V> update(const Contacts& contacts, const Iterates& impulses, std::size_t lane) {
    const Tag tag;
    const auto& [normal, velocity, bias, friction, normal_mobility, tangential_mobility] = contacts;
    const auto last = load3(tag, impulses.latest.data(), lane);
    const auto start = rule_.repeated ? load3(tag, impulses.start.data(), lane)
                                      : plus_scaled(last, hn::Set(tag, static_cast<Real>(rule_.momentum)),
                                                    minus(last, load3(tag, impulses.next.data(), lane)));
    store3(start, tag, impulses.start.data(), lane);

    const V omega = hn::Set(tag, static_cast<Real>(rule_.omega));
    const V opening = dot(velocity, normal) + bias;
    const V trial_normal = fused_less(omega / normal_mobility, opening, dot(start, normal));
    const auto moved = minus_scaled(start, omega / tangential_mobility, velocity);
    const auto trial = minus_scaled(moved, dot(moved, normal), normal);
    const V length = hn::Sqrt(dot(trial, trial));
    const auto solved =
        rule_.law == FrictionLaw::coulomb
            ? clamp_to_disc(trial_normal, length, friction)
            : project_on_cone(trial_normal, length, friction, normal_mobility, tangential_mobility);
    const auto updated = plus_scaled(scaled(solved.normal, normal), solved.tangential_part, trial);
    store3(updated, tag, impulses.next.data(), lane);

    const auto change = minus(updated, start);
    const auto speed = plus_scaled(scaled(tangential_mobility, change),
                                   (normal_mobility - tangential_mobility) * dot(change, normal), normal);
    seen_.add(tag, lane, dot(speed, speed) / (omega * omega), dot(velocity, velocity), solved.normal,
              opening);
    add_to(squared_steps_, lane, tag, dot(speed, change));
    add_to(uphill_, lane, tag, dot(speed, minus(last, updated)));
    return change;
  }

  void step_spheres() {
    const Tag tag;
    start_.impulses.resize(block_.batches.size());
    RowLanes<Real> pair;
    ImpulseLanes<Real> changes;
    for (std::size_t at = 1; at < block_.batches.size(); ++at) {
      const Batch<Real>& batch = block_.batches[at];
      gather(start_.velocities.data(), batch.first.data(), batch.second.data(), velocity_signs<Real>, pair);
      for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
        const auto normal = load3(tag, batch.normal.data(), lane);
        const V mobility = at_least_tiny(hn::Load(tag, pair[3].data() + lane));
        const auto change = update(
            {normal, relative_velocity(tag, pair, normal, lane), hn::Load(tag, batch.bias.data() + lane),
             hn::Load(tag, block_.friction[block_.same_friction ? 0 : at].data() + lane), mobility,
             mobility + hn::Load(tag, pair[7].data() + lane)},
            {block_.impulses[from_][at], start_.impulses[at], block_.impulses[side_][at]}, lane);
        store3(change, tag, changes.linear.data(), lane);
        store3(cross(change, normal), tag, changes.angular.data(), lane);
      }
      scatter(changes, batch, block_.velocities[side_].data());
    }
  }

  /// The diagonal of a point's block.
  static HWY_INLINE V mobility_along(std::size_t direction, const PatchRows<Real>& rows,
                                     const PointBatch<Real>& point, std::size_t lane) {
    V sum = at_least_tiny(rows.mobility(lane));
    for (std::size_t side = 0; side < 2; ++side) {
      const auto lever = load3(Tag(), point.levers[side][direction].data(), lane);
      sum = fused(hn::Load(Tag(), rows.bodies[side][7].data() + lane), dot(lever, lever), sum);
    }
    return sum;
  }

  void step_patches(ShapeBlock<Real>& shapes) {
    const Tag tag;
    const Wide3<V> normal{hn::Set(tag, 1), hn::Zero(tag), hn::Zero(tag)};
    start_.point_impulses.resize(shapes.points.size());
    PatchRows<Real> rows;
    PatchRows<Real> changes;
    for (const PatchBatch<Real>& batch : shapes.batches) {
      rows.read(start_.velocities.data(), batch);
      changes.read(block_.velocities[side_].data(), batch);
      for (std::size_t at = batch.first_point; at < batch.first_point + batch.points; ++at) {
        const PointBatch<Real>& point = shapes.points[at];
        for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
          const auto change = update(
              {normal, rows.velocity(point, lane), hn::Load(tag, point.bias.data() + lane),
               hn::Load(tag, batch.friction.data() + lane), mobility_along(0, rows, point, lane),
               hn::Max(mobility_along(1, rows, point, lane), mobility_along(2, rows, point, lane))},
              {shapes.impulses[from_][at], start_.point_impulses[at], shapes.impulses[side_][at]}, lane);
          changes.push(point, change, lane);
        }
      }
      changes.write(batch, block_.velocities[side_].data());
    }
  }

  LaneMeasure<Real> seen_;
  Lanes<Real> squared_steps_{};  ///< Weighted by the mobilities.
  Lanes<Real> uphill_{};
  Block<Real>& block_;
  int from_;
  int side_;
  const SweepRule& rule_;
  ApgdStart<Real>& start_;
};

template <class Real>
void take_step(Block<Real>& block, int from, int side, const SweepRule& rule, ApgdStart<Real>& start,
               SweepMeasure& measure) {
  GradientStep<Real>(block, from, side, rule, start).take(measure);
}

}  // namespace

auto apgd_functions() { return std::pair(&take_step<float>, &take_step<double>); }

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(apgd_functions);

template <class Real>
void apgd_sweep(Block<Real>& block, int from, int side, const SweepRule& rule, ApgdStart<Real>& start,
                SweepMeasure& measure) {
  std::get<decltype(&apgd_sweep<Real>)>(HWY_DYNAMIC_DISPATCH(apgd_functions)())(block, from, side, rule,
                                                                                start, measure);
}

template void apgd_sweep(Block<float>&, int, int, const SweepRule&, ApgdStart<float>&, SweepMeasure&);
template void apgd_sweep(Block<double>&, int, int, const SweepRule&, ApgdStart<double>&, SweepMeasure&);

}  // namespace scree
#endif
