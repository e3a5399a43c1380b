#pragma once

#include <filesystem>

#include "dynamics/world.hpp"

namespace scree {

/// Writes what a reader needs to judge the series, before the run has a summary. On one rank.
void write_setup(const std::filesystem::path& file, const World& world);

}  // namespace scree
