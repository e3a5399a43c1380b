#pragma once

#include "exact/cluster.hpp"

namespace scree::exact {

/// Gives each servo that lags behind its goal the mobility by which it plans its braking.
void plan_braking(Cluster& cluster);

}  // namespace scree::exact
