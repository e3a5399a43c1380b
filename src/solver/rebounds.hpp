#pragma once

#include <optional>

#include "solver/block.hpp"

// What keeps a rebound from adding energy. docs/contact-laws.md derives it.

namespace scree {

struct Rebound {
  double speed = 0;     ///< At which the two are to part.
  double credit = 0;    ///< The energy that the contact took from them as it closed.
  double approach = 0;  ///< The speed at which it would still close if nothing held it.
  double drag = 0;      ///< Twice the work of friction for a unit of normal impulse, if that is positive.
};

struct ReboundTerms {
  double limit = HUGE_VAL;     ///< The greatest impulse that may be spent on the rebound.
  std::optional<double> bias;  ///< That of a rigid contact, which then takes the place of the usual one.
};

ReboundTerms terms_of(const Rebound& rebound);

/// Lowers the rebounds in which friction has done so much work, under the impulses of `side`, that they add
/// energy. Returns whether there were any: the solve must then go on.
template <class Real>
bool tame_rebounds(Block<Real>& block, int side, double mass_unit);

}  // namespace scree
