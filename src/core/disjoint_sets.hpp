#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace scree {

/// Sets of the numbers below a size, each alone at first.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  void join(std::size_t one, std::size_t other) {
    const std::size_t first = root(one);
    const std::size_t second = root(other);
    parents_[std::max(first, second)] = std::min(first, second);
  }

  /// The lowest number in the set.
  std::size_t root(std::size_t number) {
    while (parents_[number] != number) {
      number = parents_[number] = parents_[parents_[number]];
    }
    return number;
  }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace scree
