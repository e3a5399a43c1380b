#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace scree::exact {

using Column = std::vector<double>;

/// A dense square matrix, column after column.
struct Square {
  explicit Square(std::size_t rows = 0) : size(rows), entries(rows * rows) {}

  double& operator()(std::size_t row, std::size_t column) { return entries[column * size + row]; }
  double operator()(std::size_t row, std::size_t column) const { return entries[column * size + row]; }
  [[nodiscard]] std::span<double> column(std::size_t index) { return {entries.data() + index * size, size}; }
  [[nodiscard]] std::span<const double> column(std::size_t index) const {
    return {entries.data() + index * size, size};
  }

  std::size_t size;
  std::vector<double> entries;
};

/// Adds entry by entry, so the result does not depend on how the compiler vectorises it.
inline void add_scaled(std::span<double> sum, double factor, std::span<const double> term) {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    sum[i] += factor * term[i];
  }
}

double largest_magnitude(std::span<const double> values);

/// A basis of w - matrix z - cover z0 = offset, and its inverse, which each exchange updates.
///
/// Variables are numbered w, then z, then z0. The inverse's column for a basic w is a unit vector and is not
/// stored, so with k other variables in the basis an operation costs k n, and not the n n of a tableau.
class Basis {
 public:
  /// Starts with every w. `cover` may be empty if z0 is never used.
  Basis(const Square& matrix, Column cover);

  [[nodiscard]] std::size_t z(std::size_t index) const { return size_ + index; }
  [[nodiscard]] std::size_t artificial() const { return 2 * size_; }
  [[nodiscard]] std::size_t complement(std::size_t variable) const {
    return variable < size_ ? variable + size_ : variable - size_;
  }

  [[nodiscard]] std::size_t variable_in(std::size_t row) const { return variables_[row]; }
  [[nodiscard]] bool holds(std::size_t variable) const { return rows_[variable] != absent; }
  [[nodiscard]] std::size_t row_of(std::size_t variable) const { return rows_[variable]; }
  [[nodiscard]] double inverse(std::size_t row, std::size_t column) const {
    return holds(column) ? (rows_[column] == row ? 1 : 0) : inverse_[column][row];
  }

  /// Depends only on which variables are basic.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  /// The basic variables, by row, for this right-hand side. `refined` removes the error that updates left.
  [[nodiscard]] Column solve(std::span<const double> right, bool refined) const;

  /// How fast each basic variable falls as `variable` rises.
  [[nodiscard]] Column rates(std::size_t variable, bool refined) const;

  void exchange(std::size_t row, std::size_t variable, const Column& rates);

 private:
  static constexpr std::size_t absent = SIZE_MAX;

  void add_column(Column& sum, double factor, std::size_t variable) const;
  void add_solution(Column& sum, std::span<const double> right) const;

  const Square& matrix_;
  Column cover_;
  std::size_t size_;
  std::vector<std::size_t> variables_;
  std::vector<std::size_t> rows_;
  std::vector<Column> inverse_;  ///< Empty where w is basic.
  std::uint64_t fingerprint_ = 0;
};

}  // namespace scree::exact
