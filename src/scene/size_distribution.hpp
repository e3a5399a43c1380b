#pragma once

#include <variant>
#include <vector>

#include "core/random.hpp"

namespace scree {

/// Uniform by number; one size if the two are equal.
struct UniformSizes {
  double smallest = 0;
  double largest = 0;
};

/// `sigma` is the standard deviation of the logarithm. Cut off at three sigma on either side.
struct LogNormalSizes {
  double median = 0;
  double sigma = 0;
};

struct SieveSizes {
  std::vector<double> values;
  std::vector<double> number_fractions;  ///< Sum to 1.
};

using SizeDistribution = std::variant<UniformSizes, LogNormalSizes, SieveSizes>;

/// Every size times `factor`.
SizeDistribution enlarged(SizeDistribution sizes, double factor);

double draw_size(const SizeDistribution& sizes, Random& random);
double largest_size(const SizeDistribution& sizes);

/// The mean by number of the size raised to `power`, which is not negative.
double size_moment(const SizeDistribution& sizes, int power);

}  // namespace scree
