#include "matrix/local_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace scree::matrix {
namespace {

/// The entries, with those of each constraint together, and where each constraint's start.
std::vector<std::size_t> group_by_constraint(std::vector<SparseMatrix::Entry>& entries, std::size_t count,
                                             int width) {
  std::vector<std::size_t> starts(count + 1);
  for (const auto& entry : entries) {
    ++starts[entry.row / width + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::size_t> next = starts;
  std::vector<SparseMatrix::Entry> grouped(entries.size());
  for (const auto& entry : entries) {
    grouped[next[entry.row / width]++] = entry;
  }
  entries = std::move(grouped);
  return starts;
}

/// Friction opposes the sliding only if both tangents take one step length: this bounds their eigenvalues.
PerDirection mobility_of(const LocalProblem& problem, std::size_t block) {
  PerDirection mobility{problem.at(block, 0, 0)};
  for (std::size_t i = 1; i < problem.width; i += 2) {
    const double first = problem.at(block, i, i);
    const double second = problem.at(block, i + 1, i + 1);
    const double between = problem.at(block, i, i + 1) + problem.at(block, i + 1, i);
    mobility[direction_of(i)] = (first + second + std::hypot(first - second, between)) / 2;
  }
  return mobility;
}

PerDirection coupled_mobility_of(const LocalProblem& problem, std::size_t block, const PerDirection& own) {
  std::array<PerDirection, 3> squares{};
  for (std::size_t row = 0; row < problem.width; ++row) {
    for (std::size_t column = 0; column < problem.width; ++column) {
      const double entry = problem.at(block, row, column);
      squares[direction_of(row)][direction_of(column)] += entry * entry;
    }
  }
  PerDirection raised = own;
  for (std::size_t i = 0; i < own.size(); ++i) {
    for (std::size_t other = 0; other < own.size(); ++other) {
      raised[i] += other == i ? 0 : std::sqrt(squares[i][other] * own[i] / own[other]);
    }
  }
  return raised;
}

void set_mobilities(LocalProblem& problem) {
  double greatest = 0;
  for (std::size_t i = 0; i < problem.constraints.size(); ++i) {
    problem.constraints[i].mobility = mobility_of(problem, problem.diagonals[i]);
    greatest = std::max(greatest, std::ranges::max(problem.constraints[i].mobility));
  }
  for (std::size_t i = 0; i < problem.constraints.size(); ++i) {
    // A direction that nothing can move in still needs a step length.
    PerDirection& mobility = problem.constraints[i].mobility;
    const double own = std::ranges::max(mobility);
    const double stand_in = own > 0 ? own : greatest > 0 ? greatest : 1;
    std::ranges::replace_if(
        mobility, [&](double value) { return value <= 1e-14 * stand_in; }, stand_in);
    problem.constraints[i].coupled_mobility = coupled_mobility_of(problem, problem.diagonals[i], mobility);
  }
}

template <std::size_t Width>
void multiply(const LocalProblem& problem, const double* vector, double* product) {
  for (std::size_t i = 0; i < problem.constraints.size(); ++i) {
    std::ranges::copy(problem.row_times<Width>(i, vector), product + i * Width);
  }
}

}  // namespace

void LocalProblem::set_matrix(SparseMatrix matrix) {
  const auto span = static_cast<int>(width);
  const std::vector<std::size_t> starts = group_by_constraint(matrix.entries, constraints.size(), span);
  std::vector<std::size_t> block_of(constraints.size());  // In the latest row that has this column.
  row_starts.assign(1, 0);
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    const auto block_at = [&](int column) {
      std::size_t& block = block_of[column];
      if (block < row_starts[i] || block >= columns.size() || columns[block] != column) {
        block = columns.size();
        columns.push_back(column);
        values.resize(values.size() + width * width);
      }
      return block;
    };
    diagonals.push_back(block_at(static_cast<int>(i)));
    for (const auto& [row, column, value] :
         std::span(matrix.entries).subspan(starts[i], starts[i + 1] - starts[i])) {
      if (value != 0) {
        const std::size_t block = block_at(column / span);
        values[(block * width + column % span) * width + row % span] += value;
      }
    }
    row_starts.push_back(columns.size());
  }
  set_mobilities(*this);
}

std::vector<double> LocalProblem::times(std::span<const double> vector) const {
  std::vector<double> product(size());
  (width == 3 ? multiply<3> : multiply<5>)(*this, vector.data(), product.data());
  return product;
}

std::vector<double> LocalProblem::velocities(std::span<const double> impulses) const {
  std::vector<double> result = times(impulses);
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] += offsets[i];
  }
  return result;
}

}  // namespace scree::matrix
