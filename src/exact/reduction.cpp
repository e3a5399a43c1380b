#include "exact/reduction.hpp"

#include <algorithm>
#include <cmath>

namespace scree::exact {
namespace {

/// What is left of a redundant equality, after scaling, is smaller than this.
constexpr double least_pivot = 1e-12;
constexpr double negligible = 1e-10;

/// A diagonal pivot keeps the matrix copositive, so another is sought only below this.
constexpr double sound_pivot = 1e-3;

double power_of_two_near(double value) { return std::ldexp(1.0, std::ilogb(value)); }

}  // namespace

Reduction::Reduction(const Lcp& problem, double least_offset)
    : problem_(problem), size_(problem.offset.size()), scales_(size_), work_(size_), offset_(size_) {
  choose_scales();
  scale(least_offset);
  std::vector<std::size_t> rows;
  for (std::size_t index = 0; index < size_; ++index) {
    if (is_free(index)) {
      rows.push_back(index);
    }
  }
  std::vector<std::size_t> columns = rows;
  eliminate(rows, columns);
  keep(rows, columns);
}

double Reduction::lower(std::size_t index) const {
  return problem_.lower.empty() ? 0 : problem_.lower[index];
}

double Reduction::upper(std::size_t index) const {
  return problem_.upper.empty() ? HUGE_VAL : problem_.upper[index];
}

double Reduction::origin(std::size_t index) const {
  return std::isfinite(lower(index)) ? lower(index) : (std::isfinite(upper(index)) ? upper(index) : 0);
}

bool Reduction::is_free(std::size_t index) const {
  return std::isinf(lower(index)) && std::isinf(upper(index));
}

void Reduction::choose_scales() {
  const auto entry = [&](std::size_t row, std::size_t column) {
    return std::abs(problem_.matrix[row * size_ + column]);
  };
  Column by_diagonal(size_);
  for (std::size_t index = 0; index < size_; ++index) {
    by_diagonal[index] = entry(index, index) > 0 ? power_of_two_near(1 / std::sqrt(entry(index, index))) : 0;
  }
  for (std::size_t index = 0; index < size_; ++index) {
    double scale = by_diagonal[index];
    if (scale == 0) {
      double largest = 0;
      for (std::size_t other = 0; other < size_; ++other) {
        largest = std::max(largest, by_diagonal[other] * std::max(entry(index, other), entry(other, index)));
      }
      scale = largest > 0 ? power_of_two_near(1 / largest) : 1;
    }
    scales_[index] = std::isinf(lower(index)) && std::isfinite(upper(index)) ? -scale : scale;
  }
}

void Reduction::scale(double least_offset) {
  Column origins(size_);
  for (std::size_t index = 0; index < size_; ++index) {
    origins[index] = origin(index);
  }
  double demand = 0;
  for (std::size_t row = 0; row < size_; ++row) {
    double offset = problem_.offset[row];
    double at_rest = offset;
    for (std::size_t column = 0; column < size_; ++column) {
      const double entry = problem_.matrix[row * size_ + column];
      work_(row, column) = scales_[row] * entry * scales_[column];
      if (origins[column] != 0) {
        offset += entry * origins[column];
        at_rest += entry * std::clamp(0.0, lower(column), upper(column));
      }
    }
    offset_[row] = scales_[row] * offset;
    // A bound far from zero must not set the unit, or it would hide the error of everything else.
    const double wanted = at_rest > 0 && lower(row) >= 0 ? 0 : std::abs(at_rest);
    demand = std::max({demand, std::abs(scales_[row]) * wanted, 1e-6 * std::abs(offset_[row]),
                       work_(row, row) != 0 ? std::abs(scales_[row]) * least_offset : 0});
  }
  unit_ = demand > 1e-300 ? power_of_two_near(demand) : 1;
  for (double& offset : offset_) {
    offset /= unit_;
  }
}

void Reduction::eliminate(std::vector<std::size_t>& rows, std::vector<std::size_t>& columns) {
  std::vector<bool> row_is_done(size_);
  std::vector<bool> column_is_done(size_);
  while (!rows.empty()) {
    Pivot pivot{rows[0], columns[0]};
    const auto consider = [&](std::size_t row, std::size_t column, double weight) {
      if (weight * std::abs(work_(row, column)) > std::abs(work_(pivot.row, pivot.column))) {
        pivot = {row, column};
      }
    };
    for (std::size_t i = 0; i < rows.size(); ++i) {
      consider(rows[i], columns[i], 1);
    }
    if (std::abs(work_(pivot.row, pivot.column)) < sound_pivot) {
      for (const std::size_t column : columns) {
        for (const std::size_t row : rows) {
          consider(row, column, 0.25);
        }
      }
    }
    const double value = work_(pivot.row, pivot.column);
    if (std::abs(value) < least_pivot) {
      return;
    }
    pivots_.push_back(pivot);
    std::erase(rows, pivot.row);
    std::erase(columns, pivot.column);
    row_is_done[pivot.row] = true;
    column_is_done[pivot.column] = true;
    Column multipliers(size_);
    for (std::size_t row = 0; row < size_; ++row) {
      multipliers[row] = row_is_done[row] ? 0 : work_(row, pivot.column) / value;
    }
    for (std::size_t column = 0; column < size_; ++column) {
      if (!column_is_done[column] && work_(pivot.row, column) != 0) {
        add_scaled(work_.column(column), -work_(pivot.row, column), multipliers);
      }
    }
    add_scaled(offset_, -offset_[pivot.row], multipliers);
  }
}

void Reduction::keep(const std::vector<std::size_t>& rows, const std::vector<std::size_t>& columns) {
  for (std::size_t index = 0; index < size_; ++index) {
    if (!is_free(index)) {
      // Elimination can raise a diagonal entry. One that it lowered may be mere rounding, and stays.
      const double diagonal = std::abs(work_(index, index));
      kept_.push_back({index, index, diagonal > 4 ? power_of_two_near(1 / std::sqrt(diagonal)) : 1});
      plain_.upper.push_back((upper(index) - lower(index)) /
                             (unit_ * std::abs(scales_[index]) * kept_.back().factor));
    }
  }
  const std::size_t bounded = kept_.size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double in_row = 0;
    double in_column = 0;
    for (std::size_t other = 0; other < bounded; ++other) {
      in_row = std::max(in_row, std::abs(work_(rows[i], kept_[other].column)));
      in_column = std::max(in_column, std::abs(work_(kept_[other].row, columns[i])));
    }
    if (in_row <= negligible) {
      contradiction_ = std::max(contradiction_, std::abs(offset_[rows[i]]));
    }
    if (std::max(in_row, in_column) > negligible) {
      kept_.push_back({rows[i], columns[i], 1});
      kept_.push_back({rows[i], columns[i], -1});
    }
  }
  plain_.upper.resize(kept_.size(), HUGE_VAL);
  plain_.matrix = Square(kept_.size());
  for (std::size_t j = 0; j < kept_.size(); ++j) {
    plain_.offset.push_back(kept_[j].factor * offset_[kept_[j].row]);
    for (std::size_t i = 0; i < (j < bounded ? kept_.size() : bounded); ++i) {
      plain_.matrix(i, j) = kept_[i].factor * work_(kept_[i].row, kept_[j].column) * kept_[j].factor;
    }
  }
}

Column Reduction::expand(const Column& plain_z) const {
  Column z(size_);
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    z[kept_[i].column] += kept_[i].factor * std::clamp(plain_z[i], 0.0, plain_.upper[i]);
  }
  // Columns eliminated before a pivot are stale in its row, but their unknowns are still zero by then.
  for (std::size_t left = pivots_.size(); left-- > 0;) {
    const Pivot& pivot = pivots_[left];
    double sum = offset_[pivot.row];
    for (std::size_t column = 0; column < size_; ++column) {
      sum += work_(pivot.row, column) * z[column];
    }
    z[pivot.column] = -sum / work_(pivot.row, pivot.column);
  }
  for (std::size_t index = 0; index < size_; ++index) {
    z[index] = std::clamp(origin(index) + unit_ * scales_[index] * z[index], lower(index), upper(index));
  }
  return z;
}

void Reduction::check(LcpSolution& solution) const {
  solution.w = problem_.offset;
  solution.error = 0;
  for (std::size_t row = 0; row < size_; ++row) {
    double& w = solution.w[row];
    for (std::size_t column = 0; column < size_; ++column) {
      w += problem_.matrix[row * size_ + column] * solution.z[column];
    }
    const double scale = std::abs(scales_[row]);
    const double room = (w > 0 ? solution.z[row] - lower(row) : upper(row) - solution.z[row]) / scale;
    const double error = std::isfinite(w) ? std::min(scale * std::abs(w), room) / unit_ : HUGE_VAL;
    solution.error = std::max(solution.error, error);
  }
}

}  // namespace scree::exact
