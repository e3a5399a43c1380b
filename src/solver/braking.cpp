#include "solver/braking.hpp"

#include <algorithm>
#include <limits>

#include "geometry/frame.hpp"

// The servo moves the mechanism from rest, and the energy of that motion tells its inertia. Whatever else
// acts on a coordinate resists as a large inertia would. A rigid hold would not do: in a loop, it would stop
// the servo too.

namespace scree {
namespace {

/// That inertia, in those of the whole mechanism.
constexpr double holding_inertia = 30;

/// A hold must still be far softer than the joints. This is the least part of its own mobility by which it
/// yields.
constexpr double least_yield = 1e-8;

/// A hold slips if it would need this many times its strength. Like servos in a row then keep one
/// factorisation.
constexpr double overload = 1.1;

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
  PushTrial(const Linkage& linkage, double step)
      : linkage_(linkage), step_(step), bodies_(linkage.parts.size() + 1) {
    std::ranges::transform(linkage.parts, bodies_.begin(), &Linkage::Part::mobility);
    measure();
    for (const Linkage::JointTie& tie : linkage.joints) {
      const PosePair poses = poses_of(tie.ends);
      const JointRows closing = joint_rows(tie.joint, poses);
      for (const JointRow& gradient : closing.all()) {
        add_row(tie.ends, gradient, {HUGE_VAL});
      }
      coordinate_rows_.push_back(rows_.size());
      add_row(tie.ends, coordinate_row(tie.joint, poses, 0), {strength_of(tie)});
    }
    for (const auto& [spring, ends] : linkage.springs) {
      const PosePair poses = poses_of(ends);
      const geometry::Frame frame = geometry::frame_around(length_row(spring.anchors, poses).linear);
      for (std::size_t i = 0; i < spring.directions(); ++i) {
        add_row(ends, offset_row(spring.anchors, poses, frame.axes[2 - i]),
                {0, spring.stiffness, i == 0 ? spring.damping : 0});
      }
    }
  }

  [[nodiscard]] std::vector<double> mobilities(std::span<const double> lags) const {
    std::vector<RowEnds> ends(rows_.size());
    std::ranges::transform(rows_, ends.begin(), &SystemRow::ends);
    RowSystem system(ends, linkage_.parts.size(), std::vector(ends.size(), true));
    std::ranges::copy(rows_, system.rows().begin());
    system.assemble(bodies_);
    std::vector<double> found(lags.size(), HUGE_VAL);
    for (std::size_t joint = 0; joint < lags.size(); ++joint) {
      found[joint] = lags[joint] != 0 ? push(joint, std::abs(lags[joint]), system) : found[joint];
    }
    return found;
  }

 private:
  struct Strength {
    double force = 0;
    double stiffness = 0;
    double damping = 0;

    /// If it took all of the way that the servo has left, at the servo's speed.
    [[nodiscard]] double at(double way, double speed) const {
      return force + stiffness * way + damping * speed;
    }
  };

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
  void add_row(RowEnds ends, const JointRow& gradient, const Strength& strength) {
    for (std::uint32_t& end : ends) {
      end = moves(linkage_.parts[end]) ? end : static_cast<std::uint32_t>(linkage_.parts.size());
    }
    SystemRow row{.ends = ends, .gradient = gradient};
    if (std::isfinite(strength.force)) {
      const double lever = lever_of(gradient);
      row.compliance =
          std::max(1 / (holding_inertia * mass_ * lever * lever), least_yield * row.own_mobility(bodies_));
    }
    row.law = strength.at(1, 1) > 0 ? Staircase::held_at(0) : Staircase{};
    row.start_at(0);
    rows_.push_back(row);
    strengths_.push_back(strength);
  }

  double push(std::size_t joint, double lag, RowSystem& system) const {
    const std::span<SystemRow> rows = system.rows();
    std::ranges::copy(rows_, rows.begin());
    SystemRow& own = rows[coordinate_rows_[joint]];
    own.law = Staircase::held_at(1);
    const std::vector<Screw> held = motion_of(system);

    const double effort = linkage_.joints[joint].spec->motor->max_effort.value_or(0);
    const double lever = lever_of(own.gradient);
    const double top_speed = std::min(lag / step_, std::sqrt(effort * own.own_mobility(bodies_) * lag));
    std::vector<std::pair<std::size_t, double>> slipping;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double strength = strengths_[i].at(lever * lag, lever * top_speed);
      if (&rows[i] != &own && effort * std::abs(rows[i].impulse / own.impulse) / overload > strength) {
        slipping.emplace_back(i, strength);
        rows[i] = {.ends = rows[i].ends, .gradient = rows[i].gradient};
      }
    }
    if (slipping.empty()) {
      return mobility_in(held, own);
    }
    // What slips leaves its part behind, but takes some of the effort.
    const std::vector<Screw> freed = motion_of(system);
    double lost_power = 0;
    for (const auto& [row, strength] : slipping) {
      lost_power += strength * std::abs(rows[row].rate(freed));
    }
    const double part_left = 1 - lost_power / (effort * own.rate(freed));
    return std::max(mobility_in(held, own), part_left * mobility_in(freed, own));
  }

  std::vector<Screw> motion_of(RowSystem& system) const {
    std::vector<Screw> velocities(bodies_.size());
    system.solve(velocities);
    return velocities;
  }

  [[nodiscard]] double mobility_in(std::span<const Screw> velocities, const SystemRow& row) const {
    double energy = 0;
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      energy += bodies_[i].twice_energy(velocities[i]);
    }
    return energy > 0 ? geometry::square(row.rate(velocities)) / energy : 0;
  }

  const Linkage& linkage_;
  double step_;
  std::vector<Mobility> bodies_;
  double mass_ = 0;
  double width_ = 0;
  std::vector<SystemRow> rows_;
  std::vector<Strength> strengths_;
  std::vector<std::size_t> coordinate_rows_;
};

}  // namespace

std::vector<double> braking_mobilities(const Linkage& linkage, std::span<const double> lags, double step) {
  return PushTrial(linkage, step).mobilities(lags);
}

}  // namespace scree
