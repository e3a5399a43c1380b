#include "solver/law_stage.hpp"

#include "solver/law_assembly.hpp"

namespace scree {
namespace {

/// The memory that a contact leaves, in the axes of its impulse.
template <class Real>
ContactMemory memory_left(const ContactLaws& physics, const LawPart<Real>& part, const LawContact& contact,
                          const Vec3& impulse, const Vec3& normal, double bias, int side, double mass_unit) {
  const LawLanes<Real>& lanes = part.terms[contact.slot / batch_size];
  const std::size_t lane = contact.slot % batch_size;
  const double pressing = dot(impulse, normal);
  const ContactEnd end{
      mass_unit * (pressing + lanes.cohesion[lane]), mass_unit * (impulse - pressing * normal),
      part.couples[side].empty() ? Vec3{} : mass_unit * impulse_at(part.couples[side], contact.slot),
      vector_of(contact.slip)};
  // A contact that cohesion pulls at across a gap has a load of zero, but for rounding.
  constexpr double rounding = 1e-5;
  if (!(end.load > rounding * mass_unit * lanes.cohesion[lane])) {
    return {};
  }
  const LawTerms terms{.bias = bias,
                       .friction = lanes.friction[lane],
                       .softness = lanes.softness[lane] / mass_unit,
                       .bristle = mass_unit * lane_of(lanes.bristle, lane),
                       .approach = contact.approach,
                       .next_rebound = contact.next_rebound,
                       .next_static_slip = contact.next_static_slip};
  return physics.memory_after(*contact.properties, terms, end);
}

}  // namespace

template <class Real>
void LawStage<Real>::open(const Tile& tile, const StepContext& context, Block<Real>& block) {
  const LawsInUse used = context.relaxing ? LawsInUse{} : laws_in_use(*context.scene);
  if (!used.any) {
    block.laws.reset();
    return;
  }
  if (!block.laws) {
    block.laws = std::make_shared<LawBlock<Real>>();
  }
  LawBlock<Real>& laws = *block.laws;
  laws.used = used;
  laws.spheres.clear();
  laws.points.clear();
  laws.sphere_turnings.clear();
  laws.patch_turnings.clear();
  laws.patches = 0;
  laws.rebound_of_machine = 0;
  extend(tile, context, block);
}

template <class Real>
void LawStage<Real>::extend(const Tile& tile, const StepContext& context, Block<Real>& block) {
  if (block.laws) {
    add_law_terms(tile, context, movers_, block);
  }
}

template <class Real>
void LawStage<Real>::remember(const Block<Real>& block, int side, const StepContext& context, Tile& tile) {
  tile.memories.clear();
  if (!block.laws) {
    return;
  }
  const LawBlock<Real>& laws = *block.laws;
  const ContactLaws physics(context);
  for (const LawContact& contact : laws.spheres.contacts) {
    const Vec3 impulse = impulse_at(block.impulses[side], contact.slot);
    if (impulse != Vec3{} || laws.used.cohesion) {
      const Batch<Real>& batch = block.batches[contact.slot / batch_size];
      const std::size_t lane = contact.slot % batch_size;
      write_memory(contact.pair, 0,
                   memory_left(physics, laws.spheres, contact, impulse, lane_of(batch.normal, lane),
                               batch.bias[lane], side, context.mass_unit),
                   tile);
    }
  }
  auto contact = laws.points.contacts.begin();
  for (std::size_t index = 0; index < laws.patches; ++index) {
    const ShapeBlock<Real>& shapes = *block.shapes;
    const ContactPatch& patch = shapes.contacts.patches[index];
    const std::size_t lane = patch.slot % batch_size;
    const auto axes = axes_of(shapes.batches[patch.slot / batch_size].directions, lane);
    for (std::uint32_t point = 0; point < patch.points; ++point, ++contact) {
      ContactMemory memory = memory_left(
          physics, laws.points, *contact, impulse_at(shapes.impulses[side], contact->slot), {1, 0, 0},
          shapes.points[contact->slot / batch_size].bias[lane], side, context.mass_unit);
      memory.couple = combination(axes, memory.couple);
      memory.bristle = combination(axes, memory.bristle);
      write_memory(contact->pair, contact->feature, memory, tile);
    }
  }
  sort_memories(tile);
}

template <class Real>
void LawStage<Real>::for_each_wall_couple(const Tile& tile, const Scene& scene, const Block<Real>& block,
                                          int side, double mass_unit,
                                          const std::function<void(std::uint32_t, const Vec3&)>& visit) {
  if (!block.laws || !block.laws->used.turning) {
    return;
  }
  const LawBlock<Real>& laws = *block.laws;
  for (const WallContact& contact : block.wall_contacts) {
    const WallPair& pair = tile.wall_pairs[contact.pair];
    visit(pair.wall,
          mass_unit * tile.bodies[pair.body].radius * impulse_at(laws.spheres.couples[side], contact.slot));
  }
  for (std::size_t index = 0; index < laws.patches; ++index) {
    const ContactPatch& patch = block.shapes->contacts.patches[index];
    const ShapePair& pair = tile.shape_pairs[patch.pair];
    const PatchBatch<Real>& batch = block.shapes->batches[patch.slot / batch_size];
    const std::size_t lane = patch.slot % batch_size;
    for (std::uint32_t point = 0; pair.wall_id != 0 && point < patch.points; ++point) {
      const Vec3 couple = lane_of(laws.points.couples[side][batch.first_point + point], lane);
      visit(pair.first, mass_unit * effective_radius(pair, tile, scene) *
                            combination(axes_of(batch.directions, lane), couple));
    }
  }
}

template class LawStage<float>;
template class LawStage<double>;

}  // namespace scree
