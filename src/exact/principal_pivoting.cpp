#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>
#include <utility>

#include "core/random.hpp"
#include "exact/pivoting.hpp"

namespace scree::exact {
namespace {

constexpr double slack = 1e-11;
constexpr double least_pivot = 1e-13;
constexpr double straining_pivot = 1e6;

/// How many block pivots in a row may fail to lower the count of violations.
constexpr int patience = 10;

/// A complementary basis: each z is either basic or at one of its bounds. Row i always belongs to pair i.
class Partition {
 public:
  explicit Partition(const PlainLcp& problem)
      : problem_(problem), basis_(std::in_place, problem.matrix, Column{}), at_upper_(problem.matrix.size) {
    evaluate();
  }

  void evaluate() {
    if (std::exchange(strained_, false)) {
      factorise_anew();
    }
    Column right = problem_.offset;
    for (std::size_t index = 0; index < right.size(); ++index) {
      if (at_upper_[index]) {
        add_scaled(right, problem_.upper[index], problem_.matrix.column(index));
      }
    }
    values_ = basis_->solve(right, true);
  }

  [[nodiscard]] bool is_basic(std::size_t index) const { return !basis_->holds(index); }

  [[nodiscard]] std::vector<std::size_t> violations() const {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < values_.size(); ++index) {
      const double value = values_[index];
      const double upper = problem_.upper[index];
      if (is_basic(index) ? value < -slack || value > upper + slack
                          : upper > 0 && (at_upper_[index] ? value > slack : value < -slack)) {
        found.push_back(index);
      }
    }
    return found;
  }

  /// Frees a z, or holds it at the bound that it passed. Returns false if the basis would be singular.
  bool flip(std::size_t index) {
    const std::size_t entering = basis_->complement(basis_->variable_in(index));
    const Column rates = basis_->rates(entering, true);
    if (!(std::abs(rates[index]) > least_pivot * std::max(1.0, largest_magnitude(rates)))) {
      return false;
    }
    at_upper_[index] = is_basic(index) && values_[index] > 0;
    strained_ = strained_ || std::abs(rates[index]) > straining_pivot;
    basis_->exchange(index, entering, rates);
    return true;
  }

  [[nodiscard]] std::uint64_t fingerprint() const {
    std::uint64_t print = basis_->fingerprint();
    for (std::size_t index = 0; index < at_upper_.size(); ++index) {
      print ^= at_upper_[index] ? scramble(~index) : 0;
    }
    return print;
  }

  [[nodiscard]] Column z() const {
    Column z(values_.size());
    for (std::size_t index = 0; index < z.size(); ++index) {
      z[index] = is_basic(index) ? values_[index] : (at_upper_[index] ? problem_.upper[index] : 0);
    }
    return z;
  }

 private:
  void factorise_anew() {
    Basis fresh(problem_.matrix, {});
    for (std::size_t index = 0; index < at_upper_.size(); ++index) {
      if (is_basic(index)) {
        const Column rates = fresh.rates(fresh.z(index), true);
        if (!(std::abs(rates[index]) > least_pivot)) {
          return;
        }
        fresh.exchange(index, fresh.z(index), rates);
      }
    }
    basis_.emplace(std::move(fresh));
  }

  const PlainLcp& problem_;
  std::optional<Basis> basis_;
  std::vector<bool> at_upper_;
  Column values_;
  bool strained_ = false;  ///< Whether a tiny pivot has been undone, which leaves its rounding behind.
};

}  // namespace

Pivoted pivot_principally(const PlainLcp& problem, bool in_blocks, int attempt) {
  Partition partition(problem);
  Pivoted result;
  Random random{static_cast<std::uint64_t>(attempt)};
  std::size_t fewest = SIZE_MAX;
  int tries_left = 0;
  std::size_t rounds_left = 10000 + 100 * problem.matrix.size;
  std::unordered_set<std::uint64_t> seen;
  for (auto wrong = partition.violations(); !wrong.empty(); wrong = partition.violations()) {
    if (in_blocks && wrong.size() < fewest) {
      fewest = wrong.size();
      tries_left = patience;
      seen.clear();
    }
    if (tries_left > 0) {
      --tries_left;
      // Those that leave go first, which keeps the bases on the way small.
      std::ranges::stable_partition(wrong, [&](std::size_t index) { return partition.is_basic(index); });
    } else if (rounds_left-- > 0 && (attempt > 0 || seen.insert(partition.fingerprint()).second)) {
      wrong = {wrong[attempt == 0 ? 0 : random.bits() % wrong.size()]};
    } else {
      result.status = LcpStatus::cycling;
      break;
    }
    const std::size_t before = result.pivots;
    for (const std::size_t index : wrong) {
      result.pivots += partition.flip(index) ? 1 : 0;
    }
    if (result.pivots == before) {
      result.status = LcpStatus::singular_basis;
      break;
    }
    partition.evaluate();
  }
  result.z = partition.z();
  return result;
}

}  // namespace scree::exact
