#include "exact/rows.hpp"

#include <algorithm>

#include "geometry/frame.hpp"
#include "solver/contact_memory.hpp"
#include "solver/mechanism_laws.hpp"

namespace scree::exact {
namespace {

using geometry::perpendicular;
using geometry::without;

enum class Resisted { sliding, rolling, spinning };

/// One kind of friction at one contact. Turning counts as the speed that it gives at the rolling radius.
struct Resistance {
  Resisted motion;
  double coefficient;
  const Constraint& contact;
  const Pair& pair;

  [[nodiscard]] JointRow row(const Vec3& along) const {
    const Vec3 lever = pair.rolling_radius * along;
    return motion == Resisted::sliding ? slip_row(contact.arms, along) : JointRow{0, {}, {-lever, lever}};
  }

  /// The relative velocity that it opposes.
  [[nodiscard]] Vec3 slip(const Cluster& cluster, const State& state) const {
    const Screw& first = state.motions[pair.ends[0]].velocity;
    const Screw& second = state.motions[pair.ends[1]].velocity;
    const Vec3 whole = motion != Resisted::sliding
                           ? pair.rolling_radius * (second.angular - first.angular)
                           : second.linear + cross(second.angular, contact.arms[1]) - first.linear -
                                 cross(first.angular, contact.arms[0]) -
                                 cluster.members[pair.ends[0]].surface_velocity;
    const Vec3& normal = contact.row.linear;
    return motion == Resisted::spinning ? dot(whole, normal) * normal : without(whole, normal);
  }

  /// An estimate of the same in the last step. Since then a wall has changed its speed, and the contact has
  /// travelled over bodies that turn.
  [[nodiscard]] Vec3 last_slip(const Cluster& cluster) const {
    if (motion != Resisted::sliding) {
      return slip(cluster, cluster.start);
    }
    const Screw& first = cluster.start.motions[pair.ends[0]].velocity;
    const Screw& second = cluster.start.motions[pair.ends[1]].velocity;
    const Screw& kick = cluster.members[pair.ends[0]].kick;
    const auto after_turn_of = [&](const Screw& body) {
      const Vec3 turned = cluster.step() * cross(body.angular, second.linear - first.linear);
      return slip(cluster, cluster.start) +
             without(kick.linear + cross(kick.angular, contact.arms[0]) + turned, contact.row.linear);
    };
    const Vec3 one = after_turn_of(first);
    const Vec3 change = after_turn_of(second) - one;
    if (change == Vec3{}) {
      return one;
    }
    // Where the shapes do not tell whose turn counts, the least slip is taken.
    return one + part_of_second_turn(cluster).value_or(
                     std::clamp(-dot(one, change) / squared_norm(change), 0.0, 1.0)) *
                     change;
  }

  /// A contact goes along with the centre of a ball, so it is the other's turn that counts. Two balls share
  /// by their radii.
  [[nodiscard]] std::optional<double> part_of_second_turn(const Cluster& cluster) const {
    const bool first_is_round = cluster.members[pair.ends[0]].is_round();
    const bool second_is_round = cluster.members[pair.ends[1]].is_round();
    if (first_is_round && second_is_round) {
      return norm(contact.arms[1]) / (norm(contact.arms[0]) + norm(contact.arms[1]));
    }
    if (first_is_round || second_is_round) {
      return first_is_round ? 1 : 0;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<Vec3> axes(const Vec3& across) const {
    const Vec3& normal = contact.row.linear;
    if (motion == Resisted::spinning) {
      return {normal};
    }
    const Vec3 flat = without(across, normal);
    const Vec3 first =
        squared_norm(flat) > 1e-6 * squared_norm(across) ? direction(flat) : perpendicular(normal);
    return {first, cross(normal, first)};
  }
};

std::vector<Resistance> resistances_of(const Cluster& cluster, const Constraint& contact) {
  const Pair& pair = cluster.pairs[contact.key.source];
  std::vector<Resistance> all;
  if (std::max(pair.law->friction, pair.law->static_friction) > 0) {
    all.push_back({Resisted::sliding, pair.law->friction, contact, pair});
  }
  if (pair.law->rolling_friction > 0) {
    all.push_back({Resisted::rolling, pair.law->rolling_friction, contact, pair});
  }
  if (pair.law->spinning_friction > 0) {
    all.push_back({Resisted::spinning, pair.law->spinning_friction, contact, pair});
  }
  return all;
}

/// Returns the cone that would limit the new rows.
Cone add_rows(const Cluster& cluster, const State& state, const Resistance& resistance,
              const std::vector<Vec3>& axes, std::size_t normal, ImpulseProblem& problem) {
  const Cone cone{normal, problem.rows.size(), axes.size(), resistance.coefficient,
                  axes.size() == 1 ? 2 : cluster.settings().directions};
  const Vec3 slip = resistance.slip(cluster, state);
  for (const Vec3& axis : axes) {
    problem.rows.push_back(
        {problem.rows[normal].owner, resistance.pair.ends, resistance.row(axis), dot(slip, axis)});
  }
  return cone;
}

double stick_speed(const Cluster& cluster, const Pair& pair) {
  return cluster.settings().stick_speed.value_or(
      1e-4 * std::sqrt(norm(cluster.scene->gravity) * pair.diameter) + 1e-8 * pair.diameter / cluster.step());
}

/// The impulse that the contact's bristle gives if it bends no further.
Vec3 resting_bristle(const Cluster& cluster, const Constraint& contact, const Vec3& last) {
  const auto spin = [&](std::size_t end) {
    return cluster.start.motions[contact.ends[end]].velocity.angular;
  };
  return carried_bristle(last, contact.row.linear, 0.5 * (spin(0) + spin(1)), cluster.step());
}

/// Makes a row the spring and damper of a bristle.
void give_bristle(const ContactProperties& law, double step, double resting_impulse, ImpulseRow& row) {
  row.softness = 1 / (step * (step * law.tangential_stiffness + law.tangential_damping));
  row.resting_impulse = resting_impulse;
  row.speed -= row.softness * resting_impulse;
}

void add_remembering(const Cluster& cluster, const State& state, const Resistance& resistance,
                     std::size_t normal, const Expectation& expected, ImpulseProblem& problem) {
  const ContactProperties& law = *resistance.pair.law;
  const bool is_sliding_friction = resistance.motion == Resisted::sliding;
  const bool has_bristles = is_sliding_friction && law.tangential_stiffness != never;
  const bool is_box = cluster.scene->time.scheme == Scheme::box_friction;
  const Vec3& up = resistance.contact.row.linear;
  const double load = std::max(0.0, dot(expected.impulse, up));
  const Vec3 friction = is_sliding_friction ? without(expected.impulse, up) : Vec3{};
  const ContactImpulse before =
      is_sliding_friction ? last_step_of(cluster, resistance.contact) : ContactImpulse{};
  const Vec3 bristle = resting_bristle(cluster, resistance.contact, before.bristle);
  const Vec3 last_slip = resistance.last_slip(cluster);
  const Vec3 slip = expected.state != nullptr ? resistance.slip(cluster, *expected.state) : last_slip;
  // What was held did not slip, whatever the estimate says and however fast its bristle bent.
  const double slowest_slip = stick_speed(cluster, resistance.pair);
  const bool slipped = !before.held && norm(last_slip) >= slowest_slip;
  const bool slips = !(is_sliding_friction && expected.held) && norm(slip) >= slowest_slip;

  // A polygon drawn round the circle is right along its axes, so one goes where friction is about to act.
  const Vec3 across =
      is_box ? Vec3{} : (slips ? slip : (friction != Vec3{} ? friction : resistance.slip(cluster, state)));
  const std::vector<Vec3> axes = resistance.axes(across);
  Cone cone = add_rows(cluster, state, resistance, axes, normal, problem);
  cone.by_sides = true;
  cone.directions = slips ? 2 * static_cast<int>(cone.count) : cone.directions;
  cone.coefficient =
      is_sliding_friction && !slipped ? std::max(law.static_friction, law.friction) : cone.coefficient;
  for (std::size_t k = 0; k < cone.count; ++k) {
    ImpulseRow& row = problem.rows[cone.first + k];
    if (has_bristles && (is_box || !slips || k == 0)) {
      give_bristle(law, cluster.step(), dot(bristle, axes[k]), row);
    }
    if (is_sliding_friction && !has_bristles && law.static_friction > law.friction) {
      row.stick_speed = slowest_slip;
    }
    if (is_box) {
      row.upper = cone.coefficient * load;
      row.lower = -row.upper;
    }
  }
  if (is_box) {
    return;
  }
  if (slips && cone.count == 2) {
    // To first order, Coulomb's law resists a sideways speed as a damper of this softness does.
    const double softness = norm(slip) / (cone.coefficient * load);
    if (std::isfinite(softness)) {
      problem.rows.back().softness = softness;
    } else {
      problem.rows.pop_back();
      // One row cannot tell that it sticks.
      problem.rows.back().stick_speed.reset();
      cone.count = 1;
      cone.directions = 2;
    }
  }
  problem.cones.push_back(cone);
}

/// The speed that a motor asks of the constrained velocity.
double speed_asked(const MotorSpec& motor, const Link& link, const Span& span, double position, double step) {
  if (motor.drives == MotorSpec::Drives::speed) {
    return motor.target.at(span.from + span.share * span.duration);
  }
  return motor_speed(motor, motor_goal(motor, position, span.from, span.duration), link.braking_mobility,
                     step);
}

/// The most of a speed that keeps a joint within its limits. Like a contact, it is not pushed back by
/// impulses.
double within_limits(const Cluster& cluster, const Constraint& coordinate,
                     const std::array<double, 2>& limits, double speed, double duration) {
  const double room = speed < 0 ? coordinate.row.value - limits[0] : limits[1] - coordinate.row.value;
  const double fastest = room > active_distance(cluster, coordinate) ? room / duration : 0;
  return std::clamp(speed, -fastest, fastest);
}

}  // namespace

ImpulseProblem empty_problem(const Cluster& cluster, const State& state) {
  return {.least_speed = 1e-3 * cluster.top_speed(state) + 1e-6 * cluster.extent() / cluster.step()};
}

void shape_drive(const Cluster& cluster, const Constraint& constraint, const Span& span, double start_rate,
                 ImpulseRow& row) {
  const Kind kind = constraint.key.kind;
  if (kind == Kind::spring) {
    // A soft row is the linearly implicit mass matrix in another form, which stays well conditioned.
    const Spring spring = spring_along(cluster, constraint);
    const double resistance = span.implicitness * span.duration * spring.stiffness + spring.damping;
    const double weight = span.implicitness / span.share;
    if (resistance == 0) {
      row.switch_off();
      return;
    }
    row.softness = 1 / (span.implicitness * span.duration * resistance);
    row.speed += ((1 - weight) * start_rate + spring.stiffness * constraint.row.value / resistance) / weight;
  } else if (kind == Kind::motor || kind == Kind::brake) {
    const Link& link = cluster.links[constraint.key.source];
    const JointSpec& spec = cluster.scene->joints[link.index];
    row.upper = span.share * span.duration *
                (kind == Kind::brake ? spec.friction : spec.motor->max_effort.value_or(HUGE_VAL));
    row.lower = -row.upper;
    if (kind == Kind::motor) {
      const double speed = speed_asked(*spec.motor, link, span, constraint.row.value, cluster.step());
      row.speed -= spec.limits && spec.has_unlimited_motor()
                       ? within_limits(cluster, constraint, *spec.limits, speed, span.duration)
                       : speed;
    }
  }
}

void add_friction_polygons(const Cluster& cluster, const State& state, std::size_t normal, const Vec3& across,
                           ImpulseProblem& problem) {
  for (const Resistance& resistance : resistances_of(cluster, problem.owners[problem.rows[normal].owner])) {
    problem.cones.push_back(add_rows(cluster, state, resistance, resistance.axes(across), normal, problem));
  }
}

void add_remembering_friction(const Cluster& cluster, const State& state, std::size_t normal,
                              const Expectation& expected, ImpulseProblem& problem) {
  for (const Resistance& resistance : resistances_of(cluster, problem.owners[problem.rows[normal].owner])) {
    add_remembering(cluster, state, resistance, normal, expected, problem);
  }
}

ContactImpulse last_step_of(const Cluster& cluster, const Constraint& contact) {
  const std::tuple key(cluster.members[contact.ends[0]].id, cluster.members[contact.ends[1]].id,
                       contact.key.feature);
  // The store names no feature where a pair can have only one.
  for (const auto& wanted : {key, std::tuple(std::get<0>(key), std::get<1>(key), sole_feature)}) {
    const auto found = std::ranges::lower_bound(cluster.last_impulses, wanted, {}, &ContactImpulse::key);
    if (found != cluster.last_impulses.end() && found->key() == wanted) {
      return *found;
    }
  }
  return {};
}

}  // namespace scree::exact
