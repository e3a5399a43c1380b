#pragma once

#include <filesystem>
#include <vector>

#include "dynamics/ledger.hpp"
#include "parallel/communicator.hpp"
#include "scene/scene.hpp"
#include "tiles/body.hpp"

namespace scree {

enum class ExportFormat { csv, lammps_data, lammps_dump };

/// By the extension. Throws InputError.
ExportFormat export_format_of(const std::filesystem::path& file);

/// Writes a state's bodies in id order. The ranks may share them in any way. Collective.
void write_export(const std::filesystem::path& file, ExportFormat format, const Scene& scene,
                  const Ledger& ledger, std::vector<Body> bodies, const Communicator& ranks);

}  // namespace scree
