#include "simulation/capacity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "dynamics/fills.hpp"
#include "dynamics/world.hpp"
#include "parallel/communicator.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

/// Spheres that touch nothing were measured at 440 to 470.
constexpr double least_bytes_per_body = 400;

constexpr std::uint64_t sample_bodies = 4000;

/// A placed random fill, and the earlier ones that start with it in the same region.
struct Mixture {
  std::vector<const FillSpec*> fills;
  double bodies = 0;
  double solid = 0;  ///< The volume of their bounding spheres.
};

Mixture mixture_up_to(const Scene& scene, const FillSpec& last) {
  Mixture mixture;
  for (const FillSpec& fill : std::span(scene.fills.data(), &last + 1)) {
    if (!is_poured(fill) && fill.packing == Packing::random && fill.region == last.region &&
        fill.from == last.from) {
      const double bodies = estimate_of_fill(scene, fill);
      mixture.fills.push_back(&fill);
      mixture.bodies += bodies;
      mixture.solid += bodies * sphere_volume(1) * size_moment(fill.radius, 3);
    }
  }
  return mixture;
}

/// Whether a sample of the bounding spheres can be placed at that solid fraction in a periodic cube, where no
/// wall takes room. True if the sample is too small to tell.
bool sample_fits(const Scene& scene, const Mixture& mixture, double solid_fraction) {
  Scene trial{.seed = scene.seed, .time = {.step = scene.time.step}};
  trial.gravity = {};
  trial.materials = {{.density = 1}};
  trial.contacts.emplace_back();
  double solid = 0;
  double largest = 0;
  for (const FillSpec* fill : mixture.fills) {
    const auto count = static_cast<std::uint64_t>(
        std::ceil(sample_bodies * (estimate_of_fill(scene, *fill) / mixture.bodies)));
    const FillSpec& sample = trial.fills.emplace_back(
        FillSpec{.group = static_cast<GroupId>(trial.groups.size()), .radius = fill->radius, .count = count});
    trial.groups.emplace_back();
    for (std::uint64_t body = 0; body < count; ++body) {
      solid += sphere_volume(radius_in_fill(trial, sample, body));
    }
    largest = std::max(largest, largest_size(fill->radius));
  }
  const double side = std::cbrt(solid / solid_fraction);
  const Vec3 size = mixture.fills.back()->region.max - mixture.fills.back()->region.min;
  // A single file or layer packs more densely than bulk, and a sample says little of rare giants.
  if (std::min({side, size.x, size.y, size.z}) < 8 * largest) {
    return true;
  }
  for (FillSpec& sample : trial.fills) {
    sample.region = {{}, all_axes(side)};
  }
  trial.domain = {.min = {}, .max = all_axes(side), .periodic = {true, true, true}};
  try {
    const World placed(std::move(trial), Communicator::self(), PackingLoader());
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Random placement takes hundreds of tries a body to give up, which for millions is many minutes.
void require_room_at_random(const Scene& scene, const FillSpec& fill, double bodies) {
  constexpr double always_reached = 0.3;
  constexpr double allowance = 0.9;
  const Mixture mixture = mixture_up_to(scene, fill);
  const double solid_fraction = mixture.solid / volume(fill.region);
  if (mixture.bodies > 5 * sample_bodies && allowance * solid_fraction > always_reached &&
      !sample_fits(scene, mixture, allowance * solid_fraction)) {
    const Group& group = scene.groups[fill.group];
    throw InputError(fmt::format(
        "{}: the {:.0f} bodies of fill \"{}\" do not fit: {}{} take {:.2f} of its region, and random "
        "placement reaches about {}; enlarge it, use packing = \"hexagonal\", or pour them with a rate",
        group.where, bodies, group.name, mixture.fills.size() > 1 ? "with the fills before it, " : "",
        group.solid ? "their bounding spheres" : "they", solid_fraction, always_reached));
  }
}

}  // namespace

void require_memory(double bodies, std::uint64_t memory, const std::string& where) {
  if (bodies * least_bytes_per_body > static_cast<double>(memory)) {
    throw InputError(fmt::format(
        "{}: {:.0f} bodies need at least {:.3g} GB of memory, at {} bytes each before any contact, and this "
        "job has {:.3g} GB; use more nodes or fewer bodies",
        where, bodies, 1e-9 * bodies * least_bytes_per_body, least_bytes_per_body,
        1e-9 * static_cast<double>(memory)));
  }
}

double require_room_for_fills(const Scene& scene, std::uint64_t memory) {
  double at_start = 0;
  for (const FillSpec& fill : scene.fills) {
    const double bodies = estimate_of_fill(scene, fill);
    // A pour may never be complete, and other bodies may have left before a later fill starts.
    if (is_poured(fill) || fill.from > scene.time.end) {
      continue;
    }
    at_start += fill.from == 0 ? bodies : 0;
    require_memory(fill.from == 0 ? at_start : bodies, memory, scene.groups[fill.group].where);
    if (fill.packing == Packing::random) {
      require_room_at_random(scene, fill, bodies);
    }
  }
  return at_start;
}

}  // namespace scree
