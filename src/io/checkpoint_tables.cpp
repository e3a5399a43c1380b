#include "io/checkpoint_tables.hpp"

// Each table binds all the fields of its struct, so a new field does not compile until it is stored.

namespace scree {
namespace {

Table<double> returning_table(std::size_t fill) {
  return list_table<double>("ledger/returning/" + std::to_string(fill), "radius");
}

/// All of the ledger but its lists, as one row.
Table<Ledger> ledger_table() {
  Table<Ledger> table("ledger");
  const auto& [clock, lattice, typical_diameter, typical_mass, next_id, named_bodies, fills, sinks, joints,
               flutters, contact_wrenches, totals, last_step] = table.sample;
  table.add("typical_diameter", typical_diameter);
  table.add("typical_mass", typical_mass);
  table.add("next_id", next_id);

  const auto& [step, step_length, stretch_step, stretch_time] = clock;
  table.add("clock/step", step);
  table.add("clock/step_length", step_length);
  table.add("clock/stretch_step", stretch_step);
  table.add("clock/stretch_time", stretch_time);

  const auto& [origin, tile_size, period, tiles_in_period] = lattice;
  table.add("lattice/origin", origin);
  table.add("lattice/tile_size", tile_size);
  table.add("lattice/period", period);
  table.add("lattice/tiles_in_period", tiles_in_period);

  const auto& [inserted, removed, all_sweeps, unconverged_steps, contact_updates, worst_penetration] = totals;
  table.add("totals/inserted", inserted);
  table.add("totals/removed", removed);
  table.add("totals/sweeps", all_sweeps);
  table.add("totals/unconverged_steps", unconverged_steps);
  table.add("totals/contact_updates", contact_updates);
  table.add("totals/max_penetration", worst_penetration);

  const auto& [bodies, contacts, sweeps, residual, converged, penetration, kinetic, potential] = last_step;
  table.add("last_step/bodies", bodies);
  table.add("last_step/contacts", contacts);
  table.add("last_step/sweeps", sweeps);
  table.add("last_step/residual", residual);
  table.add("last_step/converged", converged);
  table.add("last_step/max_penetration", penetration);
  table.add("last_step/kinetic_energy", kinetic);
  table.add("last_step/potential_energy", potential);
  return table;
}

Table<NamedBodyState> named_body_table() {
  Table<NamedBodyState> table("ledger/named_bodies");
  const auto& [id, presence, pose] = table.sample;
  table.add("id", id);
  table.add("presence", presence);
  table.add("position", pose.position);
  table.add("orientation", pose.orientation);
  return table;
}

Table<FillState> fill_table() {
  Table<FillState> table("ledger/fills");
  const auto& [first_id, count, placed, placed_mass, returning] = table.sample;
  table.add("first_id", first_id);
  table.add("count", count);
  table.add("placed", placed);
  table.add("placed_mass", placed_mass);
  return table;
}

Table<SinkState> sink_table() {
  Table<SinkState> table("ledger/sinks");
  const auto& [count, mass] = table.sample;
  table.add("count", count);
  table.add("mass", mass);
  return table;
}

/// Only in the checkpoints of scenes that have joints.
Table<JointState> joint_table() {
  Table<JointState> table("ledger/joints");
  const auto& [position, speed, effort, drive, error, force, torque, present] = table.sample;
  table.add("position", position);
  table.add("speed", speed);
  table.add("effort", effort);
  table.add("drive", drive);
  table.add("error", error);
  table.add("force", force);
  table.add("torque", torque);
  table.add("present", present);
  return table;
}

/// Only in those of scenes that track a body.
Table<Wrench> wrench_table() {
  Table<Wrench> table("ledger/contact_wrenches");
  const auto& [force, torque] = table.sample;
  table.add("force", force);
  table.add("torque", torque);
  return table;
}

void write_text(const Hdf5File& file, const std::string& name, const std::string& text) {
  write_table(file, list_table<char>("scene", name).layout, text.data(), text.size());
}

std::string read_text(const Hdf5File& file, const std::string& name) {
  const std::vector<char> text = read_table(file, list_table<char>("scene", name));
  return {text.begin(), text.end()};
}

void write_probes(const Hdf5File& file, const CheckpointHeader& header) {
  std::size_t index = 0;
  for (const auto& [definition, numbers] : header.probes) {
    const std::string folder = "probes/" + std::to_string(index++);
    write_text(file, folder + "/definition", definition);
    write_table(file, list_table<double>("scene/" + folder, "totals"), numbers);
  }
  if (index > 0) {
    file.set_count("scene", "probe_count", index);
  }
}

void read_probes(const Hdf5File& file, CheckpointHeader& header) {
  const std::uint64_t count =
      file.has_attribute("scene", "probe_count") ? file.count("scene", "probe_count") : 0;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::string folder = "probes/" + std::to_string(index);
    header.probes[read_text(file, folder + "/definition")] =
        read_table(file, list_table<double>("scene/" + folder, "totals"));
  }
}

}  // namespace

Table<Body> body_table() {
  Table<Body> table("bodies");
  const auto& [position, radius, velocity, mass, angular_velocity, inertia, anchor, reach, orientation, id,
               group, fixed, shaped] = table.sample;  // The scene says whether a group is shaped.
  table.add("id", id);
  table.add("group", group);
  table.add("fixed", fixed);
  table.add("radius", radius);
  table.add("mass", mass);
  table.add("inertia", inertia);
  table.add("position", position);
  table.add("orientation", orientation);
  table.add("velocity", velocity);
  table.add("angular_velocity", angular_velocity);
  table.add("anchor", anchor);
  table.add("reach", reach);
  return table;
}

Table<StoredImpulse> impulse_table() {
  Table<StoredImpulse> table("impulses");
  const auto& [first, second, impulse, tile, feature, first_image, second_image, touches_wall] = table.sample;
  table.add("first", first);
  table.add("second", second);
  table.add("feature", feature);
  table.add("first_image", first_image);
  table.add("second_image", second_image);
  table.add("second_touches_wall", touches_wall);
  table.add("tile", tile);
  table.add("impulse", impulse);
  return table;
}

void write_header(const Hdf5File& file, const CheckpointHeader& header) {
  const Ledger& ledger = header.ledger;
  write_text(file, "text", header.scene_text);
  write_text(file, "file", header.scene_file);
  write_probes(file, header);
  write_table(file, ledger_table().layout, &ledger, 1);
  write_table(file, named_body_table(), ledger.named_bodies);
  write_table(file, fill_table(), ledger.fills);
  write_table(file, sink_table(), ledger.sinks);
  if (!ledger.joints.empty()) {
    write_table(file, joint_table(), ledger.joints);
    file.set_count("ledger", "joint_count", ledger.joints.size());
  }
  if (!ledger.flutters.empty()) {
    write_table(file, list_table<Vec3>("ledger", "flutters"), ledger.flutters);
    file.set_count("ledger", "flutter_count", ledger.flutters.size());
  }
  if (!ledger.contact_wrenches.empty()) {
    write_table(file, wrench_table(), ledger.contact_wrenches);
    file.set_count("ledger", "wrench_count", ledger.contact_wrenches.size());
  }
  for (std::size_t fill = 0; fill < ledger.fills.size(); ++fill) {
    write_table(file, returning_table(fill), ledger.fills[fill].returning);
  }
}

CheckpointHeader read_header(const Hdf5File& file) {
  const std::vector<Ledger> ledgers = read_table(file, ledger_table());
  if (ledgers.size() != 1) {
    throw Hdf5Error("the ledger does not have exactly one row");
  }
  CheckpointHeader header{read_text(file, "text"), read_text(file, "file"), ledgers.front()};
  read_probes(file, header);
  Ledger& ledger = header.ledger;
  ledger.named_bodies = read_table(file, named_body_table());
  ledger.fills = read_table(file, fill_table());
  ledger.sinks = read_table(file, sink_table());
  if (file.has_attribute("ledger", "joint_count")) {
    ledger.joints = read_table(file, joint_table());
  }
  if (file.has_attribute("ledger", "flutter_count")) {
    ledger.flutters = read_table(file, list_table<Vec3>("ledger", "flutters"));
  }
  if (file.has_attribute("ledger", "wrench_count")) {
    ledger.contact_wrenches = read_table(file, wrench_table());
  }
  for (std::size_t fill = 0; fill < ledger.fills.size(); ++fill) {
    ledger.fills[fill].returning = read_table(file, returning_table(fill));
  }
  return header;
}

void write_meshes(const Hdf5File& file, const MeshFiles& meshes) {
  std::size_t index = 0;
  for (const auto& [name, soup] : meshes) {
    const std::string folder = "meshes/" + std::to_string(index++);
    write_text(file, folder + "/file", name);
    write_table(file, list_table<Vec3>("scene/" + folder, "vertices"), soup->vertices);
    write_table(file, list_table<VertexTriple>("scene/" + folder, "triangles"), soup->triangles);
  }
  file.set_count("scene", "mesh_count", meshes.size());
}

MeshFiles read_meshes(const Hdf5File& file) {
  MeshFiles meshes;
  for (std::uint64_t index = 0; index < file.count("scene", "mesh_count"); ++index) {
    const std::string folder = "meshes/" + std::to_string(index);
    meshes[read_text(file, folder + "/file")] = std::make_shared<TriangleSoup>(
        TriangleSoup{read_table(file, list_table<Vec3>("scene/" + folder, "vertices")),
                     read_table(file, list_table<VertexTriple>("scene/" + folder, "triangles"))});
  }
  return meshes;
}

}  // namespace scree
