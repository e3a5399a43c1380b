#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scree/scene_builder.hpp"

namespace scree {

/// How a step went, and the state that it left. The same on every rank.
struct StepSummary {
  std::uint64_t step = 0;
  std::uint64_t bodies = 0;    ///< Moving ones.
  std::uint64_t contacts = 0;  ///< All that the solver was given, open ones too.
  std::uint64_t sweeps = 0;
  double residual = 0;  ///< Dimensionless.
  bool converged = true;
  double max_penetration = 0;  ///< A length.
  double kinetic_energy = 0;
  double potential_energy = 0;  ///< Zero at the origin.
};

/// A moving body, in world axes.
struct BodyState {
  std::uint64_t id = 0;
  std::uint32_t group = 0;  ///< An index into Simulation::group_names().
  double radius = 0;        ///< Bounding.
  double mass = 0;
  Vector position{};          ///< Of its centre of mass.
  Orientation orientation{};  ///< w, x, y, z.
  Vector velocity{};
  Vector angular_velocity{};  ///< Radians per unit time.
};

/// A body with `track = true`, which may be a wall.
struct TrackedState {
  Vector position{};  ///< Of its centre of mass; of a wall, its `position`.
  Orientation orientation{};
  Vector velocity{};
  Vector angular_velocity{};
  Vector force{};   ///< Of all its contacts in the last step.
  Vector torque{};  ///< Likewise, about `position`.
};

/// A joint after the last step, as in series.csv. Forces are means over that step.
struct JointReading {
  double position = 0;  ///< Its coordinate, with whole turns counted.
  double speed = 0;
  double effort = 0;  ///< Of its motor.
  double error = 0;   ///< How far it is open.
  Vector force{};     ///< On its second body, in world axes.
  Vector torque{};    ///< Likewise, about that body's anchor.
};

/// A point of contact that carried force in the last step.
struct ContactState {
  std::uint64_t first = 0;  ///< The wall, if there is one.
  std::uint64_t second = 0;
  bool touches_wall = false;
  Vector point{};   ///< Beside `second`, where a periodic face parts the two.
  Vector normal{};  ///< Toward `second`.
  Vector force{};   ///< On `second`: the impulse over the step's length.
};

/// Listing a step's contacts takes time and memory, so it is done on request.
enum class Contacts { discard, keep };

/// A scene that the caller steps. It prints nothing, and writes no file unless told to save().
class Simulation {
 public:
  // These four are collective over `ranks`, of which they make a duplicate, and throw InputError. Each
  // override is `key=value`, as given to --set, and the same on every rank. Every rank gets rank 0's scene.

  static Simulation from_file(const std::filesystem::path& scene,
                              const std::vector<std::string>& overrides = {},
                              MPI_Comm ranks = MPI_COMM_WORLD);
  /// Here and in from_scene(), paths start from the working folder.
  static Simulation from_text(const std::string& toml, const std::vector<std::string>& overrides = {},
                              MPI_Comm ranks = MPI_COMM_WORLD);
  static Simulation from_scene(const SceneBuilder& scene, const std::vector<std::string>& overrides = {},
                               MPI_Comm ranks = MPI_COMM_WORLD);
  /// On any rank count. The overrides may make the changes of a staged run.
  static Simulation from_checkpoint(const std::filesystem::path& file,
                                    const std::vector<std::string>& overrides = {},
                                    MPI_Comm ranks = MPI_COMM_WORLD);

  ~Simulation();
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;

  // Collective calls.

  /// Takes a step with the forces and commands given since the last one. If one of them is bad, it drops them
  /// all, takes no step and throws InputError. After any other Error the simulation can be neither stepped
  /// nor saved.
  StepSummary step(Contacts contacts = Contacts::discard);

  /// Writes a checkpoint, which appears only when it is whole. Forces and commands that await a step are not
  /// part of it.
  void save(const std::filesystem::path& file) const;

  /// Nothing while the body is absent. Throws InputError unless a tracked body has that name.
  [[nodiscard]] std::optional<TrackedState> tracked_body(const std::string& name) const;
  [[nodiscard]] std::uint64_t state_hash() const;

  // Calls that any rank may make alone.

  /// Adds to the force at a moving body's centre of mass, and to the torque, for the next step only. Any rank
  /// may name any body, and what the ranks give adds up.
  void apply_force(std::uint64_t id, const Vector& force, const Vector& torque = {});

  /// Changes the keys of a joint's motor that it names, for the next step only. A `position` is for the end
  /// of that step, and a `speed` beside it is that of the goal. Any rank may command any motor, but two
  /// commands must not differ in a key.
  void command_motor(const std::string& joint, const spec::Motor& command);

  /// Nothing unless the last step had both of its bodies. Throws InputError unless a joint has that name.
  [[nodiscard]] std::optional<JointReading> joint(const std::string& name) const;

  /// The moving bodies that this rank owns. They change ranks from step to step.
  [[nodiscard]] std::vector<BodyState> local_bodies() const;
  /// Each is on one rank, which need not own either body. Throws Error unless the last step kept them.
  [[nodiscard]] const std::vector<ContactState>& local_contacts() const;

  [[nodiscard]] double time() const;
  [[nodiscard]] bool has_reached_end() const;
  [[nodiscard]] StepSummary last_step() const;
  /// The latest sample of each probe, by the column's name in series.csv. NaN where there is none.
  [[nodiscard]] std::map<std::string, double> probe_values() const;

  /// Of a [[body]]. Throws InputError if none has that name.
  [[nodiscard]] std::uint64_t id_of(const std::string& name) const;
  /// The names of the scene's bodies, fills and imports.
  [[nodiscard]] std::vector<std::string> group_names() const;
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct State;
  explicit Simulation(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace scree
