#include "dynamics/mechanisms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dynamics/departures.hpp"
#include "dynamics/named_bodies.hpp"
#include "dynamics/preparation.hpp"
#include "dynamics/tracking.hpp"
#include "scree/error.hpp"
#include "solver/mechanism_set.hpp"

namespace scree {

struct Mechanisms {
  explicit Mechanisms(WorldState& state) : set(state.scene, state.ranks, state.clock) {}

  MechanismSet set;
  double spring_energy = 0;
};

namespace {

/// In diameters. Closing joints takes no heed of contacts.
constexpr double harmless_shift = 0.01;

/// The error spreads over a whole loop, so it blames the last motor there, or else the last joint.
void require_satisfied(const WorldState& state, const std::vector<JointReport>& reports) {
  std::vector<const JointSpec*> joints;
  for (const JointReport& report : reports) {
    if (report.unsatisfied) {
      joints.push_back(&state.scene.joints[report.joint]);
    }
  }
  if (joints.empty()) {
    return;
  }
  std::ranges::reverse(joints);
  std::ranges::stable_partition(joints, [](const JointSpec* joint) { return joint->motor.has_value(); });
  constexpr std::size_t most_names = 6;
  std::string others;
  for (std::size_t i = 1; i < std::min(joints.size(), most_names); ++i) {
    others += fmt::format("{}\"{}\"", i == 1 ? " together with " : ", ", joints[i]->name);
  }
  const Clock& clock = state.ledger.clock;
  const std::string message = fmt::format(
      "{}: joint \"{}\" cannot be satisfied{}{} at step {} (t = {:.6g}); {}{}", joints[0]->where,
      joints[0]->name, others, joints.size() > most_names ? " and more" : "", clock.step, clock.time(),
      joints[0]->motor ? "give the motor a max_effort, or a motion that the mechanism can follow"
                       : "free the mechanism to follow the motions that are prescribed, or shorten time.step",
      joints.size() > 1 ? "; if they form a loop, write its anchors and axes to more digits" : "");
  if (clock.step == 0) {
    throw InputError(message);
  }
  throw Error(message);
}

std::vector<Vec3> recorded_centres(const WorldState& state) {
  std::vector<Vec3> centres;
  centres.reserve(state.ledger.named_bodies.size());
  for (std::size_t body = 0; body < state.ledger.named_bodies.size(); ++body) {
    centres.push_back(recorded_centre(state, body));
  }
  return centres;
}

MechanismReports record(WorldState& state) {
  MechanismReports reports = state.mechanisms->set.finish(state.tiling);
  require_satisfied(state, reports.joints);
  for (JointState& joint : state.ledger.joints) {
    joint.present = false;
  }
  for (const JointReport& report : reports.joints) {
    state.ledger.joints[report.joint] = report.state;
    state.ledger.flutters[state.scene.bodies.size() + report.joint] = report.flutter;
  }
  state.mechanisms->spring_energy = 0;
  for (const MemberReport& member : reports.members) {
    state.ledger.named_bodies[member.body].pose = member.pose;
    state.ledger.flutters[member.body] = member.flutter;
    state.mechanisms->spring_energy += member.spring_energy;
  }
  return reports;
}

}  // namespace

void find_mechanisms(WorldState& state) {
  const Scene& scene = state.scene;
  if (!scene.has_mechanisms()) {
    return;
  }
  if (!state.mechanisms) {
    state.mechanisms = std::make_shared<Mechanisms>(state);
    state.ledger.flutters.resize(scene.bodies.size() + scene.joints.size());
  }
  state.mechanisms->set.locate(state.tiling);
}

void begin_mechanisms(WorldState& state, StepContext& context) {
  if (!state.mechanisms) {
    return;
  }
  const auto phase = state.clock.enter(Phase::assemble);
  const Ledger& ledger = state.ledger;
  const std::vector<Vec3> centres = recorded_centres(state);
  state.mechanisms->set.begin(state.tiling, context,
                              {ledger.clock.time(), ledger.joints, centres, ledger.flutters});
  context.mechanisms = &state.mechanisms->set.exchange();
}

bool finish_mechanisms(WorldState& state, Census& census) {
  if (!state.mechanisms) {
    return true;
  }
  const auto phase = state.clock.enter(Phase::integrate);
  const std::vector<Vec3> starts = recorded_centres(state);
  const MechanismReports reports = record(state);
  for (const MemberReport& member : reports.members) {
    // The net impulses of these bodies hold more than their contacts'.
    record_contact_impulse(state, member.body, member.contact_impulse);
    if (member.shifted) {
      state.bent_paths[state.ledger.named_bodies[member.body].id] =
          member.pose.position - starts[member.body];
    }
  }
  if (!state.bent_paths.empty()) {
    const bool any_departure = state.scene.sinks.empty() ? census.any_departure : find_departures(state);
    census = take_census(state);
    census.any_departure = any_departure;
  }
  return std::ranges::none_of(reports.members, [&](const MemberReport& member) {
    return member.contact_impulse.linear != Vec3{} &&
           member.shift > harmless_shift * state.ledger.typical_diameter;
  });
}

void close_mechanisms(WorldState& state, Restraint restraint) {
  if (state.scene.has_mechanisms()) {
    prepare_solve(state, true, restraint);
    record(state);
  }
}

double spring_energy(const WorldState& state) {
  return state.mechanisms ? state.mechanisms->spring_energy : 0;
}

}  // namespace scree
