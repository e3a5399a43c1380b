#include "exact/reactions.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/disjoint_sets.hpp"

namespace scree::exact {
namespace {

/// Of the speed that a row's impulse gives. A motor that misses its goal by more has given all it has.
constexpr double rounding = 1e-7;

/// Of the speeds that the impulses give. Those that take their place must give the same.
constexpr double tolerance = 1e-10;

bool has_loop(const Cluster& cluster) {
  const std::size_t ground = cluster.members.size();
  const auto node = [&](std::size_t member) { return cluster.members[member].is_free() ? member : ground; };
  DisjointSets joined(ground + 1);
  return std::ranges::any_of(cluster.links, [&](const Link& link) {
    const bool closes = joined.root(node(link.ends[0])) == joined.root(node(link.ends[1]));
    joined.join(node(link.ends[0]), node(link.ends[1]));
    return closes;
  });
}

double dot_of(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Rows that may trade load, each scaled so that a unit impulse gives it a unit speed.
class SharingRows {
 public:
  struct Row {
    std::size_t place = 0;
    double scale = 0;
  };

  SharingRows(const Cluster& cluster, const State& state, const ImpulseProblem& problem,
              const Impulses& impulses)
      : cluster_(cluster), state_(state), problem_(problem) {
    for (std::size_t place = 0; place < problem.rows.size(); ++place) {
      const ImpulseRow& row = problem.rows[place];
      const Kind kind = problem.owners[row.owner].key.kind;
      if ((kind != Kind::bond && kind != Kind::motor) || row.is_off()) {
        continue;
      }
      const double mobility = row.gradient.rate(response(row.ends[0], unit_impulse(row.gradient, 0)),
                                                response(row.ends[1], unit_impulse(row.gradient, 1)));
      const double impulse = std::abs(impulses.of_rows[place]);
      if (mobility > 0 &&
          (impulse < row.upper || std::abs(impulses.speeds[place]) <= rounding * mobility * impulse)) {
        rows.push_back({place, 1 / std::sqrt(mobility)});
      }
    }
  }

  /// The least impulses that do to the bodies what these do. Conjugate gradients from zero never leave the
  /// rows' range, and so end there. Nothing if they do not converge.
  [[nodiscard]] std::optional<std::vector<double>> least_like(const std::vector<double>& impulses) const {
    std::vector<double> least;
    for (const Row& row : rows) {
      least.push_back(impulses[row.place] / row.scale);
    }
    std::vector<double> residual = speeds_from(least);
    std::vector<double> heading = residual;
    std::ranges::fill(least, 0);
    double error = dot_of(residual, residual);
    const double allowed = tolerance * tolerance * error;
    for (std::size_t round = 0; error > allowed && round < 4 * rows.size(); ++round) {
      const std::vector<double> change = speeds_from(heading);
      const double length = error / dot_of(heading, change);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        least[i] += length * heading[i];
        residual[i] -= length * change[i];
      }
      const double before = std::exchange(error, dot_of(residual, residual));
      for (std::size_t i = 0; i < rows.size(); ++i) {
        heading[i] = residual[i] + error / before * heading[i];
      }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      least[i] *= rows[i].scale;
    }
    return error <= allowed ? std::optional(least) : std::nullopt;
  }

  std::vector<Row> rows;

 private:
  [[nodiscard]] Screw response(std::size_t member, const Screw& impulse) const {
    return cluster_.members[member].response(state_.motions[member].pose.orientation, impulse);
  }

  [[nodiscard]] std::vector<double> speeds_from(const std::vector<double>& scaled) const {
    std::vector<Screw> changes(cluster_.members.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const ImpulseRow& row = problem_.rows[rows[i].place];
      for (std::size_t end = 0; end < 2; ++end) {
        changes[row.ends[end]] +=
            response(row.ends[end], rows[i].scale * scaled[i] * unit_impulse(row.gradient, end));
      }
    }
    std::vector<double> speeds;
    for (const auto& [place, scale] : rows) {
      const ImpulseRow& row = problem_.rows[place];
      speeds.push_back(scale * row.gradient.rate(changes[row.ends[0]], changes[row.ends[1]]));
    }
    return speeds;
  }

  const Cluster& cluster_;
  const State& state_;
  const ImpulseProblem& problem_;
};

}  // namespace

std::vector<double> evened_impulses(const Cluster& cluster, const State& state, const ImpulseProblem& problem,
                                    const Impulses& impulses) {
  std::vector<double> evened = impulses.of_rows;
  if (!has_loop(cluster)) {
    return evened;
  }
  SharingRows sharing(cluster, state, problem, impulses);
  // A motor that reaches its bound on the way stays there, and the rest go on.
  while (const auto least = sharing.least_like(evened)) {
    double part = 1;
    auto stopped = sharing.rows.end();
    for (auto row = sharing.rows.begin(); row != sharing.rows.end(); ++row) {
      const double from = evened[row->place];
      const double to = (*least)[row - sharing.rows.begin()];
      const double bound = std::copysign(problem.rows[row->place].upper, to);
      if (std::abs(to) > std::abs(bound) && (bound - from) / (to - from) < part) {
        part = (bound - from) / (to - from);
        stopped = row;
      }
    }
    for (std::size_t i = 0; i < least->size(); ++i) {
      evened[sharing.rows[i].place] += part * ((*least)[i] - evened[sharing.rows[i].place]);
    }
    if (stopped == sharing.rows.end()) {
      break;
    }
    sharing.rows.erase(stopped);
  }
  return evened;
}

}  // namespace scree::exact
