#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

#include "core/random.hpp"
#include "exact/pivoting.hpp"

namespace scree::exact {
namespace {

/// A variable may fall this far below zero, so that rounding does not decide between rows that tie.
constexpr double tie_width = 1e-12;

/// Once z0 is this small the point is a solution, and further pivots would be steered by rounding alone.
constexpr double small_enough = 1e-11;

/// After a pivot this much smaller than its column, every column is refined.
constexpr double harmless_pivot = 1e-4;

/// Each upper bound becomes a row of its own, whose unknown is the push of that bound.
PlainLcp without_upper_bounds(const PlainLcp& problem, std::size_t bounded) {
  const std::size_t size = problem.matrix.size;
  PlainLcp wider{Square(size + bounded), problem.offset, {}};
  for (std::size_t index = 0; index < size; ++index) {
    std::ranges::copy(problem.matrix.column(index), wider.matrix.column(index).begin());
    if (std::isfinite(problem.upper[index])) {
      wider.matrix(index, wider.offset.size()) = 1;
      wider.matrix(wider.offset.size(), index) = -1;
      wider.offset.push_back(problem.upper[index]);
    }
  }
  return wider;
}

Column cover_for(std::size_t size, int attempt) {
  Column cover(size, 1);
  for (std::size_t row = 0; attempt > 0 && row < size; ++row) {
    cover[row] += 0x1p-64 * static_cast<double>(scramble(scramble(attempt) + row));
  }
  return cover;
}

class LemkePath {
 public:
  LemkePath(const PlainLcp& problem, int attempt)
      : problem_(problem),
        size_(problem.matrix.size),
        basis_(problem.matrix, cover_for(size_, attempt)),
        values_(problem.offset),
        least_pivot_(attempt % 3 == 0 ? 1e-10 : (attempt % 3 == 1 ? 1e-8 : 1e-12)),
        careful_(attempt > 0) {}

  Pivoted follow() {
    Pivoted result{.z = Column(size_)};
    if (std::ranges::all_of(values_, [](double value) { return value >= -small_enough; })) {
      return result;
    }
    std::size_t entering = basis_.artificial();
    double least_artificial = HUGE_VAL;
    std::unordered_set<std::uint64_t> seen;
    while (true) {
      const Column rates = basis_.rates(entering, careful_);
      const auto row = result.pivots == 0 ? first_row(rates) : blocking_row(rates);
      if (!row) {
        result.status = LcpStatus::ray;
        return result;
      }
      const std::size_t leaving = basis_.variable_in(*row);
      exchange(*row, entering, rates);
      ++result.pivots;
      const double artificial =
          leaving == basis_.artificial() ? 0 : values_[basis_.row_of(basis_.artificial())];
      if (artificial <= small_enough) {
        result.z = z_of(basis_.solve(problem_.offset, true));
        return result;
      }
      if (artificial < least_artificial) {
        least_artificial = artificial;
        result.z = z_of(values_);
      }
      if (!seen.insert(basis_.fingerprint()).second || result.pivots > 1000 + 100 * size_) {
        result.status = LcpStatus::cycling;
        return result;
      }
      entering = basis_.complement(leaving);
    }
  }

 private:
  /// The row that z0 lifts last. Of equals the last is taken, which leaves all rows lexicographically
  /// positive.
  [[nodiscard]] std::optional<std::size_t> first_row(const Column& rates) const {
    std::size_t row = 0;
    for (std::size_t other = 1; other < size_; ++other) {
      row = values_[other] / rates[other] >= values_[row] / rates[row] ? other : row;
    }
    return row;
  }

  [[nodiscard]] std::optional<std::size_t> blocking_row(const Column& rates) const {
    const double least_rate = least_pivot_ * std::max(1.0, largest_magnitude(rates));
    double reach = HUGE_VAL;
    for (std::size_t row = 0; row < size_; ++row) {
      if (rates[row] > least_rate) {
        reach = std::min(reach, (std::max(values_[row], 0.0) + tie_width) / rates[row]);
      }
    }
    std::vector<std::size_t> tied;
    double steepest = 0;
    for (std::size_t row = 0; row < size_; ++row) {
      if (rates[row] > least_rate && values_[row] <= reach * rates[row]) {
        if (basis_.variable_in(row) == basis_.artificial()) {
          return row;
        }
        tied.push_back(row);
        steepest = std::max(steepest, rates[row]);
      }
    }
    // Beside a sound pivot, a tiny one is more likely a zero that was rounded.
    std::erase_if(tied, [&](std::size_t row) { return rates[row] < 1e-6 * steepest; });
    return tied.empty() ? std::nullopt : std::optional(lexicographic_least(std::move(tied), rates));
  }

  /// Breaks a tie as if the offsets were raised by e, e^2, e^3 ... for a tiny e, so that no basis repeats.
  [[nodiscard]] std::size_t lexicographic_least(std::vector<std::size_t> tied, const Column& rates) const {
    for (std::size_t column = 0; column < size_ && tied.size() > 1; ++column) {
      double least = HUGE_VAL;
      for (const std::size_t row : tied) {
        least = std::min(least, basis_.inverse(row, column) / rates[row]);
      }
      const double limit = least + 1e-9 * (1 + std::abs(least));
      std::erase_if(tied, [&](std::size_t row) { return basis_.inverse(row, column) / rates[row] > limit; });
    }
    return tied.front();
  }

  void exchange(std::size_t row, std::size_t entering, const Column& rates) {
    const double value = std::max(values_[row] / rates[row], 0.0);
    add_scaled(values_, -value, rates);
    values_[row] = value;
    basis_.exchange(row, entering, rates);
    careful_ = careful_ || std::abs(rates[row]) < harmless_pivot * largest_magnitude(rates);
  }

  [[nodiscard]] Column z_of(const Column& values) const {
    Column z(size_);
    for (std::size_t index = 0; index < size_; ++index) {
      z[index] = basis_.holds(basis_.z(index)) ? values[basis_.row_of(basis_.z(index))] : 0;
    }
    return z;
  }

  const PlainLcp& problem_;
  std::size_t size_;
  Basis basis_;
  Column values_;  ///< Of the basic variables, by row.
  double least_pivot_;
  bool careful_;
};

}  // namespace

Pivoted pivot_by_lemke(const PlainLcp& problem, int attempt) {
  const auto bounded =
      std::ranges::count_if(problem.upper, [](double bound) { return std::isfinite(bound); });
  if (bounded == 0) {
    return LemkePath(problem, attempt).follow();
  }
  const PlainLcp wider = without_upper_bounds(problem, bounded);
  Pivoted result = LemkePath(wider, attempt).follow();
  result.z.resize(problem.matrix.size);
  return result;
}

}  // namespace scree::exact
