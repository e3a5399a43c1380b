// The full contact law, for any kind of contact. Included once for each vector target.
#if defined(SCREE_SOLVER_FULL_LAW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SOLVER_FULL_LAW_INL
#undef SCREE_SOLVER_FULL_LAW_INL
#else
#define SCREE_SOLVER_FULL_LAW_INL
#endif

#include "solver/contact_law-inl.hpp"
#include "solver/lane_measure-inl.hpp"
#include "solver/law_block.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {

/// A vector's part along a contact's normal, and the rest.
template <class V>
struct Split {
  V normal;
  Wide3<V> across;
};

/// The most speed that a unit of impulse gives, along the normal and across it.
template <class V>
struct Mobility {
  V normal;
  V across;
};

/// An impulse that is to be updated, and the relative velocity that it acts on.
template <class V>
struct Channel {
  Split<V> impulse;
  Split<V> velocity;
  Mobility<V> mobility;
};

/// One resistance of a trial impulse: its length, its coefficient, and its weight in the projection.
template <class V>
struct WideResistance {
  V size;
  V coefficient;
  V weight;

  [[nodiscard]] HWY_INLINE V part_kept(V load) const {
    return clamp_to_disc(load, size, coefficient).tangential_part;
  }
};

/// The normal part of the nearest point of the cone. Resistances beyond their bounds pull it up.
template <class V, std::size_t Count>
HWY_INLINE V raised_to_cone(V normal, V normal_weight, const std::array<WideResistance<V>, Count>& all) {
  V raised = normal;
  for (std::size_t round = 0; round < Count; ++round) {
    V pull = normal_weight * normal;
    V weight = normal_weight;
    for (const WideResistance<V>& one : all) {
      const V coupling =
          hn::IfThenElseZero(one.size > one.coefficient * raised, one.weight * one.coefficient);
      pull = fused(coupling, one.size, pull);
      weight = fused(coupling, one.coefficient, weight);
    }
    raised = hn::Max(raised, pull / weight);
  }
  return raised;
}

/// One update of a vector of contacts. A `Contact` has
///
/// - force() and couple(), the two channels as the bodies now move;
/// - push() and twist(), which replace their impulses;
/// - bias(), held() for the size of the last friction, and dragged() for what a normal impulse does to the
/// slip;
/// - bound(), which raises the mobilities until they bound all couplings between the parts.
template <class Real, class Contact>
class FullLaw {
 public:
  HWY_INLINE FullLaw(Contact& contact, const LawLanes<Real>& terms, std::size_t lane, LawsInUse used)
      : contact_(contact), terms_(terms), lane_(lane), used_(used), force_(contact.force()) {}

  /// Under Coulomb's law the parts are solved in turn, each with the velocities that the last one left.
  HWY_INLINE void solve_in_turn(double friction_growth, LaneMeasure<Real>* measure) {
    start();
    const V load = settle([](V trial, V /*mobility*/) { return trial; });
    const Wide3<V> trial = sliding_trial(contact_.dragged(force_.velocity.across, load - load_));
    const WideResistance<V> sliding{length(trial), term(terms_.friction), force_.mobility.across};
    const V lawful = sliding.part_kept(load);
    const V part = friction_growth < 1 ? restrained<V>({load, lawful}, sliding.size, sliding.coefficient,
                                                       contact_.held(), friction_growth)
                                       : lawful;
    contact_.push({load - cohesion_, scaled(part, trial)});
    V squared_residual = hn::Zero(tag);
    if (used_.turning) {
      const Channel<V> couple = contact_.couple();
      const Split<V> turned = turning_trial(couple);
      squared_residual = twist(couple, turned, turning_resistances(couple, turned), load, measure != nullptr);
    }
    report(load, scaled(lawful, trial), squared_residual, measure);
  }

  /// Under the cone law all parts take one step, and are projected together.
  HWY_INLINE void solve_on_cone(LaneMeasure<Real>* measure) {
    const V zero = hn::Zero(tag);
    const Split<V> none{zero, {zero, zero, zero}};
    Channel<V> couple{none, none, {hn::Set(tag, 1), hn::Set(tag, 1)}};
    if (used_.turning) {
      couple = contact_.couple();
    }
    contact_.bound(force_.mobility, couple.mobility, used_.turning);
    start();
    const Wide3<V> trial = sliding_trial(force_.velocity.across);
    const WideResistance<V> sliding{length(trial), term(terms_.friction), force_.mobility.across};
    const Split<V> turned = turning_trial(couple);
    const auto turning = turning_resistances(couple, turned);
    const std::array<WideResistance<V>, 3> all{sliding, turning[0], turning[1]};
    const V load = settle([&](V normal, V mobility) { return raised_to_cone(normal, mobility, all); });
    const Wide3<V> friction = scaled(sliding.part_kept(load), trial);
    contact_.push({load - cohesion_, friction});
    report(load, friction, used_.turning ? twist(couple, turned, turning, load, measure != nullptr) : zero,
           measure);
  }

 private:
  using Tag = hn::ScalableTag<Real>;
  using V = hn::Vec<Tag>;
  using TurningResistances = std::array<WideResistance<V>, 2>;
  static constexpr Tag tag{};

  [[nodiscard]] HWY_INLINE V term(const Lanes<Real>& lanes) const {
    return hn::Load(tag, lanes.data() + lane_);
  }
  static HWY_INLINE V length(const Wide3<V>& vector) { return hn::Sqrt(dot(vector, vector)); }

  static HWY_INLINE V squared_speed_of_change(const Channel<V>& channel, V normal_change,
                                              const Wide3<V>& across) {
    const V along = channel.mobility.normal * normal_change;
    const Wide3<V> rest = scaled(channel.mobility.across, minus(across, channel.impulse.across));
    return fused(along, along, dot(rest, rest));
  }

  HWY_INLINE void start() {
    cohesion_ = used_.cohesion ? term(terms_.cohesion) : hn::Zero(tag);
    load_ = force_.impulse.normal + cohesion_;
    opening_ = force_.velocity.normal + contact_.bias();
    rigid_mobility_ = force_.mobility.normal;
    if (used_.compliance) {
      opening_ = fused(term(terms_.softness), load_, opening_);
      force_.mobility.normal += term(terms_.softness);
      force_.mobility.across += term(terms_.shear_softness);
    }
  }

  /// The load that keeps the two apart or, up to its limit, the one that gives them their rebound.
  template <class Raise>
  HWY_INLINE V settle(Raise raise) {
    const auto load_for = [&](V speed, V mobility) HWY_ATTR {
      return raise(fused_less(hn::Set(tag, 1) / mobility, speed, load_), mobility);
    };
    V load = load_for(opening_, force_.mobility.normal);
    if (used_.rebound || used_.compliance) {
      const V limit = term(terms_.rebound_limit);
      const V surplus = force_.velocity.normal - term(terms_.rebound);
      load = hn::Max(load, hn::Min(limit, load_for(surplus, rigid_mobility_)));
      // A rebound that falls short is a violation only as far as its limit lets it be mended.
      const V spent = (hn::Max(load_, hn::Zero(tag)) - limit) * rigid_mobility_;
      opening_ = hn::Min(opening_, hn::Max(surplus, spent));
    }
    return hn::Max(load, hn::Zero(tag));
  }

  [[nodiscard]] HWY_INLINE Wide3<V> sliding_trial(Wide3<V> slip) const {
    if (used_.compliance) {
      slip = plus_scaled(slip, term(terms_.shear_softness),
                         minus(force_.impulse.across, load3(tag, terms_.bristle.data(), lane_)));
    }
    return minus_scaled(force_.impulse.across, hn::Set(tag, 1) / force_.mobility.across, slip);
  }

  static HWY_INLINE Split<V> turning_trial(const Channel<V>& couple) {
    return {couple.impulse.normal - couple.velocity.normal / couple.mobility.normal,
            minus_scaled(couple.impulse.across, hn::Set(tag, 1) / couple.mobility.across,
                         couple.velocity.across)};
  }

  [[nodiscard]] HWY_INLINE TurningResistances turning_resistances(const Channel<V>& couple,
                                                                  const Split<V>& trial) const {
    return {{{length(trial.across), term(terms_.rolling), couple.mobility.across},
             {hn::Abs(trial.normal), term(terms_.spinning), couple.mobility.normal}}};
  }

  /// Returns the squared residual, if it is wanted.
  HWY_INLINE V twist(const Channel<V>& couple, const Split<V>& trial, const TurningResistances& resistances,
                     V load, bool measured) {
    const V most_spinning = resistances[1].coefficient * load;
    const Split<V> updated{hn::Min(hn::Max(trial.normal, hn::Neg(most_spinning)), most_spinning),
                           scaled(resistances[0].part_kept(load), trial.across)};
    contact_.twist(updated);
    return measured ? squared_speed_of_change(couple, updated.normal - couple.impulse.normal, updated.across)
                    : hn::Zero(tag);
  }

  HWY_INLINE void report(V load, const Wide3<V>& friction, V squared_turning_residual,
                         LaneMeasure<Real>* measure) const {
    if (measure != nullptr) {
      const Split<V>& velocity = force_.velocity;
      measure->add(
          tag, lane_, squared_speed_of_change(force_, load - load_, friction) + squared_turning_residual,
          fused(velocity.normal, velocity.normal, dot(velocity.across, velocity.across)), load, opening_);
    }
  }

  Contact& contact_;
  const LawLanes<Real>& terms_;
  std::size_t lane_;
  LawsInUse used_;
  Channel<V> force_;
  V cohesion_;
  V load_;  ///< Before the update.
  V opening_;
  V rigid_mobility_;  ///< Without the softness, which a rebound does not have.
};

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
