#include "mechanics/loops.hpp"

#include <algorithm>
#include <map>

#include "core/disjoint_sets.hpp"

namespace scree {
namespace {

/// A node of a spanning forest, and the tie to its parent.
struct Branch {
  std::size_t depth = 0;  ///< 1 at a root, and 0 until it is reached.
  std::size_t parent = 0;
  std::size_t tie = 0;
};

std::vector<Branch> spanning_forest(std::span<const TiedNodes> ties) {
  std::vector<std::vector<std::size_t>> ties_at;
  for (std::size_t tie = 0; tie < ties.size(); ++tie) {
    for (const std::size_t node : ties[tie]) {
      ties_at.resize(std::max(ties_at.size(), node + 1));
      ties_at[node].push_back(tie);
    }
  }
  std::vector<Branch> forest(ties_at.size());
  for (std::size_t root = 0; root < forest.size(); ++root) {
    if (forest[root].depth > 0) {
      continue;
    }
    forest[root].depth = 1;
    std::vector<std::size_t> reached{root};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const std::size_t node = reached[next];
      for (const std::size_t tie : ties_at[node]) {
        if (const std::size_t other = ties[tie][ties[tie][0] == node ? 1 : 0]; forest[other].depth == 0) {
          forest[other] = {forest[node].depth + 1, node, tie};
          reached.push_back(other);
        }
      }
    }
  }
  return forest;
}

}  // namespace

// Each tie joins the set of every tie on the forest's path between its ends.
std::vector<std::vector<std::size_t>> loops_among(std::span<const TiedNodes> ties) {
  const std::vector<Branch> forest = spanning_forest(ties);
  DisjointSets joined(ties.size());
  for (std::size_t tie = 0; tie < ties.size(); ++tie) {
    for (TiedNodes ends = ties[tie]; ends[0] != ends[1];) {
      std::size_t& deeper = ends[forest[ends[0]].depth > forest[ends[1]].depth ? 0 : 1];
      joined.join(forest[deeper].tie, tie);
      deeper = forest[deeper].parent;
    }
  }
  std::map<std::size_t, std::vector<std::size_t>> sets;
  for (std::size_t tie = 0; tie < ties.size(); ++tie) {
    sets[joined.root(tie)].push_back(tie);
  }
  std::vector<std::vector<std::size_t>> loops;
  for (auto& [root, set] : sets) {
    if (set.size() > 1) {
      loops.push_back(std::move(set));
    }
  }
  return loops;
}

}  // namespace scree
