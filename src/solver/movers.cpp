#include "solver/movers.hpp"

#include <algorithm>

#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

const Shape unit_sphere = Sphere{1};

/// In contact diameters.
constexpr double deepest_sag = 0.1;

}  // namespace

Rotation Mover::turning_at(double fraction, bool precesses) const {
  if (!precesses || inertia == nullptr) {
    return {rotation_by(fraction * turn), turn};
  }
  const Rotation now =
      turn_freely({placed.pose.orientation, turn}, inertia->axes, inertia->moments, fraction);
  return {now.orientation * conjugate(placed.pose.orientation), now.angular_velocity};
}

PlacedShape Mover::placed_at(double fraction, bool precesses) const {
  const Quaternion rotation = turning_at(fraction, precesses).orientation;
  return {placed.shape,
          {centre + fraction * path + rotate(rotation, placed.pose.position - centre),
           rotation * placed.pose.orientation},
          placed.scale};
}

std::array<PlacedShape, 2> Sides::placed_at(double fraction) const {
  const auto place = [&](const Mover& mover) {
    return fraction == 0 ? mover.placed : mover.placed_at(fraction, follows_arcs);
  };
  return {place(reversed ? second : first), place(reversed ? first : second)};
}

double Sides::diameter() const {
  return std::isinf(first.inner_radius)
             ? 2 * second.inner_radius
             : 4 * first.inner_radius * second.inner_radius / (first.inner_radius + second.inner_radius);
}

RelativeMotion::RelativeMotion(const Sides& sides) {
  const bool first_is_frame = sides.first.radius >= sides.second.radius;
  const Mover& larger = first_is_frame ? sides.first : sides.second;
  const Mover& smaller = first_is_frame ? sides.second : sides.first;
  const Vec3 frame_turn = larger.round ? Vec3{} : larger.turn;
  const double sign = first_is_frame ? 1 : -1;
  travel = sign * (smaller.path - larger.path - cross(frame_turn, smaller.centre - larger.centre));
  turn = sign * (smaller.turn - frame_turn);
  swing_radius = smaller.round ? 0 : smaller.radius;
}

bool joins_named_bodies(const ShapePair& pair, const Tile& tile, const StepContext& context) {
  const auto is_named = [&](std::uint32_t place) {
    return context.scene->groups[tile.bodies[place].group].is_body;
  };
  return is_named(pair.second) && (pair.wall_id != 0 || is_named(pair.first));
}

void Movers::load(const Tile& tile, const StepContext& context, const Row<double>* net_impulses) {
  tile_ = &tile;
  context_ = &context;
  net_impulses_ = net_impulses;
  bodies_.resize(std::max(bodies_.size(), tile.bodies.size()));
  loaded_.assign(tile.bodies.size(), 0);
}

const Mover& Movers::load_body(std::uint32_t place) {
  Mover& mover = bodies_[place];
  const Body& body = tile_->bodies[place];
  const Row<double> net = net_impulse_of(place);
  const Gyration gyration = gyration_of(body, *context_->scene);
  mover.centre = centre_of(place);
  mover.path = path_of(place);
  mover.turn = context_->step * context_->angular_velocity(body, gyration, net);
  mover.fall = body.fixed || context_->relaxing ? Vec3{} : context_->step * context_->gravity_kick;
  mover.radius = body.radius;
  for (int axis = 0; axis < 3; ++axis) {
    mover.levers[axis] = (1 / gyration.radii[axis]) * gyration.axes[axis];
  }
  if (body.shaped) {
    const Solid& solid = solid_of(body, *context_->scene);
    mover.placed = place_solid(solid, body.radius, {mover.centre, body.orientation});
    mover.inner_radius = mover.placed.scale * solid.inner_radius;
    mover.inertia = &solid.properties;
  } else {
    mover.inertia = nullptr;
    mover.placed = {&unit_sphere, {mover.centre, {}}, body.radius};
    mover.inner_radius = body.radius;
  }
  mover.round = std::holds_alternative<Sphere>(*mover.placed.shape);
  mover.swing = mover.round ? 0 : mover.radius * norm(mover.turn);
  loaded_[place] = 1;
  return mover;
}

// The stored positions are the same in every tile, so just one image passes, however they round.
bool Movers::is_other_image(const ShapePair& pair) const {
  const Vec3& period = context_->lattice.period;
  for (int axis = 0; axis < 3 && pair.wall_id == 0; ++axis) {
    const Body& first = tile_->bodies[pair.first];
    const Body& second = tile_->bodies[pair.second];
    if (period[axis] > 0 && scene().spans(first.group, second.group, axis) &&
        std::round((second.position[axis] - first.position[axis]) / period[axis]) !=
            tile_->holdings[pair.first].image[axis] - tile_->holdings[pair.second].image[axis]) {
      return true;
    }
  }
  return false;
}

// Two loose bodies seldom roll on each other for long, and a pile of them would pay for every pair.
bool Movers::follows_arcs(const ShapePair& pair) const {
  return (context_->mechanisms != nullptr || pair.wall_id != 0 || tile_->bodies[pair.first].fixed ||
          tile_->bodies[pair.second].fixed) &&
         joins_named_bodies(pair, *tile_, *context_);
}

Sides Movers::sides_of(const ShapePair& pair) {
  if (pair.wall_id == 0) {
    return {body(pair.first), body(pair.second), tile_->bodies[pair.second].id < tile_->bodies[pair.first].id,
            follows_arcs(pair)};
  }
  const Wall& wall = context_->walls[pair.first];
  // The wall's nearest image goes with the one that the tile sees of the body.
  const Vec3& position = tile_->bodies[pair.second].position;
  const Vec3 centre = wall.start.position + (position - wall.nearest_image(position)) +
                      image_shift(*tile_, pair.second, context_->lattice);
  wall_ = {.placed = {&wall.shape, {centre, wall.start.orientation}},
           .centre = centre,
           .path = context_->step * wall.velocity,
           .turn = context_->step * wall.angular_velocity,
           .radius = HUGE_VAL,
           .inner_radius = HUGE_VAL,
           .round = std::holds_alternative<Sphere>(wall.shape)};
  return {wall_, body(pair.second), false, follows_arcs(pair)};
}

Vec3 Movers::sag_of(const ShapePair& pair, const Sides& sides) const {
  const Body& second = tile_->bodies[pair.second];
  const Body* first = pair.wall_id == 0 ? &tile_->bodies[pair.first] : nullptr;
  const double stiffness = properties_of(pair).stiffness;
  if (stiffness == never) {
    return {};
  }
  const double mass =
      std::max(first == nullptr || first->fixed ? 0 : first->mass, second.fixed ? 0 : second.mass);
  return std::min(mass * norm(scene().gravity) / stiffness, deepest_sag * sides.diameter()) *
         direction(scene().gravity, {});
}

template <class Real>
void load_shaped_rows(const Tile& tile, const StepContext& context, const Row<double>* net_impulses,
                      Row<Real>* velocities) {
  for (std::size_t i = 0; i < tile.contents.end_of_shapes(); ++i) {
    const Body& body = tile.bodies[i];
    if (body.shaped) {
      Vec3 spin = context.relaxing ? Vec3{} : gyration_of(body, *context.scene).spin(body.angular_velocity);
      if (net_impulses != nullptr) {
        spin += (1 / body.mass) * net_impulses[i].back();
      }
      velocities[i] = Row<Real>::of(velocities[i].front(), velocities[i][3], spin, velocities[i][3]);
    }
  }
}

template void load_shaped_rows(const Tile&, const StepContext&, const Row<double>*, Row<float>*);
template void load_shaped_rows(const Tile&, const StepContext&, const Row<double>*, Row<double>*);

}  // namespace scree
