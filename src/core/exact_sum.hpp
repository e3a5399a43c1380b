#pragma once

#include <array>
#include <cstdint>

namespace scree {

/// Sums doubles in fixed point, without rounding, so the result does not depend on the order of the terms.
class ExactSum {
 public:
  void add(double term);
  void merge(const ExactSum& other);

  /// NaN if any term was not finite.
  [[nodiscard]] double value() const;

 private:
  void carry();

  /// 32 bits of the sum in each word, lowest first; the other 32 leave room for carries.
  std::array<std::int64_t, 67> words_{};
  std::uint32_t terms_since_carry_ = 0;
  bool finite_ = true;
};

}  // namespace scree
