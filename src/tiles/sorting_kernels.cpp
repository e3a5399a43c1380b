#include "tiles/sorting_kernels.hpp"

#include "core/upcoming.hpp"
#include "geometry/funnel_cut.hpp"
#include "tiles/bounds.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tiles/sorting_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tiles/body_lanes-inl.hpp"
#include "tiles/lane_lists-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

HWY_INLINE bool any_outside_box(const Quads& positions, const Lattice& lattice) {
  std::int64_t outside = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double origin = lattice.origin[axis];
    const double period = lattice.period[axis];
    if (period != 0) {
#pragma GCC unroll 1
      for (const double coordinate : positions.parts[axis]) {
        outside += (coordinate - origin >= 0 ? 0 : 1) + (coordinate - origin < period ? 0 : 1);
      }
    }
  }
  return outside != 0;
}

bool renew_tile_bounds(Tile& tile, const Lattice& lattice, const BoundsRule& shared_rule) {
  const BoundsRule rule = shared_rule;
  const std::size_t count = tile.bodies.size();
  Quads positions;
  Quads velocities;
  Quads renewed;
  RunOf<std::int64_t> too_long{};
  for (std::size_t start = 0; start < count; start += run_length) {
    const std::span<Body> bodies = run_at(tile.bodies.data(), count, start);
    fetch_run_ahead(bodies);
    read_quads(bodies, quad::position_and_radius, positions);
    if (any_outside_box(positions, lattice)) {
      for (std::size_t i = 0; i < bodies.size(); ++i) {
        wrap_into_box(bodies[i], tile.holdings[start + i].image, lattice);
        positions.set(i, bodies[i].position);
      }
    }
    read_quads(bodies, quad::velocity_and_mass, velocities);
    const HoldingLanes holdings(tile, start);
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      const Vec3 path = rule.step * (velocities.vector(lane) + rule.gravity_kick);
      const Bounds bounds = bounds_about(positions.vector(lane), positions.scalar(lane),
                                         choose(holdings.is_movable(lane), path, {}), rule.typical_diameter);
      renewed.set(lane, bounds.anchor, bounds.reach);
    }
    if (rule.foresight > 0) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < run_length; ++lane) {
        const Vec3 drift = choose(holdings.is_movable(lane), rule.foresight * velocities.vector(lane), {});
        const Bounds bounds = extended({renewed.vector(lane), renewed.scalar(lane)}, drift);
        renewed.set(lane, bounds.anchor, bounds.reach);
      }
    }
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      too_long[lane] = renewed.scalar(lane) < rule.longest_reach ? too_long[lane] : 1;
    }
    write_quads(renewed, bodies, quad::anchor_and_reach);
  }
  return std::ranges::count(too_long, 1) == 0;
}

enum Fate : std::uint32_t { copy = 0, leaves = 1, stays = 2 };

void locate_bounds(const Tile& tile, const Lattice& shared_lattice, bool keeps_rank, Located& located) {
  const Lattice lattice = shared_lattice;
  const std::size_t count = tile.bodies.size();
  for (Buffer<std::int32_t>& lowest : located.lowest) {
    lowest.resize(count + run_length);
  }
  located.claims.resize(count + run_length);
  located.fates.resize(count + run_length);
  Upcoming firsts{std::span(tile.pairs.first)};
  Upcoming seconds{std::span(tile.pairs.second)};
  Upcoming impulses{std::span(tile.pairs.impulses)};
  Quads bounds;
  for (std::size_t start = 0; start < count; start += run_length) {
    firsts.fetch(6);
    read_quads(run_at(tile.bodies.data(), count, start), quad::anchor_and_reach, bounds);
    seconds.fetch(6);
    const HoldingLanes holdings(tile, start);
    RunOf<std::uint32_t> claims;
    RunOf<std::int32_t> beyond{};
    claims.fill(keeps_rank ? 0 : Located::moved_on);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      impulses.fetch(6);
      const std::int32_t index = tile.index[axis];
      RunOf<std::int32_t> lowest;
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < run_length; ++lane) {
        const std::int32_t image = holdings.image(lane, axis);
        const std::int32_t here = index - image * lattice.tiles_in_period[axis];
        const double anchor = bounds.parts[axis][lane];
        lowest[lane] = lattice.index_along(axis, anchor - bounds.scalar(lane)) - here;
        claims[lane] |= (lowest[lane] == 0 ? 1U << axis : 0) | (lowest[lane] > 0 ? Located::moved_on : 0);
        beyond[lane] |= (lattice.index_along(axis, anchor + bounds.scalar(lane)) - here) | image;
      }
      std::memcpy(&located.lowest[axis][start], lowest.data(), sizeof(lowest));
    }
    RunOf<std::uint32_t> fates;
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      const bool inside =
          ((claims[lane] ^ Located::all_axes_here) | static_cast<std::uint32_t>(beyond[lane])) == 0;
      const std::uint32_t at_home = inside ? stays : leaves;
      fates[lane] = holdings.is_home(lane) ? at_home : copy;
    }
    std::memcpy(&located.claims[start], claims.data(), sizeof(claims));
    std::memcpy(&located.fates[start], fates.data(), sizeof(fates));
  }
  const std::uint32_t* fates = located.fates.data();
  list_where(count, located.staying, [&](std::size_t i) HWY_ATTR { return fates[i] == stays; });
  list_where(count, located.others, [&](std::size_t i) HWY_ATTR { return fates[i] != stays; });
  list_where(count, located.leaving, [&](std::size_t i) HWY_ATTR { return fates[i] == leaves; });
}

void list_loaded(const PairList& pairs, Buffer<std::uint32_t>& loaded) {
  const PairImpulse* impulses = pairs.impulses.data();
  list_where(pairs.size(), loaded, [&](std::size_t pair) HWY_ATTR { return is_loaded(impulses[pair]); });
}

Contents copy_bodies(const Arrival* arrivals, std::span<const std::uint32_t> order, Body* bodies) {
  Contents contents;
  for (std::size_t place = 0; place < order.size(); ++place) {
    prefetch(arrivals[order[std::min(place + 2 * lookahead, order.size() - 1)]].body);
    prefetch(bodies + std::min(place + 2 * lookahead, order.size()));
    const Body& body = *arrivals[order[place]].body;
    std::memcpy(bodies + place, &body, sizeof(Body));
    contents.add(body, place);
  }
  return contents;
}

HWY_FLATTEN void inherit_impulses(const PairList& old_pairs, const std::uint32_t* new_places,
                                  const PairSearch::Found& found, PairList& pairs) {
  for (std::size_t pair = 0; pair < old_pairs.size(); ++pair) {
    __builtin_prefetch(old_pairs.first.data() + pair + 128);
    __builtin_prefetch(old_pairs.second.data() + pair + 128);
    found.set_impulse(new_places[old_pairs.first[pair]], new_places[old_pairs.second[pair]],
                      old_pairs.impulses[pair], pairs);
  }
}

std::uint32_t near_funnel(std::span<const Body> bodies, const Funnel& shared_funnel, const Pose& shared_pose,
                          double gap) {
  const Funnel funnel = shared_funnel;
  const Pose pose = shared_pose;
  Quads bounds;
  read_quads(bodies, quad::anchor_and_reach, bounds);
  RunOf<std::int32_t> near;
#pragma GCC unroll 1
  for (std::size_t lane = 0; lane < run_length; ++lane) {
    const double limit = 1.001 * (bounds.scalar(lane) + gap);
    near[lane] =
        squared_norm(cut_through(funnel, to_local(pose, bounds.vector(lane))).away) < limit * limit ? 1 : 0;
  }
  const IndexTag tag;
  std::uint32_t bits = 0;
  for (std::size_t lane = 0; lane < run_length; lane += hn::Lanes(tag)) {
    bits |= bits_of(tag, hn::Load(tag, &near[lane]) > hn::Zero(tag)) << lane;
  }
  return bits;
}

}  // namespace

SortingKernels sorting_table() {
  return {&renew_tile_bounds, &locate_bounds, &list_loaded, &copy_bodies, &inherit_impulses, &near_funnel};
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(sorting_table);

SortingKernels sorting_kernels() { return HWY_DYNAMIC_DISPATCH(sorting_table)(); }

}  // namespace scree
#endif
