#pragma once

// The whole public API. Unless it says otherwise, a call is collective over MPI_COMM_WORLD and starts MPI if
// the program has not. Quantities are in the scene's units.

#include "scree/error.hpp"
#include "scree/lcp.hpp"
#include "scree/process.hpp"
#include "scree/run.hpp"
#include "scree/simulation.hpp"
#include "scree/solve.hpp"
#include "scree/tools.hpp"
