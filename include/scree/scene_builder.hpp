#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// A scene described in code. Each field is the key of that name in docs/scenes.md or docs/mechanisms.md, and
// one that is left alone takes the default given there. Nothing here is collective or starts MPI.

namespace scree {

using Vector = std::array<double, 3>;
using Orientation = std::array<double, 4>;  ///< A quaternion: w, x, y, z.

namespace spec {

enum class Scheme { ccp, stewart_trinkle, anitescu_potra, full_rank, box_friction, trapezoidal };

struct Settings {
  double step = 0;
  double end = 0;
  Scheme scheme = Scheme::ccp;
  Vector gravity{0, 0, -9.81};
  std::optional<std::int64_t> seed{};
  std::optional<double> tolerance{};
  std::optional<double> tile_size{};
};

struct Domain {
  Vector min{};
  Vector max{};
  std::array<bool, 3> periodic{};
  bool remove_escapes = false;  ///< escape = "remove".
};

struct Material {
  std::string name{};
  std::optional<double> density{};
  std::optional<double> friction{};
  std::optional<double> static_friction{};
  std::optional<double> restitution{};
  std::optional<double> rolling_friction{};
  std::optional<double> spinning_friction{};
  std::optional<double> cohesion{};
  std::optional<double> stiffness{};
  std::optional<double> damping{};
  std::optional<double> tangential_stiffness{};
  std::optional<double> tangential_damping{};
};

struct Sphere {
  double radius = 0;
};
struct Box {
  Vector size{};
};
struct Capsule {
  double radius = 0;
  double length = 0;
};
struct Cylinder {
  double radius = 0;
  double length = 0;
};
struct Convex {
  std::vector<Vector> points{};
};
struct Mesh {
  std::filesystem::path file{};
  std::optional<double> scale{};
};
struct Plane {
  Vector normal{0, 0, 1};
};
struct Tube {
  double radius = 0;
  double length = 0;
};
struct Funnel {
  double bottom_radius = 0;
  double top_radius = 0;
  double length = 0;
};
struct Part;
struct Compound {
  std::vector<Part> parts;
};
using Shape = std::variant<Sphere, Box, Capsule, Cylinder, Convex, Compound, Mesh, Plane, Tube, Funnel>;

struct Part {
  Shape shape{};
  Vector position{};
  Orientation orientation{1, 0, 0, 0};
};

struct Body {
  std::string name{};
  Shape shape{};
  std::string material{};
  Vector position{};
  Orientation orientation{1, 0, 0, 0};
  Vector velocity{};
  Vector angular_velocity{};
  Vector surface_velocity{};
  std::optional<double> mass{};
  Vector inertia{};
  std::optional<bool> fixed{};
  std::optional<double> from{};
  std::optional<double> until{};
  bool track = false;
  std::vector<std::string> ignores{};
  std::array<bool, 3> spans{};
};

struct BoxRegion {
  Vector min{};
  Vector max{};
};
struct UprightCylinder {
  Vector base{};
  double radius = 0;
  double height = 0;
};
using Region = std::variant<BoxRegion, UprightCylinder>;

enum class Packing { random, cubic, hexagonal };

struct Fill {
  std::string name{};
  Shape shape{};
  /// Sizes are uniform by number, from the shape's to this many times it.
  std::optional<double> size_ratio{};
  std::string material{};
  std::optional<std::int64_t> count{};
  std::optional<double> mass{};
  Region region{};
  Packing packing = Packing::random;
  std::optional<double> spacing{};
  std::optional<double> rate{};
  std::optional<double> mass_rate{};
  Vector velocity{};
  std::optional<double> from{};
};

struct Sink {
  std::string name{};
  Region region{};
  std::string recycle{};
};

enum class JointType { spherical, revolute, prismatic, cylindrical, universal, fixed, distance };

struct Motor {
  std::optional<double> speed{};
  std::optional<double> position{};
  std::optional<double> max_effort{};
};

struct Joint {
  std::string name{};
  JointType type = JointType::spherical;
  std::array<std::string, 2> bodies{};
  std::optional<Vector> anchor{};
  std::optional<std::array<Vector, 2>> anchors{};
  std::optional<Vector> axis{};
  std::optional<Vector> second_axis{};
  bool collide = false;
  std::optional<std::array<double, 2>> limits{};
  std::optional<double> friction{};
  std::optional<Motor> motor{};
};

struct Spring {
  std::string name{};
  std::array<std::string, 2> bodies{};
  std::array<Vector, 2> anchors{};
  std::optional<double> rest_length{};
  std::optional<double> stiffness{};
  std::optional<double> damping{};
};

}  // namespace spec

/// Writes a scene. Simulation::from_scene() validates it as it would a file. Ids follow the order of the
/// calls.
class SceneBuilder {
 public:
  explicit SceneBuilder(const spec::Settings& settings);

  SceneBuilder& add_domain(const spec::Domain& domain);
  SceneBuilder& add_material(const spec::Material& material);
  SceneBuilder& add_body(const spec::Body& body);
  SceneBuilder& add_fill(const spec::Fill& fill);
  SceneBuilder& add_sink(const spec::Sink& sink);
  SceneBuilder& add_joint(const spec::Joint& joint);
  SceneBuilder& add_spring(const spec::Spring& spring);

  /// For what has no type here: whole sections with their headings, such as a [[probe]] or an [[import]].
  /// Throws InputError if a key comes first.
  SceneBuilder& add_toml(const std::string& sections);

  /// A scene file that `scree run` takes. Reals read back exactly, and errors give lines of this text.
  [[nodiscard]] const std::string& toml() const { return text_; }

 private:
  std::string text_;
};

}  // namespace scree
