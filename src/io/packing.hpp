#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "scene/packing.hpp"

namespace scree {

struct PackingFile {
  std::string format;                 ///< "LAMMPS data", "LAMMPS dump", "x y z r text" or "CSV".
  std::uint64_t total = 0;            ///< Spheres in the whole file; at least one.
  std::vector<PackedSphere> spheres;  ///< This share's, sorted by id.
};

/// Reads a text packing, gzipped or not, and keeps the spheres with id % shares == share. Calls no MPI.
/// Throws InputError: for a repeated or unmatched id only in the share that holds it, otherwise in all.
PackingFile read_packing(const std::filesystem::path& file, int share = 0, int shares = 1);

}  // namespace scree
