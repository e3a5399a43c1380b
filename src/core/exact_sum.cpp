#include "core/exact_sum.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace scree {
namespace {

constexpr std::uint64_t low_half = 0xffffffffULL;
constexpr int lowest_exponent = -1074;
constexpr std::uint32_t most_terms_between_carries = 1U << 28U;

}  // namespace

void ExactSum::add(double term) {
  if (!std::isfinite(term)) {
    finite_ = false;
    return;
  }
  const auto bits = std::bit_cast<std::uint64_t>(term);
  const std::uint64_t exponent = (bits >> 52U) & 0x7ffU;
  const std::uint64_t mantissa = (bits & ((1ULL << 52U) - 1)) | (exponent > 0 ? 1ULL << 52U : 0);
  const std::uint64_t position = exponent > 0 ? exponent - 1 : 0;
  const std::uint64_t word = position / 32;
  const std::uint64_t low = (mantissa & low_half) << (position % 32);
  const std::uint64_t high = (mantissa >> 32U) << (position % 32);
  const std::int64_t sign = term < 0 ? -1 : 1;
  words_[word] += sign * static_cast<std::int64_t>(low & low_half);
  words_[word + 1] += sign * static_cast<std::int64_t>((low >> 32U) + (high & low_half));
  words_[word + 2] += sign * static_cast<std::int64_t>(high >> 32U);
  if (++terms_since_carry_ >= most_terms_between_carries) {
    carry();
  }
}

void ExactSum::merge(const ExactSum& other) {
  for (std::size_t i = 0; i < words_.size(); ++i) {
    words_[i] += other.words_[i];
  }
  finite_ = finite_ && other.finite_;
  terms_since_carry_ += other.terms_since_carry_ + 1;
  if (terms_since_carry_ >= most_terms_between_carries) {
    carry();
  }
}

void ExactSum::carry() {
  for (std::size_t i = 0; i + 1 < words_.size(); ++i) {
    words_[i + 1] += words_[i] >> 32;
    words_[i] &= static_cast<std::int64_t>(low_half);
  }
  terms_since_carry_ = 0;
}

double ExactSum::value() const {
  if (!finite_) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // After carrying, the words depend on the sum alone.
  ExactSum size = *this;
  size.carry();
  const bool negative = size.words_.back() < 0;
  if (negative) {
    for (std::int64_t& word : size.words_) {
      word = -word;
    }
    size.carry();
  }
  double result = 0;
  for (std::size_t i = 0; i < size.words_.size(); ++i) {
    if (size.words_[i] != 0) {
      result += std::ldexp(static_cast<double>(size.words_[i]), 32 * static_cast<int>(i) + lowest_exponent);
    }
  }
  return negative ? -result : result;
}

}  // namespace scree
