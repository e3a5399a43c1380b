#include "solver/law_sums.hpp"

#include "solver/law_block.hpp"
#include "solver/shape_block.hpp"

namespace scree {
namespace {

/// Calls `visit` with each row that a couple acts on, and the impulse on its spin. Returns the sum of each
/// couple times its wall's drift.
template <class Real, class Visit>
double for_each_spin_impulse(const Block<Real>& block, int side, Visit visit) {
  const LawBlock<Real>& laws = *block.laws;
  for (std::size_t at = 1; at < laws.sphere_turnings.size(); ++at) {
    const Batch<Real>& batch = block.batches[at];
    for (std::size_t lane = 0; lane < batch_size; ++lane) {
      const Vec3 couple = lane_of(laws.spheres.couples[side][at], lane);
      visit(batch.first[lane], laws.sphere_turnings[at][0][lane] * couple);
      visit(batch.second[lane], laws.sphere_turnings[at][1][lane] * couple);
    }
  }
  double drift = 0;
  for (std::size_t at = 0; at < laws.patch_turnings.size(); ++at) {
    const PatchBatch<Real>& batch = block.shapes->batches[at];
    const PatchTurning<Real>& turning = laws.patch_turnings[at];
    for (std::size_t lane = 0; lane < batch_size; ++lane) {
      Vec3 couple;
      for (std::size_t point = 0; point < batch.points; ++point) {
        couple += lane_of(laws.points.couples[side][batch.first_point + point], lane);
      }
      visit(batch.first[lane], combination(axes_of(turning.levers[0], lane), couple));
      visit(batch.second[lane], combination(axes_of(turning.levers[1], lane), couple));
      drift += dot(couple, lane_of(turning.drift, lane));
    }
  }
  return drift;
}

template <class Real>
void add_to_spin(Row<Real>& row, const Vec3& change) {
  row[4] += static_cast<Real>(change.x);
  row[5] += static_cast<Real>(change.y);
  row[6] += static_cast<Real>(change.z);
}

/// The impulse times the speed at which the springs yield to `part` of it.
template <class Real>
double yielding(const LawLanes<Real>& terms, std::size_t lane, const Vec3& impulse, const Vec3& normal,
                double part) {
  const double pressing = dot(impulse, normal);
  const Vec3 across = impulse - pressing * normal;
  return terms.softness[lane] * pressing * (part * pressing + terms.cohesion[lane]) +
         terms.shear_softness[lane] * dot(across, part * across - lane_of(terms.bristle, lane));
}

template <class Real>
double slope_of_springs(const Block<Real>& block, int side, double part) {
  const LawBlock<Real>& laws = *block.laws;
  double sum = 0;
  for (const LawContact& contact : laws.spheres.contacts) {
    const std::size_t at = contact.slot / batch_size;
    const std::size_t lane = contact.slot % batch_size;
    sum += yielding(laws.spheres.terms[at], lane, impulse_at(block.impulses[side], contact.slot),
                    lane_of(block.batches[at].normal, lane), part);
  }
  for (const LawContact& contact : laws.points.contacts) {
    sum += yielding(laws.points.terms[contact.slot / batch_size], contact.slot % batch_size,
                    impulse_at(block.shapes->impulses[side], contact.slot), {1, 0, 0}, part);
  }
  return sum;
}

}  // namespace

template <class Real>
void apply_couples(Block<Real>& block, int side) {
  Row<Real>* rows = block.velocities[side].data();
  for_each_spin_impulse(block, side, [&](std::uint32_t row, const Vec3& impulse) {
    add_to_spin(rows[row], rows[row][7] * impulse);
  });
}

template <class Real>
double full_law_slope(const Block<Real>& block, int side, int velocity_side) {
  const Row<Real>* rows = block.velocities[velocity_side].data();
  double sum = block.laws->used.compliance ? slope_of_springs(block, side, velocity_side == 0 ? 0 : 1) : 0;
  const double drift = for_each_spin_impulse(
      block, side, [&](std::uint32_t row, const Vec3& impulse) { sum += dot(rows[row].back(), impulse); });
  return sum + drift;
}

template <class Real>
void sum_couples(Block<Real>& block, int side, double mass_unit) {
  Row<double>* totals = block.net_impulses.data();
  for_each_spin_impulse(block, side, [&](std::uint32_t row, const Vec3& impulse) {
    add_to_spin(totals[row], mass_unit * impulse);
  });
}

template void apply_couples(Block<float>&, int);
template void apply_couples(Block<double>&, int);
template double full_law_slope(const Block<float>&, int, int);
template double full_law_slope(const Block<double>&, int, int);
template void sum_couples(Block<float>&, int, double);
template void sum_couples(Block<double>&, int, double);

}  // namespace scree
