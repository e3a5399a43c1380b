#pragma once

#include "dynamics/placement.hpp"

// Fills that pour through one region take turns. Otherwise the first would take all the room of a crowded
// inlet.

namespace scree {

bool share_a_queue(const Scene& scene, const Consignment& a, const Consignment& b);

/// Gives those of the lot that share one their turns, with precedences from `next_precedence` on.
void form_queues(const WorldState& state, std::vector<Consignment>& lot, BodyId& next_precedence);

/// Cuts the `counts` that enter, so that no body overtakes one of its queue that has found no room.
void keep_order_of_queues(const std::vector<Consignment>& lot, std::vector<std::uint64_t>& counts);

}  // namespace scree
