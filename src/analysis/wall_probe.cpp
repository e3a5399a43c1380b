// Pressure and Archard wear on each triangle of a wall.

#include <algorithm>
#include <bit>

#include "analysis/loaded_contacts.hpp"
#include "analysis/probe.hpp"
#include "analysis/triangle_finder.hpp"
#include "dynamics/named_bodies.hpp"
#include "geometry/tessellation.hpp"
#include "geometry/triangle.hpp"

namespace scree {
namespace {

using geometry::Corners;

/// Halves the longest edge until none is longer than `longest`.
void add_pieces(Corners corners, double longest, std::vector<Corners>& pieces) {
  const auto edge = [&](int from) { return norm(corners[(from + 1) % 3] - corners[from]); };
  const int first = edge(0) >= std::max(edge(1), edge(2)) ? 0 : (edge(1) >= edge(2) ? 1 : 2);
  if (edge(first) <= longest) {
    pieces.push_back(corners);
    return;
  }
  std::rotate(corners.begin(), corners.begin() + first, corners.end());
  const Vec3 middle = 0.5 * (corners[0] + corners[1]);
  add_pieces({corners[0], middle, corners[2]}, longest, pieces);
  add_pieces({middle, corners[1], corners[2]}, longest, pieces);
}

std::vector<Corners> triangles_of(const Shape& shape, double longest) {
  const TriangleSoup surface = tessellate(shape);
  std::vector<Corners> pieces;
  for (const VertexTriple& triangle : surface.triangles) {
    add_pieces(geometry::corners_of(surface.vertices, triangle), longest, pieces);
  }
  std::erase_if(pieces, [](const Corners& corners) { return geometry::doubled_area(corners) == Vec3{}; });
  return pieces;
}

__extension__ using Count = __int128;

/// In whole quanta, which add up alike in any order, and are far smaller than exact sums.
struct Load {
  Count impulse = 0;  ///< Along the contacts' normals.
  Count rubbing = 0;  ///< That, without the pull of cohesion, times the speed of sliding.

  void merge(const Load& other) {
    impulse += other.impulse;
    rubbing += other.rubbing;
  }
};

/// Of each triangle, over all ranks.
struct Loads {
  std::vector<Load> latest;
  std::vector<Load> totals;
};

struct Touch {
  TriangleFinder::Cube cube;
  Load load;
};

/// A step pushes the finder's tables out of the cache, so the triangles for many steps are found together.
constexpr std::size_t most_pending = 8192;

using StoredLoad = std::array<double, sizeof(Load) / sizeof(double)>;

/// Of a typical mass at a diameter a step. Totals can then reach 10^23 of those.
constexpr double quantum = 0x1p-50;

/// The processor converts to 64 bits itself, and far faster.
Count count_of(double quanta) {
  return std::abs(quanta) < 0x1p62 ? static_cast<std::int64_t>(quanta) : static_cast<Count>(quanta);
}

double sliding_speed(const LoadedContact& contact, const Vec3& point) {
  const Body& body = *contact.second;
  const Vec3 slip = body.velocity + cross(body.angular_velocity, contact.second_arm) -
                    contact.wall->velocity_at(point) - contact.wall->surface_velocity -
                    contact.hidden.bending;
  return norm(geometry::without(slip, contact.normal));
}

class WallProbe final : public Probe {
 public:
  WallProbe(const ProbeSpec& spec, const World& world)
      : spec_(spec),
        ranks_(world.ranks()),
        group_(world.scene().bodies[spec.body].group),
        since_(world.ledger().clock.time()),
        speed_unit_(world.ledger().typical_diameter / world.scene().time.step),
        impulse_quantum_(quantum * world.ledger().typical_mass * speed_unit_),
        finder_(triangles_of(world.scene().bodies[spec.body].shape, spec.resolution.value_or(never)),
                world.ledger().typical_diameter / 8),
        own_totals_(finder_.triangles().size()) {
    for (const Corners& corners : finder_.triangles()) {
      areas_.push_back(0.5 * norm(geometry::doubled_area(corners)));
    }
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"normal_force", "max_pressure", "wear_volume", "max_wear"};
  }

  // One impact can wear more than a long slide, so no step may be skipped.
  void follow(const Moment& now) override {
    const WorldState& state = now.state;
    if (pending_.size() > most_pending) {
      add_pending_to_totals();
    }
    latest_.clear();
    loads_.reset();
    for (std::size_t tile = 0; now.has_contacts && tile < state.tiling.tiles.size(); ++tile) {
      for (const LoadedContact& contact : contacts_.of_tile(state, tile, group_)) {
        if (is_measured(*contact.second, spec_)) {
          add(contact, state);
        }
      }
    }
    pending_.insert(pending_.end(), latest_.begin(), latest_.end());
  }

  std::vector<double> sample(const Moment& now) override {
    const auto& [latest, totals] = loads();
    std::vector<double> values(4);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const double force = impulse_of(latest[i]) / now.state.scene.time.step;
      values[0] += force;
      values[1] = std::max(values[1], force / areas_[i]);
      values[2] += volume_worn(totals[i]);
      values[3] = std::max(values[3], volume_worn(totals[i]) / areas_[i]);
    }
    return values;
  }

  [[nodiscard]] bool has_map() const override { return true; }

  [[nodiscard]] ProbeMap map(const Moment& now) override {
    const auto& [latest, totals] = loads();
    const Clock& clock = now.state.ledger.clock;
    const double duration = std::max(clock.time() - since_, clock.step_length);
    const Pose pose = drawn_pose(now.state.scene, now.state.ledger, spec_.body);
    ProbeMap map{.columns = {"x", "y", "z", "area", "pressure", "mean_pressure", "wear"},
                 .placing_columns = 4,
                 .corners_per_row = 3};
    if (ranks_.is_root()) {
      map.rows.reserve(totals.size() * map.columns.size());
      map.corners.reserve(totals.size() * map.corners_per_row);
    }
    for (std::size_t i = 0; ranks_.is_root() && i < totals.size(); ++i) {
      Vec3 middle;
      for (const Vec3& corner : finder_.triangles()[i]) {
        middle += map.corners.emplace_back(to_world(pose, corner)) / 3;
      }
      const double area = areas_[i];
      map.rows.insert(map.rows.end(),
                      {middle.x, middle.y, middle.z, area, impulse_of(latest[i]) / (clock.step_length * area),
                       impulse_of(totals[i]) / (duration * area), volume_worn(totals[i]) / area});
    }
    return map;
  }

  [[nodiscard]] std::vector<double> totals() override {
    std::vector<double> numbers{since_, speed_unit_, impulse_quantum_};
    for (const Load& load : loads().totals) {
      std::ranges::copy(std::bit_cast<StoredLoad>(load), std::back_inserter(numbers));
    }
    return numbers;
  }

  void restore(std::span<const double> numbers) override {
    StoredLoad stored{};
    if (numbers.size() != 3 + stored.size() * areas_.size()) {
      return;  // Another version has cut the wall in another way.
    }
    since_ = numbers[0];
    speed_unit_ = numbers[1];
    impulse_quantum_ = numbers[2];
    for (std::size_t i = 0; ranks_.is_root() && i < areas_.size(); ++i) {
      std::ranges::copy(numbers.subspan(3 + i * stored.size(), stored.size()), stored.begin());
      own_totals_[i] = std::bit_cast<Load>(stored);
    }
  }

 private:
  [[nodiscard]] double impulse_of(const Load& load) const {
    return impulse_quantum_ * static_cast<double>(load.impulse);
  }
  [[nodiscard]] double volume_worn(const Load& load) const {
    return spec_.wear_coefficient * impulse_quantum_ * speed_unit_ * static_cast<double>(load.rubbing);
  }

  [[nodiscard]] std::vector<Load> merged(std::vector<Load> loads) const {
    ranks_.merge_each(std::span(loads));
    return loads;
  }

  void add_to(std::vector<Load>& loads, const std::vector<Touch>& touches) {
    for (const auto& [cube, load] : touches) {
      loads[finder_.triangle_under(cube)].merge(load);
    }
  }

  void add_pending_to_totals() {
    add_to(own_totals_, pending_);
    pending_.clear();
  }

  /// Collective. A step's sample, map and checkpoint share them.
  const Loads& loads() {
    if (!loads_) {
      std::vector<Load> latest(areas_.size());
      add_to(latest, latest_);
      add_pending_to_totals();
      loads_ = Loads{merged(std::move(latest)), merged(own_totals_)};
    }
    return *loads_;
  }

  void add(const LoadedContact& contact, const WorldState& state) {
    const Lattice& lattice = state.ledger.lattice;
    const Vec3& centre = contact.second->position;
    const Vec3 point = (lattice.is_periodic() ? lattice.wrap(centre) : centre) + contact.second_arm;
    const double impulse = dot(contact.force, contact.normal) * state.scene.time.step / impulse_quantum_;
    const double pull = contact.hidden.pull / impulse_quantum_;
    const double rubbing = std::max(0.0, impulse + pull) * sliding_speed(contact, point) / speed_unit_;
    // A step that has blown up must not overflow the counts before it is reported.
    if ((impulse > 0 || pull > 0) && std::abs(impulse) + rubbing < 0x1p100) {
      const Wall& wall = *contact.wall;
      const Vec3 place = wall.nearest_image(point);
      const TriangleFinder::Cube cube =
          wall.turned || wall.moves ? finder_.cube_at(to_local(wall.end, place),
                                                      rotate(conjugate(wall.end.orientation), contact.normal))
                                    : finder_.cube_at(place - wall.end.position, contact.normal);
      latest_.push_back({cube, {count_of(impulse), count_of(rubbing)}});
    }
  }

  const ProbeSpec& spec_;
  Communicator ranks_;
  GroupId group_;
  double since_;
  double speed_unit_;
  double impulse_quantum_;
  TriangleFinder finder_;  ///< In the wall's own axes.
  std::vector<double> areas_;
  std::vector<Load> own_totals_;
  std::vector<Touch> latest_;
  std::vector<Touch> pending_;  ///< Not yet in the totals.
  std::optional<Loads> loads_;
  ContactLister contacts_;
};

}  // namespace

std::unique_ptr<Probe> make_wall_probe(const ProbeSpec& spec, const World& world) {
  return std::make_unique<WallProbe>(spec, world);
}

}  // namespace scree
