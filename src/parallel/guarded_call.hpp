#pragma once

#include <functional>
#include <string>

#include "parallel/communicator.hpp"

namespace scree {

/// Like Communicator::together, for a bounded collective call into another library. A failure there can leave
/// ranks waiting inside it, so a rank that waits too long prints `activity` and the cause, if it knows one,
/// and exits with status 1.
void guarded_call(const Communicator& ranks, const std::string& activity, const std::function<void()>& call);

}  // namespace scree
