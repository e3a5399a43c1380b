#pragma once

#include "exact/pivoting.hpp"

namespace scree::exact {

/// Turns a mixed LCP into a plain one: scales it, moves its bounds to zero and eliminates its equalities.
class Reduction {
 public:
  Reduction(const Lcp& problem, double least_offset);

  [[nodiscard]] const PlainLcp& plain() const { return plain_; }

  /// Whether an equality that no unknown can change is off by more than `tolerance`.
  [[nodiscard]] bool is_contradictory(double tolerance) const { return contradiction_ > tolerance; }

  /// The given problem's z, within its bounds, for that of the plain one.
  [[nodiscard]] Column expand(const Column& plain_z) const;

  /// Completes a solution whose z is set, with w and the error, from the given problem's own numbers.
  void check(LcpSolution& solution) const;

 private:
  struct Pivot {
    std::size_t row;
    std::size_t column;
  };
  /// An unknown of the plain problem. An equality that cannot be eliminated gives two, of opposite signs.
  struct Kept {
    std::size_t row;
    std::size_t column;
    double factor;
  };

  [[nodiscard]] double lower(std::size_t index) const;
  [[nodiscard]] double upper(std::size_t index) const;
  [[nodiscard]] double origin(std::size_t index) const;
  [[nodiscard]] bool is_free(std::size_t index) const;

  void choose_scales();
  void scale(double least_offset);
  void eliminate(std::vector<std::size_t>& rows, std::vector<std::size_t>& columns);
  void keep(const std::vector<std::size_t>& rows, const std::vector<std::size_t>& columns);

  const Lcp& problem_;
  std::size_t size_;
  Column scales_;    ///< Powers of two. Negative for an unknown that has only an upper bound.
  double unit_ = 1;  ///< Of the scaled offsets.
  Square work_;
  Column offset_;
  std::vector<Pivot> pivots_;
  std::vector<Kept> kept_;
  double contradiction_ = 0;
  PlainLcp plain_;
};

}  // namespace scree::exact
