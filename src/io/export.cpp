#include "io/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/csv.hpp"
#include "io/files.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

struct State {
  const Scene& scene;
  const Ledger& ledger;
  const std::vector<Body>& bodies;
};

std::string joined(const Vec3& vector, char separator) {
  return fmt::format("{1}{0}{2}{0}{3}", separator, vector.x, vector.y, vector.z);
}

void write_csv(OutputFile& output, const State& state) {
  output.write("id,name,shape,radius,mass,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n");
  for (const Body& body : state.bodies) {
    if (!body.fixed) {
      const Group& group = state.scene.groups.at(body.group);
      const Quaternion& turn = body.orientation;
      output.write(fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", body.id, csv_text(group.name),
                               group.shape_name, body.radius, body.mass, joined(body.position, ','), turn.w,
                               turn.x, turn.y, turn.z, joined(body.velocity, ','),
                               joined(body.angular_velocity, ',')));
    }
  }
}

/// LAMMPS types, from 1: the groups that have moving bodies, then those that have fixed ones.
using AtomTypes = std::map<std::pair<bool, GroupId>, int>;

AtomTypes atom_types(const State& state) {
  AtomTypes types;
  for (const Body& body : state.bodies) {
    types[{body.fixed, body.group}] = 0;
  }
  int next = 1;
  for (auto& [kind, type] : types) {
    type = next++;
  }
  return types;
}

/// The domain, closed where it is unbounded and widened where it must be to hold every body.
Region atom_box(const State& state) {
  const Domain& domain = state.scene.domain;
  Region held{all_axes(never), all_axes(-never)};
  for (const Body& body : state.bodies) {
    held.min = min(held.min, body.position - all_axes(body.radius));
    held.max = max(held.max, body.position + all_axes(body.radius));
  }
  Region box{domain.min, domain.max};
  for (int axis = 0; axis < 3; ++axis) {
    double& low = box.min[axis];
    double& high = box.max[axis];
    if (!domain.periodic[axis]) {
      low = std::min(std::isfinite(low) ? low : never, held.min[axis]);
      high = std::max(std::isfinite(high) ? high : -never, held.max[axis]);
    }
    if (!(low < high)) {
      low = 0;
      high = 1;
    }
  }
  return box;
}

/// LAMMPS refuses a massless atom, even one that never moves.
double atom_mass(const Body& body) { return body.mass > 0 ? body.mass : sphere_volume(body.radius); }

void write_lammps_data(OutputFile& output, const State& state) {
  const AtomTypes types = atom_types(state);
  const Clock& clock = state.ledger.clock;
  output.write(fmt::format("LAMMPS data file from scree, timestep = {}\n\n", clock.step));
  for (const auto& [kind, type] : types) {
    output.write(fmt::format("# type {}: {}{}\n", type, state.scene.groups.at(kind.second).name,
                             kind.first ? " (fixed)" : ""));
  }
  output.write(fmt::format("\n{} atoms\n{} atom types\n\n", state.bodies.size(),
                           std::max<std::size_t>(types.size(), 1)));
  const Region box = atom_box(state);
  for (int axis = 0; axis < 3; ++axis) {
    output.write(fmt::format("{0} {1} {2}lo {2}hi\n", box.min[axis], box.max[axis], "xyz"[axis]));
  }
  if (state.bodies.empty()) {
    return;
  }
  output.write("\nAtoms # sphere\n\n");
  for (const Body& body : state.bodies) {
    output.write(fmt::format("{} {} {} {} {}\n", body.id, types.at({body.fixed, body.group}), 2 * body.radius,
                             atom_mass(body) / sphere_volume(body.radius), joined(body.position, ' ')));
  }
  output.write("\nVelocities\n\n");
  for (const Body& body : state.bodies) {
    output.write(
        fmt::format("{} {} {}\n", body.id, joined(body.velocity, ' '), joined(body.angular_velocity, ' ')));
  }
}

void write_lammps_dump(OutputFile& output, const State& state) {
  output.write(fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS",
                           state.ledger.clock.step, state.bodies.size()));
  for (const bool periodic : state.scene.domain.periodic) {
    output.write(periodic ? " pp" : " ff");
  }
  const Region box = atom_box(state);
  for (int axis = 0; axis < 3; ++axis) {
    output.write(fmt::format("\n{} {}", box.min[axis], box.max[axis]));
  }
  output.write("\nITEM: ATOMS id type radius mass x y z vx vy vz omegax omegay omegaz\n");
  const AtomTypes types = atom_types(state);
  for (const Body& body : state.bodies) {
    output.write(fmt::format("{} {} {} {} {} {} {}\n", body.id, types.at({body.fixed, body.group}),
                             body.radius, atom_mass(body), joined(body.position, ' '),
                             joined(body.velocity, ' '), joined(body.angular_velocity, ' ')));
  }
}

}  // namespace

ExportFormat export_format_of(const std::filesystem::path& file) {
  const std::map<std::string, ExportFormat> formats{{".csv", ExportFormat::csv},
                                                    {".data", ExportFormat::lammps_data},
                                                    {".dump", ExportFormat::lammps_dump}};
  const auto found = formats.find(extension_of(file));
  if (found == formats.end()) {
    throw InputError(
        fmt::format("{}: the extension picks the format; use .csv, .data or .dump", file.string()));
  }
  return found->second;
}

void write_export(const std::filesystem::path& file, ExportFormat format, const Scene& scene,
                  const Ledger& ledger, std::vector<Body> bodies) {
  for (const Group& group : scene.groups) {
    if (group.solid && format != ExportFormat::csv) {
      throw InputError(
          fmt::format("{}: a LAMMPS file holds only uniform spheres, and \"{}\" is not one; export to .csv",
                      file.string(), group.name));
    }
  }
  std::sort(bodies.begin(), bodies.end(), [](const Body& a, const Body& b) { return a.id < b.id; });
  for (Body& body : bodies) {
    body.position = ledger.lattice.wrap(body.position);
  }
  const State state{scene, ledger, bodies};
  OutputFile output(partial_path(file), OutputFile::Mode::replace);
  switch (format) {
    case ExportFormat::csv:
      write_csv(output, state);
      break;
    case ExportFormat::lammps_data:
      write_lammps_data(output, state);
      break;
    case ExportFormat::lammps_dump:
      write_lammps_dump(output, state);
      break;
  }
  output.flush();
  publish(file);
}

}  // namespace scree
