#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "scene/parse.hpp"
#include "scree/error.hpp"

namespace scree {

using Overrides = std::vector<std::string>;

/// Tests count on its line numbers.
inline const std::string silo_text = R"toml([time]
step = 0.01
end = 2
[materials.graphite]
density = 1700
friction = 0.6
[[body]]
name = "floor"
shape = "plane"
[[fill]]
name = "pebbles"
radius = 0.03
count = 100
region = { min = [-1, -1, 0], max = [1, 1, 4] }
[[import]]
file = "bed.data"
[[body]]
name = "ball"
shape = "sphere"
radius = 0.5
position = [0, 0, 5]
[[sink]]
name = "outlet"
region = { base = [0, 0, -1], radius = 2, height = 0.5 }
)toml";

inline Scene silo(const Overrides& overrides = {}) {
  return parse_scene(silo_text, "runs/silo.toml", overrides);
}

inline auto refused_with(const std::string& message) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(message));
}

}  // namespace scree
