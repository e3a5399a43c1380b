#include "matrix/newton_step.hpp"

#include "matrix/linear_algebra.hpp"
#include "matrix/local_law.hpp"

namespace scree::matrix {
namespace {

constexpr int left_out = -1;

/// The constraints that a system is made of, in the order of their elimination.
struct Ordering {
  std::vector<int> members;
  std::vector<int> places;  ///< Of every constraint.

  Ordering(const LocalProblem& problem, const std::vector<int>& chosen)
      : members(chosen), places(problem.constraints.size(), left_out) {
    set_places();
    const auto size = static_cast<int>(chosen.size());
    SparseMatrix graph{size, size, {}};
    for (int place = 0; place < size; ++place) {
      for_each_neighbour(problem, place, [&](std::size_t, int other) {
        graph.entries.push_back({place, other, 1});
      });
    }
    std::ranges::transform(fill_reducing_order(graph), members.begin(),
                           [&](int place) { return chosen[place]; });
    set_places();
  }

  void set_places() {
    for (std::size_t place = 0; place < members.size(); ++place) {
      places[members[place]] = static_cast<int>(place);
    }
  }

  /// Visits the blocks that join a member to members, with the places of those.
  template <class Visit>
  void for_each_neighbour(const LocalProblem& problem, int place, Visit visit) const {
    for (std::size_t block = problem.row_starts[members[place]];
         block < problem.row_starts[members[place] + 1]; ++block) {
      if (const int other = places[problem.columns[block]]; other != left_out) {
        visit(block, other);
      }
    }
  }
};

/// Counts the blocks of each column of the factors, by walking up the elimination tree.
FactorCost cost_of(const LocalProblem& problem, const Ordering& ordering) {
  const auto size = static_cast<int>(ordering.members.size());
  std::vector<int> parents(size, left_out);
  std::vector<int> last_row(size);
  std::vector<double> heights(size, 1);
  for (int row = 0; row < size; ++row) {
    last_row[row] = row;
    ordering.for_each_neighbour(problem, row, [&](std::size_t, int column) {
      for (; column < row && last_row[column] != row; column = parents[column]) {
        parents[column] = parents[column] == left_out ? row : parents[column];
        last_row[column] = row;
        ++heights[column];
      }
    });
  }
  const auto width = static_cast<double>(problem.width);
  FactorCost cost;
  for (const double height : heights) {
    cost.products += height * height * width * width * width;
    cost.entries += 2 * height * width * width;
  }
  return cost;
}

/// The derivative of the admitted impulse by the trial, row by row.
template <std::size_t Width>
std::array<Components<Width>, Width> slope_of_law(FrictionLaw law, const Constraint& constraint,
                                                  const Components<Width>& trial, const PerDirection& kept) {
  const PerDirection sizes = sizes_of(trial);
  Components<Width> outward{};  // Unit vectors, in the discs that are at their bounds.
  for (std::size_t i = 1; i < Width; ++i) {
    const std::size_t disc = direction_of(i);
    outward[i] = kept[disc] < 1 && sizes[disc] > 0 ? trial[i] / sizes[disc] : 0;
  }
  std::array<Components<Width>, Width> slope{};
  slope[0][0] = 1;
  if (law == FrictionLaw::cone) {
    double total_weight = 1;
    for (std::size_t i = 1; i < Width; ++i) {
      const double lean = constraint.friction[direction_of(i)] * outward[i];
      slope[0][i] = lean * constraint.mobility[direction_of(i)] / constraint.mobility[0];
      total_weight += lean * slope[0][i];
    }
    std::ranges::for_each(slope[0], [&](double& entry) { entry /= total_weight; });
  }
  for (std::size_t i = 1; i < Width; ++i) {
    const std::size_t disc = direction_of(i);
    for (std::size_t k = 0; k < Width; ++k) {
      const double across = direction_of(k) == disc ? (k == i ? 1 : 0) - outward[i] * outward[k] : 0;
      slope[i][k] = kept[disc] * across + constraint.friction[disc] * outward[i] * slope[0][k];
    }
  }
  return slope;
}

/// The anchored problem at given impulses.
template <std::size_t Width>
class Linearisation {
 public:
  Linearisation(const AnchoredProblem& anchored, std::span<const double> impulses,
                std::span<const double> velocities)
      : problem_(anchored.problem), anchored_(anchored), impulses_(impulses), velocities_(velocities) {}

  [[nodiscard]] std::vector<double> defect() const {
    std::vector<double> result(problem_.size());
    for (std::size_t at = 0; at < problem_.constraints.size(); ++at) {
      const Constraint& constraint = problem_.constraints[at];
      std::ranges::transform(components_of<Width>(impulses_, at),
                             local_law_.admit(constraint, trial_of(at), constraint.mobility),
                             result.begin() + at * Width, std::minus());
    }
    return result;
  }

  /// Open contacts lose their impulses, and so need no rows. The others' are scaled to a diagonal near 1.
  [[nodiscard]] std::optional<std::vector<double>> step() const {
    std::vector<double> change(problem_.size());
    std::vector<int> closed;
    for (std::size_t at = 0; at < problem_.constraints.size(); ++at) {
      if (problem_.constraints[at].equality || kept_of(at)[0] > 0) {
        closed.push_back(static_cast<int>(at));
      } else {
        std::ranges::transform(components_of<Width>(impulses_, at), change.begin() + at * Width,
                               std::negate());
      }
    }
    const Ordering ordering(problem_, closed);
    const auto size = static_cast<int>(closed.size() * Width);
    SparseMatrix system{size, size, {}};
    std::vector<double> right_side;
    for (std::size_t place = 0; place < closed.size(); ++place) {
      add_rows(ordering, static_cast<int>(place), change, system, right_side);
    }
    if (size > 0) {
      const SparseLu factors(system);
      if (factors.is_singular()) {
        return std::nullopt;
      }
      const std::vector<double> solved = factors.solve(right_side);
      for (std::size_t row = 0; row < solved.size(); ++row) {
        const std::size_t at = ordering.members[row / Width];
        change[at * Width + row % Width] = solved[row] / roots_of(at)[row % Width];
      }
    }
    return change;
  }

 private:
  [[nodiscard]] Components<Width> trial_of(std::size_t at) const {
    Components<Width> trial;
    for (std::size_t i = 0, row = at * Width; i < Width; ++i, ++row) {
      const double push = velocities_[row] / problem_.constraints[at].mobility[direction_of(i)] +
                          anchored_.weight * (impulses_[row] - anchored_.centre[row]);
      trial[i] = impulses_[row] - anchored_.step * push;
    }
    return trial;
  }

  [[nodiscard]] PerDirection kept_of(std::size_t at) const {
    const Constraint& constraint = problem_.constraints[at];
    return local_law_.cut(constraint, sizes_of(trial_of(at)), constraint.mobility);
  }

  [[nodiscard]] Components<Width> roots_of(std::size_t at) const {
    Components<Width> roots;
    for (std::size_t i = 0; i < Width; ++i) {
      roots[i] = std::sqrt(problem_.constraints[at].mobility[direction_of(i)]);
    }
    return roots;
  }

  /// With S the law's slope and D the mobilities: (1 - S + S step (W / D + weight)) change = admitted - r.
  void add_rows(const Ordering& ordering, int place, const std::vector<double>& known_change,
                SparseMatrix& system, std::vector<double>& right_side) const {
    const std::size_t at = ordering.members[place];
    const Constraint& constraint = problem_.constraints[at];
    const Components<Width> trial = trial_of(at);
    const Components<Width> admitted = local_law_.admit(constraint, trial, constraint.mobility);
    const auto slope = slope_of_law(anchored_.law, constraint, trial, kept_of(at));
    const Components<Width> roots = roots_of(at);
    const Components<Width> known_velocity = problem_.row_times<Width>(at, known_change.data());
    std::array<Components<Width>, Width> gain;  // From a velocity to a row.
    for (std::size_t i = 0; i < Width; ++i) {
      right_side.push_back(roots[i] * (admitted[i] - impulses_[at * Width + i]));
      for (std::size_t k = 0; k < Width; ++k) {
        gain[i][k] = roots[i] * slope[i][k] * anchored_.step / constraint.mobility[direction_of(k)];
        right_side.back() -= gain[i][k] * known_velocity[k];
      }
    }
    ordering.for_each_neighbour(problem_, place, [&](std::size_t block, int other) {
      const Components<Width> other_roots = roots_of(ordering.members[other]);
      for (std::size_t i = 0; i < Width; ++i) {
        for (std::size_t j = 0; j < Width; ++j) {
          double entry =
              other == place
                  ? roots[i] * ((i == j ? 1 : 0) - slope[i][j] * (1 - anchored_.step * anchored_.weight))
                  : 0;
          for (std::size_t k = 0; k < Width; ++k) {
            entry += gain[i][k] * problem_.at(block, k, j);
          }
          system.entries.push_back({static_cast<int>(place * Width + i), static_cast<int>(other * Width + j),
                                    entry / other_roots[j]});
        }
      }
    });
  }

  const LocalProblem& problem_;
  const AnchoredProblem& anchored_;
  LocalLaw local_law_{anchored_.law};
  std::span<const double> impulses_;
  std::span<const double> velocities_;
};

}  // namespace

FactorCost factor_cost(const LocalProblem& problem, std::span<const double> impulses) {
  std::vector<int> loaded;
  for (std::size_t at = 0; at < problem.constraints.size(); ++at) {
    if (impulses[at * problem.width] != 0) {
      loaded.push_back(static_cast<int>(at));
    }
  }
  return cost_of(problem, Ordering(problem, loaded));
}

std::vector<double> AnchoredProblem::defect(std::span<const double> impulses,
                                            std::span<const double> velocities) const {
  return problem.width == 3 ? Linearisation<3>(*this, impulses, velocities).defect()
                            : Linearisation<5>(*this, impulses, velocities).defect();
}

std::optional<std::vector<double>> AnchoredProblem::newton_step(std::span<const double> impulses,
                                                                std::span<const double> velocities) const {
  return problem.width == 3 ? Linearisation<3>(*this, impulses, velocities).step()
                            : Linearisation<5>(*this, impulses, velocities).step();
}

}  // namespace scree::matrix
