#pragma once

#include <filesystem>
#include <vector>

#include "dynamics/ledger.hpp"
#include "scene/scene.hpp"
#include "tiles/body.hpp"

namespace scree {

enum class ExportFormat { csv, lammps_data, lammps_dump };

/// By the extension. Throws InputError.
ExportFormat export_format_of(const std::filesystem::path& file);

/// Writes all of a state's bodies in id order, from one rank.
void write_export(const std::filesystem::path& file, ExportFormat format, const Scene& scene,
                  const Ledger& ledger, std::vector<Body> bodies);

}  // namespace scree
