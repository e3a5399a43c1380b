#include "solver/law_assembly.hpp"

#include <algorithm>
#include <limits>

#include "core/runs.hpp"
#include "geometry/frame.hpp"
#include "solver/cohesion_shares.hpp"
#include "solver/law_terms.hpp"
#include "solver/pushes.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

constexpr std::array<Vec3, 3> world_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

double inverse_mass(const Body& body) { return body.fixed ? 0 : 1 / body.mass; }
Vec3 spin_of(const Body& body) { return body.fixed ? Vec3{} : body.angular_velocity; }
double size_of(const PairImpulse& impulse) { return norm(vector_of(impulse)); }
bool can_stick(const ContactProperties& properties) {
  return properties.static_friction > properties.friction;
}

/// What static friction needs to know of all of a pair's points.
struct PairHistory {
  double impulse = 0;
  double held_slip = 0;  ///< See ContactStart.
};

/// Writes the terms of a block's new contacts. Masses go from the scene's units to the block's here.
template <class Real>
class TermWriter {
 public:
  TermWriter(const Tile& tile, const StepContext& context, Block<Real>& block)
      : tile_(tile),
        context_(context),
        block_(block),
        laws_(*block.laws),
        physics_(context),
        reader_(tile),
        per_mass_(1 / context.mass_unit),
        fresh_(laws_.spheres.terms.empty()) {}

  void add_spheres() {
    const std::size_t first_slot = std::max<std::size_t>(laws_.spheres.terms.size(), 1) * batch_size;
    laws_.spheres.grow(block_.batches.size(), laws_.used.turning);
    laws_.sphere_turnings.resize(laws_.spheres.couples[0].size(), {});
    for (std::uint32_t pair = 0; pair < block_.slot_of_pair.size(); ++pair) {
      if (block_.slot_of_pair[pair] >= first_slot) {
        add_pair(pair);
      }
    }
    for (const WallContact& contact : block_.wall_contacts) {
      if (contact.slot >= first_slot) {
        add_wall(contact);
      }
    }
  }

  void add_patches(Movers& movers) {
    ShapeBlock<Real>& shapes = *block_.shapes;
    laws_.points.grow(shapes.points.size(), laws_.used.turning);
    laws_.patch_turnings.resize(laws_.used.turning ? shapes.batches.size() : 0, {});
    for_each_run(std::span(shapes.contacts.patches).first(shapes.packed).subspan(laws_.patches),
                 &ContactPatch::pair, [&](std::span<const ContactPatch> patches) {
                   add_shape_pair(patches, movers.sides_of(tile_.shape_pairs[patches[0].pair]));
                 });
    laws_.patches = shapes.packed;
  }

 private:
  /// `axes` are those of the contact's impulse. Returns its bias.
  template <bool InWorldAxes>
  Real place(LawPart<Real>& part, LawContact contact, const ContactStart& start, const ContactMemory& memory,
             const std::array<Vec3, 3>& axes) {
    const ContactProperties& properties = *contact.properties;
    const LawTerms terms = physics_.terms_of(properties, start, memory);
    const std::size_t lane = contact.slot % batch_size;
    const auto in_axes = [&](const Vec3& vector) { return InWorldAxes ? vector : components(axes, vector); };
    const auto in_block = [&](const Vec3& vector) { return per_mass_ * in_axes(vector); };
    LawLanes<Real>& lanes = part.terms[contact.slot / batch_size];
    lanes.friction[lane] = static_cast<Real>(terms.friction);
    if (laws_.used.turning) {
      lanes.rolling[lane] = static_cast<Real>(properties.rolling_friction);
      lanes.spinning[lane] = static_cast<Real>(properties.spinning_friction);
      set_lane(part.couples[1][contact.slot / batch_size], lane, in_block(fresh_ ? memory.couple : Vec3{}));
    }
    if (terms.rebound > 0 || terms.softness > 0) {
      lanes.rebound[lane] = static_cast<Real>(terms.rebound);
      lanes.rebound_limit[lane] = static_cast<Real>(
          std::min<double>(per_mass_ * terms.rebound_limit, std::numeric_limits<Real>::max()));
    }
    if (laws_.used.cohesion) {
      lanes.cohesion[lane] = static_cast<Real>(per_mass_ * terms.cohesion);
    }
    if (laws_.used.compliance) {
      lanes.softness[lane] = static_cast<Real>(context_.mass_unit * terms.softness);
      lanes.shear_softness[lane] = static_cast<Real>(context_.mass_unit * terms.shear_softness);
      set_lane(lanes.bristle, lane, in_block(terms.bristle));
    }
    const double rebound = std::max(terms.rebound, terms.next_rebound);
    if (rebound > laws_.rebound_of_machine && context_.mechanisms != nullptr &&
        joins_named_bodies(contact.pair, tile_, context_)) {
      laws_.rebound_of_machine = rebound;
    }
    if (rebound > 0 && (!InWorldAxes || context_.mechanisms != nullptr)) {
      contact.slip = floats_of(in_axes(geometry::without(start.velocity + start.kick, start.normal)));
      contact.credit = static_cast<float>(memory.credit);
    }
    contact.approach = static_cast<float>(terms.approach);
    contact.next_rebound = static_cast<float>(terms.next_rebound);
    contact.next_static_slip = static_cast<float>(terms.next_static_slip);
    part.contacts.push_back(contact);
    return static_cast<Real>(terms.bias);
  }

  ContactMemory memory_of(const ShapePair& pair) {
    ContactMemory memory;
    for (const FeatureImpulse& record : reader_.records_of(pair)) {
      read_memory(record, 1, memory);
    }
    return memory;
  }

  /// What joints, springs and loads add to a body's velocity in a step without contacts.
  [[nodiscard]] Vec3 drive_of(std::uint32_t body) const {
    const Body& driven = tile_.bodies[body];
    return context_.mechanisms == nullptr || !fresh_ || driven.fixed
               ? Vec3{}
               : block_.velocities[0][body].front() - (driven.velocity + context_.gravity_kick);
  }

  /// A force from outside is already in the body's velocity, but the laws must see it as they see gravity,
  /// or a body that it presses on a wall would bounce, and one that it tugs at would count as sliding. `arm`
  /// leads to the contact, and `side` is 1 for the second body and -1 for the first.
  void set_push_apart(ContactStart& start, const Body& body, const Vec3& arm, double side) const {
    if (context_.pushes != nullptr) {
      const Screw kick = context_.pushes->kick_of(body.id);
      const Vec3 change = side * (kick.linear + cross(kick.angular, arm));
      start.velocity -= change;
      start.kick += change;
    }
  }

  /// A wall has this step's velocity and the body the last one's. The difference is no slip yet.
  void set_wall_kick_apart(ContactStart& start, const Wall& wall, const Body& body, const Vec3& arm) const {
    if (can_stick(context_.scene->contact(wall.group, body.group))) {
      const Vec3 change =
          geometry::without(wall.kick_under(body.position + arm, body.velocity, context_.step), start.normal);
      start.velocity += change;
      start.kick -= change;
    }
  }

  void set_levers(std::uint32_t slot, double first, double second) {
    if (laws_.used.turning) {
      laws_.sphere_turnings[slot / batch_size][0][slot % batch_size] = static_cast<Real>(-first);
      laws_.sphere_turnings[slot / batch_size][1][slot % batch_size] = static_cast<Real>(second);
    }
  }

  void add_pair(std::uint32_t index) {
    const ShapePair pair{0, tile_.pairs.first[index], tile_.pairs.second[index]};
    const Body& first = tile_.bodies[pair.first];
    const Body& second = tile_.bodies[pair.second];
    const ContactProperties& properties = context_.scene->contact(first.group, second.group);
    const std::uint32_t slot = block_.slot_of_pair[index];
    const std::size_t lane = slot % batch_size;
    Batch<Real>& batch = block_.batches[slot / batch_size];
    const double first_lever = second.radius / (first.radius + second.radius);
    ContactStart start{.normal = lane_of(batch.normal, lane),
                       .gap = batch.bias[lane] * context_.step,
                       .bias = batch.bias[lane],
                       .diameter = 4 * first_lever * first.radius,
                       .thickness = 2 * std::min(first.radius, second.radius),
                       .velocity = second.velocity - first.velocity,
                       .last_impulse = vector_of(tile_.pairs.impulses[index])};
    if (first.fixed || second.fixed) {
      start.velocity = first.fixed ? second.velocity : -first.velocity;
      start.kick = first.fixed ? context_.gravity_kick : -context_.gravity_kick;
    }
    start.kick += drive_of(pair.second) - drive_of(pair.first);
    start.mean_spin = 0.5 * (spin_of(first) + spin_of(second));
    if (can_stick(properties) || context_.mechanisms != nullptr) {
      start.velocity += cross(start.normal, first.radius * spin_of(first) + second.radius * spin_of(second));
      start.last_kick = size_of(tile_.pairs.impulses[index]) * (inverse_mass(first) + inverse_mass(second));
    }
    set_push_apart(start, first, first.radius * start.normal, -1);
    set_push_apart(start, second, -second.radius * start.normal, 1);
    if (properties.stiffness != never) {
      const Vec3 offset = offset_between(tile_, pair.first, pair.second, context_.lattice);
      const double gap = norm(offset) - first.radius - second.radius;
      start.gap = gap < 0 ? gap : start.gap;
    }
    batch.bias[lane] =
        place<true>(laws_.spheres, {&properties, pair, 0, slot}, start, memory_of(pair), world_axes);
    set_levers(slot, first_lever, 1 - first_lever);
  }

  void add_wall(const WallContact& contact) {
    const WallPair& listed = tile_.wall_pairs[contact.pair];
    const ShapePair pair{listed.wall_id, listed.wall, listed.body};
    const Wall& wall = context_.walls[listed.wall];
    const Body& body = tile_.bodies[listed.body];
    const Vec3& normal = contact.separation.normal;
    const std::size_t lane = contact.slot % batch_size;
    Batch<Real>& batch = block_.batches[contact.slot / batch_size];
    ContactStart start{
        .normal = normal,
        .gap = contact.separation.gap - contact.sag,
        .bias = batch.bias[lane],
        .diameter = 2 * body.radius,
        .thickness = 2 * body.radius,
        .velocity = body.velocity + cross(normal, body.radius * body.angular_velocity) - contact.velocity,
        .kick = context_.gravity_kick + drive_of(listed.body),
        .last_kick = size_of(listed.impulse) / body.mass,
        .last_impulse = fresh_ ? vector_of(listed.impulse) : Vec3{},
        .mean_spin = 0.5 * (wall.angular_velocity + body.angular_velocity)};
    set_push_apart(start, body, -body.radius * normal, 1);
    set_wall_kick_apart(start, wall, body, -body.radius * normal);
    // A late contact is another place on the wall than the one that is remembered.
    batch.bias[lane] =
        place<true>(laws_.spheres, {&context_.scene->contact(wall.group, body.group), pair, 0, contact.slot},
                    start, fresh_ ? memory_of(pair) : ContactMemory{}, world_axes);
    set_levers(contact.slot, 1, 1);
    if (laws_.used.turning && wall.angular_velocity != Vec3{}) {
      // The wall becomes a sphere like the body, whose surface moves as the wall's does.
      const Vec3 spin = body.radius * wall.angular_velocity;
      batch.first[lane] = static_cast<std::uint32_t>(block_.velocities[0].size());
      block_.velocities[0].push_back(Row<Real>::of(contact.velocity + cross(normal, spin), 0, spin, 0));
    }
  }

  /// What a pair's vanished features remembered, as when a body rolls, goes to the nearest of the new ones.
  void add_shape_pair(std::span<const ContactPatch> patches, const Sides& sides) {
    const ShapePair& pair = tile_.shape_pairs[patches[0].pair];
    const auto points = std::span(block_.shapes->contacts.points)
                            .first(patches.back().first_point + patches.back().points)
                            .subspan(patches[0].first_point);
    const auto records = fresh_ ? reader_.records_of(pair) : std::span<const FeatureImpulse>();
    const double reach = touching_gap * patches[0].diameter;
    const double nearest = std::max(std::ranges::min(points, {}, &PatchPoint::gap).gap, 0.0);
    const auto is_heir = [&](const PatchPoint& point) {
      return point.gap < nearest + reach &&
             std::ranges::none_of(records, [&](const auto& old) { return belongs_to(old, point.feature); });
    };
    const auto heirs = static_cast<double>(std::ranges::count_if(points, is_heir));
    ContactMemory inheritance;
    for (const FeatureImpulse& old : records) {
      if (heirs > 0 && std::ranges::none_of(
                           points, [&](const PatchPoint& point) { return belongs_to(old, point.feature); })) {
        read_memory(old, 1 / heirs, inheritance);
      }
    }
    const auto shares = fresh_ && laws_.used.cohesion ? cohesion_.of_pair(patches, block_.shapes->contacts)
                                                      : std::span<const double>();
    const auto recall = [&](const PatchPoint& point) {
      ContactMemory memory = is_heir(point) ? inheritance : ContactMemory{};
      for (const FeatureImpulse& old : records) {
        if (belongs_to(old, point.feature)) {
          read_memory(old, 1, memory);
        }
      }
      return memory;
    };
    PairHistory history;
    const bool sticks = can_stick(properties_of(pair, tile_, context_));
    for (const ContactPatch& patch : patches) {
      for (const PatchPoint& point : block_.shapes->contacts.points_of(patch)) {
        history.impulse += size_of(point.last_impulse);
        if (sticks && was_held(recall(point))) {
          history.held_slip =
              std::max(history.held_slip,
                       norm(geometry::without(start_of(patch, point, sides).velocity, patch.normal)));
        }
      }
    }
    for (const ContactPatch& patch : patches) {
      set_turning(patch, sides);
      for (std::uint32_t i = 0; i < patch.points; ++i) {
        const PatchPoint& point = block_.shapes->contacts.points_of(patch)[i];
        add_point(patch, i, sides, recall(point), shares.empty() ? 0 : shares[&point - points.data()],
                  history);
      }
    }
  }

  void set_turning(const ContactPatch& patch, const Sides& sides) {
    if (!laws_.used.turning) {
      return;
    }
    const ShapePair& pair = tile_.shape_pairs[patch.pair];
    const std::size_t lane = patch.slot % batch_size;
    const auto axes = axes_of(block_.shapes->batches[patch.slot / batch_size].directions, lane);
    const double radius = effective_radius(pair, tile_, *context_.scene);
    PatchTurning<Real>& turning = laws_.patch_turnings[patch.slot / batch_size];
    for (std::size_t k = 0; k < 3; ++k) {
      set_lane(turning.levers[0][k], lane, -radius * components(sides.first.levers, axes[k]));
      set_lane(turning.levers[1][k], lane, radius * components(sides.second.levers, axes[k]));
    }
    if (pair.wall_id != 0) {
      set_lane(turning.drift, lane, -radius * components(axes, context_.walls[pair.first].angular_velocity));
    }
  }

  /// Without what it takes the point's lane or the pair's other points to tell.
  [[nodiscard]] ContactStart start_of(const ContactPatch& patch, const PatchPoint& point,
                                      const Sides& sides) const {
    const ShapePair& pair = tile_.shape_pairs[patch.pair];
    const Wall* wall = pair.wall_id != 0 ? &context_.walls[pair.first] : nullptr;
    const Vec3 fall = sides.second.fall - sides.first.fall;
    const Vec3 path = sides.second.path_of(point.second_arm) - sides.first.path_of(point.first_arm);
    const Vec3 belt = wall != nullptr ? geometry::without(wall->surface_velocity, patch.normal) : Vec3{};
    ContactStart start{.normal = patch.normal,
                       .gap = point.gap,
                       .bend = point.bend,
                       .diameter = patch.diameter,
                       .thickness = 2 * std::min(sides.first.inner_radius, sides.second.inner_radius),
                       .velocity = (path - fall) / context_.step - belt,
                       .kick = fall / context_.step + drive_of(pair.second) -
                               (wall != nullptr ? Vec3{} : drive_of(pair.first)),
                       .last_impulse = vector_of(point.last_impulse),
                       .mean_spin = (0.5 / context_.step) * (sides.first.turn + sides.second.turn)};
    set_push_apart(start, tile_.bodies[pair.second], point.second_arm, 1);
    if (wall == nullptr) {
      set_push_apart(start, tile_.bodies[pair.first], point.first_arm, -1);
    } else {
      set_wall_kick_apart(start, *wall, tile_.bodies[pair.second], point.second_arm);
    }
    return start;
  }

  void add_point(const ContactPatch& patch, std::uint32_t index, const Sides& sides,
                 const ContactMemory& memory, double share, const PairHistory& history) {
    ShapeBlock<Real>& shapes = *block_.shapes;
    const ShapePair& pair = tile_.shape_pairs[patch.pair];
    const PatchPoint& point = shapes.contacts.points_of(patch)[index];
    const PatchBatch<Real>& batch = shapes.batches[patch.slot / batch_size];
    const std::size_t lane = patch.slot % batch_size;
    Lanes<Real>& biases = shapes.points[batch.first_point + index].bias;
    ContactStart start = start_of(patch, point, sides);
    start.bias = biases[lane];
    start.last_kick = history.impulse * (inverse_mass(tile_.bodies[pair.second]) +
                                         (pair.wall_id != 0 ? 0 : inverse_mass(tile_.bodies[pair.first])));
    start.held_slip = history.held_slip;
    start.share = share;
    const auto slot = static_cast<std::uint32_t>(shapes.slot_of(patch, index));
    biases[lane] =
        place<false>(laws_.points, {&properties_of(pair, tile_, context_), pair, point.feature, slot}, start,
                     memory, axes_of(batch.directions, lane));
  }

  const Tile& tile_;
  const StepContext& context_;
  Block<Real>& block_;
  LawBlock<Real>& laws_;
  ContactLaws physics_;
  MemoryReader reader_;
  CohesionShares cohesion_;
  double per_mass_;
  bool fresh_;  ///< Whether these are the solve's first contacts.
};

}  // namespace

double effective_radius(const ShapePair& pair, const Tile& tile, const Scene& scene) {
  const double second = rolling_radius_of(tile.bodies[pair.second], scene);
  if (pair.wall_id != 0) {
    return second;
  }
  const double first = rolling_radius_of(tile.bodies[pair.first], scene);
  return first * second / (first + second);
}

template <class Real>
void add_law_terms(const Tile& tile, const StepContext& context, Movers& movers, Block<Real>& block) {
  TermWriter<Real> writer(tile, context, block);
  if (block.laws->spheres.terms.size() < block.batches.size()) {
    writer.add_spheres();
  }
  if (block.shapes && block.laws->patches < block.shapes->packed) {
    movers.load(tile, context, nullptr);
    writer.add_patches(movers);
  }
}

template void add_law_terms(const Tile&, const StepContext&, Movers&, Block<float>&);
template void add_law_terms(const Tile&, const StepContext&, Movers&, Block<double>&);

}  // namespace scree
