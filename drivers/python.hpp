#pragma once

#include <string>
#include <vector>

namespace scree::driver {

/// A module that starts ranks of its own needs the user's settings for MPI.
enum class MpiVariables { dropped, kept };

/// Runs `python -m MODULE ARGUMENTS` with scree's Python package on the path, and returns its exit status.
/// Not collective. Throws Error if no Python has the libraries.
int run_python_module(const std::string& module, const std::vector<std::string>& arguments,
                      MpiVariables mpi = MpiVariables::dropped);

}  // namespace scree::driver
