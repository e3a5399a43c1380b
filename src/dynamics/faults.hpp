#pragma once

#include <optional>
#include <string_view>

#include "dynamics/world_state.hpp"

namespace scree {

/// A complaint that names the step and the body, and goes on with `what`.
Communicator::Complaint fault_of(const WorldState& state, const Body& body, std::string_view what);

/// Keeps the complaint about the lowest id, so that the message is the same on any rank count.
void keep_first(std::optional<Communicator::Complaint>& first, Communicator::Complaint found);

}  // namespace scree
