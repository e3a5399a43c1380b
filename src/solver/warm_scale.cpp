#include "solver/warm_scale.hpp"

#include <cmath>

namespace scree {
namespace {

/// A tile lies still if its slope for each contact is within this part of a weight times its kick.
constexpr double still_part = 0.05;

/// A narrower bed feels a heavy body everywhere.
constexpr std::uint64_t tiles_of_wide_bed = 8;

/// A greater cut is for a hard landing, which would sink in without it.
constexpr double slight_cut = 0.25;

}  // namespace

WarmScale::WarmScale(const StepContext& context)
    : has_heavy_body_(context.heavy_mass < HUGE_VAL),
      still_slope_(still_part * context.typical_mass / context.mass_unit *
                   squared_norm(context.gravity_kick)) {}

void WarmScale::add_at_one(double slope, std::size_t contacts) {
  at_one_.add(slope);
  contacts_ += contacts;
  if (std::abs(slope) < still_slope_ * static_cast<double>(contacts)) {
    still_contacts_ += contacts;
    ++still_tiles_;
  }
}

void WarmScale::merge(const WarmScale& other) {
  at_zero_.merge(other.at_zero_);
  at_one_.merge(other.at_one_);
  contacts_ += other.contacts_;
  still_contacts_ += other.still_contacts_;
  still_tiles_ += other.still_tiles_;
}

double WarmScale::momentum() const {
  const double at_zero = at_zero_.value();
  const double at_one = at_one_.value();
  if (at_one <= 0) {
    return 0;
  }
  const double best = at_zero < 0 ? at_one / (at_zero - at_one) : -1;
  // For the knocks of a heavy body in one place, a cut would shake the whole bed.
  const bool is_mostly_still = still_tiles_ >= tiles_of_wide_bed && 2 * still_contacts_ >= contacts_;
  return has_heavy_body_ && is_mostly_still && best > -slight_cut ? 0 : best;
}

}  // namespace scree
