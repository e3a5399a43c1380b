#pragma once

#include "io/packing_share.hpp"
#include "io/text_cells.hpp"

// One reader for each format of packing. Each starts at the top of the file.

namespace scree {

PackingFile read_lammps_data(LineReader& lines, PackingSink& sink);
PackingFile read_lammps_dump(LineReader& lines, PackingSink& sink);

/// Rows of x y z r, or any columns under a header.
PackingFile read_sphere_table(LineReader& lines, PackingSink& sink);

}  // namespace scree
