#include "scree/simulation.hpp"

#include "analysis/state_hash.hpp"
#include "simulation/loading.hpp"

namespace scree {
namespace {

std::array<double, 3> as_array(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }

}  // namespace

struct Simulation::State {
  World world;
};

Simulation Simulation::from_file(const std::filesystem::path& scene,
                                 const std::vector<std::string>& overrides) {
  const Communicator ranks = Communicator::world();
  return Simulation(
      std::make_unique<State>(State{new_world(scene_from_file(scene, overrides, ranks), ranks)}));
}

Simulation Simulation::from_text(const std::string& toml, const std::vector<std::string>& overrides) {
  const Communicator ranks = Communicator::world();
  const Scene scene = scene_from_text(ranks.broadcast(toml), "scene", overrides, ranks);
  return Simulation(std::make_unique<State>(State{new_world(scene, ranks)}));
}

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::~Simulation() = default;
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;

StepSummary Simulation::step() {
  state_->world.advance();
  return last_step();
}

double Simulation::time() const { return state_->world.ledger().clock.time(); }

bool Simulation::has_reached_end() const {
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

std::uint64_t Simulation::state_hash() const { return scree::state_hash(state_->world); }

std::vector<BodyState> Simulation::local_bodies() const {
  const Lattice& lattice = state_->world.ledger().lattice;
  std::vector<BodyState> bodies;
  state_->world.for_each_body([&](const Body& body) {
    if (!body.fixed) {
      const Quaternion& turn = body.orientation;
      bodies.push_back({.id = body.id,
                        .group = body.group,
                        .radius = body.radius,
                        .mass = body.mass,
                        .position = as_array(lattice.wrap(body.position)),
                        .orientation = {turn.w, turn.x, turn.y, turn.z},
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
