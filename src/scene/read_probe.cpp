#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "geometry/tessellation.hpp"
#include "geometry/triangle.hpp"
#include "scene/probe_spec.hpp"
#include "scene/sections.hpp"

namespace scree {
namespace {

constexpr std::array<const char*, 5> type_words{"bulk", "flow", "wall", "mixing", "residence"};

/// Bins, or wall triangles: every rank keeps a few words for each.
constexpr int most_cells = 4'000'000;

/// A name becomes a folder's, at up to three letters for each of its bytes.
constexpr std::size_t longest_name = 75;

void check_keys(const Field& entry, ProbeType type) {
  const std::array<Words, type_words.size()> keys{{{"region", "bins", "every"},
                                                   {"position", "normal", "region"},
                                                   {"body", "resolution", "wear_coefficient", "every"},
                                                   {"region", "bins", "every"},
                                                   {"sink"}}};
  const Words& own = keys[static_cast<std::size_t>(type)];
  for (const Words& others : keys) {
    for (const auto& key : others) {
      if (std::ranges::count(own, key) == 0) {
        entry.refuse(key, fmt::format("does not apply to a probe of type \"{}\", which takes fill, {}",
                                      word_for(type), fmt::join(own, ", ")));
      }
    }
  }
}

GroupId read_group(const Field& name, const Scene& scene) {
  Words names;
  std::vector<GroupId> groups;
  const auto add = [&](GroupId group) {
    names.push_back(scene.groups[group].name);
    groups.push_back(group);
  };
  for (const FillSpec& fill : scene.fills) {
    add(fill.group);
  }
  for (const ImportSpec& import : scene.imports) {
    add(import.group);
  }
  return groups[name.reference("fill", names)];
}

Region read_probed_region(const Field& field, const Domain& domain) {
  const Region region = read_region(field);
  for (int axis = 0; axis < 3; ++axis) {
    const double slack = 1e-12 * (std::abs(region.min[axis]) + std::abs(region.max[axis]));
    if (domain.periodic[axis] &&
        (region.min[axis] + slack < domain.min[axis] || region.max[axis] - slack > domain.max[axis])) {
      field.fail(fmt::format("runs from {} to {} along {}, beyond the period from {} to {}; shrink it",
                             region.min[axis], region.max[axis], axis_words[axis], domain.min[axis],
                             domain.max[axis]));
    }
  }
  return region;
}

std::array<int, 3> read_bins(const Field& field, const Region& region) {
  const std::vector<Field> counts = field.items(3, "three counts, as in [1, 1, 20]");
  const std::array<int, 3> bins{counts[0].positive_int(), counts[1].positive_int(), counts[2].positive_int()};
  if (region.cylinder && bins[1] != 1) {
    field.must_be("[rings, 1, layers] in a cylinder");
  }
  if (1.0 * bins[0] * bins[1] * bins[2] > most_cells) {
    field.fail(fmt::format("asks for more than {} bins; use fewer, or several probes", most_cells));
  }
  return bins;
}

void read_wall(const Field& entry, const Scene& scene, ProbeSpec& probe) {
  Words names;
  for (const BodySpec& body : scene.bodies) {
    names.push_back(scene.groups[body.group].name);
  }
  const Field name = entry.require("body");
  probe.body = name.reference("body", names);
  const BodySpec& wall = scene.bodies[probe.body];
  if (!wall.fixed) {
    name.fail("names a moving body; a wall probe needs a fixed one");
  }
  if (std::holds_alternative<Plane>(wall.shape)) {
    name.fail("names a plane, which has no triangles; make it a fixed box, or give it track = true");
  }
  entry.read("wear_coefficient", probe.wear_coefficient, &Field::positive);
  entry.read("resolution", probe.resolution, &Field::positive);
  if (!probe.resolution) {
    return;
  }
  const TriangleSoup surface = tessellate(wall.shape);
  double pieces = 0;
  for (const VertexTriple& triangle : surface.triangles) {
    const auto [a, b, c] = geometry::corners_of(surface.vertices, triangle);
    pieces += 4 * norm(cross(b - a, c - a)) / (*probe.resolution * *probe.resolution) +
              2 * (norm(b - a) + norm(c - b) + norm(a - c)) / *probe.resolution;
  }
  if (pieces > most_cells) {
    entry.require("resolution")
        .fail(fmt::format("would cut the wall into more than {} triangles; raise it", most_cells));
  }
}

// Adding zero turns -0 into 0.
std::string spell(const Vec3& v) { return fmt::format("[{}, {}, {}]", v.x + 0.0, v.y + 0.0, v.z + 0.0); }

std::string definition_of(const ProbeSpec& probe, const Scene& scene) {
  std::string text = word_for(probe.type);
  if (probe.type == ProbeType::flow) {
    text += fmt::format(" through {} along {}", spell(probe.position), spell(probe.normal));
  } else if (probe.type == ProbeType::wall) {
    text += fmt::format(" \"{}\" with wear coefficient {}", scene.groups[scene.bodies[probe.body].group].name,
                        probe.wear_coefficient);
  } else if (probe.type == ProbeType::residence) {
    text += fmt::format(" until \"{}\"", scene.sinks[probe.sink].name);
  }
  if (probe.resolution) {
    text += fmt::format(" at resolution {}", *probe.resolution);
  }
  if (probe.fill) {
    text += fmt::format(" of \"{}\"", scene.groups[*probe.fill].name);
  }
  if (probe.region) {
    text += fmt::format(" in the {} from {} to {}", probe.region->cylinder ? "cylinder" : "box",
                        spell(probe.region->min), spell(probe.region->max));
  }
  return probe.bins ? text + fmt::format(" with {} bins", fmt::join(*probe.bins, " x ")) : text;
}

}  // namespace

const char* word_for(ProbeType type) { return type_words[static_cast<std::size_t>(type)]; }

ProbeSpec read_probe(const Field& entry, const Scene& scene) {
  entry.expect_keys({"name", "type", "fill", "every", "region", "bins", "position", "normal", "body",
                     "resolution", "wear_coefficient", "sink"});
  ProbeSpec probe{.name = entry.node().key};
  if (probe.name.size() > longest_name) {
    entry.require("name").must_be(fmt::format("at most {} bytes long, as it names a folder", longest_name));
  }
  entry.read_choice("type", probe.type, Words(type_words.begin(), type_words.end()));
  check_keys(entry, probe.type);
  entry.read("every", probe.every, &Field::positive);

  const bool mixing = probe.type == ProbeType::mixing;
  if (mixing || entry.find("fill")) {
    probe.fill = read_group(entry.require("fill"), scene);
  }
  if (mixing || probe.type == ProbeType::bulk || entry.find("region")) {
    probe.region = read_probed_region(entry.require("region"), scene.domain);
  }
  if (mixing || entry.find("bins")) {
    probe.bins = read_bins(entry.require("bins"), *probe.region);
  }
  if (mixing && *probe.bins == std::array{1, 1, 1}) {
    entry.require("bins").must_be("more than one bin: mixing compares them");
  }
  if (probe.type == ProbeType::flow) {
    probe.position = entry.require("position").vector();
    probe.normal = entry.require("normal").unit_vector();
  } else if (probe.type == ProbeType::wall) {
    read_wall(entry, scene, probe);
  } else if (probe.type == ProbeType::residence) {
    Words sinks;
    for (const SinkSpec& sink : scene.sinks) {
      sinks.push_back(sink.name);
    }
    probe.sink = entry.require("sink").reference("sink", sinks);
  }
  probe.definition = definition_of(probe, scene);
  return probe;
}

}  // namespace scree
