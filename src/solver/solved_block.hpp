#pragma once

#include "solver/contact_solver.hpp"

namespace scree {

/// A tile's part of the last solve's problem. The solver must be that of the cone complementarity scheme, in
/// double precision.
const Block<double>& solved_block(const ContactSolver& solver, std::size_t tile);

}  // namespace scree
