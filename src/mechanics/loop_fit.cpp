#include "mechanics/loop_fit.hpp"

#include <Eigen/SparseCholesky>
#include <numeric>

// Levenberg-Marquardt steps whose damping is the opening itself, or its square. Both converge quadratically
// although the solutions are not isolated (Fan and Yuan 2005).

namespace scree {
namespace {

constexpr int most_steps = 60;
constexpr int most_steps_without_gain = 4;
constexpr double closed = 1e-14;

/// Loose joints can go about this far in a step, however weakly they act.
constexpr double reach = 0.003;
constexpr double least_damping = 1e-13;
constexpr double nudge = 1e-6;  ///< For derivatives by differences.

using SparseMatrix = Eigen::SparseMatrix<double>;

/// The unknowns come in sixes: one for each loose joint, and then one for each body that moves in a posture.
class Fit {
 public:
  Fit(BareLoop& loop, std::span<Posture> postures, const Looseness& loose)
      : loop_(loop), postures_(postures), loose_(loose), first_loose_(loop.joints.size() - loose.joints) {}

  double measure() {
    values_.clear();
    entries_.clear();
    for (std::size_t posture = 0; posture < postures_.size(); ++posture) {
      for (std::size_t joint = 0; joint < loop_.joints.size(); ++joint) {
        add_rows(posture, joint);
      }
    }
    return std::sqrt(std::inner_product(values_.begin(), values_.end(), values_.begin(), 0.0));
  }

  void advance(double damping) {
    const auto rows = static_cast<Eigen::Index>(values_.size());
    SparseMatrix transposed(static_cast<Eigen::Index>(6 * six_of(postures_.size(), 1)), rows);
    transposed.setFromTriplets(entries_.begin(), entries_.end());
    Eigen::SimplicialLDLT<SparseMatrix> factors;
    factors.setShift(damping).compute(transposed * SparseMatrix(transposed.transpose()));
    const Eigen::VectorXd step = factors.solve(-(transposed * Eigen::VectorXd::Map(values_.data(), rows)));
    const auto part = [&](std::size_t six) {
      const double* first = step.data() + 6 * six;
      return Screw{{first[0], first[1], first[2]}, {first[3], first[4], first[5]}};
    };
    for (std::size_t i = 0; i < loose_.joints; ++i) {
      loop_.joints[first_loose_ + i] = altered(loop_.joints[first_loose_ + i], part(i));
    }
    for (std::size_t posture = 0; posture < postures_.size(); ++posture) {
      for (std::size_t body = 1; body < loop_.bodies; ++body) {
        postures_[posture][body] = moved(postures_[posture][body], part(six_of(posture, body)));
      }
    }
  }

 private:
  [[nodiscard]] std::size_t six_of(std::size_t posture, std::size_t body) const {
    return loose_.joints + posture * (loop_.bodies - 1) + body - 1;
  }

  /// Shifts the anchor by the linear part. The angular part turns the axes, or shifts a second anchor.
  [[nodiscard]] JointSpec altered(JointSpec spec, const Screw& change) const {
    spec.anchors[0] += change.linear;
    spec.anchors[1] += spec.type == JointType::distance ? change.angular : change.linear;
    if (spec.type == JointType::prismatic || (loose_.hinge_axes && spec.has_axis())) {
      spec.axis = direction(rotate(rotation_by(change.angular), spec.axis));
      spec.second_axis = direction(rotate(rotation_by(change.angular), spec.second_axis));
    }
    return spec;
  }

  void add_rows(std::size_t posture, std::size_t joint) {
    const TiedNodes& ends = loop_.ends[joint];
    const auto rows_of = [&](const JointSpec& spec) {
      return joint_rows(joint_of(spec, PosePair{}),
                        {postures_[posture][ends[0]], postures_[posture][ends[1]]});
    };
    const JointSpec& spec = loop_.joints[joint];
    const std::size_t first_row = values_.size();
    const JointRows rows = rows_of(spec);
    for (const JointRow& row : rows.all()) {
      for (std::size_t end = 0; end < 2; ++end) {
        for (int k = 0; k < 3 && ends[end] > 0; ++k) {
          const std::size_t unknown = 6 * six_of(posture, ends[end]) + k;
          entries_.emplace_back(unknown, values_.size(), end == 0 ? -row.linear[k] : row.linear[k]);
          entries_.emplace_back(unknown + 3, values_.size(), row.angular[end][k]);
        }
      }
      values_.push_back(row.value);
    }
    for (int k = 0; k < 6 && joint >= first_loose_; ++k) {
      Screw change;
      (k < 3 ? change.linear[k] : change.angular[k - 3]) = nudge;
      const JointRows more = rows_of(altered(spec, change));
      const JointRows less = rows_of(altered(spec, -1 * change));
      for (std::size_t i = 0; i < rows.count; ++i) {
        entries_.emplace_back(6 * (joint - first_loose_) + k, first_row + i,
                              (more.rows[i].value - less.rows[i].value) / (2 * nudge));
      }
    }
  }

  BareLoop& loop_;
  std::span<Posture> postures_;
  Looseness loose_;
  std::size_t first_loose_;
  std::vector<double> values_;
  std::vector<Eigen::Triplet<double>> entries_;
};

}  // namespace

double fit_loop(BareLoop& loop, std::span<Posture> postures, const Looseness& loose) {
  Fit fit(loop, postures, loose);
  double opening = fit.measure();
  // Bodies alone must gain fast, or they would slide back to where a loop with a misfit was built.
  const double shrinkage = loose.joints > 0 ? 0.9 : 0.3;
  double goal = shrinkage * opening;
  int last_gain = 0;
  for (int step = 1; step <= std::min(most_steps, last_gain + most_steps_without_gain) && opening > closed;
       ++step) {
    const double relief = loose.joints > 0 ? std::min(1.0, opening / (reach * reach)) : 1;
    fit.advance(std::max(relief * opening, least_damping));
    opening = fit.measure();
    if (opening < goal) {
      goal = shrinkage * opening;
      last_gain = step;
    }
  }
  return opening;
}

}  // namespace scree
