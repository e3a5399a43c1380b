#include "io/series_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace scree {
namespace {

constexpr std::array tracked_columns{"x",  "y",  "z",  "qw", "qx", "qy", "qz", "vx", "vy", "vz",
                                     "wx", "wy", "wz", "fx", "fy", "fz", "tx", "ty", "tz"};

constexpr std::array joint_columns{"position", "speed", "effort", "error", "fx",
                                   "fy",       "fz",    "tx",     "ty",    "tz"};

template <class... Numbers>
void add_cells(std::vector<std::string>& cells, Numbers... numbers) {
  (cells.push_back(fmt::to_string(numbers)), ...);
}

void add_tracked_body(std::vector<std::string>& cells, const TrackedBody& body, const Vec3& position) {
  const Quaternion& turn = body.pose.orientation;
  add_cells(cells, position.x, position.y, position.z, turn.w, turn.x, turn.y, turn.z);
  for (const Vec3& vector : {body.velocity, body.angular_velocity, body.force, body.torque}) {
    add_cells(cells, vector.x, vector.y, vector.z);
  }
}

void add_joint(std::vector<std::string>& cells, const JointState& joint) {
  if (!joint.present) {
    cells.resize(cells.size() + joint_columns.size());
    return;
  }
  add_cells(cells, joint.position, joint.speed, joint.effort, joint.error);
  for (const Vec3& vector : {joint.force, joint.torque}) {
    add_cells(cells, vector.x, vector.y, vector.z);
  }
}

}  // namespace

std::vector<std::string> series_columns(const Scene& scene) {
  std::vector<std::string> columns{"step",
                                   "time",
                                   "bodies",
                                   "contacts",
                                   "sweeps",
                                   "residual",
                                   "max_penetration",
                                   "kinetic_energy",
                                   "potential_energy"};
  for (const BodySpec& body : scene.bodies) {
    if (body.track) {
      for (const char* column : tracked_columns) {
        columns.push_back(scene.groups[body.group].name + "." + column);
      }
    }
  }
  for (const SinkSpec& sink : scene.sinks) {
    columns.push_back(sink.name + ".count");
    columns.push_back(sink.name + ".mass");
  }
  for (const JointSpec& joint : scene.joints) {
    for (const char* column : joint_columns) {
      columns.push_back(joint.name + "." + column);
    }
  }
  return columns;
}

std::vector<std::string> series_row(const World& world) {
  const std::vector<BodySpec>& specs = world.scene().bodies;
  const bool tracks =
      std::any_of(specs.begin(), specs.end(), [](const BodySpec& spec) { return spec.track; });
  const std::vector<TrackedBody> tracked = tracks ? world.tracked_bodies() : std::vector<TrackedBody>();
  std::vector<std::string> cells;
  if (!world.ranks().is_root()) {
    return cells;
  }
  const Ledger& ledger = world.ledger();
  const StepReport& step = ledger.last_step;
  add_cells(cells, ledger.clock.step, ledger.clock.time(), step.bodies, step.contacts, step.sweeps,
            step.residual, step.max_penetration, step.kinetic_energy, step.potential_energy);
  for (const BodySpec& spec : specs) {
    if (!spec.track) {
      continue;
    }
    const auto body = std::find_if(tracked.begin(), tracked.end(),
                                   [&](const TrackedBody& each) { return each.group == spec.group; });
    if (body != tracked.end() && body->present) {
      const Vec3& position = body->pose.position;
      add_tracked_body(cells, *body, spec.fixed ? position : ledger.lattice.wrap(position));
    } else {
      cells.resize(cells.size() + tracked_columns.size());
    }
  }
  for (const SinkState& sink : ledger.sinks) {
    add_cells(cells, sink.count, sink.mass);
  }
  for (const JointState& joint : ledger.joints) {
    add_joint(cells, joint);
  }
  return cells;
}

}  // namespace scree
