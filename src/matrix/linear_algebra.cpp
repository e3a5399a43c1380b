#include "matrix/linear_algebra.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseLU>

namespace scree::matrix {
namespace {

using Compressed = Eigen::SparseMatrix<double>;

/// A diagonal entry is the pivot unless it is under this part of its column's largest.
constexpr double pivot_threshold = 1e-4;

Compressed compressed(const SparseMatrix& matrix) {
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(matrix.entries.size());
  for (const auto& [row, column, value] : matrix.entries) {
    triplets.emplace_back(row, column, value);
  }
  Compressed result(matrix.rows, matrix.columns);
  result.setFromTriplets(triplets.begin(), triplets.end());
  return result;
}

}  // namespace

SparseMatrix sandwich(const SparseMatrix& sides, const SparseMatrix& middle) {
  const Compressed right = compressed(sides);
  const Compressed left = right.transpose();
  const Compressed half = compressed(middle) * right;
  const Compressed whole = left * half;
  SparseMatrix result{sides.columns, sides.columns, {}};
  result.entries.reserve(whole.nonZeros());
  for (int column = 0; column < whole.outerSize(); ++column) {
    for (Compressed::InnerIterator entry(whole, column); entry; ++entry) {
      result.entries.push_back({entry.index(), column, entry.value()});
    }
  }
  return result;
}

std::vector<int> fill_reducing_order(const SparseMatrix& graph) {
  if (graph.rows == 0) {
    return {};
  }
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(compressed(graph), order);
  return {order.indices().data(), order.indices().data() + order.size()};
}

struct SparseLu::Factors {
  Eigen::SparseLU<Compressed, Eigen::NaturalOrdering<int>> lu;
};

SparseLu::SparseLu(const SparseMatrix& matrix) : factors_(std::make_unique<Factors>()) {
  factors_->lu.isSymmetric(true);
  factors_->lu.setPivotThreshold(pivot_threshold);
  factors_->lu.compute(compressed(matrix));
}

SparseLu::~SparseLu() = default;

bool SparseLu::is_singular() const {
  // Eigen leaves its status unset on some failures, but never its message.
  return !factors_->lu.lastErrorMessage().empty() || factors_->lu.info() != Eigen::Success;
}

std::vector<double> SparseLu::solve(std::span<const double> right_side) const {
  const auto size = static_cast<Eigen::Index>(right_side.size());
  const Eigen::VectorXd known = Eigen::Map<const Eigen::VectorXd>(right_side.data(), size);
  const Eigen::VectorXd unknown = factors_->lu.solve(known);
  return {unknown.data(), unknown.data() + size};
}

}  // namespace scree::matrix
