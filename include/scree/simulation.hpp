#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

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
  std::array<double, 3> position{};     ///< Of its centre of mass.
  std::array<double, 4> orientation{};  ///< w, x, y, z.
  std::array<double, 3> velocity{};
  std::array<double, 3> angular_velocity{};  ///< Radians per unit time.
};

/// A scene that the caller steps. It writes no file. Only loading, step() and state_hash() are collective.
class Simulation {
 public:
  /// Each override is `key=value`, as given to --set. These throw InputError.
  static Simulation from_file(const std::filesystem::path& scene,
                              const std::vector<std::string>& overrides = {});
  /// Every rank gets rank 0's text. Paths in it start from the working folder.
  static Simulation from_text(const std::string& toml, const std::vector<std::string>& overrides = {});

  ~Simulation();
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;

  /// After it has thrown Error, the simulation cannot go on.
  StepSummary step();

  [[nodiscard]] double time() const;
  [[nodiscard]] bool has_reached_end() const;
  [[nodiscard]] StepSummary last_step() const;
  [[nodiscard]] std::uint64_t state_hash() const;

  /// The moving bodies that this rank owns.
  [[nodiscard]] std::vector<BodyState> local_bodies() const;
  /// The names of the scene's bodies, fills and imports.
  [[nodiscard]] std::vector<std::string> group_names() const;
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct State;
  explicit Simulation(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace scree
