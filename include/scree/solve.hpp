#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace scree {

struct SolveOptions {
  std::filesystem::path problem;  ///< An FCLIB file.
  std::filesystem::path output;   ///< If given, gets the problem with its /solution.
  std::filesystem::path history;  ///< If given, gets the errors on the way, as CSV.
  std::string friction_law = "coulomb";
  std::string method = "automatic";  ///< Or "newton", or one of a scene's methods.
  double tolerance = 1e-8;
  int max_sweeps = 100'000;
  std::optional<double> max_wall_seconds;
  bool quiet = false;
};

struct SolveResult {
  double error = 0;
  int sweeps = 0;
  int newton_steps = 0;
  double seconds = 0;  ///< Of processor time, without reading and writing.
};

/// Does what `scree solve` does. Throws InputError, having touched no file. If it misses the tolerance it
/// writes its files, with the best solution found, and throws Error.
SolveResult solve(const SolveOptions& options);

}  // namespace scree
