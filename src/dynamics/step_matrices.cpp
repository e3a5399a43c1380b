#include "dynamics/step_matrices.hpp"

#include <algorithm>
#include <utility>

#include "dynamics/world_state.hpp"
#include "solver/shape_block.hpp"
#include "solver/solved_block.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

constexpr int rows_of_body = 6;

Vec3 in_lane(const VectorLanes<double>& lanes, std::size_t lane) {
  return {lanes[0][lane], lanes[1][lane], lanes[2][lane]};
}

void add_entry(matrix::SparseMatrix& matrix, int row, int column, double value) {
  if (value != 0) {
    matrix.entries.push_back({row, column, value});
  }
}

void add_body(const Body& body, const Scene& scene, matrix::Problem& problem) {
  const Gyration gyration = gyration_of(body, scene);
  const double spin_mass = body.shaped ? body.mass : body.inertia / (body.radius * body.radius);
  const auto inertia_times = [&](const Vec3& turn) {
    return spin_mass * gyration.moment(gyration.spin(turn));
  };
  const Vec3 momentum = body.mass * (body.velocity + scene.time.step * scene.gravity);
  const Vec3 angular_momentum = inertia_times(body.angular_velocity);
  const int first = problem.mass.rows;
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 unit;
    unit[axis] = 1;
    add_entry(problem.mass, first + axis, first + axis, body.mass);
    add_entry(problem.mass, first + 3 + axis, first + 3 + axis, inertia_times(unit)[axis]);
    for (int other = 0; other < axis; ++other) {
      add_entry(problem.mass, first + 3 + other, first + 3 + axis, inertia_times(unit)[other]);
      add_entry(problem.mass, first + 3 + axis, first + 3 + other, inertia_times(unit)[other]);
    }
  }
  problem.mass.rows = problem.mass.columns = problem.contact_matrix.rows = first + rows_of_body;
  problem.momenta.insert(problem.momenta.end(), {momentum.x, momentum.y, momentum.z, angular_momentum.x,
                                                 angular_momentum.y, angular_momentum.z});
}

/// Turns the contacts of one block into columns of H.
class ColumnWriter {
 public:
  ColumnWriter(const Tile& tile, const Block<double>& block, const Scene& scene,
               const std::vector<Body>& bodies, matrix::Problem& problem)
      : tile_(tile), block_(block), scene_(scene), bodies_(bodies), problem_(problem) {}

  void add_spheres() {
    for (std::size_t at = 1; at < block_.batches.size(); ++at) {
      const Batch<double>& batch = block_.batches[at];
      for (std::size_t lane = 0; lane < batch_size; ++lane) {
        if (batch.second[lane] == tile_.bodies.size()) {
          continue;
        }
        const Vec3 normal = in_lane(batch.normal, lane);
        const Vec3 tangent = geometry::perpendicular(normal);
        double offset = batch.bias[lane];
        for (const Vec3& direction : {normal, tangent, cross(normal, tangent)}) {
          const Vec3 lever = cross(direction, normal);
          add_column({batch.first[lane], batch.second[lane]}, direction, {lever, lever},
                     std::exchange(offset, 0));
        }
        problem_.friction.push_back(block_.friction[block_.same_friction ? 0 : at][lane]);
      }
    }
  }

  void add_patches(const ShapeBlock<double>& shapes) {
    for (const ContactPatch& patch : std::span(shapes.contacts.patches).first(shapes.packed)) {
      const PatchBatch<double>& batch = shapes.batches[patch.slot / batch_size];
      const std::size_t lane = patch.slot % batch_size;
      for (const PointBatch<double>& point :
           std::span(shapes.points).subspan(batch.first_point, patch.points)) {
        for (std::size_t k = 0; k < 3; ++k) {
          add_column({batch.first[lane], batch.second[lane]}, in_lane(batch.directions[k], lane),
                     {in_lane(point.levers[0][k], lane), in_lane(point.levers[1][k], lane)},
                     point.drift[k][lane] + (k == 0 ? point.bias[lane] : 0));
        }
        problem_.friction.push_back(batch.friction[lane]);
      }
    }
  }

 private:
  /// None for a wall or a fixed body.
  [[nodiscard]] const Body* moving_body(std::uint32_t row) const {
    if (row > tile_.bodies.size()) {
      const auto clone = std::ranges::find(block_.clones, row, &Clone::row);
      row = clone != block_.clones.end() ? clone->body : row;
    }
    if (row >= tile_.bodies.size() || tile_.bodies[row].fixed) {
      return nullptr;
    }
    return &*std::ranges::lower_bound(bodies_, tile_.bodies[row].id, {}, &Body::id);
  }

  /// The levers say what each body's spin adds to the relative velocity along `direction`.
  void add_column(std::array<std::uint32_t, 2> rows, const Vec3& direction, const std::array<Vec3, 2>& levers,
                  double offset) {
    const int column = problem_.contact_matrix.columns++;
    for (std::size_t side = 0; side < 2; ++side) {
      const Vec3 push = side == 0 ? -direction : direction;
      const Body* body = moving_body(rows[side]);
      if (body == nullptr) {
        offset += dot(push, block_.velocities[0][rows[side]].front());
        continue;
      }
      const auto first = rows_of_body * static_cast<int>(body - bodies_.data());
      const Vec3 moment = gyration_of(*body, scene_).moment(levers[side]);
      for (int axis = 0; axis < 3; ++axis) {
        add_entry(problem_.contact_matrix, first + axis, column, push[axis]);
        add_entry(problem_.contact_matrix, first + 3 + axis, column, moment[axis]);
      }
    }
    problem_.contact_offsets.push_back(offset);
  }

  const Tile& tile_;
  const Block<double>& block_;
  const Scene& scene_;
  const std::vector<Body>& bodies_;  ///< The moving ones by id, as they were at the start of the step.
  matrix::Problem& problem_;
};

}  // namespace

StepMatrices advance_and_describe(World& world) {
  const WorldState& state = world.state();
  std::vector<Body> bodies;
  world.for_each_body([&](const Body& body) {
    if (!body.fixed) {
      bodies.push_back(body);
    }
  });
  std::ranges::sort(bodies, {}, &Body::id);
  StepMatrices matrices{{.form = matrix::Problem::Form::global}, {}};
  for (const Body& body : bodies) {
    matrices.bodies.push_back(body.id);
    add_body(body, state.scene, matrices.problem);
  }
  // Only the solve tells which pairs are contacts.
  world.advance([&] {
    for (std::size_t tile = 0; tile < state.tiling.tiles.size(); ++tile) {
      const Block<double>& block = solved_block(*state.solver, tile);
      ColumnWriter writer(state.tiling.tiles[tile], block, state.scene, bodies, matrices.problem);
      writer.add_spheres();
      if (block.shapes) {
        writer.add_patches(*block.shapes);
      }
    }
  });
  return matrices;
}

}  // namespace scree
