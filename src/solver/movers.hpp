#pragma once

#include "mechanics/rigid_body.hpp"
#include "solver/step_context.hpp"
#include "tiles/tile.hpp"

namespace scree {

/// A body or wall on its way through the step.
struct Mover {
  PlacedShape placed;  ///< At the start.
  Vec3 centre;
  Vec3 path;
  Vec3 fall;  ///< What this step's gravity adds to a free path.
  Vec3 turn;
  double radius = 0;  ///< Bounding. Both radii are infinite for a wall, so that the body sets the scale.
  double inner_radius = 0;
  double swing = 0;                         ///< The farthest that `turn` moves a body's surface.
  bool round = false;                       ///< Whether turning leaves its surface where it was.
  std::array<Vec3, 3> levers;               ///< The angular velocity for a unit of spin about each axis.
  const MassProperties* inertia = nullptr;  ///< Of a shaped body.

  /// How far it has turned by then, and how fast it turns, in radians a step. One axis costs less than
  /// precession.
  [[nodiscard]] Rotation turning_at(double fraction, bool precesses) const;
  [[nodiscard]] PlacedShape placed_at(double fraction, bool precesses) const;
  [[nodiscard]] Vec3 path_of(const Vec3& arm) const { return path + cross(turn, arm); }
};

/// The two sides of a pair.
struct Sides {
  const Mover& first;
  const Mover& second;
  bool reversed;  ///< Whether `second` has the lower id, and so must be given to the geometry first.
  bool follows_arcs = false;  ///< See arcs.hpp.

  /// In the order in which the geometry takes them.
  [[nodiscard]] std::array<PlacedShape, 2> placed_at(double fraction) const;

  /// The harmonic mean of their least thicknesses, or against a wall the body's own.
  [[nodiscard]] double diameter() const;
};

/// How the second of a pair moves in the step as the first sees it, near the smaller of them.
struct RelativeMotion {
  Vec3 travel;
  Vec3 turn;
  double swing_radius = 0;  ///< The farthest that a radian of `turn` moves a surface.

  explicit RelativeMotion(const Sides& sides);
};

inline const ContactProperties& properties_of(const ShapePair& pair, const Tile& tile,
                                              const StepContext& context) {
  const GroupId first = pair.wall_id != 0 ? context.walls[pair.first].group : tile.bodies[pair.first].group;
  return context.scene->contact(first, tile.bodies[pair.second].group);
}

/// Whether both are [[body]] entries.
bool joins_named_bodies(const ShapePair& pair, const Tile& tile, const StepContext& context);

/// The movers of one tile's shape pairs. Keeps its memory from tile to tile.
class Movers {
 public:
  /// With the velocities that they have after `net_impulses`, which may be null.
  void load(const Tile& tile, const StepContext& context, const Row<double>* net_impulses);

  /// Lasts until the next call.
  [[nodiscard]] Sides sides_of(const ShapePair& pair);

  [[nodiscard]] const Mover& body(std::uint32_t place) {
    return loaded_[place] != 0 ? bodies_[place] : load_body(place);
  }

  /// These three spare a sphere the rest of its mover, as most that are listed with a large body are far off.
  [[nodiscard]] Vec3 centre_of(std::uint32_t place) const {
    return tile_->bodies[place].position + image_shift(*tile_, place, context_->lattice);
  }
  [[nodiscard]] Vec3 path_of(std::uint32_t place) const {
    return loaded_[place] != 0
               ? bodies_[place].path
               : context_->step * context_->velocity(tile_->bodies[place], net_impulse_of(place));
  }
  [[nodiscard]] double swing_of(std::uint32_t place) {
    return loaded_[place] != 0 || tile_->bodies[place].shaped ? body(place).swing : 0;
  }

  [[nodiscard]] const ContactProperties& properties_of(const ShapePair& pair) const {
    return scree::properties_of(pair, *tile_, *context_);
  }

  /// How far the heavier of the two would sink on one point of a compliant contact; 0 if that is rigid.
  [[nodiscard]] Vec3 sag_of(const ShapePair& pair, const Sides& sides) const;

  /// Whether one of the two spans a period, and another image of it is nearer.
  [[nodiscard]] bool is_other_image(const ShapePair& pair) const;

  [[nodiscard]] const Scene& scene() const { return *context_->scene; }

 private:
  const Mover& load_body(std::uint32_t place);
  [[nodiscard]] bool follows_arcs(const ShapePair& pair) const;
  [[nodiscard]] Row<double> net_impulse_of(std::uint32_t place) const {
    return net_impulses_ != nullptr ? net_impulses_[place] : Row<double>{};
  }

  const Tile* tile_ = nullptr;
  const StepContext* context_ = nullptr;
  const Row<double>* net_impulses_ = nullptr;
  std::vector<Mover> bodies_;
  std::vector<std::uint8_t> loaded_;
  Mover wall_;
};

/// Corrects the velocity rows that PairKernels::load_rows has written for shaped bodies.
template <class Real>
void load_shaped_rows(const Tile& tile, const StepContext& context, const Row<double>* net_impulses,
                      Row<Real>* velocities);

}  // namespace scree
