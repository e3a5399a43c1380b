#pragma once

#include "scene/field.hpp"
#include "scene/scene.hpp"

// Moving bodies that are too large for a period, and go on without end along it.

namespace scree {

/// Reads a body's `spans` into its group, and fails if the body is too large for another period.
void read_spans(const Field& entry, const BodySpec& body, Scene& scene);

/// Fails if a grain of a fill could meet the end of such a body from both sides. `entries` are those of all
/// bodies.
void check_overhangs(const std::vector<Field>& entries, const Scene& scene);

}  // namespace scree
