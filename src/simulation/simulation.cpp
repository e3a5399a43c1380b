#include "scree/simulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "analysis/loaded_contacts.hpp"
#include "analysis/probes.hpp"
#include "analysis/state_hash.hpp"
#include "core/float_environment.hpp"
#include "dynamics/motor_commands.hpp"
#include "io/world_checkpoint.hpp"
#include "scene/spelling.hpp"
#include "scene/staged_changes.hpp"
#include "simulation/loading.hpp"

namespace scree {
namespace {

Vector as_array(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }
Orientation as_array(const Quaternion& turn) { return {turn.w, turn.x, turn.y, turn.z}; }

Communicator duplicate(MPI_Comm ranks) {
  if (ranks == MPI_COMM_NULL) {
    throw InputError(
        "a simulation cannot run on MPI_COMM_NULL; create it only on the ranks of its communicator");
  }
  start_mpi();
  return Communicator(ranks);
}

World world_from_text(const std::string& toml, const std::string& name,
                      const std::vector<std::string>& overrides, const Communicator& ranks) {
  return new_world(scene_from_text(ranks.broadcast(toml), name, overrides, ranks), ranks);
}

std::vector<ContactState> contacts_of(const World& world) {
  std::vector<ContactState> contacts;
  for (const NetworkLink& link : own_links(world.state())) {
    contacts.push_back({link.first, link.second, link.touches_wall, as_array(link.point),
                        as_array(link.normal), as_array(link.force)});
  }
  return contacts;
}

/// In Scene::bodies.
std::size_t place_of(const Scene& scene, const std::string& name) {
  Words names;
  for (const BodySpec& body : scene.bodies) {
    if (scene.groups[body.group].name == name) {
      return names.size();
    }
    names.push_back(scene.groups[body.group].name);
  }
  throw InputError(
      fmt::format("{}: no [[body]] is named \"{}\"; {}", scene.file, name, suggest(name, names)));
}

}  // namespace

struct Simulation::State {
  explicit State(World fresh) : world(std::move(fresh)), probes(world) { probes.measure(world); }
  State(World resumed, const ProbeMemory& memory) : world(std::move(resumed)), probes(world, memory) {}

  void require_whole() const {
    if (broken) {
      throw Error("a step of this simulation has failed, so it cannot go on; continue from a checkpoint");
    }
  }

  World world;
  Probes probes;
  std::vector<AppliedForce> forces;
  std::vector<MotorCommand> commands;
  std::optional<std::vector<ContactState>> contacts;
  bool broken = false;
};

Simulation Simulation::from_file(const std::filesystem::path& scene,
                                 const std::vector<std::string>& overrides, MPI_Comm ranks) {
  const DefaultFloatEnvironment floats;
  const Communicator own = duplicate(ranks);
  return Simulation(std::make_unique<State>(new_world(scene_from_file(scene, overrides, own), own)));
}

Simulation Simulation::from_text(const std::string& toml, const std::vector<std::string>& overrides,
                                 MPI_Comm ranks) {
  const DefaultFloatEnvironment floats;
  return Simulation(std::make_unique<State>(world_from_text(toml, "scene", overrides, duplicate(ranks))));
}

Simulation Simulation::from_scene(const SceneBuilder& scene, const std::vector<std::string>& overrides,
                                  MPI_Comm ranks) {
  const DefaultFloatEnvironment floats;
  return Simulation(
      std::make_unique<State>(world_from_text(scene.toml(), "SceneBuilder", overrides, duplicate(ranks))));
}

Simulation Simulation::from_checkpoint(const std::filesystem::path& file,
                                       const std::vector<std::string>& overrides, MPI_Comm ranks) {
  const DefaultFloatEnvironment floats;
  const Communicator own = duplicate(ranks);
  if (!is_checkpoint(file, own)) {
    throw InputError(fmt::format("{}: is not a checkpoint", file.string()));
  }
  const CheckpointReader checkpoint(file, own);
  const CheckpointHeader& header = checkpoint.header();
  const Scene stored = stored_scene(header, {}, own);
  const Scene wanted = stored_scene(header, overrides, own);
  own.together([&] { staged_changes(stored, wanted); });
  World world(wanted, own,
              Snapshot{header.ledger, checkpoint.read_bodies(), checkpoint.read_impulses(), &stored});
  return Simulation(std::make_unique<State>(std::move(world), header.probes));
}

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::~Simulation() = default;
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;

StepSummary Simulation::step(Contacts contacts) {
  const DefaultFloatEnvironment floats;
  State& state = *state_;
  state.require_whole();
  std::vector<AppliedForce> forces = std::exchange(state.forces, {});
  const CommandedMotors commanded = state.world.command(std::exchange(state.commands, {}));
  state.world.apply(std::move(forces));
  state.contacts.reset();
  state.broken = true;
  try {
    state.world.advance([&] {
      state.probes.measure(state.world);
      if (contacts == Contacts::keep) {
        state.contacts = contacts_of(state.world);
      }
    });
  } catch (const InputError& error) {
    // To the caller, an InputError means that the step can be tried again.
    throw Error(error.what());
  }
  state.broken = false;
  return last_step();
}

void Simulation::save(const std::filesystem::path& file) const {
  const DefaultFloatEnvironment floats;
  state_->require_whole();
  if (!file.has_filename()) {
    throw InputError(fmt::format("\"{}\": a checkpoint needs a file name", file.string()));
  }
  write_checkpoint(file, state_->world, state_->probes.memory());
}

std::optional<TrackedState> Simulation::tracked_body(const std::string& name) const {
  const DefaultFloatEnvironment floats;
  const Scene& scene = state_->world.scene();
  const GroupId group = scene.bodies[place_of(scene, name)].group;
  for (const TrackedBody& body : state_->world.tracked_bodies()) {
    if (body.group == group) {
      if (!body.present) {
        return std::nullopt;
      }
      return TrackedState{as_array(body.pose.position), as_array(body.pose.orientation),
                          as_array(body.velocity),      as_array(body.angular_velocity),
                          as_array(body.force),         as_array(body.torque)};
    }
  }
  throw InputError(
      fmt::format("{}: \"{}\" is not tracked; give it track = true", scene.groups[group].where, name));
}

void Simulation::apply_force(std::uint64_t id, const Vector& force, const Vector& torque) {
  state_->forces.push_back({id, {force[0], force[1], force[2]}, {torque[0], torque[1], torque[2]}});
}

void Simulation::command_motor(const std::string& joint, const spec::Motor& command) {
  state_->commands.push_back({joint, command.speed, command.position, command.max_effort});
}

std::optional<JointReading> Simulation::joint(const std::string& name) const {
  const JointState& now = state_->world.ledger().joints[joint_named(state_->world.scene(), name)];
  if (!now.present) {
    return std::nullopt;
  }
  return JointReading{now.position, now.speed,           now.effort,
                      now.error,    as_array(now.force), as_array(now.torque)};
}

const std::vector<ContactState>& Simulation::local_contacts() const {
  if (!state_->contacts) {
    throw Error("there are contacts to read only after step(Contacts::keep)");
  }
  return *state_->contacts;
}

std::map<std::string, double> Simulation::probe_values() const {
  const DefaultFloatEnvironment floats;
  const std::vector<double> values = state_->probes.values();
  std::map<std::string, double> by_column;
  std::size_t next = 0;
  for (const std::string& column : state_->probes.columns()) {
    by_column[column] = values[next++];
  }
  return by_column;
}

std::uint64_t Simulation::id_of(const std::string& name) const {
  return state_->world.ledger().named_bodies[place_of(state_->world.scene(), name)].id;
}

double Simulation::time() const {
  const DefaultFloatEnvironment floats;
  return state_->world.ledger().clock.time();
}

bool Simulation::has_reached_end() const {
  const DefaultFloatEnvironment floats;
  return state_->world.ledger().clock.has_reached(state_->world.scene().time.end);
}

StepSummary Simulation::last_step() const {
  const Ledger& ledger = state_->world.ledger();
  const StepReport& step = ledger.last_step;
  return {.step = ledger.clock.step,
          .bodies = step.bodies,
          .contacts = step.contacts,
          .sweeps = step.sweeps,
          .residual = step.residual,
          .converged = step.converged,
          .max_penetration = step.max_penetration,
          .kinetic_energy = step.kinetic_energy,
          .potential_energy = step.potential_energy};
}

std::uint64_t Simulation::state_hash() const {
  const DefaultFloatEnvironment floats;
  return scree::state_hash(state_->world);
}

std::vector<BodyState> Simulation::local_bodies() const {
  const DefaultFloatEnvironment floats;
  const Lattice& lattice = state_->world.ledger().lattice;
  std::vector<BodyState> bodies;
  state_->world.for_each_body([&](const Body& body) {
    if (!body.fixed) {
      bodies.push_back({.id = body.id,
                        .group = body.group,
                        .radius = body.radius,
                        .mass = body.mass,
                        .position = as_array(lattice.wrap(body.position)),
                        .orientation = as_array(body.orientation),
                        .velocity = as_array(body.velocity),
                        .angular_velocity = as_array(body.angular_velocity)});
    }
  });
  return bodies;
}

std::vector<std::string> Simulation::group_names() const {
  std::vector<std::string> names;
  for (const Group& group : state_->world.scene().groups) {
    names.push_back(group.name);
  }
  return names;
}

std::vector<std::string> Simulation::warnings() const { return state_->world.warnings(); }

}  // namespace scree
