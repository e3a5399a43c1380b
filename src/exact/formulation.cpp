#include "exact/formulation.hpp"

#include <algorithm>
#include <map>

#include "exact/member_sets.hpp"

namespace scree::exact {
namespace {

/// The phantom inertia over the contact's effective mass along that axis. It never changes the solution, but
/// near 2 the matrix is singular again.
constexpr double usual_phantom_part = 1e-3;
constexpr double largest_phantom_part = 0.1;

}  // namespace

std::vector<Island> islands_of(const Cluster& cluster, const ImpulseProblem& problem) {
  MemberSets sets(cluster.members);
  for (const ImpulseRow& row : problem.rows) {
    if (!row.is_off()) {
      sets.join(row.ends);
    }
  }
  std::vector<Island> islands(cluster.members.size());
  for (std::size_t row = 0; row < problem.rows.size(); ++row) {
    if (!problem.rows[row].is_off()) {
      islands[sets.root(problem.rows[row].ends)].rows.push_back(row);
    }
  }
  for (std::size_t cone = 0; cone < problem.cones.size(); ++cone) {
    islands[sets.root(problem.rows[problem.cones[cone].normal].ends)].cones.push_back(cone);
  }
  std::erase_if(islands, [](const Island& island) { return island.rows.empty(); });
  return islands;
}

Formulation::Formulation(const Cluster& cluster, const ImpulseProblem& problem, const Island& island)
    : cluster_(cluster), problem_(problem), island_(island) {
  std::vector<std::size_t> unknown_of(problem.rows.size());
  auto next_cone = island.cones.begin();
  for (std::size_t place = 0; place < island.rows.size();) {
    const std::size_t index = island.rows[place];
    if (next_cone == island.cones.end() || problem.cones[*next_cone].first != index) {
      unknown_of[index] = unknowns_.size();
      unknowns_.push_back({place++, 1, {1, 0}, problem.rows[index].lower, problem.rows[index].upper});
      continue;
    }
    const Cone& cone = problem.cones[*next_cone++];
    cones_.push_back({&cone, unknown_of[cone.normal], unknowns_.size()});
    if (cone.by_sides) {
      for (std::size_t row = 0; row < cone.count; ++row) {
        unknowns_.push_back({place + row, 1, {1, 0}, -HUGE_VAL});
      }
      unknowns_.resize(unknowns_.size() + cone.directions);
    } else {
      for (int corner = 0; corner < cone.directions; ++corner) {
        unknowns_.push_back({place, cone.count, cone.direction(corner)});
      }
      unknowns_.emplace_back();
    }
    place += cone.count;
  }
  for (const auto& [row, leader, ratio] : problem.followers) {
    if (std::ranges::binary_search(island.rows, row)) {
      followers_.push_back({unknown_of[row], unknown_of[leader], ratio});
    }
  }
}

std::vector<double> Formulation::mobilities(const State& state) const {
  const std::size_t count = island_.rows.size();
  std::map<std::size_t, std::vector<std::pair<std::size_t, Screw>>> rows_of_member;
  for (std::size_t place = 0; place < count; ++place) {
    const ImpulseRow& row = problem_.rows[island_.rows[place]];
    for (std::size_t end = 0; end < 2; ++end) {
      if (cluster_.members[row.ends[end]].is_free()) {
        rows_of_member[row.ends[end]].emplace_back(place, unit_impulse(row.gradient, end));
      }
    }
  }
  std::vector<double> matrix(count * count);
  for (const auto& [member, rows] : rows_of_member) {
    for (const auto& [pushed, impulse] : rows) {
      const Screw change = cluster_.members[member].response(state.motions[member].pose.orientation, impulse);
      for (const auto& [felt, gradient] : rows) {
        matrix[pushed * count + felt] +=
            dot(gradient.linear, change.linear) + dot(gradient.angular, change.angular);
      }
    }
  }
  return matrix;
}

// Each corner's impulse is complementary to its speed plus the slip, and the slip to what the cone has left.
void Formulation::couple_corners(const Placed& placed, Lcp& lcp) const {
  const std::size_t slip = placed.first + placed.cone->directions;
  lcp.matrix[slip * size() + placed.normal] = placed.cone->coefficient;
  for (std::size_t corner = placed.first; corner < slip; ++corner) {
    lcp.matrix[corner * size() + slip] = 1;
    lcp.matrix[slip * size() + corner] = -1;
  }
}

// The slip is a sum of speeds along the directions, each complementary to the room at the side that opposes
// it. The phantom inertia adds to that room only while the slip is the other way.
void Formulation::couple_sides(const Placed& placed, Lcp& lcp) const {
  const Cone& cone = *placed.cone;
  const std::size_t slips = placed.first + cone.count;
  for (int side = 0; side < cone.directions; ++side) {
    const std::size_t slip = slips + side;
    const std::size_t opposite = slips + (side + cone.directions / 2) % cone.directions;
    lcp.matrix[slip * size() + placed.normal] = cone.coefficient;
    const std::array<double, 2> along = cone.direction(side);
    double mobility = 0;
    for (std::size_t row = 0; row < cone.count; ++row) {
      const std::size_t friction = placed.first + row;
      lcp.matrix[slip * size() + friction] = along[row];
      lcp.matrix[friction * size() + slip] = -along[row];
      mobility += along[row] * along[row] * lcp.matrix[friction * size() + friction];
    }
    lcp.matrix[slip * size() + opposite] =
        std::min(largest_phantom_part / mobility,
                 cluster_.settings().phantom_inertia.value_or(usual_phantom_part / mobility));
  }
}

Lcp Formulation::lcp(const State& state, double relaxation) const {
  const std::size_t count = island_.rows.size();
  std::vector<double> mobility = mobilities(state);

  for (std::size_t place = 0; place < count; ++place) {
    double& own = mobility[place * (count + 1)];
    own += relaxation * own + problem_.rows[island_.rows[place]].softness;
  }
  Lcp lcp{std::vector<double>(size() * size()), std::vector<double>(size())};
  std::vector<double> blend(count + 1);
  for (std::size_t i = 0; i < size(); ++i) {
    const Unknown& unknown = unknowns_[i];
    lcp.lower.push_back(unknown.lower);
    lcp.upper.push_back(unknown.upper);
    std::ranges::fill(blend, 0);
    for (std::size_t k = 0; k < unknown.count; ++k) {
      lcp.offset[i] += unknown.weights[k] * problem_.rows[island_.rows[unknown.row + k]].speed;
      for (std::size_t place = 0; place < count; ++place) {
        blend[place] += unknown.weights[k] * mobility[(unknown.row + k) * count + place];
      }
    }
    for (std::size_t j = 0; j < size(); ++j) {
      if (const Unknown& other = unknowns_[j]; other.count > 0) {
        lcp.matrix[i * size() + j] =
            other.weights[0] * blend[other.row] + other.weights[1] * blend[other.row + 1];
      }
    }
  }
  for (const Placed& placed : cones_) {
    if (placed.cone->by_sides) {
      couple_sides(placed, lcp);
    } else {
      couple_corners(placed, lcp);
    }
  }
  for (const auto& [row, leader, ratio] : followers_) {
    const std::span<double> entries = std::span(lcp.matrix).subspan(row * size(), size());
    const double own = entries[row];
    std::ranges::fill(entries, 0);
    entries[row] = own;
    entries[leader] = -ratio * own;
    lcp.offset[row] = 0;
  }
  return lcp;
}

void Formulation::add_impulses(const std::vector<double>& z, std::vector<double>& impulses) const {
  for (std::size_t i = 0; i < size(); ++i) {
    for (std::size_t k = 0; k < unknowns_[i].count; ++k) {
      impulses[island_.rows[unknowns_[i].row + k]] += unknowns_[i].weights[k] * z[i];
    }
  }
}

}  // namespace scree::exact
