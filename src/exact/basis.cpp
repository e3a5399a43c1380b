#include "exact/basis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace scree::exact {

double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) {
    largest = std::max(largest, std::abs(value));
  }
  return largest;
}

Basis::Basis(const Square& matrix, Column cover)
    : matrix_(matrix),
      cover_(std::move(cover)),
      size_(matrix.size),
      variables_(size_),
      rows_(2 * size_ + 1, absent),
      inverse_(size_) {
  std::iota(variables_.begin(), variables_.end(), 0);
  std::copy(variables_.begin(), variables_.end(), rows_.begin());
}

void Basis::add_column(Column& sum, double factor, std::size_t variable) const {
  if (variable < size_) {
    sum[variable] += factor;
  } else {
    add_scaled(sum, -factor, variable == artificial() ? std::span(cover_) : matrix_.column(variable - size_));
  }
}

void Basis::add_solution(Column& sum, std::span<const double> right) const {
  // Four columns in one pass spare most of the loads and stores of the sum.
  std::array<const double*, 4> columns{};
  std::array<double, 4> factors{};
  std::size_t waiting = 0;
  for (std::size_t index = 0; index < size_; ++index) {
    if (holds(index)) {
      sum[rows_[index]] += right[index];
    } else if (right[index] != 0) {
      columns[waiting] = inverse_[index].data();
      factors[waiting] = right[index];
      if (++waiting == columns.size()) {
        for (std::size_t row = 0; row < size_; ++row) {
          sum[row] += (factors[0] * columns[0][row] + factors[1] * columns[1][row]) +
                      (factors[2] * columns[2][row] + factors[3] * columns[3][row]);
        }
        waiting = 0;
      }
    }
  }
  for (std::size_t i = 0; i < waiting; ++i) {
    add_scaled(sum, factors[i], {columns[i], size_});
  }
}

Column Basis::solve(std::span<const double> right, bool refined) const {
  Column values(size_);
  add_solution(values, right);
  if (refined) {
    Column residual(right.begin(), right.end());
    for (std::size_t row = 0; row < size_; ++row) {
      add_column(residual, -values[row], variables_[row]);
    }
    add_solution(values, residual);
  }
  return values;
}

Column Basis::rates(std::size_t variable, bool refined) const {
  Column column(size_);
  add_column(column, 1, variable);
  return solve(column, refined);
}

void Basis::exchange(std::size_t row, std::size_t variable, const Column& rates) {
  const std::size_t leaving = variables_[row];
  if (variable < size_) {
    inverse_[variable].clear();
  }
  if (leaving < size_) {
    inverse_[leaving].assign(size_, 0);
    inverse_[leaving][row] = 1;
  }
  for (Column& column : inverse_) {
    if (!column.empty() && column[row] != 0) {
      const double factor = column[row] / rates[row];
      add_scaled(column, -factor, rates);
      column[row] = factor;
    }
  }
  variables_[row] = variable;
  rows_[leaving] = absent;
  rows_[variable] = row;
  fingerprint_ ^= scramble(leaving + 1) ^ scramble(variable + 1);
}

}  // namespace scree::exact
