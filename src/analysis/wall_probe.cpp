// Pressure and Archard wear on each triangle of a wall.

#include <algorithm>

#include "analysis/loaded_contacts.hpp"
#include "analysis/probe.hpp"
#include "geometry/bounds_tree.hpp"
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

struct Load {
  double force = 0;    ///< Along the contacts' normals.
  double rubbing = 0;  ///< That force times the speed of sliding.

  void merge(const Load& other) {
    force = std::max(force, other.force);
    rubbing = std::max(rubbing, other.rubbing);
  }
};

/// Whole numbers add up alike in any order, and are far smaller than exact sums.
struct CountedLoad {
  std::int64_t force = 0;
  std::int64_t rubbing = 0;

  void merge(const CountedLoad& other) {
    force += other.force;
    rubbing += other.rubbing;
  }
};

/// Leaves room for 2^26 contacts on a triangle.
double quantum_for(double largest) { return std::ldexp(1.0, std::max(std::ilogb(largest), -900) - 36); }

double sliding_speed(const LoadedContact& contact, const Vec3& point) {
  const Body& body = *contact.second;
  const Vec3 slip = body.velocity + cross(body.angular_velocity, contact.second_arm) -
                    contact.wall->velocity_at(point) - contact.wall->surface_velocity;
  return norm(geometry::without(slip, contact.normal));
}

class WallProbe final : public Probe {
 public:
  WallProbe(const ProbeSpec& spec, const BodySpec& wall) : spec_(spec), group_(wall.group) {
    const TriangleSoup surface = tessellate(wall.shape);
    for (const VertexTriple& triangle : surface.triangles) {
      add_pieces(geometry::corners_of(surface.vertices, triangle), spec.resolution.value_or(never),
                 triangles_);
    }
    std::erase_if(triangles_,
                  [](const Corners& corners) { return geometry::doubled_area(corners) == Vec3{}; });
    std::vector<Region> boxes;
    for (const Corners& corners : triangles_) {
      boxes.push_back(geometry::bounds_of(corners));
      areas_.push_back(0.5 * norm(geometry::doubled_area(corners)));
    }
    tree_ = geometry::BoundsTree(boxes);
    impulses_.resize(triangles_.size());
    worn_.resize(triangles_.size());
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"normal_force", "max_pressure", "wear_volume", "max_wear"};
  }

  std::vector<double> sample(const Moment& now) override {
    const Clock& clock = now.state.ledger.clock;
    const double elapsed =
        last_time_ ? clock.time() - *last_time_ : (now.has_contacts ? clock.step_length : 0);
    last_time_ = clock.time();
    duration_ += elapsed;
    const std::vector<Load> loads = measure(now);
    std::vector<double> values(4);
    for (std::size_t i = 0; i < loads.size(); ++i) {
      impulses_[i] += elapsed * loads[i].force;
      worn_[i] += elapsed * spec_.wear_coefficient * loads[i].rubbing;
      values[0] += loads[i].force;
      values[1] = std::max(values[1], loads[i].force / areas_[i]);
      values[2] += worn_[i];
      values[3] = std::max(values[3], worn_[i] / areas_[i]);
    }
    return values;
  }

  [[nodiscard]] bool has_map() const override { return true; }

  [[nodiscard]] ProbeMap map(const Moment& now) const override {
    const std::vector<Load> loads = measure(now);
    const Pose& pose = now.state.ledger.named_bodies[spec_.body].pose;
    ProbeMap map{.columns = {"x", "y", "z", "area", "pressure", "mean_pressure", "wear"},
                 .corners_per_row = 3};
    for (std::size_t i = 0; now.state.ranks.is_root() && i < loads.size(); ++i) {
      Vec3 middle;
      for (const Vec3& corner : triangles_[i]) {
        middle += map.corners.emplace_back(to_world(pose, corner)) / 3;
      }
      const double area = areas_[i];
      map.rows.insert(map.rows.end(),
                      {middle.x, middle.y, middle.z, area, loads[i].force / area,
                       duration_ > 0 ? impulses_[i] / (duration_ * area) : 0, worn_[i] / area});
    }
    return map;
  }

  [[nodiscard]] std::vector<double> totals() const override {
    std::vector<double> totals{last_time_.value_or(0), duration_};
    totals.insert(totals.end(), impulses_.begin(), impulses_.end());
    totals.insert(totals.end(), worn_.begin(), worn_.end());
    return totals;
  }

  void restore(std::span<const double> totals) override {
    if (totals.size() != 2 + 2 * triangles_.size()) {
      return;  // Another version has cut the wall in another way.
    }
    last_time_ = totals[0];
    duration_ = totals[1];
    std::ranges::copy(totals.subspan(2, impulses_.size()), impulses_.begin());
    std::ranges::copy(totals.last(worn_.size()), worn_.begin());
  }

 private:
  /// `guess` is a distance within which one usually lies.
  [[nodiscard]] std::uint32_t nearest_triangle(const Vec3& point, double guess) const {
    std::optional<std::uint32_t> nearest;
    for (double limit = guess * guess; !nearest && limit < never; limit *= 16) {
      double least = limit;
      tree_.search(
          [&](const Region& box) { return squared_norm(point - max(box.min, min(box.max, point))) < least; },
          [&](std::uint32_t triangle) {
            const double found =
                squared_norm(point - geometry::nearest_on_triangle(triangles_[triangle], point));
            if (found < least) {
              least = found;
              nearest = triangle;
            }
          });
    }
    return nearest.value_or(0);
  }

  [[nodiscard]] std::vector<Load> measure(const Moment& now) const {
    const WorldState& state = now.state;
    std::vector<std::pair<std::uint32_t, Load>> own;
    std::vector<LoadedContact> contacts;
    Load largest;
    for (std::size_t tile = 0; now.has_contacts && tile < state.tiling.tiles.size(); ++tile) {
      find_loaded_contacts(state, tile, contacts, ContactKinds::walls);
      for (const LoadedContact& contact : contacts) {
        if (contact.wall->group != group_ || !is_measured(*contact.second, spec_)) {
          continue;
        }
        const Vec3 point = state.ledger.lattice.wrap(contact.second->position) + contact.second_arm;
        const double force = std::max(0.0, dot(contact.force, contact.normal));
        const Load load{force, force * sliding_speed(contact, point)};
        if (std::isfinite(load.rubbing)) {
          const Vec3 local = to_local(contact.wall->end, contact.wall->nearest_image(point));
          own.emplace_back(nearest_triangle(local, 0.05 * contact.second->radius), load);
          largest.merge(load);
        }
      }
    }
    largest = state.ranks.merged(largest);
    const Load quantum{quantum_for(largest.force), quantum_for(largest.rubbing)};
    std::vector<CountedLoad> counted(triangles_.size());
    for (const auto& [triangle, load] : own) {
      counted[triangle].merge(
          {std::llround(load.force / quantum.force), std::llround(load.rubbing / quantum.rubbing)});
    }
    state.ranks.merge_each(std::span(counted));
    std::vector<Load> loads(counted.size());
    std::ranges::transform(counted, loads.begin(), [&](const CountedLoad& load) {
      return Load{quantum.force * static_cast<double>(load.force),
                  quantum.rubbing * static_cast<double>(load.rubbing)};
    });
    return loads;
  }

  const ProbeSpec& spec_;
  GroupId group_;
  std::vector<Corners> triangles_;  ///< In the wall's own axes.
  std::vector<double> areas_;
  geometry::BoundsTree tree_;
  std::optional<double> last_time_;
  double duration_ = 0;
  std::vector<double> impulses_;
  std::vector<double> worn_;  ///< Volumes.
};

}  // namespace

std::unique_ptr<Probe> make_wall_probe(const ProbeSpec& spec, const Scene& scene) {
  return std::make_unique<WallProbe>(spec, scene.bodies[spec.body]);
}

}  // namespace scree
