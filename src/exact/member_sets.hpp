#pragma once

#include "core/disjoint_sets.hpp"
#include "exact/cluster.hpp"

namespace scree::exact {

/// Sets of free members. Nothing joins through a wall.
class MemberSets {
 public:
  explicit MemberSets(const std::vector<Member>& members) : members_(members), sets_(members.size()) {}

  void join(const Ends& ends) {
    if (members_[ends[0]].is_free() && members_[ends[1]].is_free()) {
      sets_.join(ends[0], ends[1]);
    }
  }

  /// The lowest place in the set.
  std::size_t root(std::size_t place) { return sets_.root(place); }

  /// That of whichever end is free.
  std::size_t root(const Ends& ends) { return root(ends[members_[ends[1]].is_free() ? 1 : 0]); }

 private:
  const std::vector<Member>& members_;
  DisjointSets sets_;
};

}  // namespace scree::exact
