#include "exact/reactions.hpp"

#include <algorithm>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "solver/list_algebra.hpp"

namespace scree::exact {
namespace {

/// Of the greatest speed that an impulse gives. A row that misses its goal by more has no say in its impulse.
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

/// A row that acts along a motor's, or against it.
struct Helper {
  std::size_t place = 0;
  std::size_t motor = 0;
  double sign = 1;
};

/// The rows of joints that hold, and so may trade load.
class SharingRows {
 public:
  struct Row {
    std::size_t place = 0;
    double scale = 0;  ///< Times this, a unit impulse gives it a unit speed.
    double lower = 0;
    double upper = 0;
  };

  SharingRows(const Cluster& cluster, const State& state, const ImpulseProblem& problem,
              const Impulses& impulses)
      : cluster_(cluster), state_(state), problem_(problem) {
    double fastest = problem.least_speed;
    for (std::size_t place = 0; place < problem.rows.size(); ++place) {
      const ImpulseRow& row = problem.rows[place];
      const Kind kind = problem.owners[row.owner].key.kind;
      if (kind == Kind::contact || kind == Kind::spring || row.is_off()) {
        continue;
      }
      const double mobility = row.gradient.rate(response(row.ends[0], unit_impulse(row.gradient, 0)),
                                                response(row.ends[1], unit_impulse(row.gradient, 1)));
      if (mobility > 0) {
        rows_.push_back({place, 1 / std::sqrt(mobility), row.lower, row.upper});
        fastest = std::max(fastest, mobility * std::abs(impulses.of_rows[place]));
      }
    }
    std::erase_if(rows_, [&](const Row& row) {
      return !problem.rows[row.place].is_equality() &&
             std::abs(impulses.speeds[row.place]) > rounding * fastest;
    });
  }

  /// Where a motor holds its joint still, its row takes on the strength and the impulse of the joint's
  /// friction and limit.
  std::vector<Helper> merge_helpers(std::vector<double>& impulses) {
    const auto key_of = [&](const Row& row) { return problem_.owners[problem_.rows[row.place].owner].key; };
    std::vector<Helper> helpers;
    for (const Row& row : rows_) {
      const Key key = key_of(row);
      if (key.kind != Kind::brake && key.kind != Kind::limit) {
        continue;
      }
      if (const auto motor = std::ranges::find(rows_, Key{Kind::motor, key.source}, key_of);
          motor != rows_.end()) {
        const double sign = key.feature == 0 ? 1 : -1;
        motor->lower += std::min(sign * row.lower, sign * row.upper);
        motor->upper += std::max(sign * row.lower, sign * row.upper);
        impulses[motor->place] += sign * impulses[row.place];
        helpers.push_back({row.place, motor->place, sign});
      }
    }
    for (const Helper& helper : helpers) {
      rows_.erase(std::ranges::find(rows_, helper.place, &Row::place));
    }
    return helpers;
  }

  /// A row that reaches its bound on the way stays there, and the rest go on.
  void even_out(std::vector<double>& impulses) {
    while (const auto least = least_like(impulses)) {
      double part = 1;
      std::size_t stopped = rows_.size();
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const double from = std::clamp(impulses[rows_[i].place], rows_[i].lower, rows_[i].upper);
        const double to = (*least)[i];
        const double bound = std::clamp(to, rows_[i].lower, rows_[i].upper);
        if (bound != to && (bound - from) / (to - from) < part) {
          part = (bound - from) / (to - from);
          stopped = i;
        }
      }
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        impulses[rows_[i].place] += part * ((*least)[i] - impulses[rows_[i].place]);
      }
      if (stopped == rows_.size()) {
        return;
      }
      rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(stopped));
    }
  }

 private:
  /// The least impulses that do to the bodies what these do. Conjugate gradients from zero never leave the
  /// rows' range, and so end there. Nothing if they do not converge.
  [[nodiscard]] std::optional<std::vector<double>> least_like(const std::vector<double>& impulses) const {
    std::vector<double> least;
    least.reserve(rows_.size());
    for (const Row& row : rows_) {
      least.push_back(impulses[row.place] / row.scale);
    }
    std::vector<double> residual = speeds_from(least);
    std::vector<double> heading = residual;
    std::ranges::fill(least, 0);
    double error = inner(residual, residual);
    const double allowed = tolerance * tolerance * error;
    for (std::size_t round = 0; error > allowed && round < 4 * rows_.size(); ++round) {
      const std::vector<double> change = speeds_from(heading);
      const double length = error / inner(heading, change);
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        least[i] += length * heading[i];
        residual[i] -= length * change[i];
      }
      const double before = std::exchange(error, inner(residual, residual));
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        heading[i] = residual[i] + error / before * heading[i];
      }
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      least[i] *= rows_[i].scale;
    }
    return error <= allowed ? std::optional(least) : std::nullopt;
  }

  [[nodiscard]] Screw response(std::size_t member, const Screw& impulse) const {
    return cluster_.members[member].response(state_.motions[member].pose.orientation, impulse);
  }

  [[nodiscard]] std::vector<double> speeds_from(const std::vector<double>& scaled) const {
    std::vector<Screw> changes(cluster_.members.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const ImpulseRow& row = problem_.rows[rows_[i].place];
      for (std::size_t end = 0; end < 2; ++end) {
        changes[row.ends[end]] +=
            response(row.ends[end], rows_[i].scale * scaled[i] * unit_impulse(row.gradient, end));
      }
    }
    std::vector<double> speeds;
    for (const auto& [place, scale, lower, upper] : rows_) {
      const ImpulseRow& row = problem_.rows[place];
      speeds.push_back(scale * row.gradient.rate(changes[row.ends[0]], changes[row.ends[1]]));
    }
    return speeds;
  }

  const Cluster& cluster_;
  const State& state_;
  const ImpulseProblem& problem_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<double> evened_impulses(const Cluster& cluster, const State& state, const ImpulseProblem& problem,
                                    const Impulses& impulses) {
  std::vector<double> evened = impulses.of_rows;
  SharingRows sharing(cluster, state, problem, impulses);
  const auto helpers = sharing.merge_helpers(evened);
  if (has_loop(cluster)) {
    sharing.even_out(evened);
  }
  // The motor carries what it can, and leaves only the rest to them.
  const auto bounded = [&](double impulse, std::size_t place) {
    return std::clamp(impulse, problem.rows[place].lower, problem.rows[place].upper);
  };
  for (const auto& [place, motor, sign] : helpers) {
    evened[place] = bounded(sign * (evened[motor] - bounded(evened[motor], motor)), place);
    evened[motor] -= sign * evened[place];
  }
  return evened;
}

}  // namespace scree::exact
