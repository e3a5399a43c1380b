#pragma once

#include <memory>
#include <span>
#include <vector>

#include "matrix/problem.hpp"

// What this folder takes from Eigen, which is slow to compile and so stays in one file.

namespace scree::matrix {

/// sides' x middle x sides.
SparseMatrix sandwich(const SparseMatrix& sides, const SparseMatrix& middle);

/// The nodes of a graph, in an order of elimination that makes little fill. The values are not used.
std::vector<int> fill_reducing_order(const SparseMatrix& graph);

/// Factors of a square matrix. It eliminates in the order given, and leaves the diagonal only if it must.
class SparseLu {
 public:
  explicit SparseLu(const SparseMatrix& matrix);
  ~SparseLu();
  SparseLu(const SparseLu&) = delete;
  SparseLu& operator=(const SparseLu&) = delete;

  [[nodiscard]] bool is_singular() const;
  [[nodiscard]] std::vector<double> solve(std::span<const double> right_side) const;

 private:
  struct Factors;
  std::unique_ptr<Factors> factors_;
};

}  // namespace scree::matrix
