#include "core/exact_sum.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace scree {
namespace {

using Limits = std::numeric_limits<double>;

ExactSum sum_of(const std::vector<double>& terms) {
  ExactSum sum;
  for (const double term : terms) {
    sum.add(term);
  }
  return sum;
}

/// From the whole range of exponents, or else so close together that they carry and cancel.
std::vector<double> arbitrary_terms() {
  const int spread = *rc::gen::element(30, 1020);
  std::vector<double> terms;
  for (const std::int64_t bits :
       *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::vector<std::int64_t>>())) {
    terms.push_back(std::ldexp(static_cast<double>(bits), static_cast<int>(bits % spread) - 80));
  }
  return terms;
}

TEST(ExactSum, DependsOnNeitherOrderNorGrouping) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    std::vector<double> terms = arbitrary_terms();
    std::mt19937 random(seed);
    const double expected = sum_of(terms).value();
    std::shuffle(terms.begin(), terms.end(), random);
    std::array<ExactSum, 3> parts;
    for (const double term : terms) {
      parts[random() % parts.size()].add(term);
    }
    parts[1].merge(parts[2]);
    parts[0].merge(parts[1]);
    RC_ASSERT(parts[0].value() == expected);
  }));
}

TEST(ExactSum, KeepsWhatCancellationLeaves) {
  EXPECT_TRUE(rc::check([](double survivor) {
    const std::vector<double> terms = arbitrary_terms();
    ExactSum sum = sum_of(terms);
    sum.add(survivor);
    for (const double term : terms) {
      sum.add(-term);
    }
    RC_ASSERT(sum.value() == survivor);
  }));
}

TEST(ExactSum, AddsWholeNumbersAsIntegersDo) {
  EXPECT_TRUE(rc::check([](const std::vector<std::int32_t>& numbers) {
    RC_ASSERT(sum_of({numbers.begin(), numbers.end()}).value() ==
              static_cast<double>(std::accumulate(numbers.begin(), numbers.end(), std::int64_t{0})));
  }));
}

TEST(ExactSum, HoldsTheExtremesTogether) {
  const double most = Limits::max();
  const double least = Limits::denorm_min();
  EXPECT_EQ(sum_of({}).value(), 0);
  EXPECT_EQ(sum_of({most, most, least, -most, -most}).value(), least);
  EXPECT_EQ(sum_of({-most, -most, most}).value(), -most);
  EXPECT_EQ(sum_of({Limits::min(), -least}).value(), std::nextafter(Limits::min(), 0));
  EXPECT_EQ(sum_of({most, most}).value(), Limits::infinity());
}

TEST(ExactSum, CarriesThroughMoreTermsThanAWordHolds) {
  const double all_ones = std::nextafter(2.0, 0);
  for (const double term : {all_ones, -all_ones}) {
    ExactSum sum = sum_of({term});
    for (int doubling = 0; doubling < 70; ++doubling) {
      sum.merge(ExactSum(sum));
    }
    EXPECT_EQ(sum.value(), std::ldexp(term, 70));
  }
}

TEST(ExactSum, IsNotANumberAfterATermThatIsNotFinite) {
  for (const double term : {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}) {
    ExactSum sum = sum_of({1});
    sum.merge(sum_of({term, 2}));
    EXPECT_TRUE(std::isnan(sum.value()));
  }
}

}  // namespace
}  // namespace scree
