#include "scene/read_mechanisms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "geometry/frame.hpp"

namespace scree {
namespace {

constexpr std::string_view world = "world";

Expression read_expression(const Field& field) {
  return field.node().is<std::string>() ? Expression::parse(field.text(), field.title())
                                        : Expression(field.real());
}

VectorExpression read_vector_expression(const Field& field) {
  const std::vector<Field> parts = field.items(3, "three numbers or formulas, [x, y, z]");
  return {{read_expression(parts[0]), read_expression(parts[1]), read_expression(parts[2])}};
}

BodyChoice read_body_choice(const Field& field, const Scene& scene, bool offers_world = true) {
  Words names;
  for (const BodySpec& body : scene.bodies) {
    names.push_back(scene.groups[body.group].name);
  }
  const bool is_body = std::ranges::count(names, field.text()) > 0;
  if (field.text() == world) {
    if (is_body) {
      field.fail(R"(is ambiguous: "world" means the ground, and a body has that name too; rename the body)");
    }
    return std::nullopt;
  }
  if (!is_body && std::ranges::count(scene.groups, field.text(), &Group::name) > 0) {
    field.fail(fmt::format("names \"{}\", which is many bodies; name a [[body]]", field.text()));
  }
  if (offers_world) {
    names.push_back(world);
  }
  return field.reference("body", names);
}

bool can_move(const BodyChoice& body, const Scene& scene) { return body && !scene.bodies[*body].fixed; }

std::array<BodyChoice, 2> read_ends(const Field& entry, const Scene& scene) {
  const Field field = entry.require("bodies");
  const std::vector<Field> names = field.items(2, R"(two names, such as ["world", "arm"])");
  const std::array ends{read_body_choice(names[0], scene), read_body_choice(names[1], scene)};
  if (ends[0] == ends[1]) {
    field.fail("names one body twice");
  }
  if (!can_move(ends[0], scene) && !can_move(ends[1], scene)) {
    field.fail("names no body that is free to move, so it would have no effect");
  }
  return ends;
}

std::array<Vec3, 2> read_anchors(const Field& entry) {
  const std::vector<Field> points = entry.require("anchors").items(2, "two points, [[x, y, z], [x, y, z]]");
  return {points[0].vector(), points[1].vector()};
}

/// Returns the time from which both bodies are present.
double check_meeting(const Field& entry, const std::array<BodyChoice, 2>& bodies, const Scene& scene) {
  double time = 0;
  for (const BodyChoice& body : bodies) {
    time = std::max(time, body ? scene.bodies[*body].from : 0);
  }
  for (const BodyChoice& body : bodies) {
    if (body && scene.bodies[*body].until <= time) {
      entry.require("bodies").fail(
          fmt::format("names \"{}\", which has gone when the other body appears at t = {}",
                      scene.groups[scene.bodies[*body].group].name, time));
    }
  }
  return time;
}

/// The anchor is given for bodies that stand where the scene puts them.
void check_joining(const Field& entry, const JointSpec& joint, const Scene& scene) {
  const double time = check_meeting(entry, joint.bodies, scene);
  for (const BodyChoice& choice : joint.bodies) {
    const BodySpec* body = choice ? &scene.bodies[*choice] : nullptr;
    if (body != nullptr && body->from < time &&
        !(body->fixed && body->velocity.is_zero() && body->angular_velocity.is_zero())) {
      entry.require("bodies").fail(
          fmt::format("names \"{}\", which may have moved when the other body appears at t = {}; give both "
                      "the same \"from\"",
                      scene.groups[body->group].name, time));
    }
  }
}

void read_place(const Field& entry, const std::string& no_effect, const Scene& scene, JointSpec& joint) {
  if (joint.type == JointType::distance) {
    entry.refuse("anchor", "does not suit a distance joint, which has two anchors");
    joint.anchors = read_anchors(entry);
    if (!std::isnormal(squared_norm(joint.anchors[1] - joint.anchors[0]))) {
      entry.require("anchors").fail("must be apart; a spherical joint holds two points together");
    }
  } else {
    entry.refuse("anchors", no_effect + ", which has one anchor");
    // Where nothing turns, the anchor is only the point about which the torque is reported.
    const bool optional = joint.type == JointType::fixed || joint.type == JointType::prismatic;
    const BodyChoice& mover = joint.bodies[can_move(joint.bodies[1], scene) ? 1 : 0];
    joint.anchors.fill(optional && !entry.find("anchor") ? scene.bodies[mover.value_or(0)].pose.position
                                                         : entry.require("anchor").vector());
  }
}

void read_axes(const Field& entry, const std::string& no_effect, JointSpec& joint) {
  if (joint.has_axis()) {
    joint.axis = entry.require("axis").unit_vector();
  } else {
    entry.refuse("axis", no_effect);
  }
  if (joint.type != JointType::universal) {
    entry.refuse("second_axis", no_effect);
    return;
  }
  const Vec3 second = entry.require("second_axis").unit_vector();
  constexpr double rounded_cosine = 0.01;
  if (std::abs(dot(second, joint.axis)) > rounded_cosine) {
    entry.require("second_axis").must_be("at right angles to the axis");
  }
  joint.second_axis = direction(geometry::without(second, joint.axis));
}

/// The room for numbers that were rounded when they were written.
double rounding_of(double coordinate) { return 1e-9 + 1e-6 * std::abs(coordinate); }

std::array<double, 2> read_limits(const Field& field, double start) {
  const std::vector<Field> ends = field.items(2, "two numbers, [lowest, highest]");
  const std::array limits{ends[0].real_or_infinite(), ends[1].real_or_infinite()};
  if (limits[0] > limits[1]) {
    field.must_be("in rising order");
  }
  if (start < limits[0] - rounding_of(start) || start > limits[1] + rounding_of(start)) {
    field.fail(fmt::format("cannot be satisfied: the joint starts at {}, outside them", start));
  }
  return limits;
}

std::array<double, 2> limits_of_length(const JointSpec& joint, double start) {
  auto [least, most] = joint.limits.value_or(std::array{0.0, HUGE_VAL});
  if (joint.motor) {
    // A ram of no length would lose its direction.
    constexpr double shortest_part = 1e-6;
    least = std::max(least, shortest_part * start);
  } else if (least <= 0 && most > 0) {
    // A length cannot pass zero, but a row sees that limit as a wall, which a slack rope's end would strike.
    least = -HUGE_VAL;
  }
  return {least, std::max(least, most)};
}

MotorSpec read_motor(const Field& field) {
  field.expect_keys({"speed", "position", "max_effort"});
  const auto position = field.find("position");
  const auto speed = field.find("speed");
  if (position && speed) {
    field.fail(
        R"(needs either "speed" or "position", and has both; to change its kind, set the whole motor = { ... })");
  }
  if (!position && !speed) {
    field.fail(R"(needs either "speed" or "position")");
  }
  const Field target = position.value_or(speed.value_or(field));
  MotorSpec motor{.drives = position ? MotorSpec::Drives::position : MotorSpec::Drives::speed,
                  .target = read_expression(target),
                  .where = target.node().where};
  field.read("max_effort", motor.max_effort, &Field::positive);
  return motor;
}

std::size_t read_ignored_body(const Field& name, std::size_t body, const Scene& scene) {
  const BodyChoice other = read_body_choice(name, scene, false);
  if (!other || *other == body) {
    name.must_be("the name of another [[body]]");
  }
  if (!can_move(body, scene) && !can_move(other, scene)) {
    name.fail("has no effect, as two fixed bodies never touch");
  }
  for (const JointSpec& joint : scene.joints) {
    if (joint.collide && std::ranges::is_permutation(joint.bodies, std::array{BodyChoice(body), other})) {
      name.fail(fmt::format("contradicts joint \"{}\", which has collide = true", joint.name));
    }
  }
  return other.value_or(body);
}

}  // namespace

JointSpec read_joint(const Field& entry, const Scene& scene) {
  entry.expect_keys({"name", "type", "bodies", "anchor", "anchors", "axis", "second_axis", "collide",
                     "limits", "friction", "motor"});
  JointSpec joint{.name = entry.node().key, .where = entry.node().where};
  const std::size_t type = entry.require("type").choice(joint_type_words);
  joint.type = static_cast<JointType>(type);
  joint.bodies = read_ends(entry, scene);
  check_joining(entry, joint, scene);
  const std::string no_effect = fmt::format("has no effect on a {} joint", joint_type_words[type]);
  read_place(entry, no_effect, scene, joint);
  read_axes(entry, no_effect, joint);
  entry.read("collide", joint.collide, &Field::flag);
  if (joint.collide && !(joint.bodies[0] && joint.bodies[1])) {
    entry.refuse("collide", R"(has no effect on a joint to "world", which has no shape)");
  }
  if (joint.type == JointType::spherical || joint.type == JointType::fixed) {
    for (const char* key : {"limits", "friction", "motor"}) {
      entry.refuse(key, no_effect + ", which has no single coordinate");
    }
  }
  const double start = norm(joint.anchors[1] - joint.anchors[0]);
  if (const auto limits = entry.find("limits")) {
    joint.limits = read_limits(*limits, start);
  }
  if (const auto motor = entry.find("motor")) {
    joint.motor = read_motor(*motor);
  }
  if (joint.type == JointType::distance && (joint.limits || joint.motor)) {
    joint.limits = limits_of_length(joint, start);
  }
  if (joint.type == JointType::distance && !joint.limits && !joint.motor) {
    entry.refuse("friction", no_effect + " that keeps its length, as one without limits or a motor does");
  }
  entry.read("friction", joint.friction, &Field::non_negative);
  return joint;
}

SpringSpec read_spring(const Field& entry, const Scene& scene) {
  entry.expect_keys({"name", "bodies", "anchors", "rest_length", "stiffness", "damping"});
  SpringSpec spring{entry.node().key, read_ends(entry, scene), read_anchors(entry)};
  check_meeting(entry, spring.bodies, scene);
  spring.rest_length = norm(spring.anchors[1] - spring.anchors[0]);
  entry.read("rest_length", spring.rest_length, &Field::non_negative);
  entry.read("stiffness", spring.stiffness, &Field::non_negative);
  entry.read("damping", spring.damping, &Field::non_negative);
  if (spring.stiffness == 0 && spring.damping == 0) {
    entry.fail(R"(needs "stiffness", "damping" or both, above 0)");
  }
  if (spring.rest_length > 0 && !entry.find("stiffness")) {
    entry.refuse("rest_length", "has no effect without stiffness");
  }
  return spring;
}

LoadSpec read_load(const Field& entry, const Scene& scene) {
  entry.expect_keys({"name", "body", "force", "torque"});
  const BodyChoice body = read_body_choice(entry.require("body"), scene, false);
  if (!body) {
    entry.require("body").must_be("the name of a moving [[body]]");
  }
  if (!can_move(body, scene)) {
    entry.require("body").fail(
        "is fixed, so a load has no effect on it; to hold a wall at a load, make it a moving body on a "
        "prismatic joint");
  }
  LoadSpec load{entry.node().key, body.value_or(0)};
  const auto force = entry.find("force");
  const auto torque = entry.find("torque");
  if (!force && !torque) {
    entry.fail(R"(needs "force", "torque" or both)");
  }
  if (force) {
    load.force = read_vector_expression(*force);
  }
  if (torque) {
    load.torque = read_vector_expression(*torque);
  }
  return load;
}

void read_ignored_pairs(const std::vector<Field>& bodies, Scene& scene) {
  const auto add = [&](std::size_t first, std::size_t second) {
    const auto [low, high] = std::minmax(scene.bodies[first].group, scene.bodies[second].group);
    scene.ignored_pairs.push_back({low, high});
  };
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    if (const auto names = bodies[body].find("ignores")) {
      for (const Field& name : names->items()) {
        add(body, scene.bodies[body].ignored.emplace_back(read_ignored_body(name, body, scene)));
      }
      std::ranges::sort(scene.bodies[body].ignored);
    }
  }
  // One of a door's two hinges is enough to say so.
  std::set<std::pair<BodyChoice, BodyChoice>> colliding;
  for (const JointSpec& joint : scene.joints) {
    if (joint.collide) {
      colliding.insert(std::minmax(joint.bodies[0], joint.bodies[1]));
    }
  }
  for (const JointSpec& joint : scene.joints) {
    if (const auto& [first, second] = joint.bodies;
        first && second && !colliding.contains(std::minmax(first, second))) {
      add(*first, *second);
    }
  }
  std::ranges::sort(scene.ignored_pairs);
}

}  // namespace scree
