#include "dynamics/tile_motion.hpp"

#include "dynamics/turning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dynamics/tile_motion.cpp"
#include <hwy/foreach_target.h>

#include "tiles/body_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

/// Where the bodies of a run are and how they move.
struct Motions {
  Quads positions;
  Quads velocities;
  Quads spins;

  HWY_INLINE explicit Motions(std::span<const Body> bodies) {
    fetch_run_ahead(bodies);
    read_quads(bodies, quad::position_and_radius, positions);
    read_quads(bodies, quad::velocity_and_mass, velocities);
    read_quads(bodies, quad::spin_and_inertia, spins);
  }
};

/// Adds up a tile run by run.
class Tallier {
 public:
  Tallier(const Scene& scene, double typical_diameter) : scene_(scene), typical_diameter_(typical_diameter) {
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      lowest_.set(lane, all_axes(HUGE_VAL));
      highest_.set(lane, all_axes(-HUGE_VAL));
    }
  }

  HWY_INLINE void add(const Tile& tile, std::size_t start, const HoldingLanes& holdings, const Motions& now) {
    const auto bodies = run_at(tile.bodies.data(), tile.bodies.size(), start);
    const Vec3 gravity = scene_.gravity;
    const double step = scene_.time.step;
    Quads bounds;
    read_quads(bodies, quad::anchor_and_reach, bounds);
    RunOf<double> spin_energies;
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      spin_energies[lane] = now.spins.scalar(lane) * squared_norm(now.spins.vector(lane));
    }
    for (std::size_t i = 0; i < bodies.size() && start + i < tile.contents.end_of_shapes(); ++i) {
      if (const Body& body = bodies[i]; body.shaped && holdings.is_home(i)) {
        spin_energies[i] = twice_spin_energy_of_shape(body, scene_);
      }
    }
    RunOf<double> energies;
    RunOf<double> works;
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      const bool counts = holdings.is_movable_home(lane);
      const Vec3 position = now.positions.vector(lane);
      const Vec3 velocity = now.velocities.vector(lane);
      const double radius = now.positions.scalar(lane);
      const double mass = now.velocities.scalar(lane);
      const double energy = mass * squared_norm(velocity) + spin_energies[lane];
      const double work = mass * dot(gravity, position);
      const double pace = squared_pace(velocity, radius, typical_diameter_);
      const double outgrown =
          outgrows({bounds.vector(lane), bounds.scalar(lane)},
                   next_position(position, velocity, gravity, step), radius, typical_diameter_)
              ? 1
              : 0;
      const Vec3 origin = position - step * velocity;
      energies[lane] = counts ? energy : 0;
      works[lane] = counts ? work : 0;
      bodies_[lane] += counts ? 1 : 0;
      stale_[lane] += holdings.is_movable(lane) ? outgrown : 0;
      paces_[lane] = std::max(paces_[lane] + 0, counts ? pace : 0);
      lowest_.set(lane, min(lowest_.vector(lane), choose(counts, min(origin, position), all_axes(HUGE_VAL))));
      highest_.set(lane,
                   max(highest_.vector(lane), choose(counts, max(origin, position), all_axes(-HUGE_VAL))));
    }
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      twice_kinetic_energy_ += energies[lane];
      gravity_work_ += works[lane];
    }
  }

  [[nodiscard]] Tally tally() const {
    Tally tally{0, twice_kinetic_energy_, gravity_work_, {}, {all_axes(HUGE_VAL), all_axes(-HUGE_VAL)}};
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      tally.bodies += bodies_[lane];
      tally.bounds.merge({stale_[lane] > 0, paces_[lane]});
      tally.swept.min = min(tally.swept.min, lowest_.vector(lane));
      tally.swept.max = max(tally.swept.max, highest_.vector(lane));
    }
    return tally;
  }

 private:
  RunOf<std::uint64_t> bodies_{};
  RunOf<double> stale_{};
  RunOf<double> paces_{};
  Quads lowest_;
  Quads highest_;
  const Scene& scene_;
  double typical_diameter_;
  double twice_kinetic_energy_ = 0;
  double gravity_work_ = 0;
};

/// Turns the chosen spheres through the step. Nothing reads the orientation of a sphere's copy.
HWY_INLINE void turn_spheres(std::span<Body> bodies, const RunOf<std::int64_t>& chosen, const Quads& spins,
                             double step) {
  Quads orientations;
  read_quads(bodies, quad::orientation, orientations);
  std::int64_t fast = 0;
#pragma GCC unroll 1
  for (std::size_t lane = 0; lane < run_length; ++lane) {
    const Vec3 turn = step * spins.vector(lane);
    const Quaternion old = orientations.quaternion(lane);
    const Quaternion end = small_rotation_by(turn) * rescaled(old);
    const std::int64_t left = is_small_turn(turn) ? 0 : chosen[lane];
    const bool done = chosen[lane] != left;
    orientations.set(lane, choose(done, {end.w, end.x, end.y}, {old.w, old.x, old.y}), done ? end.z : old.z);
    fast += left;
  }
  write_quads(orientations, bodies, quad::orientation);
  for (std::size_t i = 0; fast != 0 && i < bodies.size(); ++i) {
    if (chosen[i] != 0 && !is_small_turn(step * spins.vector(i))) {
      turn_sphere(bodies[i], step);
    }
  }
}

}  // namespace

Tally move_tile_on_target(Tile& tile, const Row<double>* net_impulses, const StepContext& shared_context) {
  const StepContext context = shared_context;
  const std::size_t count = tile.bodies.size();
  Tallier tallier(*context.scene, context.typical_diameter);
  for (std::size_t start = 0; start < count; start += run_length) {
    const std::span<Body> bodies = run_at(tile.bodies.data(), count, start);
    const auto nets = run_at(net_impulses, count, start);
    const HoldingLanes holdings(tile, start);
    Motions run(bodies);
    Quads linear;
    Quads angular;
    fetch_run_ahead(nets);
    read_quads(nets, 0, linear);
    read_quads(nets, sizeof(Row<double>) / 2, angular);
    RunOf<std::int64_t> spheres_at_home;
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      const bool movable = holdings.is_movable(lane);
      const Vec3 position = run.positions.vector(lane);
      const Vec3 before = run.velocities.vector(lane);
      const Vec3 spin = run.spins.vector(lane);
      const Vec3 velocity = context.velocity(before, run.velocities.scalar(lane), linear.vector(lane));
      const Vec3 spin_gain = (run.positions.scalar(lane) / run.spins.scalar(lane)) * angular.vector(lane);
      run.velocities.set(lane, choose(movable, velocity, before));
      run.positions.set(lane, choose(movable, position + context.step * velocity, position));
      run.spins.set(lane, choose(movable, spin + spin_gain, spin));
      spheres_at_home[lane] = holdings.is_movable_home(lane) ? 1 : 0;
    }
    for (std::size_t i = 0; i < bodies.size() && start + i < tile.contents.end_of_shapes(); ++i) {
      if (bodies[i].shaped && !bodies[i].fixed) {
        turn_shaped_body(bodies[i], nets[i], context);
        run.spins.set(i, bodies[i].angular_velocity);
        spheres_at_home[i] = 0;
      }
    }
    write_quads(run.positions, bodies, quad::position_and_radius);
    write_quads(run.velocities, bodies, quad::velocity_and_mass);
    write_quads(run.spins, bodies, quad::spin_and_inertia);
    turn_spheres(bodies, spheres_at_home, run.spins, context.step);
    tallier.add(tile, start, holdings, run);
  }
  return tallier.tally();
}

Tally tally_tile_on_target(const Tile& tile, const Scene& scene, double typical_diameter) {
  Tallier tallier(scene, typical_diameter);
  for (std::size_t start = 0; start < tile.bodies.size(); start += run_length) {
    tallier.add(tile, start, HoldingLanes(tile, start),
                Motions(run_at(tile.bodies.data(), tile.bodies.size(), start)));
  }
  return tallier.tally();
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(move_tile_on_target);
HWY_EXPORT(tally_tile_on_target);

Tally move_tile(Tile& tile, const Row<double>* net_impulses, const StepContext& context) {
  return HWY_DYNAMIC_DISPATCH(move_tile_on_target)(tile, net_impulses, context);
}

Tally tally_tile(const Tile& tile, const Scene& scene, double typical_diameter) {
  return HWY_DYNAMIC_DISPATCH(tally_tile_on_target)(tile, scene, typical_diameter);
}

}  // namespace scree
#endif
