#include "dynamics/fills.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dynamics/inlet_queue.hpp"
#include "dynamics/placement.hpp"
#include "scree/error.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

constexpr double rounding = 1e-9;

/// Ids are counted in doubles in places, and no machine holds more.
constexpr double most_bodies = 1e13;

/// Their masses are added up one by one.
constexpr double most_bodies_by_mass = 1e10;

double mean_volume(const FillSpec& fill) { return sphere_volume(1) * size_moment(fill.radius, 3); }

/// More than this could never find room at once, so a long backlog need not be tried.
std::uint64_t most_in_one_pour(const FillSpec& fill) {
  return static_cast<std::uint64_t>(
      std::min(most_bodies, 0.75 * volume(fill.region) / mean_volume(fill) + 1));
}

std::uint64_t bodies_due(const WorldState& state, std::size_t index) {
  const FillSpec& fill = state.scene.fills[index];
  const FillState& progress = state.ledger.fills[index];
  const std::uint64_t left = progress.count - progress.placed;
  if (left == 0 || !state.ledger.clock.has_reached(fill.from)) {
    return 0;
  }
  if (!is_poured(fill)) {
    return left;
  }
  const std::uint64_t most = std::min(left, most_in_one_pour(fill));
  const double elapsed = (1 + rounding) * (state.ledger.clock.time() - fill.from);
  if (fill.rate) {
    const double owed = std::floor(*fill.rate * elapsed) - static_cast<double>(progress.placed);
    return static_cast<std::uint64_t>(std::clamp(owed, 0.0, static_cast<double>(most)));
  }
  std::uint64_t due = 0;
  for (double mass = progress.placed_mass; due < most; ++due) {
    mass += mass_in_fill(state.scene, fill, radius_in_fill(state.scene, fill, progress.placed + due));
    if (mass > fill.mass_rate.value_or(0) * elapsed) {
      break;
    }
  }
  return due;
}

bool may_wait(const Scene& scene, const Consignment& consignment) {
  return consignment.recycled || is_poured(scene.fills[consignment.fill]);
}

/// Consignments that are placed in one go, and so mix.
bool go_together(const Scene& scene, const Consignment& a, const Consignment& b) {
  const FillSpec& first = scene.fills[a.fill];
  const FillSpec& second = scene.fills[b.fill];
  if (first.packing != second.packing || may_wait(scene, a) != may_wait(scene, b)) {
    return false;
  }
  return first.packing == Packing::random || (first.region == second.region && !may_wait(scene, a)) ||
         share_a_queue(scene, a, b);
}

std::vector<std::vector<Consignment>> consignments_due(const WorldState& state) {
  std::vector<std::vector<Consignment>> lots;
  const auto add = [&](const Consignment& consignment) {
    if (consignment.count == 0) {
      return;
    }
    const auto lot = std::find_if(lots.begin(), lots.end(), [&](const auto& others) {
      return go_together(state.scene, others.front(), consignment);
    });
    (lot == lots.end() ? lots.emplace_back() : *lot).push_back(consignment);
  };
  BodyId next_id = state.ledger.next_id;
  for (std::size_t fill = 0; fill < state.scene.fills.size(); ++fill) {
    const FillState& progress = state.ledger.fills[fill];
    add({fill, false, progress.placed, bodies_due(state, fill), progress.first_id + progress.placed});
    if (state.ledger.clock.has_reached(state.scene.fills[fill].from)) {
      const std::uint64_t count =
          std::min<std::uint64_t>(progress.returning.size(), most_in_one_pour(state.scene.fills[fill]));
      // These ids only set precedence. The real ones are given to the bodies that find room.
      add({fill, true, 0, count, next_id});
      next_id += count;
    }
  }
  // Like any pour, a queue goes before recycled bodies.
  BodyId end_of_queues = state.ledger.next_id;
  for (std::vector<Consignment>& lot : lots) {
    form_queues(state, lot, end_of_queues);
  }
  for (std::vector<Consignment>& lot : lots) {
    for (Consignment& consignment : lot) {
      consignment.first_id += consignment.recycled ? end_of_queues - state.ledger.next_id : 0;
    }
  }
  // A lattice cannot flow around random bodies, but they can fill its gaps.
  std::stable_partition(lots.begin(), lots.end(), [&](const auto& lot) {
    return state.scene.fills[lot.front().fill].packing != Packing::random;
  });
  return lots;
}

struct Progress {
  std::uint64_t placed = 0;
  std::uint64_t first_missing = UINT64_MAX;

  void merge(const Progress& other) {
    placed += other.placed;
    first_missing = std::min(first_missing, other.first_missing);
  }
};

/// How many of each consignment enter: those before the first that found no room. Skipping ahead would let
/// small bodies overtake large ones, and would need a list in the checkpoint.
std::vector<std::uint64_t> count_entering(const WorldState& state, const std::vector<Consignment>& lot,
                                          const std::vector<Placed>& placed) {
  const Communicator& ranks = state.ranks;
  const bool random = state.scene.fills[lot.front().fill].packing == Packing::random;
  std::vector<Progress> progress(lot.size());
  std::vector<std::vector<bool>> found(lot.size());
  for (std::size_t i = 0; random && i < lot.size(); ++i) {
    found[i].resize(lot[i].count / ranks.size() + 2);
  }
  for (const Placed& body : placed) {
    ++progress[body.consignment].placed;
    if (random) {
      found[body.consignment][body.ordinal / ranks.size()] = true;
    }
  }
  for (std::size_t i = 0; random && i < lot.size(); ++i) {
    const auto own =
        static_cast<std::uint64_t>(std::find(found[i].begin(), found[i].end(), false) - found[i].begin());
    progress[i].first_missing = own * ranks.size() + ranks.rank();
  }
  ranks.merge_each(std::span(progress));

  std::vector<std::uint64_t> counts;
  for (std::size_t i = 0; i < lot.size(); ++i) {
    if (progress[i].placed < lot[i].count && !may_wait(state.scene, lot[i])) {
      const Group& group = state.scene.groups[state.scene.fills[lot[i].fill].group];
      throw InputError(
          fmt::format("{}: only {} of the {} bodies of fill \"{}\" fit in its region; enlarge it, {}or pour "
                      "them with a rate",
                      group.where, progress[i].placed, lot[i].count, group.name,
                      random ? "use packing = \"hexagonal\", " : ""));
    }
    counts.push_back(std::min(progress[i].placed, progress[i].first_missing));
  }
  keep_order_of_queues(lot, counts);
  return counts;
}

/// Uniform over all rotations: a point of the four-dimensional ball, pushed out to its surface.
Quaternion random_orientation(Random random) {
  while (true) {
    const Quaternion point{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1),
                           random.uniform(-1, 1)};
    if (squared_norm(point) <= 1 && squared_norm(point) > 1e-3) {
      return normalized(point);
    }
  }
}

Body body_of(const Scene& scene, const Consignment& consignment, const Placed& placed) {
  const FillSpec& fill = scene.fills[consignment.fill];
  Body body;
  body.id = consignment.first_id + placed.ordinal;
  body.group = fill.group;
  body.position = placed.ball.centre;
  body.velocity = fill.velocity;
  body.radius = placed.ball.radius;
  body.mass = mass_in_fill(scene, fill, body.radius);
  body.inertia = solid_sphere_inertia(body.mass, body.radius);
  if (const auto& solid = scene.groups[fill.group].solid) {
    body.orientation = fill.orientation ? *fill.orientation : random_orientation({scene.seed, body.id});
    give_solid(body, *solid);
  }
  return body;
}

void record(WorldState& state, Consignment& consignment) {
  const FillSpec& fill = state.scene.fills[consignment.fill];
  FillState& progress = state.ledger.fills[consignment.fill];
  if (consignment.recycled) {
    consignment.first_id = state.ledger.next_id;
    state.ledger.next_id += consignment.count;
    progress.returning.erase(progress.returning.begin(),
                             progress.returning.begin() + static_cast<std::ptrdiff_t>(consignment.count));
    return;
  }
  for (std::uint64_t i = 0; fill.mass_rate && i < consignment.count; ++i) {
    progress.placed_mass += mass_in_fill(state.scene, fill, radius_of(state, consignment, i));
  }
  progress.placed += consignment.count;
}

}  // namespace

double radius_in_fill(const Scene& scene, const FillSpec& fill, std::uint64_t number) {
  Random random{scene.seed, fill.group, number};
  return draw_size(fill.radius, random);
}

double radius_of(const WorldState& state, const Consignment& consignment, std::uint64_t ordinal) {
  const std::uint64_t number = consignment.first + ordinal;
  return consignment.recycled ? state.ledger.fills[consignment.fill].returning[number]
                              : radius_in_fill(state.scene, state.scene.fills[consignment.fill], number);
}

double mass_in_fill(const Scene& scene, const FillSpec& fill, double radius) {
  return scene.materials[scene.groups[fill.group].material].density.value_or(0) *
         scene.groups[fill.group].volume(radius);
}

double estimate_of_fill(const Scene& scene, const FillSpec& fill) {
  const double mean_mass = mass_in_fill(scene, fill, 1) * size_moment(fill.radius, 3);
  const double estimate = fill.count ? static_cast<double>(*fill.count) : fill.mass.value_or(0) / mean_mass;
  const Group& group = scene.groups[fill.group];
  const double solid_fraction = estimate * mean_volume(fill) / volume(fill.region);
  if (const double limit = fill.count ? most_bodies : most_bodies_by_mass; estimate > limit) {
    throw InputError(fmt::format("{}: fill \"{}\" asks for {:.3g} bodies, and the limit is {:.0g}{}",
                                 group.where, group.name, estimate, limit,
                                 fill.count ? "" : " for a fill by mass"));
  }
  if (!is_poured(fill) && solid_fraction > 1) {
    throw InputError(fmt::format(
        "{}: the {:.0f} bodies of fill \"{}\" do not fit: {} have {:.3g} times the volume of its "
        "region; enlarge it, or pour them with a rate",
        group.where, estimate, group.name, group.solid ? "their bounding spheres" : "they", solid_fraction));
  }
  return estimate;
}

std::uint64_t count_of_fill(const Scene& scene, const FillSpec& fill) {
  estimate_of_fill(scene, fill);
  if (fill.count) {
    return *fill.count;
  }
  const double wanted_mass = fill.mass.value_or(0);
  std::uint64_t count = 0;
  for (double mass = 0; mass < (1 - rounding) * wanted_mass; ++count) {
    mass += mass_in_fill(scene, fill, radius_in_fill(scene, fill, count));
  }
  return count;
}

bool has_room_for(const FillSpec& fill, const Lattice& lattice, double radius) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!spans_period(fill.region, lattice, axis) &&
        (1 - rounding) * 2 * radius > fill.region.max[axis] - fill.region.min[axis]) {
      return false;
    }
  }
  return fill.packing == Packing::random ||
         has_site(fill, lattice, std::max(radius, largest_size(fill.radius)));
}

void require_sites_for_pours(const WorldState& state) {
  for (const FillSpec& fill : state.scene.fills) {
    if (is_poured(fill) && fill.packing != Packing::random &&
        !has_site(fill, state.ledger.lattice, largest_size(fill.radius))) {
      const Group& group = state.scene.groups[fill.group];
      throw InputError(fmt::format(
          R"({}: no site of the lattice of fill "{}" lies in its region; enlarge it, or use packing = "random")",
          group.where, group.name));
    }
  }
}

std::uint64_t pour_fills(WorldState& state, std::vector<Body>& newcomers) {
  const auto phase = state.clock.enter(Phase::detect);
  std::uint64_t total = 0;
  for (std::vector<Consignment>& lot : consignments_due(state)) {
    std::vector<Region> regions;
    regions.reserve(lot.size());
    for (const Consignment& consignment : lot) {
      regions.push_back(state.scene.fills[consignment.fill].region);
    }
    Room room(state, newcomers, regions);
    const Effort effort = may_wait(state.scene, lot.front()) ? Effort::brief : Effort::thorough;
    const std::vector<Placed> placed = state.scene.fills[lot.front().fill].packing == Packing::random
                                           ? place_at_random(state, room, lot, effort)
                                           : place_on_lattice(state, room, lot);
    const std::vector<std::uint64_t> counts = count_entering(state, lot, placed);
    for (std::size_t i = 0; i < lot.size(); ++i) {
      lot[i].count = counts[i];
      total += counts[i];
      record(state, lot[i]);
    }
    newcomers.reserve(newcomers.size() + placed.size());
    for (const Placed& body : placed) {
      if (body.ordinal < counts[body.consignment]) {
        newcomers.push_back(body_of(state.scene, lot[body.consignment], body));
      }
    }
  }
  state.ledger.totals.inserted += total;
  return total;
}

}  // namespace scree
