#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/ids.hpp"
#include "geometry/region.hpp"

namespace scree {

class Field;
struct Scene;

enum class ProbeType { bulk, flow, wall, mixing, residence };

/// A [[probe]]. docs/probes.md says which keys each type takes.
struct ProbeSpec {
  std::string name;
  ProbeType type = ProbeType::bulk;
  std::optional<double> every;
  std::optional<GroupId> fill;
  std::optional<Region> region;
  std::optional<std::array<int, 3>> bins;
  Vec3 position;
  Vec3 normal;
  std::size_t body = 0;  ///< An index into Scene::bodies.
  std::optional<double> resolution;
  double wear_coefficient = 1;
  std::size_t sink = 0;  ///< An index into Scene::sinks.

  /// All that it measures, in one spelling. A resumed run keeps a probe's totals only while this is the same.
  std::string definition;
};

/// Needs the scene's domain, groups and sinks.
ProbeSpec read_probe(const Field& entry, const Scene& scene);

const char* word_for(ProbeType type);

}  // namespace scree
