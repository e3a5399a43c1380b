#include "solver/shape_detection.hpp"

#include <algorithm>
#include <span>

#include "geometry/round_wall.hpp"
#include "solver/arcs.hpp"

namespace scree {
namespace {

/// A point's straight path stands for its arc only so far, in radians. Longer turns are left to the check.
constexpr double straight_turn = 0.25;

/// In inner radii. No stride along a path may carry a body's centre through a thin wall.
constexpr double longest_stride = 0.8;
constexpr double most_strides = 4096;
constexpr int most_corrections = 8;

bool stays_clear(const ShapePair& pair, Movers& movers, const PairWatch& watch) {
  if (pair.wall_id != 0) {
    return false;
  }
  const double room = watch.clearance - movers.swing_of(pair.first) - movers.swing_of(pair.second);
  return room > 0 && squared_norm(movers.path_of(pair.second) - movers.path_of(pair.first)) < room * room;
}

NearestCorners in_order(const Sides& sides, const NearestCorners& guess) {
  return sides.reversed ? NearestCorners{guess.count, guess.second, guess.first} : guess;
}

/// Gives a pair's points their last impulses. Those of features that have gone, as when a body rolls, are
/// shared among the new ones that touch.
void recall_impulses(std::span<const FeatureImpulse> last, std::span<const ContactPatch> patches,
                     std::span<PatchPoint> points) {
  Vec3 orphaned;
  for (const FeatureImpulse& old : last) {
    const auto same = std::ranges::find(points, old.feature, &PatchPoint::feature);
    if (same != points.end()) {
      same->last_impulse = old.impulse;
    } else {
      orphaned += vector_of(old.impulse);
    }
  }
  const auto for_each_heir = [&](auto visit) {
    for (const ContactPatch& patch : patches) {
      for (PatchPoint& point : points.subspan(patch.first_point - patches[0].first_point, patch.points)) {
        if (!is_loaded(point.last_impulse) && point.gap < missed_overlap * patch.diameter &&
            dot(orphaned, patch.normal) > 0) {
          visit(point);
        }
      }
    }
  };
  if (orphaned != Vec3{}) {
    double heirs = 0;
    for_each_heir([&](const PatchPoint& /*point*/) { ++heirs; });
    for_each_heir([&](PatchPoint& point) {
      for (int axis = 0; axis < 3; ++axis) {
        point.last_impulse[axis] = static_cast<float>(orphaned[axis] / heirs);
      }
    });
  }
}

/// A blow in this step may send a body across a seam at any speed. If it does not pass, the check stops it.
void open_idle_seams(std::span<const ContactPatch> patches, std::span<PatchPoint> all_points) {
  for (const ContactPatch& patch : patches) {
    const std::span points = all_points.subspan(patch.first_point, patch.points);
    if (patch.is_flush && std::ranges::none_of(points, is_loaded, &PatchPoint::last_impulse)) {
      for (PatchPoint& point : points) {
        point.gap += patch.diameter;
      }
    }
  }
}

}  // namespace

bool joins_shaped_bodies(const Tile& tile, const ShapeContacts& contacts) {
  return std::ranges::any_of(contacts.patches, [&](const ContactPatch& patch) {
    const ShapePair& pair = tile.shape_pairs[patch.pair];
    return pair.wall_id == 0 && tile.bodies[pair.first].shaped && tile.bodies[pair.second].shaped;
  });
}

double ShapeDetector::search(const Sides& sides, double fraction, double margin, const Approach& approach,
                             const NearestCorners& guess) {
  found_.clear();
  const Vec3 offset =
      sides.second.centre - sides.first.centre + fraction * (sides.second.path - sides.first.path);
  const double reach = sides.first.radius + sides.second.radius + margin;
  if (!(squared_norm(offset) <= reach * reach)) {
    return 0;
  }
  const auto [one, other] = sides.placed_at(fraction);
  find_contacts(one, other, margin,
                {sides.reversed ? -approach.travel : approach.travel, approach.sag, approach.asks_for_hidden},
                found_, in_order(sides, guess));
  double deepest = 0;
  for (ContactPoint& contact : found_) {
    contact.normal = sides.reversed ? -contact.normal : contact.normal;
    deepest = std::max(deepest, -contact.gap);
  }
  return deepest;
}

void ShapeDetector::add_patches(std::uint32_t pair, const Sides& sides, double fraction,
                                ShapeContacts& contacts) {
  const Vec3 first_centre = sides.first.centre + fraction * sides.first.path;
  const Vec3 second_centre = sides.second.centre + fraction * sides.second.path;
  while (!found_.empty()) {
    ContactPatch patch{found_[0].normal, sides.diameter(), pair,
                       static_cast<std::uint32_t>(contacts.points.size())};
    patch.is_flush = found_[0].is_flush;
    patch.is_hidden = found_[0].is_hidden;
    std::size_t left = 0;
    for (const ContactPoint& contact : found_) {
      if (patch.points > 0 && (patch.points == most_patch_points || contact.normal != patch.normal ||
                               contact.is_flush != patch.is_flush || contact.is_hidden != patch.is_hidden)) {
        found_[left++] = contact;
        continue;
      }
      const Vec3 half_gap = 0.5 * contact.gap * contact.normal;
      PatchPoint point{contact.point - half_gap - first_centre, contact.point + half_gap - second_centre,
                       contact.gap + contact.leeway, contact.feature | FeatureImpulse::mark};
      if (contact.orbit > 0 && fraction == 0) {
        const Vec3 axis = rotate(sides.first.placed.pose.orientation, {0, 0, 1});
        point.bend = -static_cast<float>(
            geometry::gap_lost_to_curve(contact, axis, sides.second.path - sides.first.path));
      }
      if (fraction > 0) {
        // The gap that it would have had at the start, had it come in a straight line.
        point.gap -= fraction * opening_path(sides, patch.normal, point);
      }
      contacts.points.push_back(point);
      ++patch.points;
    }
    found_.resize(left);
    contacts.patches.push_back(patch);
  }
}

void ShapeDetector::detect(const Tile& tile, Movers& movers, ShapeContacts& contacts) {
  contacts.patches.clear();
  contacts.points.clear();
  contacts.watches.assign(tile.shape_pairs.size(), {});
  auto last = tile.feature_impulses.begin();
  const auto last_end = tile.feature_impulses.end();
  const std::span<const ShapeScreen::Verdict> verdicts = screen_.judge(tile, movers);
  const bool is_periodic = movers.scene().domain.periodic != std::array<bool, 3>{};
  for (std::uint32_t index = 0; index < tile.shape_pairs.size(); ++index) {
    PairWatch& watch = contacts.watches[index];
    const ShapePair& pair = tile.shape_pairs[index];
    watch.clearance = is_periodic && movers.is_other_image(pair) ? HUGE_VAL : verdicts[index].clearance;
    if (watch.clearance > 0) {
      continue;
    }
    const Sides sides = movers.sides_of(pair);
    const RelativeMotion motion(sides);
    const double margin = envelope * sides.diameter() + norm(motion.travel) +
                          motion.swing_radius * std::min(norm(motion.turn), straight_turn);
    watch.guess = verdicts[index].guess;
    watch.sag = movers.sag_of(pair, sides);
    // Whatever a body rests on will stop its fall, which must not turn the next flush edge into a step.
    watch.start_overlap = search(sides, 0, margin,
                                 {motion.travel - sides.second.fall + sides.first.fall, watch.sag,
                                  movers.properties_of(pair).cohesion > 0},
                                 watch.guess);
    watch.clearance = margin;
    for (const ContactPoint& contact : found_) {
      watch.clearance = std::min(watch.clearance, contact.gap);
    }
    if (found_.empty()) {
      continue;
    }
    const std::size_t first_patch = contacts.patches.size();
    const std::size_t first_point = contacts.points.size();
    add_patches(index, sides, 0, contacts);
    const auto begin =
        std::find_if(last, last_end, [&](const auto& old) { return old.pair.key() >= pair.key(); });
    last = std::find_if(begin, last_end, [&](const auto& old) { return old.pair.key() != pair.key(); });
    const std::span patches = std::span(contacts.patches).subspan(first_patch);
    recall_impulses({begin, last}, patches, std::span(contacts.points).subspan(first_point));
    // A body that has yet to meet a funnel's wall will not keep its path.
    for (PatchPoint& point : std::span(contacts.points).subspan(first_point)) {
      point.bend = is_loaded(point.last_impulse) ? point.bend : 0;
    }
    if (begin != last && has_arcs(sides)) {
      search(sides, 1, 2 * margin, {});
      set_arcs(sides, found_, patches, contacts.points);
    }
    open_idle_seams(patches, contacts.points);
  }
}

void ShapeDetector::follow(std::uint32_t pair, const Sides& sides, ShapeContacts& contacts) {
  const RelativeMotion motion(sides);
  PairWatch& watch = contacts.watches[pair];
  const double diameter = sides.diameter();
  const double length = norm(motion.travel) + motion.swing_radius * norm(motion.turn);
  if (!std::isfinite(length) || length <= std::max(watch.clearance, envelope * diameter)) {
    watch.end_overlap = 0;
    return;
  }
  const double tolerance = unforeseen_overlap * diameter;
  if (norm(motion.travel - watch.travel) + motion.swing_radius * norm(motion.turn - watch.turn) < tolerance) {
    return;
  }
  watch.travel = motion.travel;
  watch.turn = motion.turn;
  const double stride = longest_stride * std::min(sides.first.inner_radius, sides.second.inner_radius);
  const auto strides = static_cast<int>(std::min(most_strides, std::ceil(length / stride)));
  for (int taken = 1; taken <= strides; ++taken) {
    const double fraction = static_cast<double>(taken) / strides;
    const auto [one, other] = sides.placed_at(fraction);
    watch.end_overlap = deepest_overlap(one, other, in_order(sides, watch.guess), found_);
    if (watch.end_overlap > std::max({watch.start_overlap, foretold_[pair], norm(watch.sag)}) + tolerance &&
        watch.corrections < most_corrections) {
      ++watch.corrections;
      watch.travel = all_axes(HUGE_VAL);
      search(sides, fraction, envelope * diameter + (1 - fraction) * std::min(length, diameter), {});
      add_patches(pair, sides, fraction, contacts);
      return;
    }
  }
}

Overlap ShapeDetector::check(const Tile& tile, Movers& movers, ShapeContacts& contacts) {
  foretold_.assign(tile.shape_pairs.size(), 0);
  for (const ContactPatch& patch : contacts.patches) {
    const Sides sides = movers.sides_of(tile.shape_pairs[patch.pair]);
    for (const PatchPoint& point : contacts.points_of(patch)) {
      foretold_[patch.pair] =
          std::max(foretold_[patch.pair], -point.gap - point.bend - opening_path(sides, patch.normal, point));
    }
  }
  Overlap overlap;
  for (std::uint32_t pair = 0; pair < tile.shape_pairs.size(); ++pair) {
    if (foretold_[pair] == 0 && stays_clear(tile.shape_pairs[pair], movers, contacts.watches[pair])) {
      contacts.watches[pair].end_overlap = 0;
      continue;
    }
    const Sides sides = movers.sides_of(tile.shape_pairs[pair]);
    follow(pair, sides, contacts);
    const double depth = std::max(foretold_[pair], contacts.watches[pair].end_overlap);
    if (depth > 0) {
      overlap.merge({depth, depth / sides.diameter()});
    }
  }
  return overlap;
}

Overlap ShapeDetector::measure(const Tile& tile, Movers& movers) {
  Overlap overlap;
  for (const ShapePair& pair : tile.shape_pairs) {
    if (movers.is_other_image(pair)) {
      continue;
    }
    const Sides sides = movers.sides_of(pair);
    const double depth = search(sides, 0, 0, {});
    overlap.merge({depth, depth / sides.diameter()});
  }
  return overlap;
}

}  // namespace scree
