#include "io/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/atoms.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"
#include "io/shared_text.hpp"
#include "parallel/routing.hpp"
#include "scree/error.hpp"
#include "tiles/partition.hpp"

namespace scree {
namespace {

struct State {
  const Scene& scene;
  const Ledger& ledger;
  const std::vector<Body>& bodies;  ///< This rank's.
  const Communicator& ranks;
};

using Sections = std::vector<TextSource>;

TextSource heading(const State& state, const std::string& text) {
  return [own = state.ranks.is_root() ? text : std::string()](const TextSink& write) { write(own); };
}

TextSource rows(const State& state, std::function<std::string(const Body&)> row_of) {
  return [&state, row_of = std::move(row_of)](const TextSink& write) {
    for (const Body& body : state.bodies) {
      write(row_of(body));
    }
  };
}

std::string joined(const Vec3& vector, char separator) {
  return fmt::format("{1}{0}{2}{0}{3}", separator, vector.x, vector.y, vector.z);
}

Sections csv_sections(const State& state) {
  const auto row = [&state](const Body& body) {
    const Group& group = state.scene.groups.at(body.group);
    const Quaternion& turn = body.orientation;
    return body.fixed ? std::string()
                      : fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", body.id, csv_text(group.name),
                                    group.shape_name, body.radius, body.mass, joined(body.position, ','),
                                    turn.w, turn.x, turn.y, turn.z, joined(body.velocity, ','),
                                    joined(body.angular_velocity, ','));
  };
  return {heading(state, "id,name,shape,radius,mass,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n"),
          rows(state, row)};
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
      low = std::min(std::isfinite(low) ? low : never, state.ranks.min(held.min[axis]));
      high = std::max(std::isfinite(high) ? high : -never, state.ranks.max(held.max[axis]));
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

Sections lammps_data_sections(const State& state) {
  const AtomTypes types = atom_types(state.bodies, state.scene, state.ranks);
  const std::uint64_t atoms = state.ranks.sum(state.bodies.size());
  std::string top = fmt::format("LAMMPS data file from scree, timestep = {}\n\n", state.ledger.clock.step);
  for (const auto& [kind, type] : types) {
    top += fmt::format("# type {}: {}{}\n", type, state.scene.groups.at(kind.second).name,
                       kind.first ? " (fixed)" : "");
  }
  top += fmt::format("\n{} atoms\n{} atom types\n\n", atoms, std::max<std::size_t>(types.size(), 1));
  const Region box = atom_box(state);
  for (int axis = 0; axis < 3; ++axis) {
    top += fmt::format("{0} {1} {2}lo {2}hi\n", box.min[axis], box.max[axis], "xyz"[axis]);
  }
  if (atoms == 0) {
    return {heading(state, top)};
  }
  const auto atom = [types](const Body& body) {
    return fmt::format("{} {} {} {} {}\n", body.id, types.at({body.fixed, body.group}), 2 * body.radius,
                       atom_mass(body) / sphere_volume(body.radius), joined(body.position, ' '));
  };
  const auto velocities = [](const Body& body) {
    return fmt::format("{} {} {}\n", body.id, joined(body.velocity, ' '), joined(body.angular_velocity, ' '));
  };
  return {heading(state, top + "\nAtoms # sphere\n\n"), rows(state, atom), heading(state, "\nVelocities\n\n"),
          rows(state, velocities)};
}

Sections lammps_dump_sections(const State& state) {
  std::string top = fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS",
                                state.ledger.clock.step, state.ranks.sum(state.bodies.size()));
  for (const bool periodic : state.scene.domain.periodic) {
    top += periodic ? " pp" : " ff";
  }
  const Region box = atom_box(state);
  for (int axis = 0; axis < 3; ++axis) {
    top += fmt::format("\n{} {}", box.min[axis], box.max[axis]);
  }
  top += "\nITEM: ATOMS id type radius mass x y z vx vy vz omegax omegay omegaz\n";
  const auto atom = [types = atom_types(state.bodies, state.scene, state.ranks)](const Body& body) {
    return fmt::format("{} {} {} {} {} {} {}\n", body.id, types.at({body.fixed, body.group}), body.radius,
                       atom_mass(body), joined(body.position, ' '), joined(body.velocity, ' '),
                       joined(body.angular_velocity, ' '));
  };
  return {heading(state, top), rows(state, atom)};
}

/// Gives each rank an even run of the ids, in order.
void sort_by_id(std::vector<Body>& bodies, const Communicator& ranks) {
  if (ranks.size() > 1) {
    std::vector<WeightedTile> ids;
    ids.reserve(bodies.size());
    for (const Body& body : bodies) {
      ids.push_back({body.id, 1});
    }
    const Partition runs(std::move(ids), ranks);
    Mail<Body> mail;
    for (const Body& body : std::exchange(bodies, {})) {
      mail[runs.rank_of(body.id)].push_back(body);
    }
    bodies = all_items(route(ranks, std::move(mail)));
  }
  std::sort(bodies.begin(), bodies.end(), [](const Body& a, const Body& b) { return a.id < b.id; });
}

}  // namespace

ExportFormat export_format_of(const std::filesystem::path& file) {
  const std::map<std::string, ExportFormat> formats{{".csv", ExportFormat::csv},
                                                    {".data", ExportFormat::lammps_data},
                                                    {".dump", ExportFormat::lammps_dump}};
  const auto found = formats.find(extension_of(file));
  if (found == formats.end()) {
    throw InputError(fmt::format(
        "{}: the extension picks the format; use .csv, .data or .dump, or .hdf5 for FCLIB", file.string()));
  }
  return found->second;
}

void write_export(const std::filesystem::path& file, ExportFormat format, const Scene& scene,
                  const Ledger& ledger, std::vector<Body> bodies, const Communicator& ranks) {
  if (const Group* group = format != ExportFormat::csv ? group_unlike_atoms(bodies, scene, ranks) : nullptr) {
    throw InputError(
        fmt::format("{}: a LAMMPS file holds only uniform spheres, and \"{}\" is not one; export to .csv",
                    file.string(), group->name));
  }
  sort_by_id(bodies, ranks);
  for (Body& body : bodies) {
    body.position = ledger.lattice.wrap(body.position);
  }
  const State state{scene, ledger, bodies, ranks};
  write_shared_text(file, ranks, scene.parallel.io_hints,
                    format == ExportFormat::csv           ? csv_sections(state)
                    : format == ExportFormat::lammps_data ? lammps_data_sections(state)
                                                          : lammps_dump_sections(state));
}

}  // namespace scree
