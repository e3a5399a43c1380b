// Gathers what a measured sweep sees, for any kind of contact. Included once for each vector target.
#if defined(SCREE_SOLVER_LANE_MEASURE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SOLVER_LANE_MEASURE_INL
#undef SCREE_SOLVER_LANE_MEASURE_INL
#else
#define SCREE_SOLVER_LANE_MEASURE_INL
#endif

#include "solver/rows-inl.hpp"
#include "solver/sweep.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {

template <class Real>
struct LaneMeasure {
  using Tag = hn::ScalableTag<Real>;
  using V = hn::Vec<Tag>;

  /// The share of a step's own length by which it must descend: beta of assumption A3 in Anitescu and Tasora.
  static constexpr double descent_margin = 1e-3;

  Lanes<Real> squared_residuals{};
  Lanes<Real> squared_speeds{};
  Lanes<Real> descent{};
  Lanes<Real> loaded{};
  Lanes<Real> worst_violation{};

  HWY_INLINE void add(Tag tag, std::size_t lane, V squared_residual, V squared_speed, V normal_impulse,
                      V opening) {
    const auto presses = normal_impulse > hn::Zero(tag);
    add_to(squared_residuals, lane, tag, squared_residual);
    add_to(squared_speeds, lane, tag, hn::IfThenElseZero(presses, squared_speed));
    add_to(loaded, lane, tag, hn::IfThenElseZero(presses, hn::Set(tag, 1)));
    raise_to(worst_violation, lane, tag, hn::Neg(opening));
  }

  HWY_INLINE void add_descent(Tag tag, std::size_t lane, const SweepRule& rule, V squared_change, V step,
                              V curvature) {
    const auto own = hn::Set(tag, static_cast<Real>((1 - descent_margin) / rule.lambda));
    add_to(descent, lane, tag, fused_less(hn::Set(tag, 0.5), curvature, own * squared_change / step));
  }

  HWY_INLINE void add_to_total(SweepMeasure& measure) const {
    measure.squared_residuals.add(total(squared_residuals));
    measure.squared_speeds.add(total(squared_speeds));
    measure.descent.add(total(descent));
    measure.loaded += static_cast<std::uint64_t>(total(loaded));
    measure.worst_violation = std::max(measure.worst_violation, largest(worst_violation));
  }
};

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
