#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

// Pivoting solvers for dense linear complementarity problems. Nothing here is collective or starts MPI.

namespace scree {

/// Find z between its bounds such that each w = matrix z + offset is zero, or positive with z at its lower
/// bound, or negative with z at its upper bound. A row with two infinite bounds is therefore an equality.
struct Lcp {
  std::vector<double> matrix;  ///< Square, row after row.
  std::vector<double> offset;
  std::vector<double> lower;  ///< All 0 if empty.
  std::vector<double> upper;  ///< All infinite if empty.
};

enum class LcpSolver {
  lemke,           ///< Solves any feasible positive semidefinite problem, and those of Coulomb friction.
  murty,           ///< One principal pivot at a time. Sure to end if all principal minors are positive.
  block_pivoting,  ///< Judice and Pires: many at a time, and Murty's rule when that stops gaining.
};

enum class LcpStatus {
  solved,
  ray,             ///< Lemke's path left for infinity. If the matrix is semidefinite, there is no solution.
  cycling,         ///< A basis came up twice, or the pivots did not end.
  singular_basis,  ///< A principal pivot was zero, or equalities contradict each other.
  inaccurate,      ///< The pivots ended, but their result fails the check.
};

struct LcpOptions {
  LcpSolver solver = LcpSolver::lemke;
  double tolerance = 1e-9;  ///< The largest `error` of a solution.
  /// The error is relative to the offsets that call for a response, or to this if it is larger. It keeps
  /// offsets that are mere rounding from counting as a contradiction.
  double least_offset = 0;
};

struct LcpSolution {
  LcpStatus status = LcpStatus::solved;
  std::vector<double> z;  ///< Empty unless solved.
  std::vector<double> w;  ///< Likewise.
  std::size_t pivots = 0;
  double error = 0;  ///< The worst violation, with rows and columns scaled to a unit diagonal.
};

/// Checks the result against the problem as given. The same bits on any processor. Throws InputError if sizes
/// disagree, bounds cross or a number is not finite.
LcpSolution solve_lcp(const Lcp& problem, const LcpOptions& options = {});

/// As in "ray termination".
std::string_view describe(LcpStatus status);

}  // namespace scree
