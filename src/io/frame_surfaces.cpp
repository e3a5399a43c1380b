#include "io/frame_surfaces.hpp"

#include <map>

#include "dynamics/named_bodies.hpp"
#include "geometry/bounds_tree.hpp"
#include "geometry/tessellation.hpp"
#include "io/drawn_cells.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

/// One body or wall.
struct Figure {
  const TriangleSoup* surface;
  Pose pose;
  double scale;
  BodyId id;
  GroupId group;
  double speed;
};

struct TriangleRow {
  std::array<std::uint64_t, 3> corners{};
  BodyId id = 0;
  GroupId group = 0;
  float speed = 0;
};

/// Gives the places of this rank's figures in a table with so many rows for each surface.
using RowsOfSurface = std::function<std::uint64_t(const TriangleSoup&)>;
using Placing = std::function<RowPlaces(const RowsOfSurface&)>;

SurfaceSize write_figures(SharedFile& file, const std::string& name, const Placing& place,
                          const RowSource<Figure>& figures) {
  const Table<VertexRow> vertices = list_table<VertexRow>(name, "vertices");
  Table<TriangleRow> triangles(name);
  triangles.add("triangles", triangles.sample.corners);
  triangles.add("id", triangles.sample.id);
  triangles.add("group", triangles.sample.group);
  triangles.add("speed", triangles.sample.speed);

  const RowPlaces of_vertices = place([](const TriangleSoup& surface) { return surface.vertices.size(); });
  const RowPlaces of_triangles = place([](const TriangleSoup& surface) { return surface.triangles.size(); });
  SurfaceSize size;
  size.vertices = file.write<VertexRow>(vertices, of_vertices, [&](const auto& visit) {
    figures([&](const Figure& figure) {
      for (const Vec3& vertex : figure.surface->vertices) {
        visit(floats_of(to_world(figure.pose, figure.scale * vertex)));
      }
    });
  });
  size.triangles = file.write<TriangleRow>(triangles, of_triangles, [&](const auto& visit) {
    RowCursor cursor(of_vertices);
    figures([&](const Figure& figure) {
      const std::uint64_t offset = cursor.take(figure.surface->vertices.size()).first;
      for (const auto& [a, b, c] : figure.surface->triangles) {
        visit({{offset + a, offset + b, offset + c},
               figure.id,
               figure.group,
               static_cast<float>(figure.speed)});
      }
    });
  });
  return size;
}

struct Spread {
  Region box = geometry::no_bounds;

  void merge(const Spread& other) { box = geometry::joined(box, other.box); }
};

/// The rectangle of a plane that lies under a box, in the plane's own coordinates.
TriangleSoup part_under(const Region& box, const Plane& plane, const Pose& pose) {
  if (!is_finite(box.max - box.min)) {
    return {};
  }
  const geometry::Frame frame = geometry::frame_around(plane.normal);
  const Vec3 middle = frame.inward(to_local(pose, geometry::middle(box)));
  Vec3 half;
  for (int axis = 0; axis < 2; ++axis) {
    half[axis] = 0.5 * dot(geometry::absolute(rotate(pose.orientation, frame.axes[axis])), box.max - box.min);
  }
  TriangleSoup rectangle{{}, {{0, 1, 3}, {0, 3, 2}}};
  for (const double y : {-half.y, half.y}) {
    for (const double x : {-half.x, half.x}) {
      rectangle.vertices.push_back(frame.outward({middle.x + x, middle.y + y, 0}));
    }
  }
  return rectangle;
}

}  // namespace

SurfaceSize write_body_surfaces(SharedFile& file, const World& world) {
  const Scene& scene = world.scene();
  if (!scene.has_solids()) {
    return {};
  }
  std::map<GroupId, TriangleSoup> surfaces;
  const auto figure_of = [&](const Body& body) {
    const PlacedShape placed = place_solid(solid_of(body, scene), body.radius,
                                           {world.ledger().lattice.wrap(body.position), body.orientation});
    const auto [entry, is_new] = surfaces.try_emplace(body.group);
    if (is_new) {
      entry->second = tessellate(*placed.shape);
    }
    return Figure{&entry->second, placed.pose, placed.scale, body.id, body.group, norm(body.velocity)};
  };
  const Placing place = [&](const RowsOfSurface& rows_of) {
    return world.place_bodies(
        [&](const Body& body) { return body.shaped ? rows_of(*figure_of(body).surface) : 0; });
  };
  return write_figures(file, "shapes", place, [&](const auto& visit) {
    world.for_each_body([&](const Body& body) {
      if (body.shaped) {
        visit(figure_of(body));
      }
    });
  });
}

SurfaceSize write_wall_surfaces(SharedFile& file, const World& world) {
  const Scene& scene = world.scene();
  const Ledger& ledger = world.ledger();
  Spread spread;
  world.for_each_body([&](const Body& body) {
    const Vec3 centre = ledger.lattice.wrap(body.position);
    spread.merge({geometry::widened({centre, centre}, body.radius)});
  });
  spread = world.ranks().merged(spread);
  const RowSource<Figure> walls = [&](const auto& visit) {
    for (std::size_t i = 0; world.ranks().is_root() && i < scene.bodies.size(); ++i) {
      const BodySpec& spec = scene.bodies[i];
      const NamedBodyState& named = ledger.named_bodies[i];
      if (spec.fixed && named.presence == Presence::present) {
        const auto* plane = std::get_if<Plane>(&spec.shape);
        const TriangleSoup surface = plane != nullptr ? part_under(spread.box, *plane, named.pose)
                                                      : tessellate(spec.shape, 0.1 * ledger.typical_diameter);
        visit({&surface, drawn_pose(scene, ledger, i), 1, named.id, spec.group,
               norm(spec.velocity.around(ledger.clock.time(), scene.time.step))});
      }
    }
  };
  const Placing place = [&](const RowsOfSurface& rows_of) {
    std::uint64_t rows = 0;
    walls([&](const Figure& wall) { rows += rows_of(*wall.surface); });
    return RowPlaces::in_rank_order(rows, world.ranks());
  };
  return write_figures(file, "wall_surfaces", place, walls);
}

}  // namespace scree
