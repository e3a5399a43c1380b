#pragma once

#include "matrix/local_problem.hpp"
#include "solver/block_problem.hpp"

namespace scree::matrix {

/// A LocalProblem as the one block of the outer iteration.
class LocalBlock final : public BlockProblem {
 public:
  LocalBlock(const LocalProblem& problem, const std::vector<double>& impulses);

  [[nodiscard]] const std::vector<double>& impulses() const { return latest_.impulses; }

  SweepMeasure sweep_and_exchange(const SweepRule& rule, int count) override;
  void reject() override { std::swap(latest_, older_); }
  void refresh() override;

 private:
  struct Iterate {
    std::vector<double> impulses;
    std::vector<double> velocities;  ///< Only for the methods that take all constraints at once.
  };

  template <std::size_t Width>
  SweepMeasure sweep_at_once(const SweepRule& rule);

  const LocalProblem& problem_;
  Iterate latest_;
  Iterate older_;
  Iterate start_;  ///< Of the last sweep.
};

}  // namespace scree::matrix
