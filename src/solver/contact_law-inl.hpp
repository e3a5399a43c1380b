// The friction laws, for any kind of contact. Included once for each vector target.
#if defined(SCREE_SOLVER_CONTACT_LAW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SOLVER_CONTACT_LAW_INL
#undef SCREE_SOLVER_CONTACT_LAW_INL
#else
#define SCREE_SOLVER_CONTACT_LAW_INL
#endif

#include "solver/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {

/// Keeps divisions finite in unused lanes.
template <class V>
HWY_INLINE V at_least_tiny(V value) {
  return hn::Max(value, hn::Set(hn::DFromV<V>(), 1e-25F));
}

/// `updated` less the extrapolated impulse, which the velocities already hold without its rounding. In a deep
/// bed, momentum would pile that rounding up until impulses and velocities disagree.
template <class V>
HWY_INLINE Wide3<V> unrounded_change(const Wide3<V>& updated, const Wide3<V>& last, V momentum,
                                     const Wide3<V>& last_change) {
  return minus_scaled(minus(updated, last), momentum, last_change);
}

/// An impulse that obeys a law: its normal part, and what is kept of the trial's tangential part.
template <class V>
struct Admissible {
  V normal;
  V tangential_part;
};

/// Coulomb's law: the normal impulse stands, and the tangential one is cut to its disc.
template <class V>
HWY_INLINE Admissible<V> clamp_to_disc(V normal, V tangential, V friction) {
  const hn::DFromV<V> tag;
  const V pressing = hn::Max(normal, hn::Zero(tag));
  return {pressing, hn::Min(friction * pressing / at_least_tiny(tangential), hn::Set(tag, 1))};
}

/// The nearest point of the friction cone, where the two directions count with the given weights.
template <class V>
HWY_INLINE Admissible<V> project_on_cone(V normal, V tangential, V friction, V normal_weight,
                                         V tangential_weight) {
  const V coupling = friction * tangential_weight;
  const V on_surface =
      fused(coupling, tangential, normal_weight * normal) / fused(coupling, friction, normal_weight);
  // Inside the cone, the trial's own normal part is the greater.
  return clamp_to_disc(hn::Max(normal, on_surface), tangential, friction);
}

/// The tangential part to keep if friction may rise from its `held` size by only `growth` of the way to its
/// bound. A solution of the law is still a solution.
template <class V>
HWY_INLINE V restrained(const Admissible<V>& solved, V tangential, V friction, V held, double growth) {
  const hn::DFromV<V> tag;
  const V bound =
      fused(hn::Set(tag, static_cast<hn::TFromV<V>>(growth)), friction * solved.normal - held, held);
  return hn::Min(solved.tangential_part, bound / at_least_tiny(tangential));
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
