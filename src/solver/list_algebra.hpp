#pragma once

#include <numeric>
#include <vector>

// For the iterations on a mechanism's rows. Sums run in one order, so every processor gives the same bits.

namespace scree {

inline double inner(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline void subtract(std::vector<double>& from, double factor, const std::vector<double>& term) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    from[i] -= factor * term[i];
  }
}

}  // namespace scree
