#pragma once

#include <numeric>

#include "exact/cluster.hpp"

namespace scree::exact {

/// Sets of free members. Nothing joins through a wall.
class DisjointSets {
 public:
  explicit DisjointSets(const std::vector<Member>& members) : members_(members), parents_(members.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void join(const Ends& ends) {
    if (members_[ends[0]].is_free() && members_[ends[1]].is_free()) {
      const Ends roots{root(ends[0]), root(ends[1])};
      parents_[std::max(roots[0], roots[1])] = std::min(roots[0], roots[1]);
    }
  }

  /// The lowest place in the set.
  std::size_t root(std::size_t place) {
    while (parents_[place] != place) {
      place = parents_[place] = parents_[parents_[place]];
    }
    return place;
  }

  /// That of whichever end is free.
  std::size_t root(const Ends& ends) { return root(ends[members_[ends[1]].is_free() ? 1 : 0]); }

 private:
  const std::vector<Member>& members_;
  std::vector<std::size_t> parents_;
};

}  // namespace scree::exact
