#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/quaternion.hpp"
#include "geometry/region.hpp"
#include "geometry/shape.hpp"
#include "scene/expression.hpp"
#include "scene/mechanism_specs.hpp"
#include "scene/mesh_files.hpp"
#include "scene/size_distribution.hpp"
#include "scene/solid.hpp"

// What the user asked for, validated, as plain data. docs/scenes.md describes each key.

namespace scree {

inline constexpr double never = std::numeric_limits<double>::infinity();

enum class Scheme { ccp, stewart_trinkle, anitescu_potra, full_rank, box_friction, trapezoidal };

struct TimeSettings {
  double step = 0;
  double end = 0;
  Scheme scheme = Scheme::ccp;
};

struct LcpSettings;
struct ProbeSpec;

enum class FrictionLaw { coulomb, cone };
enum class Method { accelerated, gauss_seidel, jacobi, apgd };
enum class Precision { mixed, full };  ///< `full` is spelled "double" in a scene.

struct SolverSettings {
  FrictionLaw friction_law = FrictionLaw::coulomb;
  Method method = Method::accelerated;
  Precision precision = Precision::mixed;
  double tolerance = 0.05;
  int max_sweeps = 5000;
  int inner_sweeps = 1;
  std::optional<double> tile_size;
  double omega = 1;                             ///< Only for gauss-seidel and jacobi.
  double lambda = 1;                            ///< Only for gauss-seidel and jacobi.
  bool symmetric = false;                       ///< Only for gauss-seidel.
  std::optional<double> restitution_threshold;  ///< Slower impacts do not bounce.
};

struct ParallelSettings {
  bool balance = true;
  std::map<std::string, std::string> io_hints;
};

enum class Escape { error, remove };

struct Domain {
  Vec3 min = all_axes(-never);
  Vec3 max = all_axes(never);
  std::array<bool, 3> periodic{};
  Escape escape = Escape::error;
  std::string where;  ///< File and line, to start an error with.
};

/// What holds between two materials.
struct ContactProperties {
  double friction = 0;
  double static_friction = 0;  ///< Counts only where it is above `friction`.
  double restitution = 0;
  double rolling_friction = 0;
  double spinning_friction = 0;
  double cohesion = 0;       ///< The pull-off force.
  double stiffness = never;  ///< Infinite if rigid.
  double damping = 0;
  double tangential_stiffness = never;
  double tangential_damping = 0;

  /// Whether it has nothing but one coefficient of sliding friction.
  [[nodiscard]] bool is_plain() const {
    return static_friction <= friction && restitution == 0 && rolling_friction == 0 &&
           spinning_friction == 0 && cohesion == 0 && stiffness == never && tangential_stiffness == never;
  }
};

struct Material {
  std::string name;
  std::optional<double> density;  ///< Present if a body or fill needs it. An import may find it absent.
  ContactProperties surface;      ///< Its own side of a contact.
};

/// What every [[body]], [[fill]] and [[import]] has.
struct Group {
  std::string name;   ///< Unique; made up, as in "fill2", where the scene gives none.
  std::string where;  ///< File and line, to start an error with.
  std::uint32_t material = 0;
  std::string_view shape_name = "sphere";
  std::shared_ptr<const Solid> solid;  ///< None for walls and uniform spheres.
  std::array<bool, 3> spans{};         ///< The periodic axes along which a moving [[body]] has no end.
  bool is_body = false;                ///< Whether it is a [[body]].

  [[nodiscard]] bool spans_any() const { return spans[0] || spans[1] || spans[2]; }

  /// Of one of its moving bodies, by the bounding radius.
  [[nodiscard]] double volume(double radius) const {
    return solid ? scaled(solid->properties, radius / solid->radius).volume : sphere_volume(radius);
  }
};

/// A fixed one is a wall, known to every rank.
struct BodySpec {
  GroupId group = 0;
  Shape shape;
  Pose pose;                          ///< Of the shape's own origin.
  VectorExpression velocity;          ///< Constant unless fixed.
  VectorExpression angular_velocity;  ///< Constant unless fixed. World axes.
  VectorExpression surface_velocity;  ///< Zero unless fixed. World axes.
  double mass = 0;                    ///< Given, or from the density; 0 if fixed.
  Vec3 inertia;                       ///< Principal moments, given or from the shape; 0 if fixed.
  bool fixed = false;
  bool track = false;
  double from = 0;
  double until = never;
  std::vector<std::size_t> ignored;  ///< Indices into Scene::bodies, sorted.
};

enum class Packing { random, cubic, hexagonal };

struct FillSpec {
  GroupId group = 0;
  SizeDistribution radius;                ///< Bounding.
  std::optional<Quaternion> orientation;  ///< Of a solid; random if absent.
  std::optional<std::uint64_t> count;     ///< Exactly one of count and mass is set.
  std::optional<double> mass;
  Region region;
  Packing packing = Packing::random;
  std::optional<double> spacing;  ///< Between lattice neighbours; at least the largest diameter.
  std::optional<double> rate;     ///< At most one of rate and mass_rate is set.
  std::optional<double> mass_rate;
  Vec3 velocity;
  double from = 0;
};

struct ImportSpec {
  GroupId group = 0;
  std::filesystem::path file;  ///< Ready to open: the scene's folder is already in front.
  std::string file_as_written;
  double scale = 1;
  std::vector<int> fixed_types;
};

struct SinkSpec {
  std::string name;
  Region region;
  std::optional<std::size_t> recycle;  ///< An index into Scene::fills.
};

struct OutputSettings {
  std::optional<double> every;
  std::optional<double> series_every;
  bool contacts = false;  ///< Whether frames hold the contact network.
};

struct CheckpointSettings {
  std::optional<double> every;
  std::optional<double> wall_minutes;
  int keep = 2;
};

struct Scene {
  std::string file;  ///< As errors name it.
  std::string text;  ///< TOML with every override applied. Parses to this scene again, groups in order.
  /// The file and line, or the --set, of each table and value, by paths such as `body.lid.mass`.
  std::map<std::string, std::string> places;

  Vec3 gravity{0, 0, -9.81};
  std::uint64_t seed = 1;
  TimeSettings time;
  SolverSettings solver;
  ParallelSettings parallel;
  Domain domain;
  std::vector<Material> materials;
  std::vector<ContactProperties> contacts;  ///< materials x materials, symmetric.
  std::vector<Group> groups;                ///< In the order of the file.
  std::vector<BodySpec> bodies;
  std::vector<FillSpec> fills;
  std::vector<ImportSpec> imports;
  std::vector<SinkSpec> sinks;
  std::vector<JointSpec> joints;
  std::vector<SpringSpec> springs;
  std::vector<LoadSpec> loads;
  /// The groups that a joint or `ignores` keeps from touching: sorted, and each pair with the lower first.
  std::vector<std::array<GroupId, 2>> ignored_pairs;
  std::vector<std::shared_ptr<const ProbeSpec>> probes;
  std::shared_ptr<const LcpSettings> lcp;  ///< Only under an exact scheme.
  MeshFiles meshes;
  OutputSettings output;
  CheckpointSettings checkpoint;

  [[nodiscard]] bool has_mechanisms() const { return !joints.empty() || !springs.empty() || !loads.empty(); }

  [[nodiscard]] bool has_solids() const {
    return std::any_of(groups.begin(), groups.end(),
                       [](const Group& group) { return group.solid != nullptr; });
  }
  [[nodiscard]] bool ignores(GroupId a, GroupId b) const {
    return std::binary_search(ignored_pairs.begin(), ignored_pairs.end(),
                              std::array{std::min(a, b), std::max(a, b)});
  }
  /// Whether two bodies touch only through their nearest images along an axis.
  [[nodiscard]] bool spans(GroupId a, GroupId b, int axis) const {
    return groups[a].spans[axis] || groups[b].spans[axis];
  }
  [[nodiscard]] const ContactProperties& contact(GroupId a, GroupId b) const {
    return contacts[groups[a].material * materials.size() + groups[b].material];
  }
};

}  // namespace scree
