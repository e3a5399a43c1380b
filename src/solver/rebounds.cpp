#include "solver/rebounds.hpp"

#include <algorithm>

#include "solver/law_block.hpp"

namespace scree {
namespace {

// Both are parts of the speed of the rebound.
constexpr double barely_slowed = 0.5;
constexpr double negligible_drag = 0.005;

/// `normal` is in the axes of the impulse.
template <class Real>
bool tame(LawContact& contact, LawLanes<Real>& lanes, Real& bias, const Vec3& impulse, const Vec3& normal,
          double mass_unit) {
  const std::size_t lane = contact.slot % batch_size;
  const double pressing = dot(impulse, normal);
  // The slip at the end opposes friction, so leaving it out errs on the safe side.
  const Rebound rebound{lanes.rebound[lane], contact.credit, contact.approach,
                        dot(impulse, vector_of(contact.slip)) / pressing};
  if (!(pressing > 0 && rebound.drag > contact.drag + negligible_drag * rebound.speed)) {
    return false;
  }
  const ReboundTerms terms = terms_of(rebound);
  if (mass_unit * pressing <= terms.limit) {
    return false;
  }
  contact.drag = static_cast<float>(rebound.drag);
  lanes.rebound_limit[lane] = lanes.cohesion[lane] + static_cast<Real>(terms.limit / mass_unit);
  if (terms.bias) {
    bias = static_cast<Real>(*terms.bias);
    lanes.softness[lane] = 0;
  }
  return true;
}

}  // namespace

ReboundTerms terms_of(const Rebound& rebound) {
  // An impulse does work at the mean of the speeds before and after, and may do no more than the credit.
  const double free_speed = rebound.approach - rebound.drag;
  const double mean_speed = 0.5 * (rebound.speed - free_speed);
  if (mean_speed <= 0) {
    return {};
  }
  ReboundTerms terms{rebound.credit / mean_speed};
  // After a step that barely slowed them, the limit can fall short even of stopping them. But to part at the
  // free speed costs nothing.
  if (rebound.approach > barely_slowed * rebound.speed) {
    terms.bias = -std::max(free_speed, 0.0);
  }
  return terms;
}

template <class Real>
bool tame_rebounds(Block<Real>& block, int side, double mass_unit) {
  if (!block.laws || !block.laws->used.rebound) {
    return false;
  }
  bool any = false;
  LawPart<Real>& spheres = block.laws->spheres;
  for (LawContact& contact : spheres.contacts) {
    if (contact.credit > 0) {
      Batch<Real>& batch = block.batches[contact.slot / batch_size];
      const std::size_t lane = contact.slot % batch_size;
      any |= tame(contact, spheres.terms[contact.slot / batch_size], batch.bias[lane],
                  impulse_at(block.impulses[side], contact.slot), lane_of(batch.normal, lane), mass_unit);
    }
  }
  LawPart<Real>& points = block.laws->points;
  for (LawContact& contact : points.contacts) {
    if (contact.credit > 0) {
      any |= tame(contact, points.terms[contact.slot / batch_size],
                  block.shapes->points[contact.slot / batch_size].bias[contact.slot % batch_size],
                  impulse_at(block.shapes->impulses[side], contact.slot), {1, 0, 0}, mass_unit);
    }
  }
  return any;
}

template bool tame_rebounds(Block<float>&, int, double);
template bool tame_rebounds(Block<double>&, int, double);

}  // namespace scree
