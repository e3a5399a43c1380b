#pragma once

#include "exact/basis.hpp"
#include "scree/lcp.hpp"

namespace scree::exact {

/// An LCP without equalities, whose lower bounds are zero and whose entries are of order one.
struct PlainLcp {
  Square matrix;
  Column offset;
  Column upper;
};

struct Pivoted {
  LcpStatus status = LcpStatus::solved;
  Column z;  ///< Not yet checked. After a failure, the nearest that the method came.
  std::size_t pivots = 0;
};

/// Each attempt after the first follows another path, and with more care for rounding.
Pivoted pivot_by_lemke(const PlainLcp& problem, int attempt);

/// Murty's method, or with `in_blocks` that of Judice and Pires. Friction can make a principal minor
/// negative, and then the least-index rule may cycle. Further attempts choose their single pivots by seeded
/// chance.
Pivoted pivot_principally(const PlainLcp& problem, bool in_blocks, int attempt);

/// solve_lcp() for a caller that is already in the default floating-point modes.
LcpSolution solve_in_step(const Lcp& problem, const LcpOptions& options);

}  // namespace scree::exact
