#include "io/frame.hpp"

#include <algorithm>

#include "analysis/loaded_contacts.hpp"
#include "dynamics/named_bodies.hpp"
#include "io/drawn_cells.hpp"

namespace scree {
namespace {

struct FrameRow {
  Body body;
  std::int32_t rank = 0;
};

Table<FrameRow> frame_table() {
  Table<FrameRow> table("");
  const Body& body = table.sample.body;
  table.add("id", body.id);
  table.add("group", body.group);
  table.add("radius", body.radius);
  table.add("position", body.position);
  table.add("orientation", body.orientation);
  table.add("velocity", body.velocity);
  table.add("angular_velocity", body.angular_velocity);
  table.add("fixed", body.fixed);
  table.add("rank", table.sample.rank);
  return table;
}

struct ParaViewRow {
  std::uint64_t cell = 0;
  float qw = 0;
  VertexRow qxyz{};
};

/// ParaView has two XDMF readers. One makes no cells unless they are listed, and the other reads no attribute
/// of four components.
void write_paraview_group(SharedFile& file, const World& world, const RowPlaces& places) {
  Table<ParaViewRow> table("paraview");
  table.add("cells", table.sample.cell);
  table.add("qw", table.sample.qw);
  table.add("qxyz", table.sample.qxyz);
  file.write<ParaViewRow>(table, places, [&](const auto& visit) {
    RowCursor cells(places);
    world.for_each_body([&](const Body& body) {
      const auto [w, x, y, z] = body.orientation;
      visit({cells.take(1).first, static_cast<float>(w), floats_of({x, y, z})});
    });
  });
}

struct WallRow {
  GroupId group = 0;
  Vec3 dimensions;
  Pose pose;
};

Table<WallRow> wall_table() {
  Table<WallRow> table("walls");
  table.add("group", table.sample.group);
  table.add("dimensions", table.sample.dimensions);
  table.add("position", table.sample.pose.position);
  table.add("orientation", table.sample.pose.orientation);
  return table;
}

struct Outline {
  std::string kind;
  Vec3 dimensions;
};

Outline outline_of(const Sphere& sphere) { return {"sphere", {sphere.radius, 0, 0}}; }
Outline outline_of(const Plane& plane) { return {"plane", plane.normal}; }
Outline outline_of(const Funnel& funnel) {
  return {funnel.bottom_radius == funnel.top_radius ? "tube" : "funnel",
          {funnel.bottom_radius, funnel.top_radius, funnel.length}};
}

Outline outline_of(const Box& box) { return {"box", box.size}; }
Outline outline_of(const Capsule& capsule) { return {"capsule", {capsule.radius, capsule.length, 0}}; }
Outline outline_of(const Cylinder& cylinder) { return {"cylinder", {cylinder.radius, cylinder.length, 0}}; }
Outline outline_of(const Convex& /*convex*/) { return {"convex", {}}; }
Outline outline_of(const Compound& /*compound*/) { return {"compound", {}}; }
Outline outline_of(const Mesh& /*mesh*/) { return {"mesh", {}}; }

void write_walls(const Hdf5File& file, const Scene& scene, const Ledger& ledger) {
  std::vector<WallRow> walls;
  std::vector<std::string> kinds;
  for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
    const BodySpec& spec = scene.bodies[i];
    const NamedBodyState& state = ledger.named_bodies[i];
    if (spec.fixed && state.presence == Presence::present) {
      const Outline outline = std::visit([](const auto& shape) { return outline_of(shape); }, spec.shape);
      walls.push_back({spec.group, outline.dimensions, drawn_pose(scene, ledger, i)});
      kinds.push_back(outline.kind);
    }
  }
  write_table(file, wall_table(), walls);
  file.write_strings("walls/kind", kinds);
}

void write_group_names(const Hdf5File& file, const Scene& scene) {
  std::vector<std::string> names;
  names.reserve(scene.groups.size());
  for (const Group& group : scene.groups) {
    names.push_back(group.name);
  }
  file.write_strings("group_names", names);
}

std::uint64_t write_network(SharedFile& file, const Communicator& ranks, const ContactNetwork& network) {
  const std::vector<NetworkLink>& links = network.links;
  Table<NetworkLink> table("contacts");
  table.add("first", table.sample.first);
  table.add("second", table.sample.second);
  table.add("touches_wall", table.sample.touches_wall);
  table.add("point", table.sample.point);
  table.add("normal", table.sample.normal);
  table.add("force", table.sample.force);
  file.write<VertexRow>(list_table<VertexRow>("contacts", "vertices"), network.places.times(2),
                        [&](const auto& visit) {
                          for (const NetworkLink& link : links) {
                            visit(link.ends[0]);
                            visit(link.ends[1]);
                          }
                        });
  write_separate_cells<2>(file, ranks, "contacts", links.size());
  return file.write<NetworkLink>(table, network.places,
                                 [&](const auto& visit) { std::ranges::for_each(links, visit); });
}

void write_size(const Hdf5File& file, const std::string& kind, const SurfaceSize& size) {
  file.set_count("/", kind + "_vertices", size.vertices);
  file.set_count("/", kind + "_triangles", size.triangles);
}

SurfaceSize read_size(const Hdf5File& file, const std::string& kind) {
  return {file.count("/", kind + "_vertices"), file.count("/", kind + "_triangles")};
}

}  // namespace

FrameEntry write_frame(const std::filesystem::path& file, const World& world, const ContactNetwork& network) {
  const Ledger& ledger = world.ledger();
  const RowSource<FrameRow> rows = [&](const auto& visit) {
    world.for_each_body([&](const Body& body) {
      FrameRow row{body, world.ranks().rank()};
      row.body.position = ledger.lattice.wrap(body.position);
      visit(row);
    });
  };
  const RowPlaces places = world.place_bodies();
  SharedFile shared(file, world.ranks(), world.scene().parallel.io_hints);
  const FrameEntry entry{ledger.clock.step,
                         ledger.clock.time(),
                         shared.write(frame_table(), places, rows),
                         write_body_surfaces(shared, world),
                         write_wall_surfaces(shared, world),
                         world.scene().output.contacts ? write_network(shared, world.ranks(), network) : 0};
  write_paraview_group(shared, world, places);
  shared.finish([&](const Hdf5File& whole) {
    whole.set_count("/", "step", entry.step);
    whole.set_real("/", "time", entry.time);
    whole.set_count("/", "contacts", entry.contacts);
    write_size(whole, "shape", entry.shapes);
    write_size(whole, "wall", entry.walls);
    write_group_names(whole, world.scene());
    write_walls(whole, world.scene(), ledger);
  });
  return entry;
}

FrameEntry read_frame_entry(const std::filesystem::path& file) {
  const Hdf5File frame = Hdf5File::open_to_read(file);
  return {frame.count("/", "step"),
          frame.real("/", "time"),
          frame.open_dataset("id", row_type_of<BodyId>()).rows(),
          read_size(frame, "shape"),
          read_size(frame, "wall"),
          frame.count("/", "contacts")};
}

}  // namespace scree
