#include "solver/shape_assembly.hpp"

#include <algorithm>
#include <utility>

#include "geometry/frame.hpp"

namespace scree {
namespace {

/// The bias of a lane with no point: it never closes, and stays finite in single precision.
constexpr double open_bias = 1e12;

template <class Real>
void place_patch(const Tile& tile, const StepContext& context, const Sides& sides, const ContactPatch& patch,
                 ShapeBlock<Real>& shapes) {
  const ShapePair& pair = tile.shape_pairs[patch.pair];
  const Wall* wall = pair.wall_id != 0 ? &context.walls[pair.first] : nullptr;
  PatchBatch<Real>& batch = shapes.batches[patch.slot / batch_size];
  const std::size_t lane = patch.slot % batch_size;
  const Vec3 tangent = geometry::perpendicular(patch.normal);
  const std::array<Vec3, 3> directions{patch.normal, tangent, cross(patch.normal, tangent)};
  for (std::size_t k = 0; k < 3; ++k) {
    set_lane(batch.directions[k], lane, directions[k]);
  }
  batch.friction[lane] =
      context.relaxing ? 0 : static_cast<Real>(properties_of(pair, tile, context).friction);
  const double impulse_scale = context.relaxing ? 0 : 1 / context.mass_unit;
  std::uint32_t index = batch.first_point;
  for (const PatchPoint& point : shapes.contacts.points_of(patch)) {
    PointBatch<Real>& lanes = shapes.points[index];
    for (std::size_t k = 0; k < 3; ++k) {
      set_lane(lanes.levers[0][k], lane,
               components(sides.first.levers, cross(directions[k], point.first_arm)));
      set_lane(lanes.levers[1][k], lane,
               components(sides.second.levers, cross(point.second_arm, directions[k])));
    }
    if (wall != nullptr || vector_of(point.creep) != Vec3{}) {
      const Vec3 velocity = wall == nullptr
                                ? Vec3{}
                                : wall->velocity + cross(wall->angular_velocity, point.first_arm) +
                                      geometry::without(wall->surface_velocity, patch.normal);
      set_lane(lanes.drift, lane,
               components(directions, -(velocity - vector_of(point.creep) / context.step)));
    }
    lanes.bias[lane] = static_cast<Real>(
        (point.bend +
         allowed_approach(point.gap, patch.diameter, context.push_out.part, context.push_out.most,
                          wall == nullptr && !context.relaxing && is_loaded(point.last_impulse))) /
        context.step);
    set_lane(shapes.impulses[1][index++], lane,
             impulse_scale * components(directions, vector_of(point.last_impulse)));
  }
}

/// A correction may have repeated a feature.
void merge_repeats(std::vector<FeatureImpulse>& impulses) {
  std::size_t kept = 0;
  for (const FeatureImpulse& point : impulses) {
    if (kept > 0 && impulses[kept - 1].feature == point.feature &&
        impulses[kept - 1].pair.key() == point.pair.key()) {
      for (int axis = 0; axis < 3; ++axis) {
        impulses[kept - 1].impulse[axis] += point.impulse[axis];
      }
    } else {
      impulses[kept++] = point;
    }
  }
  impulses.resize(kept);
}

}  // namespace

template <class Real>
void ShapeAssembler<Real>::append(const Tile& tile, const StepContext& context, Movers& movers,
                                  Block<Real>& block) {
  ShapeBlock<Real>& shapes = *block.shapes;
  const std::span<ContactPatch> patches = std::span(shapes.contacts.patches).subspan(shapes.packed);
  if (patches.empty()) {
    return;
  }
  colour(tile, context, patches, block);
  open_batches(static_cast<std::uint32_t>(tile.bodies.size()), patches, shapes);
  for (const ContactPatch& patch : patches) {
    place_patch(tile, context, movers.sides_of(tile.shape_pairs[patch.pair]), patch, shapes);
    block.contacts += patch.points;
  }
  shapes.packed = shapes.contacts.patches.size();
}

template <class Real>
void ShapeAssembler<Real>::colour(const Tile& tile, const StepContext& context,
                                  std::span<const ContactPatch> patches, Block<Real>& block) {
  const auto idle_row = static_cast<std::uint32_t>(tile.bodies.size());
  rows_.clear();
  patches_of_body_.assign(idle_row + 1, 0);
  for (const ContactPatch& patch : patches) {
    const ShapePair& pair = tile.shape_pairs[patch.pair];
    rows_.push_back({pair.wall_id != 0 ? idle_row : pair.first, pair.second});
    ++patches_of_body_[rows_.back().first];
    ++patches_of_body_[pair.second];
  }
  for (std::size_t i = 0; i < tile.shared.size(); ++i) {
    block.shared_contacts[i] += patches_of_body_[tile.shared[i].body];
  }
  Buffer<Row<Real>>& velocities = block.velocities[0];
  colouring_.colour(rows_, tile.holdings, heavy_bodies_of(tile, context.heavy_mass),
                    static_cast<std::uint32_t>(velocities.size()));
  for (const Colouring::Moved& moved : colouring_.moved()) {
    rows_[moved.contact] = moved.rows;
  }
  velocities.resize(velocities.size() + colouring_.clones().size(), {});
  block.clones.insert(block.clones.end(), colouring_.clones().begin(), colouring_.clones().end());
  std::ranges::stable_sort(block.clones, {}, &Clone::body);
}

template <class Real>
void ShapeAssembler<Real>::open_batches(std::uint32_t idle_row, std::span<ContactPatch> patches,
                                        ShapeBlock<Real>& shapes) {
  // Within a colour, patches with the most points come first, so that few lanes of a batch stand empty.
  std::array<std::array<std::uint32_t, most_patch_points>, Colouring::most_colours> next_slots{};
  const auto next_slot = [&](std::size_t i) -> std::uint32_t& {
    return next_slots[colouring_.colours()[i]][most_patch_points - patches[i].points];
  };
  for (std::size_t i = 0; i < patches.size(); ++i) {
    ++next_slot(i);
  }
  const std::size_t first_batch = shapes.batches.size();
  std::size_t batches = first_batch;
  for (auto& colour : next_slots) {
    auto slot = static_cast<std::uint32_t>(batches * batch_size);
    for (std::uint32_t& count : colour) {
      slot += std::exchange(count, slot);
    }
    batches = (slot + batch_size - 1) / batch_size;
  }
  PatchBatch<Real> idle{};
  idle.first.values.fill(idle_row);
  idle.second.values.fill(idle_row);
  shapes.batches.resize(batches, idle);
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const std::uint32_t slot = patches[i].slot = next_slot(i)++;
    PatchBatch<Real>& batch = shapes.batches[slot / batch_size];
    batch.first[slot % batch_size] = rows_[i].first;
    batch.second[slot % batch_size] = rows_[i].second;
    batch.points = std::max(batch.points, patches[i].points);
  }
  auto points = static_cast<std::uint32_t>(shapes.points.size());
  for (PatchBatch<Real>& batch : std::span(shapes.batches).subspan(first_batch)) {
    batch.first_point = std::exchange(points, points + batch.points);
  }
  PointBatch<Real> open{};
  open.bias.values.fill(static_cast<Real>(open_bias));
  shapes.points.resize(points, open);
  shapes.impulses[0].resize(points, {});
  shapes.impulses[1].resize(points, {});
}

template <class Real>
void ShapeAssembler<Real>::store_impulses(const Block<Real>& block, int side, const StepContext& context,
                                          Tile& tile) {
  tile.feature_impulses.clear();
  if (!block.shapes) {
    return;
  }
  const ShapeBlock<Real>& shapes = *block.shapes;
  for (const ContactPatch& patch : std::span(shapes.contacts.patches).first(shapes.packed)) {
    for (std::uint32_t point = 0; point < patch.points; ++point) {
      const PairImpulse stored = floats_of(context.mass_unit * shapes.impulse(patch, point, side));
      if (is_loaded(stored)) {
        tile.feature_impulses.push_back(
            {tile.shape_pairs[patch.pair], shapes.contacts.points_of(patch)[point].feature, stored});
      }
    }
  }
  sort_impulses(tile.feature_impulses);
  merge_repeats(tile.feature_impulses);
}

template class ShapeAssembler<float>;
template class ShapeAssembler<double>;

}  // namespace scree
