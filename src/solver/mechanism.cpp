#include "solver/mechanism.hpp"

#include <algorithm>

#include "solver/anderson.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

/// Joints are closed to this part of the least radius of a part, as far as rounding allows.
constexpr double closure = 1e-10;

constexpr int most_bendings = 60;
constexpr int most_bendings_without_gain = 6;

/// Bending is wild if its change of velocity has this part of the energy, as it has at about a radian a step;
/// but not under this many least radii a step. A part's own energy is no measure: a piston has none where it
/// is bent most.
constexpr double wild_energy = 0.25;
constexpr double calm_speed = 1e-3;

/// A part that has this much of the inertia that its load asks for is still stable.
constexpr double enough_inertia = 2.0 / 3;
constexpr int most_stiffenings = 4;

/// The part of its lag that a flywheel still has after a step.
constexpr double flywheel_slip = 0.5;

Vec3 inertia_of(const Body& body, const Gyration& gyration) {
  const Vec3& radii = gyration.radii;
  return body.shaped ? body.mass * Vec3{radii.x * radii.x, radii.y * radii.y, radii.z * radii.z}
                     : all_axes(body.inertia);
}

/// A bound, about each of a body's axes, on how fast the torque of a load changes as the body turns.
Vec3 turning_stiffness(const Mobility& body, const Vec3& arm, const Vec3& force, const Vec3& torque) {
  Vec3 stiffness;
  for (int k = 0; k < 3; ++k) {
    const Vec3& axis = body.axes[k];
    stiffness[k] = std::sqrt(squared_norm(cross(axis, force)) * squared_norm(cross(axis, arm))) +
                   norm(cross(axis, torque));
  }
  return stiffness;
}

}  // namespace

void Mechanism::set_parts() {
  start_poses_.clear();
  start_velocities_.clear();
  mobilities_.assign(parts_.size(), {});
  inertias_.resize(parts_.size());
  size_ = HUGE_VAL;
  mass_ = 0;
  double extent = 0;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Body& body = parts_[i].body;
    start_poses_.push_back({body.position, body.orientation});
    start_velocities_.push_back(relaxing_ ? Screw{} : Screw{body.velocity, body.angular_velocity});
    extent = std::max(extent, norm(body.position) + body.radius);
    if (!body.fixed) {
      const Gyration gyration = gyration_of(body, *scene_);
      const Vec3 inertia = inertias_[i] = inertia_of(body, gyration);
      mobilities_[i] = {1 / body.mass, gyration.axes, {1 / inertia.x, 1 / inertia.y, 1 / inertia.z}};
      size_ = std::min(size_, body.radius);
      mass_ += parts_[i].present ? body.mass : 0;
    }
  }
  for (const JointTie& tie : plan_.joints) {
    extent = std::max({extent, norm(tie.joint.anchors[0]), norm(tie.joint.anchors[1])});
  }
  tolerance_ = closure * size_ + 4e-15 * extent;
}

void Mechanism::begin(std::vector<MachinePart> parts, const JointInputs& inputs, const StepContext& context) {
  scene_ = context.scene;
  step_ = context.step;
  relaxing_ = context.relaxing;
  gravity_kick_ = relaxing_ ? Vec3{} : context.gravity_kick;
  parts_ = std::move(parts);
  set_parts();
  for (SystemRow& row : system_.rows()) {
    row = {.ends = row.ends};
  }
  states_.clear();
  joint_flutters_.clear();
  drives_.assign(plan_.joints.size(), {});
  for (const JointTie& tie : plan_.joints) {
    states_.push_back(inputs.states[tie.index]);
    joint_flutters_.push_back(inputs.flutters[tie.index]);
    if (is_present(tie.ends)) {
      set_joint_rows(states_.size() - 1, inputs.goals[tie.index]);
    }
  }
  set_spring_rows();
  if (relaxing_) {
    system_.assemble(mobilities_);
  } else {
    add_inertia(states_, inertias_needed(states_));
    set_servo_speeds(inputs.goals);
  }
  // Until there are better velocities, the rows are bent as the last ones would bend them.
  measure_rates(start_velocities_);
  for (std::size_t i = 0; i < rates_.size(); ++i) {
    SystemRow& row = system_.rows()[i];
    row.remainder = rates_[i] - row.rate(start_velocities_);
    row.slack = 0.1 * tolerance_of(row.gradient) / step_;
  }
}

// As integration will move them.
std::vector<Pose> Mechanism::poses_after(std::span<const Screw> velocities, double time) const {
  std::vector<Pose> poses = start_poses_;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    Quaternion& orientation = poses[i].orientation;
    poses[i].position += time * velocities[i].linear;
    if (parts_[i].body.shaped) {
      const MassProperties& properties = solid_of(parts_[i].body, *scene_).properties;
      orientation = turn_freely({orientation, std::copysign(1.0, time) * velocities[i].angular},
                                properties.axes, properties.moments, std::abs(time))
                        .orientation;
    } else {
      orientation = turned(orientation, time * velocities[i].angular);
    }
  }
  return poses;
}

JointState Mechanism::loaded_state(std::size_t joint) const {
  const JointTie& tie = plan_.joints[joint];
  JointState state{.position = states_[joint].position, .present = is_present(tie.ends)};
  const PosePair poses = pair_of(start_poses_, tie.ends);
  for (const SystemRow& row : system_.rows().subspan(tie.first_row, tie.end_row() - tie.first_row)) {
    add_reaction(tie.joint, poses, row.gradient, row.impulse / step_, state);
  }
  state.drive = tie.driven ? system_.rows()[tie.coordinate_row()].impulse / step_ : 0;
  return state;
}

// An anchor may lie anywhere on a hinge's axis, and anywhere at all if nothing turns. From afar, a force and
// a torque that cancel would each ask for inertia. So they are taken as near as can be to the lighter body.
Vec3 Mechanism::load_point(const JointTie& tie, const Vec3& anchor) const {
  const auto [first, second] = tie.ends;
  const Vec3& centre =
      start_poses_[mobilities_[first].linear > mobilities_[second].linear ? first : second].position;
  const JointType type = tie.joint.type;
  if (type == JointType::revolute || type == JointType::cylindrical) {
    const Vec3 axis = rotate(start_poses_[second].orientation, tie.joint.axes[1]);
    return anchor + dot(centre - anchor, axis) * axis;
  }
  return tie.joint.has_hinge() ? anchor : centre;
}

std::vector<Vec3> Mechanism::inertias_needed(std::span<const JointState> reactions) const {
  std::vector<Vec3> needed(parts_.size());
  const auto add = [&](std::uint32_t part, const Vec3& point, const Vec3& force, const Vec3& torque) {
    const Vec3 stiffness =
        turning_stiffness(mobilities_[part], point - start_poses_[part].position, force, torque);
    needed[part] += inertia_for(1, step_) * stiffness;
  };
  for (std::size_t joint = 0; joint < reactions.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    for (std::size_t end = 0; end < 2 && is_present(tie.ends); ++end) {
      const std::size_t holder = tie.joint.type == JointType::distance ? end : 1;
      const Vec3 anchor = to_world(start_poses_[tie.ends[holder]], tie.joint.anchors[holder]);
      const Vec3 point = load_point(tie, anchor);
      const JointState& load = reactions[joint];
      add(tie.ends[end], point, load.force, load.torque + cross(anchor - point, load.force));
    }
  }
  for (std::size_t spring = 0; spring < plan_.springs.size(); ++spring) {
    const SpringTie& tie = plan_.springs[spring];
    for (std::size_t end = 0; end < 2 && is_present(tie.ends); ++end) {
      add(tie.ends[end], to_world(start_poses_[tie.ends[end]], tie.spring.anchors[end]),
          spring_loads_[spring].force, {});
    }
  }
  return needed;
}

void Mechanism::add_inertia(std::span<const JointState> reactions, std::span<const Vec3> needed) {
  for (std::size_t part = 0; part < plan_.moving; ++part) {
    Vec3& angular = mobilities_[part].angular;
    angular = min(angular, {1 / needed[part].x, 1 / needed[part].y, 1 / needed[part].z});
  }
  for (std::size_t joint = 0; joint < reactions.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    if (tie.joint.type == JointType::distance && is_present(tie.ends)) {
      const JointRow line = length_row(tie.joint.anchors, pair_of(start_poses_, tie.ends));
      const double tension = -dot(reactions[joint].force, line.linear);
      aim_cross_rows(tie.cross_row(), tie.joint.anchors);
      for (std::size_t row = tie.cross_row(); row < tie.end_row(); ++row) {
        set_cross_law(row, tension / std::max(line.value, tolerance_), 1, joint_flutters_[joint]);
      }
    }
  }
  calm_springs();
  system_.assemble(mobilities_);
}

bool Mechanism::lacks_inertia_across(std::size_t cross_row, double tension, double length) const {
  const SystemRow& across = system_.rows()[cross_row];
  const double inertia = 0.5 / (mobilities_[across.ends[0]].linear + mobilities_[across.ends[1]].linear) +
                         (across.held ? 1 / across.compliance : 0);
  return enough_inertia * inertia_for(tension, step_) > inertia * length;
}

/// Adds inertia if the loads have outgrown those of the last step, and says whether it did.
bool Mechanism::stiffen() {
  std::vector<JointState> reactions;
  bool lacking = reload_springs();
  for (const JointTie& tie : plan_.joints) {
    reactions.push_back(loaded_state(reactions.size()));
    if (tie.joint.type == JointType::distance && is_present(tie.ends)) {
      const JointRow line = length_row(tie.joint.anchors, pair_of(start_poses_, tie.ends));
      const double tension = -dot(reactions.back().force, line.linear);
      lacking = lacking || lacks_inertia_across(tie.cross_row(), tension, line.value);
    }
  }
  const std::vector<Vec3> needed = inertias_needed(reactions);
  for (std::size_t part = 0; part < plan_.moving; ++part) {
    for (int k = 0; k < 3; ++k) {
      lacking = lacking || enough_inertia * needed[part][k] * mobilities_[part].angular[k] > 1;
    }
  }
  if (lacking) {
    add_inertia(reactions, needed);
  }
  return lacking;
}

std::vector<Vec3> Mechanism::next_flutters() const {
  std::vector<Vec3> flutters;
  const auto add = [&](const Vec3& flutter, const Vec3& change) {
    flutters.push_back(relaxing_ ? flutter : flywheel_slip * (flutter + change));
  };
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    add(parts_[i].flutter, velocities_[i].angular - start_velocities_[i].angular);
  }
  for (std::size_t joint = 0; joint < plan_.joints.size(); ++joint) {
    const JointTie& tie = plan_.joints[joint];
    const auto [first, second] = tie.ends;
    Vec3 change;
    for (std::size_t i = tie.cross_row(); i < tie.end_row(); ++i) {
      const JointRow& across = system_.rows()[i].gradient;
      change += (across.rate(velocities_[first], velocities_[second]) -
                 across.rate(start_velocities_[first], start_velocities_[second])) *
                across.linear;
    }
    add(joint_flutters_[joint], change);
  }
  return flutters;
}

void Mechanism::respond(std::span<const Screw> contact_impulses) {
  velocities_ = start_velocities_;
  const double load_time = relaxing_ ? 0 : step_;
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    if (const MachinePart& part = parts_[i]; part.present) {
      velocities_[i].linear +=
          gravity_kick_ + mobilities_[i].linear * (contact_impulses[i].linear + load_time * part.load.linear);
      velocities_[i].angular +=
          mobilities_[i].turning(contact_impulses[i].angular + load_time * part.load.angular);
      for (int k = 0; k < 3 && !relaxing_; ++k) {
        const Vec3& axis = mobilities_[i].axes[k];
        const double flywheel_share = 1 - inertias_[i][k] * mobilities_[i].angular[k];
        velocities_[i].angular -= flywheel_share * dot(axis, part.flutter) * axis;
      }
    }
  }
  system_.solve(velocities_);
}

// Finds the remainders at which each row's speed is its true rate over the step. Forces keep the directions
// that they have at its start, as in SHAKE, so no energy drains away.
void Mechanism::bend_rows(std::span<const Screw> contact_impulses) {
  const std::span<SystemRow> rows = system_.rows();
  std::vector<double> remainders(rows.size());  // These two are in units of each row's slack.
  std::vector<double> residuals(rows.size());
  std::ranges::transform(rows, remainders.begin(),
                         [](const SystemRow& row) { return row.remainder / row.slack; });
  const auto try_remainders = [&] {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].remainder = remainders[i] * rows[i].slack;
    }
    respond(contact_impulses);
  };
  std::vector<double> best = remainders;
  double least = HUGE_VAL;
  AndersonMixer mixer;
  for (int round = 0, last_gain = 0; round < most_bendings && round - last_gain <= most_bendings_without_gain;
       ++round) {
    try_remainders();
    measure_rates(velocities_);
    double worst = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      residuals[i] = rows[i].law.count > 0 ? (rates_[i] - system_.speed(i, velocities_)) / rows[i].slack : 0;
      worst = std::isnan(residuals[i]) ? HUGE_VAL : std::max(worst, std::abs(residuals[i]));
    }
    if (worst < 3) {
      return;
    }
    if (worst < least) {
      last_gain = worst < 0.9 * least ? round : last_gain;
      least = worst;
      best = remainders;
    }
    mixer.advance(remainders, residuals);
  }
  remainders = best;
  try_remainders();
}

// The mean velocity, as far as what the mechanism is tied to lets all of it travel so.
Vec3 Mechanism::common_drift() const {
  Vec3 drift;
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    drift += (parts_[i].present ? parts_[i].body.mass / mass_ : 0) * velocities_[i].linear;
  }
  const auto tie_down = [&](const RowEnds& ends, const Vec3& free_axis) {
    if (const std::size_t ground = std::ranges::max(ends); ground >= plan_.moving && is_present(ends)) {
      const Vec3& held = velocities_[ground].linear;
      drift = held + dot(drift - held, free_axis) * free_axis;
    }
  };
  for (const JointTie& tie : plan_.joints) {
    tie_down(tie.ends,
             tie.joint.slides() ? rotate(start_poses_[tie.ends[1]].orientation, tie.joint.axes[1]) : Vec3{});
  }
  for (const SpringTie& tie : plan_.springs) {
    tie_down(tie.ends, {});
  }
  return drift;
}

// Near a dead point, a path that closes every joint may need wild speeds, which the next step would keep.
// Then the rows stay straight, which can only lose energy, and moves close the joints.
void Mechanism::straighten_wild_rows(std::span<const Screw> contact_impulses) {
  const std::vector<SystemRow> bent_rows(system_.rows().begin(), system_.rows().end());
  const std::vector<Screw> bent = velocities_;
  for (SystemRow& row : system_.rows()) {
    row.remainder = 0;
  }
  respond(contact_impulses);
  const Screw drift{common_drift(), {}};
  const double least_speed = calm_speed * size_ / step_;
  double change = 0;
  double energy = 0;
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    change += mobilities_[i].twice_energy(bent[i] - velocities_[i]);
    energy += mobilities_[i].twice_energy(velocities_[i] - drift);
  }
  if (change <= wild_energy * energy + mass_ * least_speed * least_speed) {
    std::ranges::copy(bent_rows, system_.rows().begin());
    velocities_ = bent;
  }
}

void Mechanism::respond_exactly(std::span<const Screw> contact_impulses) {
  if (relaxing_ || system_.rows().empty()) {
    respond(contact_impulses);
    return;
  }
  for (int round = 0;; ++round) {
    bend_rows(contact_impulses);
    straighten_wild_rows(contact_impulses);
    system_.even_out();
    if (round == most_stiffenings || !stiffen()) {
      return;
    }
  }
}

}  // namespace scree
