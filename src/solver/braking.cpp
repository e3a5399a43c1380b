#include "solver/braking.hpp"

#include <algorithm>

// The servo pushes the mechanism from rest, and the energy of that motion tells its inertia. Whatever else
// acts on a coordinate resists as a large inertia would. A rigid hold would not do: in a loop, it would stop
// the servo too.

namespace scree {
namespace {

/// That inertia, in those of the whole mechanism.
constexpr double holding_inertia = 30;

bool moves(const Linkage::Part& part) { return part.mobility.linear > 0; }

/// The greatest force with which a joint resists a change of its coordinate.
double strength_of(const Linkage::JointTie& tie) {
  const JointSpec& spec = *tie.spec;
  const double drive = spec.friction + (spec.motor ? spec.motor->max_effort.value_or(HUGE_VAL) : 0);
  const bool is_at_limit = std::abs(tie.state.drive) > 1.001 * drive;
  return is_at_limit ? std::numeric_limits<double>::max() : drive;
}

class PushTrial {
 public:
  PushTrial(const Linkage& linkage, double step) : linkage_(linkage), step_(step) {
    measure();
    for (const Linkage::JointTie& tie : linkage.joints) {
      const PosePair poses = poses_of(tie.ends);
      const JointRows closing = joint_rows(tie.joint, poses);
      for (const JointRow& gradient : closing.all()) {
        add_row(tie.ends, gradient, HUGE_VAL);
      }
      coordinate_rows_.push_back(rows_.size());
      add_row(tie.ends, coordinate_row(tie.joint, poses, 0), strength_of(tie));
    }
    for (const Linkage::SpringTie& tie : linkage.springs) {
      add_row(tie.ends, length_row(tie.spring.anchors, poses_of(tie.ends)), 0);
    }
  }

  std::vector<double> mobilities(std::span<const double> lags) const {
    std::vector<RowEnds> ends(rows_.size());
    std::ranges::transform(rows_, ends.begin(), &SystemRow::ends);
    std::vector<Mobility> mobilities(linkage_.parts.size() + 1);
    std::ranges::transform(linkage_.parts, mobilities.begin(), &Linkage::Part::mobility);
    RowSystem system(ends, linkage_.parts.size());
    std::ranges::copy(rows_, system.rows().begin());
    system.assemble(mobilities);
    std::vector<double> found(lags.size(), HUGE_VAL);
    for (std::size_t joint = 0; joint < lags.size(); ++joint) {
      found[joint] = lags[joint] != 0 ? push(joint, std::abs(lags[joint]), system) : found[joint];
    }
    return found;
  }

 private:
  static Staircase holding(double strength) {
    return strength > 0 ? Staircase{{{{0, strength, -strength}}}, 1} : Staircase{};
  }

  [[nodiscard]] PosePair poses_of(const RowEnds& ends) const {
    return {linkage_.parts[ends[0]].pose, linkage_.parts[ends[1]].pose};
  }

  /// A cluster of an exact scheme also has loose bodies, which do not count.
  void measure() {
    Vec3 low = all_axes(HUGE_VAL);
    Vec3 high = -low;
    std::vector<bool> is_counted(linkage_.parts.size());
    const auto include = [&](const RowEnds& ends, const std::array<Vec3, 2>& anchors) {
      for (std::size_t end = 0; end < 2; ++end) {
        if (const Linkage::Part& part = linkage_.parts[ends[end]]; moves(part)) {
          const Vec3 reach = all_axes(part.radius + norm(anchors[end]));
          low = min(low, part.pose.position - reach);
          high = max(high, part.pose.position + reach);
          mass_ += is_counted[ends[end]] ? 0 : 1 / part.mobility.linear;
          is_counted[ends[end]] = true;
        }
      }
    };
    for (const Linkage::JointTie& tie : linkage_.joints) {
      include(tie.ends, tie.joint.has_hinge() ? tie.joint.anchors : std::array<Vec3, 2>{});
    }
    for (const Linkage::SpringTie& tie : linkage_.springs) {
      include(tie.ends, tie.spring.anchors);
    }
    width_ = norm(high - low);
  }

  [[nodiscard]] double lever_of(const JointRow& gradient) const { return gradient.is_angle() ? width_ : 1; }

  /// All that stands still is one body, after the parts.
  void add_row(RowEnds ends, const JointRow& gradient, double strength) {
    for (std::uint32_t& end : ends) {
      end = moves(linkage_.parts[end]) ? end : static_cast<std::uint32_t>(linkage_.parts.size());
    }
    const double lever = lever_of(gradient);
    rows_.push_back({.ends = ends,
                     .gradient = gradient,
                     .law = holding(strength),
                     .compliance = std::isinf(strength) ? 0 : 1 / (holding_inertia * mass_ * lever * lever)});
  }

  double push(std::size_t joint, double lag, RowSystem& system) const {
    const std::span<SystemRow> rows = system.rows();
    std::ranges::copy(rows_, rows.begin());
    const std::size_t own = coordinate_rows_[joint];
    // A spring is as strong as it would be if it took all of the way that is left.
    const double way = lag * lever_of(rows[own].gradient);
    auto spring_row = rows.end() - std::ssize(linkage_.springs);
    for (const Linkage::SpringTie& tie : linkage_.springs) {
      spring_row++->law = holding(-tie.spring.force(tie.spring.rest_length + way, way / step_));
    }
    rows[own].law = {};
    std::ranges::for_each(rows, [](SystemRow& row) { row.start_at(0); });
    rows[own].impulse = linkage_.joints[joint].spec->motor->max_effort.value_or(0);

    std::vector<Screw> velocities(linkage_.parts.size() + 1);
    system.solve(velocities);
    double twice_energy = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      twice_energy += rows[row].impulse * system.speed(row, velocities);
    }
    const double speed = system.speed(own, velocities);
    return twice_energy > 0 ? speed * speed / twice_energy : 0;
  }

  const Linkage& linkage_;
  double step_;
  double mass_ = 0;
  double width_ = 0;
  std::vector<SystemRow> rows_;
  std::vector<std::size_t> coordinate_rows_;
};

}  // namespace

std::vector<double> braking_mobilities(const Linkage& linkage, std::span<const double> lags, double step) {
  return PushTrial(linkage, step).mobilities(lags);
}

}  // namespace scree
