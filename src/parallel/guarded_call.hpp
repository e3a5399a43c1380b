#pragma once

#include <functional>

#include "parallel/communicator.hpp"

namespace scree {

/// Like Communicator::together, for one collective call into another library. A rank that fails there may
/// leave the others waiting inside it, so if they do not come out soon, it prints why and ends every rank.
void guarded_call(const Communicator& ranks, const std::function<void()>& call);

}  // namespace scree
