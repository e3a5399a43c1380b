#pragma once

#include <algorithm>
#include <span>

#include "dynamics/room.hpp"

namespace scree {

/// Consecutive bodies of one fill that are due. The same on every rank.
struct Consignment {
  std::size_t fill = 0;
  bool recycled = false;
  std::uint64_t first = 0;  ///< The number of the first body: in its fill, or in the queue of recycled ones.
  std::uint64_t count = 0;
  BodyId first_id = 0;

  /// Fills that pour through one region share a queue, in the order in which their bodies were due.
  BodyId queue = 0;                  ///< The precedence of its head; 0 if there is none.
  std::vector<std::uint64_t> turns;  ///< Each body's place in it.

  [[nodiscard]] std::uint64_t turn_of(std::uint64_t ordinal) const {
    return queue != 0 ? turns[ordinal] : ordinal;
  }
  [[nodiscard]] std::uint64_t precedence_of(std::uint64_t ordinal) const {
    return (queue != 0 ? queue : first_id) + turn_of(ordinal);
  }
  [[nodiscard]] std::uint64_t count_before(std::uint64_t turn) const {
    return std::ranges::lower_bound(turns, turn) - turns.begin();
  }
};

struct Placed {
  std::uint32_t consignment = 0;
  std::uint64_t ordinal = 0;  ///< Within the consignment.
  Ball ball;
};

/// How long to look for room.
enum class Effort {
  brief,     ///< For pouring: what finds no room waits for the next step.
  thorough,  ///< Until it is clear that there is none.
};

double radius_of(const WorldState& state, const Consignment& consignment, std::uint64_t ordinal);

/// Whether the fill's lattice for bodies of this radius has a site in its region.
bool has_site(const FillSpec& fill, const Lattice& lattice, double radius);

/// These two return this rank's part of the bodies that found room, and are collective.

/// Random sequential addition in rounds, larger bodies first. Occupies the room as it goes.
std::vector<Placed> place_at_random(const WorldState& state, Room& room,
                                    std::span<const Consignment> consignments, Effort effort);

/// Takes free sites from the bottom up, and leaves the room as it was. All the consignments share one region
/// and packing, and are shuffled together unless they queue.
std::vector<Placed> place_on_lattice(const WorldState& state, const Room& room,
                                     std::span<const Consignment> consignments);

}  // namespace scree
