#include <algorithm>
#include <bit>
#include <cmath>

#include "dynamics/placement.hpp"

namespace scree {
namespace {

constexpr double rounding = 1e-9;

/// The sites of a cubic or hexagonal close-packed lattice in a region, numbered from the bottom up.
class Sites {
 public:
  Sites(const Region& region, const Lattice& lattice, Packing packing, double spacing, double radius)
      : region_(region), lattice_(lattice), hexagonal_(packing == Packing::hexagonal), radius_(radius) {
    pitch_ = hexagonal_ ? spacing * Vec3{1, std::sqrt(0.75), std::sqrt(2.0 / 3)} : all_axes(spacing);
    for (int axis = 0; axis < 3; ++axis) {
      const double length = region.max[axis] - region.min[axis];
      const double limit = Lattice::index_limit;
      wraps_[axis] = spans_period(region, lattice, axis);
      if (wraps_[axis]) {
        counts_[axis] =
            static_cast<std::uint64_t>(std::min(limit, lattice.period[axis] / pitch_[axis] + rounding));
        // Rows and layers alternate, so only an even number meets itself across the seam.
        counts_[axis] -= hexagonal_ && axis > 0 ? counts_[axis] % 2 : 0;
        first_[axis] = region.min[axis] + 0.5 * pitch_[axis];
      } else {
        const double room = length - 2 * radius;
        counts_[axis] =
            static_cast<std::uint64_t>(std::clamp(room / pitch_[axis] + 1 + rounding, 0.0, limit));
        const double spare = room - (static_cast<double>(counts_[axis]) - 1) * pitch_[axis];
        first_[axis] = region.min[axis] + radius + (axis == 2 || hexagonal_ ? 0 : 0.5 * spare);
      }
    }
  }

  [[nodiscard]] std::uint64_t count() const { return counts_[0] * counts_[1] * counts_[2]; }

  [[nodiscard]] std::uint64_t middle_of_first_layer() const {
    return counts_[1] / 2 * counts_[0] + counts_[0] / 2;
  }

  /// Nothing if a body there would stick out of the region.
  [[nodiscard]] std::optional<Vec3> centre(std::uint64_t site) const {
    const std::uint64_t row = site / counts_[0] % counts_[1];
    const std::uint64_t layer = site / counts_[0] / counts_[1];
    Vec3 place{static_cast<double>(site % counts_[0]), static_cast<double>(row), static_cast<double>(layer)};
    if (hexagonal_) {
      place += {0.5 * static_cast<double>((row + layer) % 2), static_cast<double>(layer % 2) / 3, 0};
    }
    Vec3 centre;
    Vec3 tested;
    for (int axis = 0; axis < 3; ++axis) {
      centre[axis] = first_[axis] + place[axis] * pitch_[axis];
      tested[axis] = wraps_[axis] ? 0.5 * (region_.min[axis] + region_.max[axis]) : centre[axis];
    }
    return contains(region_, tested, radius_ - 4 * rounding * pitch_.x) ? std::optional(lattice_.wrap(centre))
                                                                        : std::nullopt;
  }

 private:
  Region region_;
  const Lattice& lattice_;
  bool hexagonal_;
  double radius_;
  Vec3 pitch_;
  Vec3 first_;
  std::array<std::uint64_t, 3> counts_{};
  std::array<bool, 3> wraps_{};
};

/// A permutation of 0 to count - 1 that needs no table: a Feistel network, repeated until it lands in range.
std::uint64_t shuffled(std::uint64_t index, std::uint64_t count, std::uint64_t seed) {
  const std::uint64_t half = (std::bit_width(count) + 1) / 2;
  const std::uint64_t mask = (1ULL << half) - 1;
  do {
    for (std::uint64_t round = 0; round < 4; ++round) {
      const std::uint64_t low = index & mask;
      index = (low << half) | ((index >> half) ^ (Random{seed, round, low}.bits() & mask));
    }
  } while (index >= count);
  return index;
}

Placed next_shuffled(std::span<const Consignment> consignments, std::uint64_t next, std::uint64_t count,
                     std::uint64_t seed) {
  Placed body{0, consignments.size() > 1 ? shuffled(next, count, seed) : next};
  while (body.ordinal >= consignments[body.consignment].count) {
    body.ordinal -= consignments[body.consignment++].count;
  }
  return body;
}

Placed next_in_queue(std::span<const Consignment> consignments, std::uint64_t turn) {
  const auto owner = std::ranges::find_if(
      consignments, [&](const Consignment& each) { return std::ranges::binary_search(each.turns, turn); });
  return {static_cast<std::uint32_t>(owner - consignments.begin()), owner->count_before(turn)};
}

}  // namespace

bool has_site(const FillSpec& fill, const Lattice& lattice, double radius) {
  const Sites sites(fill.region, lattice, fill.packing, std::max(fill.spacing.value_or(0), 2 * radius),
                    radius);
  // Sites are numbered from a corner, which a cylinder lacks, so the search starts in the middle of a layer.
  for (std::uint64_t site = sites.middle_of_first_layer(), tried = 0; tried < sites.count(); ++tried) {
    if (sites.centre((site + tried) % sites.count())) {
      return true;
    }
  }
  return false;
}

std::vector<Placed> place_on_lattice(const WorldState& state, const Room& room,
                                     std::span<const Consignment> consignments) {
  const Communicator& ranks = state.ranks;
  std::uint64_t wanted = 0;
  double radius = 0;
  double spacing = 0;
  for (const Consignment& consignment : consignments) {
    const FillSpec& fill = state.scene.fills[consignment.fill];
    wanted += consignment.count;
    radius = std::max(radius, largest_size(fill.radius));
    for (std::uint64_t i = 0; consignment.recycled && i < consignment.count; ++i) {
      radius = std::max(radius, radius_of(state, consignment, i));
    }
    spacing = std::max({spacing, fill.spacing.value_or(0), 2 * radius});
  }
  const FillSpec& fill = state.scene.fills[consignments.front().fill];
  const Sites sites(fill.region, state.ledger.lattice, fill.packing, spacing, radius);

  std::vector<Placed> placed;
  std::uint64_t taken = 0;
  for (std::uint64_t start = 0; start < sites.count() && taken < wanted;) {
    const std::uint64_t length =
        std::min(sites.count() - start, std::max<std::uint64_t>(wanted - taken, 1024));
    const std::uint64_t each = (length + ranks.size() - 1) / ranks.size();
    std::vector<Ball> balls;
    for (std::uint64_t i = each * ranks.rank(); i < std::min(length, each * (ranks.rank() + 1)); ++i) {
      const std::optional<Vec3> centre = sites.centre(start + i);
      if (centre && room.clears_walls({*centre, radius}, fill.region)) {
        balls.push_back({*centre, radius});
      }
    }
    const std::vector<bool> free = room.are_free(balls);
    const auto found = static_cast<std::uint64_t>(std::count(free.begin(), free.end(), true));
    std::uint64_t next = taken + ranks.sum_over_lower_ranks(found);
    for (std::size_t i = 0; i < balls.size() && next < wanted; ++i) {
      if (free[i]) {
        Placed body = consignments.front().queue != 0
                          ? next_in_queue(consignments, next)
                          : next_shuffled(consignments, next, wanted, state.scene.seed);
        body.ball = balls[i];
        body.ball.radius = radius_of(state, consignments[body.consignment], body.ordinal);
        placed.push_back(body);
        ++next;
      }
    }
    taken += ranks.sum(found);
    start += length;
  }
  return placed;
}

}  // namespace scree
