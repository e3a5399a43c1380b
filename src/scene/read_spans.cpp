#include "scene/read_spans.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/tessellation.hpp"
#include "scene/sections.hpp"

namespace scree {
namespace {

/// Tiles hold a copy of a body for each period that its bounding sphere covers.
constexpr double most_periods = 32;

void check_size(const Field& entry, const Group& group, const Domain& domain) {
  const double diameter = 2 * group.solid->radius;
  for (int axis = 0; axis < 3; ++axis) {
    const double period = domain.max[axis] - domain.min[axis];
    const double largest = (group.spans[axis] ? most_periods : 0.5) * period;
    if (domain.periodic[axis] && diameter * (1 - 1e-12) > largest) {
      entry.fail(fmt::format(
          "has a bounding diameter of {:g}, but the periodic length along {} allows {:g}; lengthen it{}",
          diameter, axis_words[axis], largest,
          group.spans[axis] ? "" : fmt::format(R"(, or add "{}" to the body's spans)", axis_words[axis])));
    }
  }
}

/// From its centre of mass, as it starts.
Region extents_of(const BodySpec& body, const Solid& solid) {
  Region extents;
  for (const Vec3& vertex : tessellate(solid.shape).vertices) {
    const Vec3 offset = rotate(body.pose.orientation, vertex - solid.properties.centre);
    extents = {min(extents.min, offset), max(extents.max, offset)};
  }
  return extents;
}

}  // namespace

void read_spans(const Field& entry, const BodySpec& body, Scene& scene) {
  Group& group = scene.groups[body.group];
  if (body.fixed || std::holds_alternative<Sphere>(body.shape)) {
    entry.refuse("spans", "applies only to a moving body that is not a sphere");
    return;
  }
  if (const auto spans = entry.find("spans")) {
    for (const Field& item : spans->items()) {
      const std::size_t axis = item.choice(axis_words);
      if (!scene.domain.periodic[axis]) {
        item.fail(fmt::format("names {}, which is not in domain.periodic", axis_words[axis]));
      }
      group.spans[axis] = true;
    }
    if (std::ranges::count(group.spans, true) == 3) {
      spans->fail("names all three axes; a body can span two at most");
    }
  }
  check_size(entry, group, scene.domain);
}

void check_overhangs(const std::vector<Field>& entries, const Scene& scene) {
  double grain = 0;
  for (const FillSpec& fill : scene.fills) {
    grain = std::max(grain, largest_size(fill.radius));
  }
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const Group& group = scene.groups[scene.bodies[index].group];
    if (!group.spans_any()) {
      continue;
    }
    const Region extents = extents_of(scene.bodies[index], *group.solid);
    for (int axis = 0; axis < 3; ++axis) {
      const double half = 0.5 * (scene.domain.max[axis] - scene.domain.min[axis]);
      const double rounding = 1e-6 * half;
      const double shorter = std::min(-extents.min[axis], extents.max[axis]);
      const double longer = std::max(-extents.min[axis], extents.max[axis]);
      if (group.spans[axis] && shorter < half + grain - rounding && longer > half - grain + rounding) {
        entries[index].require("spans").fail(fmt::format(
            "needs the body to reach {:g} from its centre both ways along {}, which is half a "
            "period and a grain's radius, or else no more than {:g}; it reaches from {:g} to {:g}",
            half + grain, axis_words[axis], half - grain, extents.min[axis], extents.max[axis]));
      }
    }
  }
}

}  // namespace scree
