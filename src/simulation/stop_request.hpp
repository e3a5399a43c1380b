#pragma once

namespace scree {

/// Whether request_stop() was called on this rank since the last time of asking.
bool take_stop_request();

}  // namespace scree
