#pragma once

#include <memory>

#include "matrix/linear_algebra.hpp"
#include "matrix/local_problem.hpp"

namespace scree::matrix {

/// Turns a problem of any form into a LocalProblem, and that one's impulses back into a whole solution.
class Reduction {
 public:
  /// The problem's sizes must agree, and it must outlast this. Throws InputError if M cannot be a mass.
  explicit Reduction(const Problem& problem);

  [[nodiscard]] const LocalProblem& local() const { return local_; }
  [[nodiscard]] Solution expand(std::span<const double> impulses) const;

 private:
  void place_rows();
  void join_local_form();
  void eliminate_bodies();
  void factor_mass();
  [[nodiscard]] std::vector<double> divided_by_mass(std::span<const double> momenta) const;
  [[nodiscard]] SparseMatrix inverse_mass_where_touched() const;

  const Problem& problem_;
  LocalProblem local_;
  std::vector<int> contact_places_;  ///< In the padded vectors, of each of the problem's own rows.
  std::vector<int> equality_places_;
  SparseMatrix jacobian_;         ///< H and G side by side, with padded columns.
  std::vector<int> mass_places_;  ///< Of each row of M in its factors.
  std::unique_ptr<SparseLu> mass_factors_;
};

}  // namespace scree::matrix
