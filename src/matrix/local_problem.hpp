#pragma once

#include <array>
#include <span>
#include <vector>

#include "matrix/problem.hpp"

namespace scree::matrix {

/// A number for the normal direction, one for both tangents, and one for both axes of rolling.
using PerDirection = std::array<double, 3>;

/// Which of those a component belongs to.
constexpr std::size_t direction_of(std::size_t component) { return (component + 1) / 2; }

/// A contact, or one equality row.
struct Constraint {
  bool equality = false;
  PerDirection friction{};  ///< The first is not used.
  PerDirection mobility{};  ///< At least the speed that a unit of its own impulse gives in that direction.
  PerDirection coupled_mobility{};  ///< Raised by the coupling of the directions, to bound its whole block.
};

/// Any Problem as u = W r + q, in square blocks. Equalities and contacts in a plane are padded with
/// components that stay zero, so that every constraint has the same width.
struct LocalProblem {
  std::size_t width = 3;  ///< 5 with rolling.
  std::vector<Constraint> constraints;
  std::vector<double> offsets;  ///< q.

  std::vector<std::size_t> row_starts;  ///< For each constraint its first block, and then the end.
  std::vector<std::size_t> diagonals;   ///< For each constraint its own block.
  std::vector<int> columns;             ///< For each block the constraint whose impulse it multiplies.
  std::vector<double> values;           ///< Block by block, and in each column by column.

  [[nodiscard]] std::size_t size() const { return offsets.size(); }
  [[nodiscard]] double at(std::size_t block, std::size_t row, std::size_t column) const {
    return values[(block * width + column) * width + row];
  }

  /// Sets the blocks from W, whose rows must be padded already, and the mobilities from them.
  void set_matrix(SparseMatrix matrix);

  /// W x.
  [[nodiscard]] std::vector<double> times(std::span<const double> vector) const;
  /// W r + q.
  [[nodiscard]] std::vector<double> velocities(std::span<const double> impulses) const;

  /// One constraint's part of W x.
  template <std::size_t Width>
  [[nodiscard]] std::array<double, Width> row_times(std::size_t constraint, const double* vector) const {
    std::array<double, Width> sum{};
    for (std::size_t block = row_starts[constraint]; block < row_starts[constraint + 1]; ++block) {
      const double* entries = values.data() + block * Width * Width;
      const double* part = vector + columns[block] * Width;
      for (std::size_t row = 0; row < Width; ++row) {
        double term = entries[row] * part[0];
        for (std::size_t column = 1; column < Width; ++column) {
          term += entries[column * Width + row] * part[column];
        }
        sum[row] += term;
      }
    }
    return sum;
  }
};

}  // namespace scree::matrix
