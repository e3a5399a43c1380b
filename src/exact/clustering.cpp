#include <algorithm>
#include <map>

#include "exact/member_sets.hpp"
#include "exact/system.hpp"
#include "geometry/bounds_tree.hpp"
#include "tiles/shaped_body.hpp"

namespace scree::exact {
namespace {

const Shape unit_sphere = Sphere{1};
constexpr std::size_t absent = SIZE_MAX;

Member member_of(const Body& body, const Scene& scene) {
  Member member{.id = body.id,
                .group = body.group,
                .shape = &unit_sphere,
                .scale = body.radius,
                .mass = body.fixed ? 0 : body.mass,
                .moments = all_axes(body.inertia),
                .radius = body.radius,
                .inner_radius = body.radius,
                .rolling_radius = rolling_radius_of(body, scene)};
  if (body.shaped) {
    const Solid& solid = solid_of(body, scene);
    member.shape = &solid.shape;
    member.scale = body.radius / solid.radius;
    member.origin = -member.scale * solid.properties.centre;
    member.moments = body.mass * member.scale * member.scale * solid.properties.moments;
    member.principal_axes = solid.properties.axes;
    member.inner_radius = member.scale * solid.inner_radius;
  }
  return member;
}

/// All the bodies, then the walls, then the world, as one cluster.
void add_members(const System& system, Cluster& all) {
  const Scene& scene = *system.scene;
  for (const Body& body : system.bodies) {
    all.members.push_back(member_of(body, scene));
    if (const auto applied = system.applied.find(body.id); applied != system.applied.end()) {
      all.members.back().loads.push_back(&applied->second);
    }
    all.start.motions.push_back({{body.position, body.orientation}, {body.velocity, body.angular_velocity}});
  }
  for (const Wall& wall : system.walls) {
    Member member{.id = wall.id,
                  .group = wall.group,
                  .shape = &wall.shape,
                  .surface_velocity = wall.surface_velocity,
                  .kick = wall.kick};
    if (scene.time.scheme == Scheme::trapezoidal) {
      const BodySpec& spec = *std::ranges::find(scene.bodies, wall.group, &BodySpec::group);
      const auto velocity_at = [&](double time) {
        return Screw{spec.velocity.at(time), spec.angular_velocity.at(time)};
      };
      member.acceleration =
          (1 / all.step()) * (velocity_at(system.time + all.step()) - velocity_at(system.time));
    }
    all.start.motions.push_back(
        {wall.start, Screw{wall.velocity, wall.angular_velocity} - 0.5 * all.step() * member.acceleration});
    all.members.push_back(std::move(member));
  }
  all.members.emplace_back();
  all.start.motions.emplace_back();
}

void add_mechanisms(const System& system, Cluster& all) {
  const Scene& scene = *system.scene;
  std::vector<std::size_t> place_of_group(scene.groups.size(), absent);
  for (std::size_t place = 0; place + 1 < all.members.size(); ++place) {
    place_of_group[all.members[place].group] = place;
  }
  const auto place_of = [&](const BodyChoice& body) {
    return body ? place_of_group[scene.bodies[*body].group] : all.members.size() - 1;
  };
  const auto ends_of = [&](const std::array<BodyChoice, 2>& bodies) -> std::optional<Ends> {
    const Ends ends{place_of(bodies[0]), place_of(bodies[1])};
    const bool acts = ends[0] != absent && ends[1] != absent &&
                      (all.members[ends[0]].is_free() || all.members[ends[1]].is_free());
    return acts ? std::optional(ends) : std::nullopt;
  };
  for (std::size_t index = 0; index < scene.joints.size(); ++index) {
    if (const auto ends = ends_of(scene.joints[index].bodies)) {
      all.links.push_back({*ends, index, joint_of(scene.joints[index], scene), system.joints[index]});
    }
  }
  for (const SpringSpec& spring : scene.springs) {
    if (const auto ends = ends_of(spring.bodies)) {
      all.ties.push_back({*ends, spring_of(spring, scene)});
    }
  }
  for (const LoadSpec& load : scene.loads) {
    if (const std::size_t place = place_of(load.body); place != absent) {
      all.members[place].loads.push_back(&load);
    }
  }
}

/// For lengths of which the first may be infinite.
double in_series(double first, double second) {
  return std::isinf(first) ? second : first * second / (first + second);
}

class PairFinder {
 public:
  PairFinder(const System& system, const std::vector<double>& travel, Cluster& all)
      : system_(system), travel_(travel), all_(all) {}

  void add_walls() {
    for (std::size_t place = 0; place < system_.bodies.size(); ++place) {
      const Body& body = system_.bodies[place];
      for (std::size_t index = 0; !body.fixed && index < system_.walls.size(); ++index) {
        const Wall& wall = system_.walls[index];
        const std::size_t wall_place = system_.bodies.size() + index;
        const double speed = norm(wall.velocity_at(body.position)) +
                             reach(place) * norm(wall.angular_velocity) +
                             all_.step() * norm(all_.members[wall_place].acceleration.linear);
        if (may_be_within(wall, body.position, body.radius, travel_[place] + 2 * all_.step() * speed)) {
          add({wall_place, place}, body.position - wall.nearest_image(body.position));
        }
      }
    }
  }

  void add_bodies() {
    std::vector<Region> boxes;
    for (std::size_t place = 0; place < system_.bodies.size(); ++place) {
      boxes.push_back(geometry::widened({in_box(place), in_box(place)}, reach(place)));
    }
    const geometry::BoundsTree tree(boxes);
    const Vec3& period = system_.period;
    const TileIndex turns{period.x > 0 ? 1 : 0, period.y > 0 ? 1 : 0, period.z > 0 ? 1 : 0};
    for (std::size_t first = 0; first < boxes.size(); ++first) {
      TileRange{{-turns[0], -turns[1], -turns[2]}, turns}.for_each([&](const TileIndex& image) {
        const Vec3 shift{image[0] * period.x, image[1] * period.y, image[2] * period.z};
        const Region box{boxes[first].min + shift, boxes[first].max + shift};
        tree.search([&](const Region& other) { return geometry::boxes_meet(box, other); },
                    [&](std::uint32_t second) {
                      if (first < second && is_nearest(first, second, image) &&
                          norm(in_box(first) + shift - in_box(second)) <= reach(first) + reach(second)) {
                        add({first, second}, shift + periods_in(second) - periods_in(first));
                      }
                    });
      });
    }
  }

 private:
  [[nodiscard]] double reach(std::size_t place) const {
    return system_.bodies[place].radius + travel_[place];
  }

  [[nodiscard]] Vec3 periods_in(std::size_t place) const {
    Vec3 whole;
    for (int axis = 0; axis < 3; ++axis) {
      const double period = system_.period[axis];
      whole[axis] = period > 0 ? period * std::floor(system_.bodies[place].position[axis] / period) : 0;
    }
    return whole;
  }
  [[nodiscard]] Vec3 in_box(std::size_t place) const {
    return system_.bodies[place].position - periods_in(place);
  }

  /// Along the axes that either body spans.
  [[nodiscard]] bool is_nearest(std::size_t first, std::size_t second, const TileIndex& image) const {
    const Vec3 offset = in_box(second) - in_box(first);
    for (int axis = 0; axis < 3; ++axis) {
      if (system_.scene->spans(system_.bodies[first].group, system_.bodies[second].group, axis) &&
          std::round(offset[axis] / system_.period[axis]) != image[axis]) {
        return false;
      }
    }
    return true;
  }

  void add(const Ends& ends, const Vec3& shift) {
    const Member& first = all_.members[ends[0]];
    const Member& second = all_.members[ends[1]];
    if ((first.is_free() || second.is_free()) && !system_.scene->ignores(first.group, second.group)) {
      all_.pairs.push_back(
          {ends, shift, &system_.scene->contact(first.group, second.group),
           (std::isinf(first.radius) ? 2 : 4) * in_series(first.inner_radius, second.inner_radius),
           in_series(first.rolling_radius, second.rolling_radius)});
    }
  }

  const System& system_;
  const std::vector<double>& travel_;
  Cluster& all_;
};

std::vector<Cluster> split(const Cluster& all) {
  MemberSets sets(all.members);
  const auto join_all = [&](const auto& items) {
    for (const auto& item : items) {
      sets.join(item.ends);
    }
  };
  join_all(all.pairs);
  join_all(all.links);
  join_all(all.ties);

  std::vector<Cluster> clusters;
  std::vector<std::size_t> cluster_of(all.members.size());
  std::map<Ends, std::size_t> places;  // By cluster and member.
  const auto enter = [&](std::size_t index, std::size_t member) {
    Cluster& cluster = clusters[index];
    const auto [entry, is_new] = places.try_emplace({index, member}, cluster.members.size());
    if (is_new) {
      cluster.members.push_back(all.members[member]);
      cluster.start.motions.push_back(all.start.motions[member]);
    }
    return entry->second;
  };
  for (std::size_t member = 0; member < all.members.size(); ++member) {
    if (!all.members[member].is_free()) {
      continue;
    }
    if (sets.root(member) == member) {
      cluster_of[member] = clusters.size();
      clusters.push_back({all.scene, all.last_impulses, all.step_number});
      clusters.back().start.time = all.start.time;
      clusters.back().size = HUGE_VAL;
    }
    const std::size_t index = cluster_of[sets.root(member)];
    enter(index, member);
    clusters[index].size = std::min(clusters[index].size, 2 * all.members[member].inner_radius);
  }
  const auto deal = [&](auto list) {
    for (auto item : all.*list) {
      const std::size_t index = cluster_of[sets.root(item.ends)];
      item.ends = {enter(index, item.ends[0]), enter(index, item.ends[1])};
      (clusters[index].*list).push_back(item);
    }
  };
  deal(&Cluster::pairs);
  deal(&Cluster::links);
  deal(&Cluster::ties);
  return clusters;
}

}  // namespace

std::vector<Cluster> clusters_of(const System& system, const std::vector<double>& travel) {
  if (system.bodies.empty()) {
    return {};
  }
  Cluster all{system.scene, system.contacts, system.step_number};
  all.start.time = system.time;
  add_members(system, all);
  add_mechanisms(system, all);
  PairFinder finder(system, travel, all);
  finder.add_walls();
  const std::size_t wall_pairs = all.pairs.size();
  finder.add_bodies();
  // The tree's order depends on bodies that are far away.
  std::ranges::stable_sort(std::span(all.pairs).subspan(wall_pairs), {}, &Pair::ends);
  return split(all);
}

}  // namespace scree::exact
