#pragma once

#include <algorithm>
#include <vector>

#include "core/random.hpp"
#include "core/vec3.hpp"
#include "scree/lcp.hpp"

// Seeded problems, for the tests and the benchmark.

namespace scree {

using Rows = std::vector<std::vector<double>>;

inline std::vector<double> gram_matrix(const Rows& rows) {
  std::vector<double> matrix;
  for (const auto& a : rows) {
    for (const auto& b : rows) {
      double sum = 0;
      for (std::size_t k = 0; k < a.size(); ++k) {
        sum += a[k] * b[k];
      }
      matrix.push_back(sum);
    }
  }
  return matrix;
}

/// Semidefinite, of the given rank at most. Small `whole` numbers make ties and zero pivots common.
inline Lcp semidefinite_lcp(Random& random, std::size_t size, std::size_t rank, bool whole) {
  const auto draw = [&] { return whole ? static_cast<double>(random.bits() % 3) - 1 : random.normal(); };
  Rows rows(size, std::vector<double>(rank));
  for (auto& row : rows) {
    std::ranges::generate(row, draw);
  }
  Lcp problem{gram_matrix(rows), std::vector<double>(size)};
  std::ranges::generate(problem.offset, draw);
  return problem;
}

/// One Stewart-Trinkle step of a stack of unit cubes that are thrown at the floor, each on its four corners.
/// The contacts are redundant, so the problem is degenerate. It has 4 (directions + 2) unknowns for each
/// cube.
inline Lcp stack_lcp(Random& random, std::size_t cubes, std::size_t directions, double disorder) {
  const std::size_t stride = directions + 2;
  Rows rows;
  for (std::size_t contact = 0; contact < 4 * cubes; ++contact) {
    const std::size_t cube = contact / 4;
    for (std::size_t k = 0; k < stride; ++k) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(directions);
      const Vec3 along = k == 0 ? Vec3{0, 0, 1} : Vec3{std::cos(angle), std::sin(angle), 0};
      auto& row = rows.emplace_back(6 * cubes);
      for (std::size_t below = 0; k <= directions && below <= std::min<std::size_t>(cube, 1); ++below) {
        const double sign = below == 0 ? 1 : -1;
        const Vec3 arm{contact % 2 == 0 ? 0.5 : -0.5, contact % 4 < 2 ? 0.5 : -0.5, -0.5 * sign};
        for (int axis = 0; axis < 3; ++axis) {
          row[6 * (cube - below) + axis] = sign * along[axis];
          row[6 * (cube - below) + 3 + axis] = sign * std::sqrt(6.0) * cross(arm, along)[axis];
        }
      }
    }
  }
  std::vector<double> velocity(6 * cubes);
  for (std::size_t k = 0; k < velocity.size(); ++k) {
    velocity[k] = disorder * random.normal() - (k % 6 == 2 ? 1 : 0);
  }
  Lcp problem{gram_matrix(rows), std::vector<double>(rows.size())};
  const std::size_t size = rows.size();
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t k = 0; k < velocity.size(); ++k) {
      problem.offset[row] += rows[row][k] * velocity[k];
    }
    const std::size_t slip = row - row % stride + stride - 1;
    if (row % stride == 0) {
      problem.matrix[slip * size + row] = 0.5;
    } else if (row != slip) {
      problem.matrix[slip * size + row] = -1;
      problem.matrix[row * size + slip] = 1;
    }
  }
  return problem;
}

}  // namespace scree
