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

/// Bending is wild if it adds this part to the energy, or if its change of velocity has as much, as at about
/// a radian a step. A part's own energy is no measure: a piston has none where it is bent most.
constexpr double wild_energy = 0.25;

/// Any change of under this many least radii a step is slight.
constexpr double calm_speed = 1e-3;

/// Contacts lever a mechanism if they add this part to the scene's energy in a step, and it has the energy of
/// this many times its mass at their speed.
constexpr double levered_gain = 0.05;
constexpr double levered_masses = 100;

constexpr int most_stiffenings = 4;
constexpr int most_brakings = 4;

Vec3 inertia_of(const Body& body, const Gyration& gyration) {
  const Vec3& radii = gyration.radii;
  return body.shaped ? body.mass * Vec3{radii.x * radii.x, radii.y * radii.y, radii.z * radii.z}
                     : all_axes(body.inertia);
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
  restraint_ = context.restraint;
  may_bend_ = true;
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

/// Of the parts without their flywheels, and without the steady travel of the whole.
double Mechanism::twice_energy(std::span<const Screw> velocities) const {
  const Screw drift{common_drift(), {}};
  double sum = 0;
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    Mobility bare = mobilities_[i];
    bare.angular = {1 / inertias_[i].x, 1 / inertias_[i].y, 1 / inertias_[i].z};
    sum += bare.twice_energy(velocities[i] - drift);
  }
  return sum;
}

bool Mechanism::is_slight(double twice_change, double part, double twice_whole) const {
  const double least_speed = calm_speed * size_ / step_;
  return twice_change <= part * twice_whole + mass_ * least_speed * least_speed;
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
  double change = 0;
  double energy = 0;
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    change += mobilities_[i].twice_energy(bent[i] - velocities_[i]);
    energy += mobilities_[i].twice_energy(velocities_[i] - drift);
  }
  const double bare_energy = twice_energy(velocities_);
  if (is_slight(change, wild_energy, energy) &&
      is_slight(twice_energy(bent) - bare_energy, wild_energy, bare_energy)) {
    std::ranges::copy(bent_rows, system_.rows().begin());
    velocities_ = bent;
  }
}

bool Mechanism::is_levered(std::span<const Screw> contact_impulses, double whole_energy) const {
  double twice_work = 0;
  double load = 0;
  for (std::size_t i = 0; i < plan_.moving; ++i) {
    const Screw& impulse = contact_impulses[i];
    twice_work += dot(impulse.linear, velocities_[i].linear + start_velocities_[i].linear) +
                  dot(impulse.angular, velocities_[i].angular + start_velocities_[i].angular);
    load += norm(impulse.linear);
  }
  if (relaxing_ || !(twice_work > 0)) {
    return false;
  }
  const double before = twice_energy(start_velocities_);
  const double after = twice_energy(velocities_);
  const double speed = 0.5 * twice_work / load;
  return !is_slight(std::min(twice_work, after - before), levered_gain, 2 * whole_energy) &&
         after > levered_masses * mass_ * speed * speed;
}

void Mechanism::respond_exactly(std::span<const Screw> contact_impulses) {
  if (relaxing_ || system_.rows().empty()) {
    respond(contact_impulses);
    return;
  }
  if (!may_bend_) {
    respond(contact_impulses);
    system_.even_out();
    return;
  }
  for (int stiffenings = 0, brakings = 0;;) {
    bend_rows(contact_impulses);
    straighten_wild_rows(contact_impulses);
    system_.even_out();
    if (stiffenings < most_stiffenings && stiffen()) {
      ++stiffenings;
    } else if (brakings < most_brakings && flywheels_drive()) {
      brake_flywheels(1.0 / (most_brakings - brakings++));
    } else {
      return;
    }
  }
}

}  // namespace scree
