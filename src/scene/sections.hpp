#pragma once

#include "scene/field.hpp"
#include "scene/read_shape.hpp"
#include "scene/scene.hpp"

// One reader for each part of a scene. Each may rely on what those above it have put in the scene.

namespace scree {

/// How a scene spells each enum, in the order of its values.
inline const Words friction_law_words{"coulomb", "cone"};
inline const Words method_words{"accelerated", "gauss-seidel", "jacobi", "apgd"};
inline const Words precision_words{"mixed", "double"};
inline const Words escape_words{"error", "remove"};
inline const Words packing_words{"random", "cubic", "hexagonal"};
inline const Words axis_words{"x", "y", "z"};

Words named_axes(const std::array<bool, 3>& axes);

/// Everything but materials and [[entries]].
void read_settings(const Field& root, Scene& scene);

void read_materials(const Field& root, Scene& scene);
void read_pairs(const std::vector<Field>& pairs, Scene& scene);

/// Fails if the solver's method cannot honour the coefficients.
void check_contact_laws(const Field& root, const Scene& scene);

/// What two materials have between them when no [[pair]] says otherwise.
ContactProperties default_contact(const Material& a, const Material& b);

/// Adds the entry's name and material to Scene::groups.
GroupId add_group(const Field& entry, Scene& scene);

/// The mass of a volume of the group's material. Fails if there is no density.
double mass_of_volume(const Field& entry, const Scene& scene, GroupId group, double volume, double radius);

/// Fails if a sphere could touch two periodic images of another.
void check_periods(const Field& radius, double largest_radius, const Domain& domain);

Region read_region(const Field& table);

/// Each of these three adds its group to the scene.
BodySpec read_body(const Field& entry, ShapeReader& shapes, Scene& scene);
FillSpec read_fill(const Field& entry, ShapeReader& shapes, Scene& scene);
ImportSpec read_import(const Field& entry, Scene& scene);

SinkSpec read_sink(const Field& entry, const Scene& scene);

}  // namespace scree
