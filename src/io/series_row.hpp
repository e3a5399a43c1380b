#pragma once

#include <string>
#include <vector>

#include "dynamics/world.hpp"

namespace scree {

std::vector<std::string> series_columns(const Scene& scene);

/// The cells under those columns for the world's last step. Collective; only rank 0 gets them.
std::vector<std::string> series_row(const World& world);

}  // namespace scree
