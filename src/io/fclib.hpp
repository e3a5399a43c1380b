#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "matrix/problem.hpp"

// Files of FCLIB, the Frictional Contact Library, on one rank.

namespace scree {

/// The group that holds a problem of that form, such as "/fclib_local".
std::string fclib_group(matrix::Problem::Form form);

/// Throws InputError, naming the file and the dataset at fault.
matrix::Problem read_fclib(const std::filesystem::path& file);

struct FclibNotes {
  std::string title;
  std::string description;
  std::span<const std::uint64_t> body_ids;  ///< One for every six rows of M.
};

/// Writes a problem in the global form, without equalities.
void write_fclib(const std::filesystem::path& file, const matrix::Problem& problem, const FclibNotes& notes);

/// Writes a copy of the problem in `source`, which may be the same file, with its solution.
void write_fclib_solution(const std::filesystem::path& file, const std::filesystem::path& source,
                          matrix::Problem::Form form, const matrix::Solution& solution);

}  // namespace scree
