#include "solver/soft_overlap.hpp"

#include <algorithm>

#include "core/runs.hpp"
#include "solver/cohesion_shares.hpp"
#include "solver/law_terms.hpp"
#include "solver/movers.hpp"

namespace scree {
namespace {

struct Touch {
  ShapePair pair;
  Vec3 normal;
  double gap = 0;
  double diameter = 0;
  PairImpulse last_impulse{};
  double share = 1;            ///< Of the pair's cohesion.
  std::array<Vec3, 2> arms{};  ///< From each centre to the point; a sphere needs none.
};

/// How fast the two surfaces part.
double opening_speed(const Touch& touch, const Tile& tile, const StepContext& context) {
  const auto velocity_at = [](const Body& body, const Vec3& arm) {
    return body.velocity + cross(body.angular_velocity, arm);
  };
  const Body& second = tile.bodies[touch.pair.second];
  const Vec3 of_first =
      touch.pair.wall_id != 0
          ? context.moving_walls[touch.pair.first].velocity_at(second.position + touch.arms[1])
          : velocity_at(tile.bodies[touch.pair.first], touch.arms[0]);
  return dot(velocity_at(second, touch.arms[1]) - of_first, touch.normal);
}

double kept_depth(const Touch& touch, const ContactProperties& properties, const Tile& tile,
                  const StepContext& context) {
  const double load = dot(vector_of(touch.last_impulse), touch.normal) / context.last_step +
                      touch.share * properties.cohesion;
  // In a rebound, the spring pushes against its damper too.
  const double drag = properties.damping * std::max(opening_speed(touch, tile, context), 0.0);
  return std::clamp((load + drag) / properties.stiffness, 0.0, -touch.gap);
}

}  // namespace

bool keeps_soft_overlap(const StepContext& context) {
  return context.relaxing && (context.hardens || laws_in_use(*context.scene).compliance);
}

template <class Real>
Overlap keep_soft_overlap(const Tile& tile, const StepContext& context, Block<Real>& block) {
  Overlap left;
  const auto keep = [&](const Touch& touch, Real& bias) {
    if (!(touch.gap < 0)) {
      return;
    }
    const ContactProperties& properties = properties_of(touch.pair, tile, context);
    const double gap = touch.gap + kept_depth(touch, properties, tile, context);
    // Steps leave the allowed overlap alone only at a rigid contact. A spring would push all of it out.
    const double allowance = context.hardens ? allowed_overlap * touch.diameter : 0;
    const double excess = std::max(-gap - (properties.stiffness == never ? allowance : 0), 0.0);
    left.merge({excess, excess / touch.diameter});
    bias = static_cast<Real>(
        allowed_approach(gap - allowance, touch.diameter, context.push_out.part, context.push_out.most) /
        context.step);
  };
  const auto bias_at = [&](std::uint32_t slot) -> Real& {
    return block.batches[slot / batch_size].bias[slot % batch_size];
  };
  for (std::uint32_t index = 0; index < tile.pairs.size(); ++index) {
    if (const std::uint32_t slot = block.slot_of_pair[index]; slot != 0) {
      const ShapePair pair{0, tile.pairs.first[index], tile.pairs.second[index]};
      const double one = tile.bodies[pair.first].radius;
      const double other = tile.bodies[pair.second].radius;
      const Vec3 offset = offset_between(tile, pair.first, pair.second, context.lattice);
      keep({pair, direction(offset, {}), norm(offset) - one - other, 4 * one * other / (one + other),
            tile.pairs.impulses[index]},
           bias_at(slot));
    }
  }
  for (const WallContact& contact : block.wall_contacts) {
    const WallPair& listed = tile.wall_pairs[contact.pair];
    keep({{listed.wall_id, listed.wall, listed.body},
          contact.separation.normal,
          contact.separation.gap,
          2 * tile.bodies[listed.body].radius,
          listed.impulse},
         bias_at(contact.slot));
  }
  if (!block.shapes) {
    return left;
  }
  ShapeBlock<Real>& shapes = *block.shapes;
  CohesionShares cohesion;
  for_each_run(std::span(shapes.contacts.patches).first(shapes.packed), &ContactPatch::pair,
               [&](std::span<const ContactPatch> patches) {
                 const double* share = cohesion.of_pair(patches, shapes.contacts).data();
                 for (const ContactPatch& patch : patches) {
                   for (std::uint32_t i = 0; i < patch.points; ++i) {
                     const PatchPoint& point = shapes.contacts.points_of(patch)[i];
                     const std::size_t slot = shapes.slot_of(patch, i);
                     keep({tile.shape_pairs[patch.pair],
                           patch.normal,
                           point.gap,
                           patch.diameter,
                           point.last_impulse,
                           *share++,
                           {point.first_arm, point.second_arm}},
                          shapes.points[slot / batch_size].bias[slot % batch_size]);
                   }
                 }
               });
  return left;
}

template Overlap keep_soft_overlap(const Tile&, const StepContext&, Block<float>&);
template Overlap keep_soft_overlap(const Tile&, const StepContext&, Block<double>&);

}  // namespace scree
