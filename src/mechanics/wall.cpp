#include "mechanics/wall.hpp"

#include <algorithm>

#include "geometry/proximity.hpp"
#include "geometry/triangle_mesh.hpp"

namespace scree {

Wall wall_at_rest(const BodySpec& spec, BodyId id, const Pose& pose) {
  Wall wall;
  wall.id = id;
  wall.group = spec.group;
  wall.shape = spec.shape;
  wall.start = pose;
  wall.end = pose;
  wall.turned = pose.orientation != Quaternion{};
  return wall;
}

Wall wall_in_motion(const BodySpec& spec, BodyId id, const Pose& pose, double time, double step) {
  Wall wall = wall_at_rest(spec, id, pose);
  const double middle = time + 0.5 * step;
  wall.velocity = spec.velocity.at(middle);
  wall.angular_velocity = spec.angular_velocity.at(middle);
  wall.surface_velocity = spec.surface_velocity.at(middle);
  const double last_middle = std::max(middle - step, 0.0);
  wall.kick = {spec.velocity.rise(last_middle, middle) + spec.surface_velocity.rise(last_middle, middle),
               spec.angular_velocity.rise(last_middle, middle)};
  wall.end.position += step * wall.velocity;
  if (wall.angular_velocity != Vec3{}) {
    wall.end.orientation = turned(pose.orientation, step * wall.angular_velocity);
  }
  wall.moves = wall.velocity != Vec3{} || wall.angular_velocity != Vec3{};
  return wall;
}

bool is_within(const Wall& wall, const Vec3& centre, double radius, double gap) {
  if (is_plain(wall.shape)) {
    return gap_at_start(wall, centre, radius) < gap;
  }
  const Shape ball = Sphere{radius};
  return overlaps({&wall.shape, wall.start}, {&ball, {centre, {}}}, gap);
}

bool may_be_within(const Wall& wall, const Vec3& centre, double radius, double gap) {
  const auto* mesh = std::get_if<Mesh>(&wall.shape);
  if (mesh == nullptr) {
    return is_within(wall, centre, radius, gap);
  }
  const Vec3 local = to_local(wall.start, centre);
  bool found = false;
  mesh->surface->tree.search(
      [&](const Region& box) {
        return !found &&
               squared_norm(local - max(box.min, min(box.max, local))) <= geometry::square(radius + gap);
      },
      [&](std::uint32_t /*triangle*/) { found = true; });
  return found;
}

Separation separation_at_start(const Wall& wall, const Vec3& position, double radius) {
  const Vec3 centre = wall.nearest_image(position);
  if (!wall.turned) {
    return separation(wall.shape, centre - wall.start.position, radius);
  }
  const Separation local = separation(wall.shape, to_local(wall.start, centre), radius);
  return {rotate(wall.start.orientation, local.normal), local.gap};
}

double gap_at_start(const Wall& wall, const Vec3& position, double radius) {
  const Vec3 centre = wall.nearest_image(position);
  return gap_between(wall.shape, wall.turned ? to_local(wall.start, centre) : centre - wall.start.position,
                     radius);
}

double gap_at_end(const Wall& wall, const Vec3& position, double radius) {
  const Vec3 centre = wall.nearest_image(position);
  const bool aligned = !wall.turned && !wall.moves;
  return gap_between(wall.shape, aligned ? centre - wall.end.position : to_local(wall.end, centre), radius);
}

Encounter encounter(const Wall& wall, const Vec3& position, const Vec3& path, double radius, double depth) {
  const Vec3 centre = wall.nearest_image(position);
  const Vec3 start = to_local(wall.start, centre);
  Encounter found = encounter(wall.shape, start, to_local(wall.end, centre + path) - start, radius, depth);
  found.from_start.normal = rotate(wall.start.orientation, found.from_start.normal);
  return found;
}

double sag(const Wall& wall, const Vec3& position, double radius, const Separation& now, const Vec3& path,
           double step) {
  const Vec3 centre = wall.nearest_image(position);
  if (!std::holds_alternative<Funnel>(wall.shape)) {
    return 0;
  }
  const Vec3 relative = path - step * wall.velocity_at(centre - (radius + now.gap) * now.normal);
  // Look where the tangent plane lets the sphere end. Any other place would deflect one that passes clear.
  const double free_gap = now.gap + dot(now.normal, relative);
  const double held_gap = std::max(free_gap, std::min(now.gap, 0.0));
  const Vec3 end = centre + path + (held_gap - free_gap) * now.normal;
  // Across the axis lies another contact. Making room for it along this normal would fling the sphere at it.
  const Vec3 from = to_local(wall.start, centre);
  const Vec3 to = to_local(wall.end, end);
  if (from.x * to.x + from.y * to.y <= 0) {
    return 0;
  }
  return std::max(0.0, held_gap - gap_between(wall.shape, to, radius));
}

}  // namespace scree
