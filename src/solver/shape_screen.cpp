#include "solver/shape_screen.hpp"

#include "geometry/hull.hpp"
#include "geometry/proximity.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

/// Most hulls that are apart show it at once, so the rest are packed anew before they go on.
constexpr int first_steps = 1;
constexpr int most_steps = 12;

/// It has no box: the kernel rounds a point by the radius.
const ShapeScreen::Form ball;

ShapeScreen::Form form_of(const Solid& solid) {
  const Vec3& centre = solid.properties.centre;
  ShapeScreen::Form form{half_box_about(solid.shape, centre) / solid.radius};
  const auto* convex = std::get_if<Convex>(&solid.shape);
  if (convex != nullptr && convex->hull->vertices.size() <= most_screened_corners) {
    for (const Vec3& vertex : convex->hull->vertices) {
      form.corners.push_back(floats_of((vertex - centre) / solid.radius));
    }
  }
  return form;
}

}  // namespace

void ShapeScreen::load(const Tile& tile, std::uint32_t place, Movers& movers) {
  const Body& body = tile.bodies[place];
  if (!body.shaped) {
    bodies_.forms[place] = &ball;
    bodies_.rows[0][place] =
        Row<float>::of(movers.centre_of(place) - tile.centre, body.radius, movers.path_of(place), 0);
    bodies_.rows[1][place] = Row<float>::of({}, 1, {}, body.radius);
    return;
  }
  const Solid& solid = solid_of(body, movers.scene());
  auto known = known_forms_.find(&solid);
  if (known == known_forms_.end()) {
    known = known_forms_.emplace(&solid, form_of(solid)).first;
  }
  const Form* form = &known->second;
  const Mover& mover = movers.body(place);
  const Quaternion& turn = mover.placed.pose.orientation;
  bodies_.forms[place] = form;
  bodies_.rows[0][place] = Row<float>::of(mover.centre - tile.centre, mover.radius, mover.path, mover.swing);
  bodies_.rows[1][place] =
      Row<float>::of({turn.x, turn.y, turn.z}, turn.w, mover.radius * form->half_box, mover.inner_radius);
}

std::span<const ShapeScreen::Verdict> ShapeScreen::judge(const Tile& tile, Movers& movers) {
  const std::span<const ShapePair> pairs = tile.shape_pairs;
  bodies_.forms.assign(tile.bodies.size(), nullptr);
  for (Buffer<Row<float>>& rows : bodies_.rows) {
    rows.resize(tile.bodies.size());
  }
  verdicts_.assign(pairs.size(), {});
  undecided_.clear();
  for (std::uint32_t index = 0; index < pairs.size() && pairs[index].wall_id == 0; ++index) {
    for (const std::uint32_t place : {pairs[index].first, pairs[index].second}) {
      if (bodies_.forms[place] == nullptr) {
        load(tile, place, movers);
      }
    }
    undecided_.push_back(index);
  }
  screen_boxes(bodies_, pairs, undecided_, verdicts_.data());
  for (const int steps : {first_steps, most_steps}) {
    std::size_t left = 0;
    for (const std::uint32_t index : undecided_) {
      undecided_[left] = index;
      left += static_cast<std::size_t>(verdicts_[index].clearance == 0) &
              static_cast<std::size_t>(!bodies_.forms[pairs[index].first]->corners.empty()) &
              static_cast<std::size_t>(!bodies_.forms[pairs[index].second]->corners.empty());
    }
    undecided_.resize(left);
    screen_hulls(bodies_, pairs, undecided_, steps, verdicts_.data());
  }
  return verdicts_;
}

}  // namespace scree
