#pragma once

#include <string>
#include <vector>

namespace scree::driver {

/// Runs `python -m MODULE ARGUMENTS` with scree's Python package on the path, and returns its exit status.
/// Not collective. Throws Error if no Python has the libraries.
int run_python_module(const std::string& module, const std::vector<std::string>& arguments);

}  // namespace scree::driver
