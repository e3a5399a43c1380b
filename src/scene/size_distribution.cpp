#include "scene/size_distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace scree {
namespace {

constexpr double cutoff_sigmas = 3;

double draw(const UniformSizes& sizes, Random& random) {
  return std::min(random.uniform(sizes.smallest, sizes.largest), sizes.largest);
}

double draw(const LogNormalSizes& sizes, Random& random) {
  double deviation = random.normal();
  while (std::abs(deviation) > cutoff_sigmas) {
    deviation = random.normal();
  }
  return sizes.median * std::exp(sizes.sigma * deviation);
}

double draw(const SieveSizes& sizes, Random& random) {
  double rest = random.uniform();
  for (std::size_t i = 0; i + 1 < sizes.values.size(); ++i) {
    rest -= sizes.number_fractions[i];
    if (rest < 0) {
      return sizes.values[i];
    }
  }
  return sizes.values.back();
}

double largest(const UniformSizes& sizes) { return sizes.largest; }
double largest(const LogNormalSizes& sizes) { return sizes.median * std::exp(sizes.sigma * cutoff_sigmas); }
double largest(const SieveSizes& sizes) { return std::ranges::max(sizes.values); }

double moment(const UniformSizes& sizes, int power) {
  if (sizes.smallest == sizes.largest) {
    return std::pow(sizes.largest, power);
  }
  // (b^(n+1) - a^(n+1)) / (b - a), multiplied out so that a narrow range loses no digits.
  double sum = 0;
  for (int i = 0; i <= power; ++i) {
    sum += std::pow(sizes.smallest, i) * std::pow(sizes.largest, power - i);
  }
  return sum / (power + 1);
}

/// The probability that a normal variable of unit variance lies between the cut-offs.
double share_inside_cutoffs(double mean) {
  return 0.5 * (std::erfc((mean - cutoff_sigmas) / std::numbers::sqrt2) -
                std::erfc((mean + cutoff_sigmas) / std::numbers::sqrt2));
}

double moment(const LogNormalSizes& sizes, int power) {
  const double shift = power * sizes.sigma;
  return std::pow(sizes.median, power) * std::exp(0.5 * shift * shift) *
         (share_inside_cutoffs(shift) / share_inside_cutoffs(0));
}

double moment(const SieveSizes& sizes, int power) {
  double sum = 0;
  for (std::size_t i = 0; i < sizes.values.size(); ++i) {
    sum += sizes.number_fractions[i] * std::pow(sizes.values[i], power);
  }
  return sum;
}

}  // namespace

SizeDistribution enlarged(SizeDistribution sizes, double factor) {
  if (auto* uniform = std::get_if<UniformSizes>(&sizes)) {
    *uniform = {factor * uniform->smallest, factor * uniform->largest};
  } else if (auto* log_normal = std::get_if<LogNormalSizes>(&sizes)) {
    log_normal->median *= factor;
  } else {
    for (double& value : std::get<SieveSizes>(sizes).values) {
      value *= factor;
    }
  }
  return sizes;
}

double draw_size(const SizeDistribution& sizes, Random& random) {
  return std::visit([&](const auto& form) { return draw(form, random); }, sizes);
}

double largest_size(const SizeDistribution& sizes) {
  return std::visit([](const auto& form) { return largest(form); }, sizes);
}

double size_moment(const SizeDistribution& sizes, int power) {
  return std::visit([&](const auto& form) { return moment(form, power); }, sizes);
}

}  // namespace scree
