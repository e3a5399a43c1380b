#pragma once

#include <filesystem>

#include "parallel/communicator.hpp"

namespace scree {

/// Whether a target of `scree export` is an FCLIB file.
bool names_fclib_file(const std::filesystem::path& target);

/// Writes the contact problem of the step that follows a checkpoint. Collective, though rank 0 does it all.
void export_problem(const std::filesystem::path& checkpoint, const std::filesystem::path& target,
                    const Communicator& ranks);

}  // namespace scree
