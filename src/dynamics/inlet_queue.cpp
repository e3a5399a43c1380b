#include "dynamics/inlet_queue.hpp"

#include <algorithm>

#include "dynamics/fills.hpp"

namespace scree {
namespace {

/// When each body of a pour was due.
std::vector<double> due_times(const WorldState& state, const Consignment& consignment) {
  const FillSpec& fill = state.scene.fills[consignment.fill];
  std::vector<double> times;
  double amount =
      fill.rate ? static_cast<double>(consignment.first) : state.ledger.fills[consignment.fill].placed_mass;
  for (std::uint64_t i = 0; i < consignment.count; ++i) {
    amount += fill.rate ? 1 : mass_in_fill(state.scene, fill, radius_of(state, consignment, i));
    times.push_back(fill.from + amount / (fill.rate ? *fill.rate : fill.mass_rate.value_or(1)));
  }
  return times;
}

}  // namespace

bool share_a_queue(const Scene& scene, const Consignment& a, const Consignment& b) {
  const FillSpec& first = scene.fills[a.fill];
  const FillSpec& second = scene.fills[b.fill];
  // On a common lattice, each small body would take the site of a large one.
  const bool have_alike_sites =
      first.packing == Packing::random ||
      (largest_size(first.radius) == largest_size(second.radius) && first.spacing == second.spacing);
  return have_alike_sites && !a.recycled && !b.recycled && is_poured(first) && is_poured(second) &&
         first.region == second.region;
}

void form_queues(const WorldState& state, std::vector<Consignment>& lot, BodyId& next_precedence) {
  for (const Consignment& head : lot) {
    const auto joins = [&](const Consignment& other) { return share_a_queue(state.scene, head, other); };
    if (head.queue != 0 || std::ranges::count_if(lot, joins) < 2) {
      continue;
    }
    std::vector<std::pair<double, std::size_t>> bodies;
    for (std::size_t member = 0; member < lot.size(); ++member) {
      if (joins(lot[member])) {
        lot[member].queue = next_precedence;
        for (const double time : due_times(state, lot[member])) {
          bodies.emplace_back(time, member);
        }
      }
    }
    std::ranges::sort(bodies);
    for (std::uint64_t turn = 0; turn < bodies.size(); ++turn) {
      lot[bodies[turn].second].turns.push_back(turn);
    }
    next_precedence += bodies.size();
  }
}

void keep_order_of_queues(const std::vector<Consignment>& lot, std::vector<std::uint64_t>& counts) {
  for (std::size_t held = 0; held < lot.size(); ++held) {
    for (std::size_t i = 0; lot[held].queue != 0 && counts[held] < lot[held].count && i < lot.size(); ++i) {
      if (lot[i].queue == lot[held].queue) {
        counts[i] = std::min(counts[i], lot[i].count_before(lot[held].turns[counts[held]]));
      }
    }
  }
}

}  // namespace scree
