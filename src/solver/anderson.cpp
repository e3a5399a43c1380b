#include "solver/anderson.hpp"

#include <cmath>

#include "solver/list_algebra.hpp"

namespace scree {
namespace {

constexpr std::size_t most_changes = 8;

/// A change with less than this of its length in a new direction says nothing but noise.
constexpr double least_novelty = 1e-6;

}  // namespace

void AndersonMixer::remember(Change change) {
  if (changes_.size() == most_changes) {
    changes_.clear();
  }
  const double whole = std::sqrt(inner(change.residual, change.residual));
  for (const Change& known : changes_) {
    const double part = inner(known.residual, change.residual);
    subtract(change.residual, part, known.residual);
    subtract(change.image, part, known.image);
  }
  const double length = std::sqrt(inner(change.residual, change.residual));
  if (length > least_novelty * whole) {
    for (std::size_t i = 0; i < change.residual.size(); ++i) {
      change.residual[i] /= length;
      change.image[i] /= length;
    }
    changes_.push_back(std::move(change));
  }
}

void AndersonMixer::advance(std::vector<double>& point, const std::vector<double>& residual) {
  subtract(point, -1, residual);
  if (!last_.residual.empty()) {
    subtract(last_.residual, 1, residual);
    subtract(last_.image, 1, point);
    remember(std::move(last_));
  }
  last_ = {residual, point};
  for (const Change& change : changes_) {
    subtract(point, inner(change.residual, residual), change.image);
  }
}

}  // namespace scree
