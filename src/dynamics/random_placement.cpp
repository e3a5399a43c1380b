#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "dynamics/placement.hpp"

namespace scree {
namespace {

/// Sizes within this ratio are placed together.
constexpr double class_ratio = 1.26;

constexpr std::uint64_t brief_attempts = 127;

/// A pour goes in ever larger waves, so that a crowded inlet costs little however long the backlog is.
constexpr std::uint64_t first_wave = 64;

/// Proposals in one round, over all ranks, once few bodies are left.
constexpr std::uint64_t least_proposals = 4096;

Vec3 random_centre(const Region& region, const Lattice& lattice, double radius, Random& random) {
  Vec3 centre;
  for (int axis = 0; axis < 3; ++axis) {
    const double margin = spans_period(region, lattice, axis) ? 0 : radius;
    centre[axis] = random.uniform(region.min[axis] + margin, region.max[axis] - margin);
  }
  if (region.cylinder) {
    const double room = 0.5 * (region.max.x - region.min.x) - radius;
    Vec3 offset{1, 1, 0};
    while (squared_norm(offset) > 1) {
      offset = {random.uniform(-1, 1), random.uniform(-1, 1), 0};
    }
    centre = {0.5 * (region.min.x + region.max.x) + room * offset.x,
              0.5 * (region.min.y + region.max.y) + room * offset.y, centre.z};
  }
  return lattice.wrap(centre);
}

/// Gives up once the rate of success says that finishing would take hundreds of tries a body.
class Patience {
 public:
  explicit Patience(std::uint64_t bodies) : budget_(300.0 * static_cast<double>(bodies) + 2e6) {}

  bool lasts(std::uint64_t proposals, std::uint64_t placed, std::uint64_t left) {
    proposals_ += static_cast<double>(proposals);
    placed_ += static_cast<double>(placed);
    if (proposals_ < window) {
      return true;
    }
    const bool hopeful = placed_ * budget_ >= static_cast<double>(left) * proposals_;
    proposals_ = 0;
    placed_ = 0;
    return hopeful;
  }

 private:
  static constexpr double window = 2e5;
  double budget_;
  double proposals_ = 0;
  double placed_ = 0;
};

class RandomPlacer {
 public:
  RandomPlacer(const WorldState& state, Room& room, std::span<const Consignment> consignments)
      : state_(state), room_(room), consignments_(consignments) {}

  /// Returns whether all found room, and leaves the others waiting.
  bool place(std::vector<Placed>& waiting, Effort effort, std::vector<Placed>& placed) {
    const std::uint64_t total = state_.ranks.sum(waiting.size());
    Patience patience(total);
    std::uint64_t attempts_made = 0;
    for (std::uint64_t left = total; left > 0;) {
      const std::uint64_t attempts = std::min(attempts_made + 1, std::max(total, least_proposals) / left);
      settle(waiting, propose(waiting, attempts_made, attempts), placed);
      attempts_made += attempts;
      const std::uint64_t before = std::exchange(left, state_.ranks.sum(waiting.size()));
      const bool goes_on = effort == Effort::brief ? attempts_made < brief_attempts
                                                   : patience.lasts(before * attempts, before - left, left);
      if (left > 0 && !goes_on) {
        return false;
      }
    }
    return true;
  }

 private:
  /// Moves each body to the first of its attempts that is free, and lists those that had one.
  std::vector<std::size_t> propose(std::vector<Placed>& waiting, std::uint64_t first_attempt,
                                   std::uint64_t attempts) {
    std::vector<Ball> proposals;
    std::vector<std::size_t> proposers;
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      Ball ball = waiting[i].ball;
      const Region& region = state_.scene.fills[consignments_[waiting[i].consignment].fill].region;
      Random random{state_.scene.seed, ball.precedence, state_.ledger.clock.step, first_attempt};
      for (std::uint64_t attempt = 0; attempt < attempts; ++attempt) {
        ball.centre = random_centre(region, state_.ledger.lattice, ball.radius, random);
        if (room_.clears_walls(ball, region)) {
          proposals.push_back(ball);
          proposers.push_back(i);
        }
      }
    }
    const std::vector<bool> free = room_.are_free(proposals);
    std::vector<std::size_t> hopefuls;
    for (std::size_t i = 0; i < proposals.size(); ++i) {
      if (free[i] && (hopefuls.empty() || hopefuls.back() != proposers[i])) {
        hopefuls.push_back(proposers[i]);
        waiting[proposers[i]].ball = proposals[i];
      }
    }
    return hopefuls;
  }

  void settle(std::vector<Placed>& waiting, const std::vector<std::size_t>& hopefuls,
              std::vector<Placed>& placed) {
    std::vector<Ball> balls;
    balls.reserve(hopefuls.size());
    for (const std::size_t i : hopefuls) {
      balls.push_back(waiting[i].ball);
    }
    const std::vector<bool> prevails = room_.prevail(balls);
    balls.clear();
    for (std::size_t i = 0; i < hopefuls.size(); ++i) {
      if (prevails[i]) {
        placed.push_back(waiting[hopefuls[i]]);
        balls.push_back(placed.back().ball);
        waiting[hopefuls[i]].ball.radius = 0;
      }
    }
    std::erase_if(waiting, [](const Placed& body) { return body.ball.radius == 0; });
    room_.occupy(balls);
  }

  const WorldState& state_;
  Room& room_;
  std::span<const Consignment> consignments_;
};

template <class Predicate>
std::vector<Placed> extract(std::vector<Placed>& bodies, Predicate is_wanted) {
  const auto wanted = std::partition(bodies.begin(), bodies.end(), std::not_fn(is_wanted));
  std::vector<Placed> extracted(wanted, bodies.end());
  bodies.erase(wanted, bodies.end());
  return extracted;
}

std::vector<Placed> place_largest_first(RandomPlacer& placer, std::vector<Placed> waiting,
                                        const Communicator& ranks) {
  std::vector<Placed> placed;
  while (ranks.any(!waiting.empty())) {
    double largest = 0;
    for (const Placed& body : waiting) {
      largest = std::max(largest, body.ball.radius);
    }
    const double smallest = ranks.max(largest) / class_ratio;
    std::vector<Placed> size_class =
        extract(waiting, [&](const Placed& body) { return body.ball.radius >= smallest; });
    if (!placer.place(size_class, Effort::thorough, placed)) {
      break;
    }
  }
  return placed;
}

struct Blockage {
  bool blocked = false;
  void merge(const Blockage& other) { blocked = blocked || other.blocked; }
};

std::vector<Placed> place_in_waves(RandomPlacer& placer, std::vector<Placed> waiting,
                                   std::span<const Consignment> consignments, const Communicator& ranks) {
  std::vector<Placed> placed;
  for (std::uint64_t end = first_wave; ranks.any(!waiting.empty()); end *= 4) {
    std::vector<Placed> wave = extract(waiting, [&](const Placed& body) {
      return consignments[body.consignment].turn_of(body.ordinal) < end;
    });
    if (!placer.place(wave, Effort::brief, placed)) {
      std::vector<Blockage> blockages(consignments.size());
      for (const Placed& body : wave) {
        blockages[body.consignment].blocked = true;
      }
      ranks.merge_each(std::span(blockages));
      std::erase_if(waiting, [&](const Placed& body) { return blockages[body.consignment].blocked; });
    }
  }
  return placed;
}

}  // namespace

std::vector<Placed> place_at_random(const WorldState& state, Room& room,
                                    std::span<const Consignment> consignments, Effort effort) {
  std::vector<Placed> waiting;
  for (std::uint32_t index = 0; index < consignments.size(); ++index) {
    const Consignment& consignment = consignments[index];
    for (std::uint64_t ordinal = state.ranks.rank(); ordinal < consignment.count;
         ordinal += state.ranks.size()) {
      waiting.push_back(
          {index, ordinal, {{}, radius_of(state, consignment, ordinal), consignment.precedence_of(ordinal)}});
    }
  }
  RandomPlacer placer(state, room, consignments);
  return effort == Effort::brief ? place_in_waves(placer, std::move(waiting), consignments, state.ranks)
                                 : place_largest_first(placer, std::move(waiting), state.ranks);
}

}  // namespace scree
