#include "solver/row_system.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <tuple>

#include "solver/list_algebra.hpp"

namespace scree {
namespace {

/// Added to the diagonal, as a part of it. With less, rows that repeat each other to within rounding would
/// bind. A tree has no such rows, and a long boom with a heavy end needs every digit.
constexpr double regularisation_of_loops = 1e-10;
constexpr double regularisation_of_trees = 1e-15;

/// A load is told from a strain down to this stiffness, in regularisations. Rounding hides any that is less.
constexpr double softest_load = 1e-5;
constexpr int most_loads = 24;

}  // namespace

double Mobility::twice_energy(const Screw& velocity) const {
  double sum = 0;
  for (int k = 0; k < 3 && linear > 0; ++k) {
    const double spin = dot(axes[k], velocity.angular);
    sum += velocity.linear[k] * velocity.linear[k] / linear + spin * spin / angular[k];
  }
  return sum;
}

void SystemRow::start_at(double guess) {
  for (stair = 0; stair <= law.count; ++stair) {
    const double tread = law.tread(stair);
    held = false;
    if (std::isfinite(tread) && (stair == law.count || guess >= tread - 1e-9 * std::abs(tread))) {
      impulse = tread;
      return;
    }
    const double next = law.tread(stair + 1);
    if (std::isinf(next) || guess > next + 1e-9 * std::abs(next)) {
      held = true;
      impulse = guess;
      return;
    }
  }
}

double SystemRow::own_mobility(std::span<const Mobility> bodies) const {
  double sum = 0;
  for (std::size_t end = 0; end < 2; ++end) {
    const Mobility& body = bodies[ends[end]];
    sum += body.linear * squared_norm(gradient.linear) +
           dot(gradient.angular[end], body.turning(gradient.angular[end]));
  }
  return sum;
}

/// The lower triangle of J M^-1 J^T. Its pattern never changes: a row that is not held becomes one of the
/// identity.
struct RowSystem::Factors {
  /// What a body that two rows share adds to their entry.
  struct Term {
    std::uint32_t row;
    std::uint32_t row_end;
    std::uint32_t column;
    std::uint32_t column_end;
    std::size_t entry = 0;
  };

  std::vector<Term> terms;
  std::vector<double> entries;
  Eigen::SparseMatrix<double> matrix;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> ldlt;
  std::vector<std::uint8_t> held;  ///< When it was factorised; empty if it is out of date.

  Factors(std::span<const RowEnds> ends, std::size_t moving) {
    std::vector<std::vector<std::array<std::uint32_t, 2>>> rows_of_body(moving);
    std::vector<Eigen::Triplet<double>> pattern;
    for (std::uint32_t row = 0; row < ends.size(); ++row) {
      for (std::uint32_t end = 0; end < 2; ++end) {
        if (ends[row][end] < moving) {
          rows_of_body[ends[row][end]].push_back({row, end});
          for (const auto& [column, column_end] : rows_of_body[ends[row][end]]) {
            terms.push_back({row, end, column, column_end});
            pattern.emplace_back(row, column, 0);
          }
        }
      }
    }
    const auto size = static_cast<Eigen::Index>(ends.size());
    matrix.resize(size, size);
    matrix.setFromTriplets(pattern.begin(), pattern.end());
    for (Term& term : terms) {
      term.entry = &matrix.coeffRef(term.row, term.column) - matrix.valuePtr();
    }
    ldlt.analyzePattern(matrix);
  }

  void factorise(std::span<const SystemRow> rows, std::span<const double> softness) {
    if (std::ranges::equal(held, rows, {}, {}, &SystemRow::held)) {
      return;
    }
    held.resize(rows.size());
    std::ranges::transform(rows, held.begin(), &SystemRow::held);
    for (const Term& term : terms) {
      const double entry = rows[term.row].held && rows[term.column].held ? entries[term.entry] : 0;
      const double diagonal = rows[term.row].held ? softness[term.row] + rows[term.row].compliance : 1;
      matrix.valuePtr()[term.entry] = entry + (term.row == term.column ? diagonal : 0);
    }
    ldlt.factorize(matrix);
  }
};

RowSystem::RowSystem(std::span<const RowEnds> ends, std::size_t moving, std::vector<bool> on_loop)
    : on_loop_(std::move(on_loop)),
      rows_(ends.size()),
      responses_(ends.size()),
      softness_(ends.size()),
      values_(ends.size()),
      factors_(ends.empty() ? nullptr : std::make_unique<Factors>(ends, moving)) {
  for (std::size_t row = 0; row < ends.size(); ++row) {
    rows_[row].ends = ends[row];
  }
}

RowSystem::~RowSystem() = default;
RowSystem::RowSystem(RowSystem&& other) noexcept = default;
RowSystem& RowSystem::operator=(RowSystem&& other) noexcept = default;

void RowSystem::assemble(std::span<const Mobility> mobilities) {
  if (rows_.empty()) {
    return;
  }
  scratch_.resize(mobilities.size());
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const JointRow& gradient = rows_[i].gradient;
    const Mobility& first = mobilities[rows_[i].ends[0]];
    const Mobility& second = mobilities[rows_[i].ends[1]];
    responses_[i] = {{{-first.linear * gradient.linear, first.turning(gradient.angular[0])},
                      {second.linear * gradient.linear, second.turning(gradient.angular[1])}}};
    const double regularisation = on_loop_[i] ? regularisation_of_loops : regularisation_of_trees;
    softness_[i] = regularisation * gradient.rate(responses_[i][0], responses_[i][1]);
  }
  factors_->entries.assign(factors_->matrix.nonZeros(), 0);
  for (const Factors::Term& term : factors_->terms) {
    const JointRow& gradient = rows_[term.row].gradient;
    const Screw& response = responses_[term.column][term.column_end];
    factors_->entries[term.entry] += (term.row_end == 0 ? -1 : 1) * dot(gradient.linear, response.linear) +
                                     dot(gradient.angular[term.row_end], response.angular);
  }
  factors_->held.clear();
}

void RowSystem::push(std::size_t row, double impulse, std::span<Screw> velocities) const {
  for (std::size_t end = 0; end < 2; ++end) {
    Screw& velocity = velocities[rows_[row].ends[end]];
    velocity.linear += impulse * responses_[row][end].linear;
    velocity.angular += impulse * responses_[row][end].angular;
  }
}

double RowSystem::speed(std::size_t row, std::span<const Screw> velocities) const {
  return rows_[row].rate(velocities) + rows_[row].remainder + softness_[row] * rows_[row].impulse;
}

void RowSystem::solve_held(std::vector<double>& values) {
  factors_->factorise(rows_, softness_);
  Eigen::Map<Eigen::VectorXd> vector(values.data(), static_cast<Eigen::Index>(values.size()));
  vector = factors_->ldlt.solve(vector).eval();
}

// An active-set method on the impulses. Each round lowers a convex objective, so no set comes twice.
void RowSystem::solve(std::span<Screw> velocities) {
  if (rows_.empty()) {
    return;
  }
  std::ranges::copy(velocities, scratch_.begin());
  const std::size_t most_rounds = 20 + 4 * rows_.size();
  for (std::size_t round = 1;; ++round) {
    std::ranges::copy(scratch_, velocities.begin());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!rows_[i].held && rows_[i].impulse != 0) {
        push(i, rows_[i].impulse, velocities);
      }
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const SystemRow& row = rows_[i];
      values_[i] = row.held ? row.law.risers[row.stair].speed - row.remainder - rows_[i].rate(velocities) : 0;
    }
    solve_held(values_);
    if (!advance_to(values_)) {
      continue;
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].held) {
        push(i, rows_[i].impulse, velocities);
      }
    }
    if (round >= most_rounds || !hold_overrunning(velocities)) {
      return;
    }
  }
}

/// Goes as far toward the impulses as the risers allow, and lets go of the rows that stop it.
bool RowSystem::advance_to(const std::vector<double>& impulses) {
  const auto room = [&](std::size_t i) {
    const Staircase::Riser& riser = rows_[i].law.risers[rows_[i].stair];
    const bool within = !(impulses[i] > riser.most) && !(impulses[i] < riser.least);
    const double end = impulses[i] > riser.most ? riser.most : riser.least;
    return within ? HUGE_VAL : (end - rows_[i].impulse) / (impulses[i] - rows_[i].impulse);
  };
  double part = HUGE_VAL;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    part = rows_[i].held ? std::min(part, room(i)) : part;
  }
  const bool arrives = part == HUGE_VAL;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    SystemRow& row = rows_[i];
    if (!row.held) {
      continue;
    }
    const Staircase::Riser& riser = row.law.risers[row.stair];
    if (arrives) {
      row.impulse = impulses[i];
    } else if (room(i) <= part) {
      row.held = false;
      row.stair += impulses[i] < riser.least ? 1 : 0;
      row.impulse = row.law.tread(row.stair);
    } else {
      row.impulse = std::clamp(row.impulse + part * (impulses[i] - row.impulse), riser.least, riser.most);
    }
  }
  return arrives;
}

bool RowSystem::hold_overrunning(std::span<const Screw> velocities) {
  bool any = false;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    SystemRow& row = rows_[i];
    if (row.held || row.law.count == 0) {
      continue;
    }
    const double now = speed(i, velocities) + row.compliance * row.impulse;
    const bool too_slow = row.stair > 0 && now < row.law.risers[row.stair - 1].speed - row.slack;
    row.held = too_slow || (row.stair < row.law.count && now > row.law.risers[row.stair].speed + row.slack);
    row.stair -= too_slow ? 1 : 0;
    any = any || row.held;
  }
  return any;
}

std::vector<double> RowSystem::speeds_from(const std::vector<double>& impulses) {
  std::ranges::fill(scratch_, Screw{});
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    push(i, impulses[i], scratch_);
  }
  std::vector<double> speeds(rows_.size());
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    speeds[i] = rows_[i].held ? rows_[i].rate(scratch_) + rows_[i].compliance * impulses[i] : 0;
  }
  return speeds;
}

// Solving for the speeds that the impulses give finds the least impulses that give them, and the rest is
// strain. To the factors, the load on a long or light member looks like strain too. So they only
// precondition conjugate gradients, which take about a step for each such load. Those stop at the noise of
// the strain, which can dwarf the loads, so one plain step comes first.
std::vector<double> RowSystem::strain() {
  std::vector<double> rest(rows_.size());
  double noise = 0;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    rest[i] = rows_[i].held ? rows_[i].impulse : 0;
    noise += softest_load * softest_load * softness_[i] * rest[i] * rest[i];
  }
  values_ = speeds_from(rest);
  solve_held(values_);
  subtract(rest, 1, values_);

  std::vector<double> direction(rows_.size());
  double last_size = HUGE_VAL;
  for (int load = 0; load < most_loads; ++load) {
    const std::vector<double> speeds = speeds_from(rest);
    values_ = speeds;
    solve_held(values_);
    const double size = inner(speeds, values_);
    if (!(size > noise)) {
      break;
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      direction[i] = values_[i] + size / last_size * direction[i];
    }
    const double stiffness = inner(direction, speeds_from(direction)) / size;
    if (!(stiffness > softest_load)) {
      break;
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      rest[i] -= direction[i] / stiffness;
    }
    last_size = size;
  }
  return rest;
}

// A row that reaches the end of its strength stays there, and the others share out what is left.
void RowSystem::even_out() {
  if (std::ranges::count(on_loop_, true) == 0) {
    return;
  }
  std::vector<std::pair<std::size_t, bool>> places;
  places.reserve(rows_.size());
  for (const SystemRow& row : rows_) {
    places.emplace_back(row.stair, row.held);
  }
  for (bool arrived = false; !arrived;) {
    std::vector<double> evened = strain();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      evened[i] = rows_[i].impulse - evened[i];
    }
    arrived = advance_to(evened);
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    std::tie(rows_[i].stair, rows_[i].held) = places[i];
  }
}

double RowSystem::mobility_of(std::size_t row) {
  std::ranges::fill(scratch_, Screw{});
  push(row, 1, scratch_);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    values_[i] = rows_[i].held ? -rows_[i].rate(scratch_) : 0;
  }
  solve_held(values_);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    push(i, values_[i], scratch_);
  }
  return std::max(0.0, rows_[row].rate(scratch_));
}

}  // namespace scree
