#pragma once

#include "dynamics/world.hpp"
#include "io/checkpoint.hpp"

namespace scree {

/// Stores the world with what its probes remember. Collective.
void write_checkpoint(const std::filesystem::path& file, const World& world,
                      std::map<std::string, std::vector<double>> probes);

}  // namespace scree
